"""Which requests may start the motor, and what is saved and answered, on the controller alone."""

from dataclasses import replace
from math import inf

import pytest

from launcher.daemon.core.messages import Drive, Lapse, Memory, Save, Saved, Shutdown, Tick, Ticket, Totals
from launcher.protocol.codes import Code, Doubt, Source, State
from launcher.protocol.events import CardOut, HopperLoaded, Launched, OddsChanged, StateChanged
from launcher.protocol.replies import Error, Ok, Outcome, Reply
from launcher.protocol.requests import Hit, Load, Set, Stop
from tests.support.bare_core import Core

CRASHED = Outcome(0, 1, error=Error(Code.INTERRUPTED), doubt=(Doubt.INTERRUPTED,), owed=1, presses_left=0)
TERMS = "deal 1 by=- timeout=120"


@pytest.fixture
def core():
    return Core()


def test_all_that_one_deal_puts_out(core):
    core.ask(Load, count=9)
    assert (core.answer, core.all(HopperLoaded)) == (Ok(remaining=9), [HopperLoaded(9)])
    core.throw(id=7)
    launched = Launched(Source.SOCKET, 1, 1, id=7)
    underway = Launched(Source.SOCKET, 0, 1, Code.INTERRUPTED, doubt=(Doubt.INTERRUPTED,), id=7)
    assert core.all(Save) == [
        Save(1, Totals(0, 0, 9)),
        Save(2, Totals(0, 0, 9), Ticket("7", TERMS, CRASHED)),
        Save(3, Totals(0, 0, None), Ticket("7", TERMS, CRASHED), underway=underway),
        Save(4, Totals(1, 1, 8), Ticket("7", TERMS, Outcome(1, 1)), launched),
    ]
    assert [(drive.motor, drive.job) for drive in core.all(Drive)] == [
        ("forward", 1),
        ("brake", 1),
        ("coast", 1),
    ]
    assert core.all(CardOut | Launched | StateChanged) == [
        StateChanged(State.LAUNCHING, 1, id=7),
        StateChanged(State.LAUNCHING, 0, id=7),
        CardOut(1, id=7),
        launched,
        StateChanged(State.READY, 0),
    ]
    assert (core.answer, core.controller.at_rest, core.controller.deadline) == (Outcome(1, 1), True, inf)


def test_a_hit_saves_each_launch_and_counts_its_blanks(core):
    core.controller.dice.fixed += [0, 0, 1, 0]
    core.ask(Hit, times=4)
    core.card()
    core.finish()
    core.deal()
    core.ask(Stop)
    core.finish()
    launches = [save.launch for save in core.all(Save) if save.launch]
    assert [(launch.cards, launch.wanted, launch.blanks) for launch in launches] == [
        (0, 0, 1),
        (0, 0, 2),
        (1, 1, 0),
        (0, 0, 1),
        (0, 1, 1),
    ]
    assert core.all(Reply)[0].answer == Outcome(1, 1, (0, 0, 1, 0))
    assert [drive.job for drive in core.all(Drive)] == [1, 1, 1, 2, 2, 2]


def test_a_daemon_that_has_done_nothing_says_nothing(core):
    core.give(Tick())
    assert (core.outputs, core.controller.durable(0), core.controller.last_replies()) == ([], True, [])


@pytest.mark.parametrize(("ahead", "launches"), [(-0.01, False), (0, True), (60, True), (60.01, False)])
def test_a_request_that_has_expired_launches_nothing(core, ahead, launches):
    core.now = 100
    core.deal(expires=100 + ahead)
    assert bool(core.motors) == launches
    assert launches or core.result == (0, Code.TIMEOUT, False)


def test_a_shutdown_stops_the_motor_and_takes_no_more_jobs(core):
    core.deal()
    core.give(Shutdown())
    assert core.finish() == (0, Code.INTERRUPTED, False)
    core.deal(2)
    assert (core.answer, core.motor) == (
        Outcome(0, 2, error=Error(Code.INTERRUPTED), owed=2, presses_left=0),
        "coast",
    )


def test_the_guard_steps_in_and_the_count_is_uncertain(core):
    core.deal(5)
    core.card()
    core.give(Lapse(1))
    assert core.motor == "brake"
    assert core.finish() == (1, Code.INTERRUPTED, True)
    assert core.all(Launched) == [Launched(Source.SOCKET, 1, 5, Code.INTERRUPTED, doubt=(Doubt.INTERRUPTED,))]


def test_a_lapse_of_an_earlier_job_or_of_none_stops_nothing(core):
    core.throw()
    core.give(Lapse(1))
    core.deal()
    core.give(Lapse(1))
    assert core.motor == "forward"


def test_a_lapse_between_launches_ends_the_job_with_no_doubt(core):
    core.deal(by="button")
    core.give(Lapse(1))
    assert (core.result, core.all(Save)) == ((0, Code.INTERRUPTED, False), [])


@pytest.mark.parametrize(("job", "stops"), [(None, True), (7, True), ("7", True), (8, False)])
def test_a_stop_ends_only_the_job_that_it_names(core, job, stops):
    core.deal(id=7)
    core.ask(Stop, job=job)
    assert (core.motor, core.answer) == ("brake" if stops else "forward", Ok())


def test_a_stop_that_overtakes_its_request_bars_it(core):
    core.ask(Stop, job=7)
    assert core.all(Save)[0].ticket == Ticket("7", None, Outcome(0, 0, error=Error(Code.STOPPED)))
    core.deal(3, id=7)
    assert (core.answer, core.motors) == (
        Outcome(0, 3, error=Error(Code.STOPPED), owed=3, presses_left=0),
        [],
    )


