"""Checks that send a `hit` or `deal`, and so need a person's consent."""

from collections.abc import Iterator
from contextlib import contextmanager

from launcher.commands.conform.message import Message
from launcher.commands.conform.probe import PRESS_WAIT, Probe, Skipped, expect, require

MOST_CARDS = 55  # what all these checks ask for at worst, with gentle odds and a hand of seven


@contextmanager
def _nothing_moves(probe: Probe) -> Iterator[None]:
    before = probe.status()["total_cards"]
    yield
    status = expect(probe.status(), total_cards=before)
    require(status["state"] not in ("launching", "waiting"), f"A job is running: {status}")


def _start_waiting_job(probe: Probe, **fields: object) -> str:
    """Start a job that waits for a press that never comes."""
    id = probe.send("deal 1", as_json=False, by="button", timeout=PRESS_WAIT, **fields)
    state = probe.status()["state"]
    if state != "waiting":
        probe.outcome(id)  # an open lid or a hot motor is no fault of the protocol
    require(state == "waiting", f"A by=button job left the state at {state}.")
    return id


def _launches(probe: Probe, reply: Message) -> list[Message]:
    """A job's `launched` events, once they are seen to agree with its reply."""
    id = str(reply["id"])
    probe.status()  # whatever was sent with the reply has come by now
    launches = [expect(event, source=probe.source) for event in probe.heard("launched", id)]
    counts = [event["cards"] for event in launches]
    require(counts == reply.get("presses", [reply["cards"]]), f"launched said {counts}, against {reply}")
    expect(reply, cards=sum(counts))
    numbers = [event["n"] for event in probe.heard("card", id)]
    each_card = [n + 1 for cards in counts for n in range(cards)]
    require(numbers == each_card or not probe.counted, f"Cards {numbers} came for {reply}")
    return launches


def bad_launches_are_refused(probe: Probe) -> None:
    with _nothing_moves(probe):
        for words in ("deal", "deal 0", "deal 113", "deal 1.5", "hit 0", "hit 21", "hit 1 colour=red"):
            expect(probe.ask(words), code="bad_request")


def a_deal_is_counted(probe: Probe) -> None:
    before = probe.status()
    reply = expect(probe.launch("deal 3"), cmd="deal", wanted=3, replayed=None, moved=None)
    require(reply["cards"] >= 3, f"Too few cards for an ok: {reply}")
    expect(_launches(probe, reply)[0], wanted=3, code=None)
    states = [event["state"] for event in probe.events if event["name"] == "state"]
    require("launching" in states and states[-1] != "launching", f"The state events were {states}.")
    after = expect(probe.status(), total_cards=before["total_cards"] + reply["cards"])
    if (before["remaining"] or 0) >= reply["cards"]:
        expect(after, remaining=before["remaining"] - reply["cards"])


def a_hit_reports_each_press(probe: Probe) -> None:
    probe.ok("set", odds="gentle")
    reply = expect(probe.launch("hit", as_json=True, times=2), cmd="hit")
    require(len(reply["presses"]) == 2, f"Expected two presses in {reply}")
    expect(reply, wanted=sum(event["wanted"] for event in _launches(probe, reply)))


def until_cards_ends_at_the_first_cards(probe: Probe) -> None:
    probe.ok("set", odds="gentle")
    reply = probe.launch("hit", until="cards")
    require(reply["cards"] and not any(reply["presses"][:-1]), f"Only the last press should fire: {reply}")
    _launches(probe, reply)


def an_id_launches_once(probe: Probe) -> None:
    first = probe.launch("deal 1")
    with _nothing_moves(probe):
        again = probe.launch("deal", as_json=True, count=1, id=int(first["id"]))
        expect(again, replayed=True, cards=first["cards"], wanted=1)
        probe.launch("deal 2", id=first["id"], ends="id_reused")


def a_second_job_is_busy_and_keeps_its_id(probe: Probe) -> None:
    with _nothing_moves(probe):
        id = _start_waiting_job(probe)
        refused = expect(probe.ask("deal 1", timeout=PRESS_WAIT), code="busy")
        probe.ok("stop")
        expect(probe.reply(id), code="stopped", cards=0)
    expect(probe.launch("deal 1", id=refused["id"]), replayed=None)


def a_repeat_waits_for_the_running_job(probe: Probe) -> None:
    with _nothing_moves(probe):
        id = _start_waiting_job(probe)
        probe.send("deal 1", by="button", timeout=PRESS_WAIT, id=id)
        probe.status()
        require(not probe.replies, "The repeat was answered before the job ended.")
        probe.ok("stop", job=id)
        replayed = [bool(expect(probe.reply(id), code="stopped")["replayed"]) for _ in range(2)]
        require(sorted(replayed) == [False, True], "One of the two replies should say replayed.")


def stop_with_a_job_stops_only_that_job(probe: Probe) -> None:
    with _nothing_moves(probe):
        id, early = _start_waiting_job(probe), probe.new_id()
        probe.ok("stop", job=early)
        expect(probe.status(), state="waiting")
        probe.ok("stop", job=id)
        expect(probe.reply(id), code="stopped")
        expect(probe.launch("deal 1", id=early, ends="stopped"), cards=0)


