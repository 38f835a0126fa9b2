"""Checks that send no `hit` or `deal`, so that not even a faulty launcher throws a card."""

import json
import re
import time

from launcher.commands.conform.probe import Failed, Probe, Skipped, expect, require


def status_has_every_field(probe: Probe) -> None:
    expect(probe.status(), protocol=1)


def each_status_has_a_fresh_id_prefix(probe: Probe) -> None:
    first, second = probe.status(), probe.status()
    expect(second, boot_id=first["boot_id"])
    require(first["id_prefix"] != second["id_prefix"], f"The id_prefix came twice: {second}")
    require(re.fullmatch(r"[\w.:-]{1,60}", first["id_prefix"], re.ASCII), f"This prefix makes no id: {first}")


def a_reply_has_the_form_of_its_request(probe: Probe) -> None:
    for as_json in (False, True):
        reply = probe.ok("status", as_json=as_json)
        require(reply.json == (as_json or probe.source == "mqtt"), f"This is in the wrong form: {reply}")


def ids_are_echoed(probe: Probe) -> None:
    probe.ok("status", id=f"{probe.new_id()}Az_.:-".ljust(64, "x"))
    number = int(probe.new_id())
    expect(probe.ok("status", as_json=True, id=number), id=number)
    probe.write("status")
    expect(probe.reply(None), type="ok", cmd="status")


def case_and_spaces_do_not_matter(probe: Probe) -> None:
    id = f"{probe.new_id()}Aa"
    probe.write(f"  STATUS   Id={id}  ")
    expect(probe.reply(id), type="ok", cmd="status")


def lines_end_in_cr_lf_or_both(probe: Probe) -> None:
    ids = [probe.new_id() for _ in range(3)]
    lines = [f"status id={id}{end}" for id, end in zip(ids, ("\r", "\r\n", "\n"), strict=True)]
    for data in lines if probe.source == "mqtt" else ["".join(lines)]:  # a message is one request
        probe.write(data)
    for id in ids:
        expect(probe.reply(id), type="ok")


def blank_lines_and_echoes_get_no_reply(probe: Probe) -> None:
    for line in ("", "  ", "ok cmd=stop", 'error code=busy message="No."', "event name=press"):
        probe.write(line)
    probe.write(json.dumps({"cmd": "status", "type": "ok"}))
    probe.status()
    if probe.replies:
        raise Failed(f"An echo or a blank line was answered: {probe.replies[0]}")


def help_lists_the_verbs(probe: Probe) -> None:
    reply = probe.ok("help")
    listed = set(re.findall(r"\w+", json.dumps(reply)))
    missing = {"hit", "deal", "stop", "load", "set", "status"} - listed
    require(not missing, f"{', '.join(sorted(missing))} missing from {reply}")


def bad_requests_are_refused(probe: Probe) -> None:
    for words in ("juggle", "status colour=red", "load", "load 201", "load -1", "set odds=no-such-odds"):
        expect(probe.ask(words), code="bad_request")
    expect(probe.ask("status", as_json=True, colour="red"), code="bad_request")
    for line in (b'{"cmd": "status"', b"status id=a/b", b"status id=" + b"x" * 65, b"\xff\xfe"):
        probe.write(line)
        expect(probe.reply(None), code="bad_request")


def a_request_over_512_bytes_is_refused_whole(probe: Probe) -> None:
    id = probe.new_id()
    probe.write("status".ljust(512 - len(f"id={id}")) + f"id={id}")
    expect(probe.reply(id), type="ok")
    for line in ("status".rjust(513), "x".ljust(600) + "status"):
        probe.write(line)
        probe.status()
        require(len(probe.replies) == 1, f"{len(line)} bytes got {len(probe.replies)} replies.")
        expect(probe.replies.pop(), code="bad_request")


def stop_at_rest_is_ok(probe: Probe) -> None:
    probe.ok("stop")


def the_odds_can_be_set(probe: Probe) -> None:
    for name in ("gentle", "wild", "classic"):
        expect(probe.ok("set", odds=name), odds=name)
        expect(probe.status(), odds=name)


def settings_are_set_shown_and_announced(probe: Probe) -> None:
    """It sends `save` only as false, so that nothing outlasts the run."""
    before = probe.status()
    for words in ("volume=101", "mode=party", "speed=0.1", "speed=1.1", "volume=1 save=perhaps"):
        expect(probe.ask(f"set {words}"), code="bad_request")
    expect(probe.status(), volume=before["volume"], mode=before["mode"], speed=before["speed"])
    other_mode = "game" if before["mode"] == "plain" else "plain"
    for key, value in {"volume": abs(before["volume"] - 1), "mode": other_mode, "speed": 0.2}.items():
        probe.events.clear()
        expect(probe.ok(f"set {key}={value}", save="false"), **{key: value})
        expect(probe.status(), **{key: value})
        if value != before[key]:
            expect(probe.event("settings", None), **{key: value})


def the_status_has_what_a_parents_screen_needs(probe: Probe) -> None:
    status = probe.status()
    require(len(status["warning_kinds"]) == len(status["warnings"]), f"Each warning needs a kind: {status}")
    require(abs(sum(status["shares"]) - 1) < 0.01, f"The shares don't add up to 1: {status}")
    require(status["speed"] <= status["max_speed"], f"speed is above max_speed: {status}")


def load_sets_remaining(probe: Probe) -> None:
    if probe.status()["remaining"] is None and not probe.simulated:
        raise Skipped("The hopper's count is unknown, and a load can't be undone. Run launcher load first.")
    for count in (200, 0):
        expect(probe.ok(f"load {count}"), remaining=count)
        expect(probe.status(), remaining=count)


def sim_works_only_on_a_simulator(probe: Probe) -> None:
    action = "open" if probe.status()["state"] == "lid_open" else "close"
    expect(probe.ask(f"sim {action}"), code=None if probe.simulated else "bad_request")


def a_claim_is_shown_and_can_be_ended(probe: Probe) -> None:
    probe.claim(300)
    expect(probe.status(), claimed=True)
    for words in ("claim 301", "claim -1"):
        expect(probe.ask(words), code="bad_request")
    expect(probe.ok("claim"), seconds=10)
    probe.ok("claim 0")
    expect(probe.status(), claimed=False)


def a_claim_runs_out(probe: Probe) -> None:
    probe.claim(1)
    time.sleep(1)
    ends = time.monotonic() + 3  # a simulator's clock may run slow
    while (status := probe.status())["claimed"] and time.monotonic() < ends:
        time.sleep(0.05)
    expect(status, claimed=False)


CHECKS = [
    status_has_every_field,
    each_status_has_a_fresh_id_prefix,
    a_reply_has_the_form_of_its_request,
    ids_are_echoed,
    case_and_spaces_do_not_matter,
    lines_end_in_cr_lf_or_both,
    blank_lines_and_echoes_get_no_reply,
    help_lists_the_verbs,
    bad_requests_are_refused,
    a_request_over_512_bytes_is_refused_whole,
    stop_at_rest_is_ok,
    the_odds_can_be_set,
    settings_are_set_shown_and_announced,
    the_status_has_what_a_parents_screen_needs,
    load_sets_remaining,
    sim_works_only_on_a_simulator,
    a_claim_is_shown_and_can_be_ended,
    a_claim_runs_out,
]