def test_an_id_from_before_a_restart_never_launches():
    core = Core(memory=Memory(tickets=(Ticket("7", TERMS, CRASHED),)))
    core.ask(Stop, job=7)
    core.deal(id=7, expires=-1)
    assert core.answer == replace(CRASHED, replayed=True)
    core.deal(2, id=7)
    assert (core.answer, core.motors) == (Error(Code.ID_REUSED), [])


def test_a_thousand_repeats_may_wait_for_one_job(core):
    core.deal(id="a")
    for _ in range(1001):
        core.deal(id="a")
    core.deal(2, id="a")
    assert [reply.answer for reply in core.all(Reply)] == [Error(Code.BUSY), Error(Code.ID_REUSED)]
    core.card()
    core.finish()
    assert [reply.answer.replayed for reply in core.all(Reply)[2:]] == [False] + [True] * 1000


@pytest.mark.parametrize(("first", "second"), [(None, None), ("a", None), (None, "a"), ("a", "b")])
def test_another_request_is_no_repeat(core, first, second):
    core.deal(id=first)
    core.deal(id=second)
    assert core.answer == Error(Code.BUSY)


@pytest.mark.parametrize("ok", [True, False])
def test_the_motor_waits_for_its_own_write_and_no_earlier_one(core, ok):
    core.disk_answers = False
    core.ask(Load, count=9)
    core.deal(id="a")
    core.give(Saved(1))
    core.give(Tick())
    assert core.motors == []
    core.give(Saved(2, ok))
    core.card()
    core.wait(2)
    assert core.answer == Outcome(1, 1, durable=ok)
    assert (core.answered_at > 1000) == ok  # only a durable reply is held for its write


def test_a_later_write_confirms_the_id_too(core):
    core.disk_answers = False
    core.deal(id="a")
    core.ask(Load, count=9)
    core.give(Saved(2))
    assert core.motor == "forward"


def test_a_silent_disk_holds_an_id_for_one_second_and_no_other_reply(core):
    core.disk_answers = False
    core.deal(id="a")
    core.wait(1)
    core.card()
    core.finish()
    assert (core.motors[0], core.answer) == ((1000, "forward"), Outcome(1, 1, durable=False))
    core.deal()
    core.ask(Stop)
    assert core.finish() == (0, Code.STOPPED, False)


def test_a_daemon_that_cannot_go_on_gives_the_replies_that_it_owes(core):
    core.deal(id="a", by="button")
    core.disk_answers = False
    core.ask(Stop)
    assert not core.controller.at_rest
    core.deal(id="b")
    answers = [reply.answer for reply in core.controller.last_replies()]
    assert answers == [Outcome(0, 1, error=Error(Code.STOPPED), owed=1, presses_left=0), CRASHED]
    assert not core.controller.at_rest


def test_no_launch_begins_while_the_motor_cools():
    core = Core(duty_run=0.1, duty_window=10)
    core.controller.dice.fixed += [1, 1]
    core.ask(Hit, times=2)
    core.card(gap=0.15)
    assert core.finish() == (1, Code.COOLING, False)
    assert core.answer.presses == (1, 0)
    core.deal()
    assert (core.answer, core.controller.state) == (Error(Code.COOLING), State.COOLING)
    core.wait(20, until=lambda: core.controller.state is State.READY)
    assert (core.now, len(core.motors)) == (pytest.approx(10.1022), 3)


@pytest.mark.parametrize(
    ("loaded", "reloaded", "left"), [(3, None, 1), (2, None, 0), (1, None, None), (None, 5, 4)]
)
def test_the_hoppers_count_is_exact_or_unknown(loaded, reloaded, left):
    core = Core(memory=Memory(Totals(remaining=loaded)))
    core.deal(2)
    core.card()
    core.wait(0.02)
    if reloaded:
        core.ask(Load, count=reloaded)
    core.card(gap=0.03)
    core.finish()
    assert core.controller.totals == Totals(2, 1, left)


@pytest.mark.parametrize("fault", [State.EMPTY, State.JAM])
@pytest.mark.parametrize("cure", ["lid", "load", "load 0", "beam", "launch", "time"])
def test_what_ends_a_jam_or_an_empty_hopper(fault, cure):
    core = Core(*["beam"] * (fault is State.JAM))
    core.deal()
    core.finish()
    match cure:
        case "lid":
            core.hold("lid", True)
            core.hold("lid", False)
        case "load" | "load 0":
            core.ask(Load, count=int(cure == "load"))
        case "beam":
            core.hold("beam", False)
        case "launch":
            core.deal()
            core.ask(Stop)
            core.finish()
    core.give(Tick())
    cures = ("beam", "launch") if fault is State.JAM else ("lid", "load", "launch")
    assert core.controller.state is (State.READY if cure in cures else fault)


def test_the_odds_change_only_when_they_are_given(core):
    core.ask(Set, odds="wild")
    core.ask(Set)
    assert core.all(OddsChanged) == [OddsChanged("wild")]


def test_an_id_that_never_launched_keeps_its_real_outcome(core):
    core.ask(Hit, until="cards", by="button", id="a")
    assert core.controller.presses_left == 1
    core.ask(Stop)
    stopped = Outcome(0, 0, (), Error(Code.STOPPED), owed=0, presses_left=1)
    assert core.all(Save)[-1].ticket == Ticket("a", "hit cards by=button timeout=120", stopped)