def waiting_for_the_button_times_out(probe: Probe) -> None:
    with _nothing_moves(probe):
        id = probe.send("hit 2", by="button", timeout=0.1)
        expect(probe.event("state", id), state="waiting", presses_left=2)
        expect(probe.reply(id), code="timeout", cards=0, presses=[])


def an_error_says_what_is_owed(probe: Probe) -> None:
    with _nothing_moves(probe):
        for job, owed, presses_left in (("deal 3", 3, 0), ("hit 2", 0, 2)):
            reply = probe.outcome(id := probe.send(job, by="button", timeout=0.1), "timeout")
            for each in (reply, probe.ask(job, by="button", timeout=0.1, id=id)):
                expect(each, owed=owed, presses_left=presses_left)


def a_job_begins_only_before_it_expires(probe: Probe) -> None:
    clock = probe.status()["clock"]
    past, soon, too_far = (round(max(0, clock + seconds), 3) for seconds in (-1, 50, 600))
    with _nothing_moves(probe):
        id = probe.new_id()
        for expires in (past, too_far):
            probe.send("deal 1", by="button", timeout=PRESS_WAIT, expires=expires, id=id)
            began = probe.status()["state"] == "waiting"
            require(not began, f"A job with expires={expires} began, with the clock at {clock}.")
            probe.outcome(id, "timeout")
        _start_waiting_job(probe, expires=soon, id=id)  # the refusals did not use up the id
        probe.ok("stop", job=id)
        expect(probe.reply(id), code="stopped")
        repeat = probe.ask("deal 1", by="button", timeout=PRESS_WAIT, expires=past, id=id)
        expect(repeat, code="stopped", replayed=True)


def stop_ends_a_launch(probe: Probe) -> None:
    if not probe.counted:
        raise Skipped("With no sensor, nothing shows how soon the cards stopped.")
    before = probe.status()["total_cards"]
    id = probe.send("deal 10", timeout=PRESS_WAIT)
    probe.follow(id, lambda: probe.heard("card", id))
    probe.ok("stop")
    out = len(probe.heard("card", id))
    if out == 10:
        probe.reply(id)
        raise Skipped("The deal was over before the stop arrived.")
    reply = probe.outcome(id, "stopped")
    require(reply["cards"] <= out + 2, f"The stop was answered at card {out}, yet: {reply}")
    expect(_launches(probe, reply)[0], code="stopped")
    expect(probe.status(), total_cards=before + reply["cards"])


def events_can_be_muted(probe: Probe) -> None:
    for setting in ("off", "on"):
        in_effect = "on" if probe.source == "mqtt" else setting  # no client can mute a topic that all share
        expect(probe.ok("set", events=setting), events=in_effect)
        probe.events.clear()
        id = _start_waiting_job(probe)
        probe.ok("stop", job=id)
        probe.reply(id)
        require(
            bool(probe.events) == (in_effect == "on"), f"{len(probe.events)} events with events={setting}."
        )


def counted_tells_a_count_from_an_estimate(probe: Probe) -> None:
    counted = probe.status()["counted"]
    reply = probe.launch("deal 1")
    if counted:
        probe.event("card", reply["id"])
    else:
        expect(reply, uncertain=True)
        require("timed" in reply["doubt"], f"An estimate's doubt must say timed: {reply}")


def launched_counts_the_blanks(probe: Probe) -> None:
    probe.ok("set", odds="gentle")
    blanks = [event["blanks"] for event in _launches(probe, probe.launch("hit", until="cards"))]
    first = blanks[0] or 1  # earlier presses may have begun the run
    require(
        blanks == [*range(first, first + len(blanks) - 1), 0],
        f"The last press fired, yet blanks went {blanks}.",
    )


def pin_events_come_only_when_asked(probe: Probe) -> None:
    reply = probe.ask("set", events="pins")
    expect(reply, events="pins")
    probe.launch("deal 1")
    probe.ok("set", events="on")
    changes = [(event["pin"], event["value"]) for event in probe.events if event["name"] == "pin"]
    for change in [("motor", "forward"), ("beam", False)] if probe.counted else [("motor", "forward")]:
        require(change in changes, f"A card left, yet no pin event said {change}.")
    probe.events.clear()
    probe.launch("deal 1")
    require(all(event["name"] != "pin" for event in probe.events), "A pin event came with events=on.")


# These need a hand on the mechanism, which only a simulator has.


def _need_simulator(probe: Probe) -> None:
    if not probe.simulated:
        raise Skipped("Only a simulator can be made to do this.")


def a_press_releases_a_waiting_deal(probe: Probe) -> None:
    _need_simulator(probe)
    id = _start_waiting_job(probe)
    probe.ok("sim press")
    probe.event("press", id)
    _launches(probe, probe.outcome(id))


