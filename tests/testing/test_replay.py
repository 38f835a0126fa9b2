"""A trace from a bug report, as a regression test."""

import json
from pathlib import Path

import pytest

from launcher.daemon.core.controller import Controller
from launcher.daemon.core.pin_changes import Edge

RELEASED = Path(__file__).parents[1] / "formats/b1799d6/trace.jsonl"


def recorded(path, kind, key):
    steps = [json.loads(line) for line in path.read_text().splitlines()[1:]]
    return [
        out[key] | {"name": out.get("name")} for step in steps for out in step["out"] if out["is"] == kind
    ]


def outcomes(replies):
    return [[reply.get(key) for key in ("id", "cmd", "code", "cards", "presses")] for reply in replies]


def launches(events):
    keys = ("id", "source", "cards", "wanted", "code")
    return [[event.get(key) for key in keys] for event in events if event["name"] == "launched"]


def assert_as_recorded(rig, path):
    assert outcomes(rig.replies) == outcomes(recorded(path, "Reply", "body"))
    assert launches(rig.events) == launches(recorded(path, "Event", "fields"))


@pytest.mark.launcher(seed=99)
def test_a_trace_of_format_1_ends_as_it_did_and_the_rig_works_afterwards(launcher_rig):
    launcher_rig.wait(100)
    launcher_rig.replay(RELEASED)
    assert_as_recorded(launcher_rig, RELEASED)
    assert (launcher_rig.motor, launcher_rig.cards_out) == ("coast", 0)
    launcher_rig.load(10)
    assert launcher_rig.client.deal(3).cards == launcher_rig.cards_out == 3


def test_a_trace_from_the_real_command(site, launcher_rig):
    trace = site.folder / "bug.trace"
    site.configure("[sim]\nspeed = 20\n[odds]\nweights = { 0 = 1, 1 = 1, 2 = 1, 3 = 1 }").start(
        "--record", trace
    )
    wire = site.wire()
    for request in (
        "deal 2 id=a",
        "deal 2 id=a",
        "hit 3",
        "claim",
        "sim press",
        "claim 0",
        "sim open",
        "hit",
    ):
        wire.ask(request)
    assert site.cli("deal", 1).returncode == 1
    wire.ask("sim close")
    assert site.cli("deal", 1).returncode == 0  # with an `expires`
    site.stop()
    launcher_rig.replay(str(trace))
    assert_as_recorded(launcher_rig, trace)
    assert len(launches(launcher_rig.events)) == 5


def changed(tmp_path, change):
    header, *steps = map(json.loads, RELEASED.read_text().splitlines())
    path = tmp_path / "changed.trace"
    path.write_text("\n".join(map(json.dumps, [header, *change(steps)])))
    return path


def test_the_answers_come_from_the_sensors_and_not_from_the_record(launcher_rig, tmp_path):
    launcher_rig.replay(changed(tmp_path, lambda steps: [s for s in steps[:12] if s["in"]["is"] != "Edge"]))
    assert outcomes(launcher_rig.replies)[1] == ["a", "deal", "empty", 0, None]


def test_a_slow_disk_delays_the_motor_as_it_did(launcher_rig, tmp_path):
    def stall(steps):
        for step in steps[2:]:
            step["now"] += 0.9
            if "at" in step["in"]:
                step["in"]["at"] += 0.9
        return steps

    launcher_rig.replay(trace := changed(tmp_path, stall))
    assert launcher_rig.motor_history[0] == (pytest.approx(0.9, abs=0.02), "forward")
    assert_as_recorded(launcher_rig, trace)


@pytest.mark.launcher(config='safety.remote = "button"')
@pytest.mark.parametrize("own_settings", [False, True])
def test_the_recorded_settings_apply_unless_the_test_wants_its_own(launcher_rig, tmp_path, own_settings):
    launcher_rig.replay(changed(tmp_path, lambda steps: steps[:12]), own_settings=own_settings)
    assert (launcher_rig.ask("status")["state"] == "waiting") == own_settings


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "Can't read"),
        ("hello", "is not a trace"),
        ('{"trace": 99}', "Upgrade"),
        (RELEASED.read_text().replace('"sensor":"lid"', '"sensor":"x"'), "is damaged"),
        (RELEASED.read_text().replace('"count":30', '"count":"x"'), "is damaged"),
    ],
    ids=["missing", "other", "newer", "sensor", "request"],
)
def test_a_bad_file_is_refused_before_anything_moves(launcher_rig, tmp_path, text, cause):
    if text:
        (tmp_path / "bad").write_text(text)
    with pytest.raises(ValueError, match=cause):
        launcher_rig.replay(tmp_path / "bad")
    assert launcher_rig.motor_history == launcher_rig.replies == []


def test_an_edge_that_was_missed_is_missed_again(launcher_rig, tmp_path, monkeypatch):
    def miss(steps):
        next(step["in"] for step in steps if step["in"]["is"] == "Edge")["missed"] = True
        return steps[:12]

    heard, handle = [], Controller.handle
    monkeypatch.setattr(
        Controller, "handle", lambda self, given, now: heard.append(given) or handle(self, given, now)
    )
    launcher_rig.replay(changed(tmp_path, miss))
    assert [given.missed for given in heard if isinstance(given, Edge)][:2] == [True, False]


def test_a_trace_with_steps_missing_gives_a_warning(launcher_rig, tmp_path):
    with pytest.warns(UserWarning, match="lacks steps before line 4"):
        launcher_rig.replay(changed(tmp_path, lambda steps: [steps[0], {"gap": True}, *steps[1:12]]))
    with pytest.warns(UserWarning, match="begins in the middle of a job"):
        launcher_rig.replay(changed(tmp_path, lambda steps: steps[3:]))


def test_a_jam_that_the_daemon_kept_by_itself_in_mid_run(site, launcher_rig):
    site.configure("[sim]\nspeed = 30\n[timing]\npatience = 0.15\n[odds]\nweights = { 1 = 1 }").start()
    wire = site.wire()
    for request in ("load 50", "claim 300", *["hit", "sim press"] * 6, "sim jam", "deal 3 id=jammed"):
        wire.ask(request)
    total = site.status()["total_cards"]
    assert site.cli("trace", "--last", "--save", "bug.trace").returncode == 0
    launcher_rig.replay(site.folder / "bug.trace")
    assert outcomes(launcher_rig.replies)[-1] == ["jammed", "deal", "jam", 0, None]
    assert launcher_rig.replies[0]["cmd"] == "hit"  # so it began in mid-run, and inside the claim
    assert "button" not in [event.get("source") for event in launcher_rig.events]
    assert launcher_rig.client.status().total_cards == total


@pytest.mark.parametrize("name", ["trace.jsonl", "dealing-mode.jsonl"])
def test_format_3s_gestures_throw_what_they_threw_then(launcher_rig, name):
    path = RELEASED.parents[1] / "6b3410c" / name
    launcher_rig.replay(path)
    assert_as_recorded(launcher_rig, path)