def a_claimed_press_launches_only_for_a_waiting_job(probe: Probe) -> None:
    _need_simulator(probe)
    probe.claim(PRESS_WAIT)
    with _nothing_moves(probe):
        probe.ok("sim press")
        probe.event("press", None)
        release = probe.event("release", None)
        require(0 < release["held"] < 1, f"That press was brief, yet: {release}")
        require(not probe.heard("launched", None), "A claimed press launched.")
    a_press_releases_a_waiting_deal(probe)


def _need_game_mode(probe: Probe) -> None:
    _need_simulator(probe)
    if probe.status()["claimed"]:
        raise Skipped("A program has claimed the button. Close it, then run again.")
    probe.ok("set", mode="game", odds="gentle")
    if probe.status()["owed"]:
        raise Skipped("The button owes somebody cards. Press it, then run again.")


def in_game_mode_a_press_winds_up_and_draws(probe: Probe) -> None:
    _need_game_mode(probe)
    id = probe.send("hit", by="button", timeout=PRESS_WAIT)
    [launch] = _launches(probe, probe.outcome(id))
    expect(launch, kind="draw")
    names = [event["name"] for event in probe.events]
    if "windup" not in names:
        raise Skipped("No wind-up came, so its suspense must be 0.")
    require(names.index("windup") < names.index("launched"), "The wind-up came after its launch.")
    told = probe.event("windup", id).keys() - {"type", "name", "id"}
    require(not told, f"A wind-up must tell nothing, but it has {', '.join(told)}.")


def _reload(probe: Probe, cards: int | None) -> None:
    """As a person does it. The lid ends the state `empty`, and makes the deck fresh."""
    for action in ("open", f"reload {'' if cards is None else cards}", "close"):
        probe.ok(f"sim {action}")


def _work_the_button(probe: Probe, action: str) -> Message:
    """Return the launch that the button makes of it."""
    probe.events.clear()
    probe.ok(f"sim {action}")
    return expect(probe.event("launched", None), source="button")


def in_game_mode_a_hold_on_a_fresh_deck_deals_a_hand(probe: Probe) -> None:
    _need_game_mode(probe)
    _reload(probe, probe.status()["remaining"])
    expect(probe.status(), dealing=True)
    expect(_work_the_button(probe, "hold"), kind="hand")
    probe.event("hold", None)
    expect(probe.status(), dealing=True)  # the other players have yet to get theirs
    probe.launch("deal 1")
    expect(probe.status(), dealing=False)


def in_game_mode_missing_cards_are_owed(probe: Probe) -> None:
    _need_game_mode(probe)
    if not probe.counted:
        raise Skipped("With no sensor, an empty hopper goes unnoticed.")
    remaining = probe.status()["remaining"]
    try:
        _reload(probe, 1)
        hand = _work_the_button(probe, "hold")
        if not (missing := hand["wanted"] - hand["cards"]):
            raise Skipped("A hand of one card can't be cut short.")
        expect(probe.event("owed", None), cards=missing)
    finally:
        _reload(probe, remaining)
    expect(probe.status(), owed=missing)
    expect(_work_the_button(probe, "press"), kind="owed", wanted=missing)
    expect(probe.event("owed", None), cards=0)


def an_open_lid_refuses_a_launch(probe: Probe) -> None:
    _need_simulator(probe)
    with _nothing_moves(probe):
        probe.ok("load 50")
        probe.ok("sim open")
        expect(probe.status(), state="lid_open", remaining=None)
        probe.launch("deal 1", ends="lid_open")
        probe.ok("sim close")


def a_launch_in_which_the_beam_never_changes_says_so(probe: Probe) -> None:
    _need_simulator(probe)
    if not probe.counted:
        raise Skipped("With no sensor, an empty hopper goes unnoticed.")
    remaining = probe.status()["remaining"]
    try:
        probe.ok("sim reload 0")
        reply = probe.launch("deal 1", ends="empty")
        [launch] = _launches(probe, reply)
    finally:
        _reload(probe, remaining or None)
    expect(reply, moved=False)
    expect(launch, moved=False)


CHECKS = [
    bad_launches_are_refused,
    a_deal_is_counted,
    a_hit_reports_each_press,
    until_cards_ends_at_the_first_cards,
    an_id_launches_once,
    a_second_job_is_busy_and_keeps_its_id,
    a_repeat_waits_for_the_running_job,
    stop_with_a_job_stops_only_that_job,
    waiting_for_the_button_times_out,
    an_error_says_what_is_owed,
    a_job_begins_only_before_it_expires,
    stop_ends_a_launch,
    events_can_be_muted,
    counted_tells_a_count_from_an_estimate,
    launched_counts_the_blanks,
    pin_events_come_only_when_asked,
    a_press_releases_a_waiting_deal,
    a_claimed_press_launches_only_for_a_waiting_job,
    in_game_mode_a_press_winds_up_and_draws,
    in_game_mode_a_hold_on_a_fresh_deck_deals_a_hand,
    in_game_mode_missing_cards_are_owed,
    an_open_lid_refuses_a_launch,
    a_launch_in_which_the_beam_never_changes_says_so,
]
