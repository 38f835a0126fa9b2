"""Which presses may start the motor, and what the lid does to them, on the controller alone."""

from math import inf

import pytest

from launcher.daemon.core.button import NOISY_BUTTON
from launcher.daemon.core.messages import Memory, Save, Shutdown, Tick, Totals
from launcher.daemon.core.pin_changes import Edge
from launcher.protocol.codes import Code, State
from launcher.protocol.events import Launched, Pressed, Released
from launcher.protocol.replies import Error, Ok, Reply
from launcher.protocol.requests import Claim, Hit, Load, Stop
from tests.support.bare_core import Core


@pytest.fixture
def core():
    core = Core()
    core.controller.dice.fixed += [1] * 9
    return core


def launches(core):
    return len(core.all(Launched)) + core.controller.motor_in_use


def finish_with_a_card(core):
    core.card()
    core.wait(0.3)


@pytest.mark.parametrize(("frozen", "launched"), [(1.0, 1), (1.01, 0)])
def test_a_press_that_was_made_while_the_daemon_was_frozen(core, frozen, launched):
    core.now = 5 + frozen
    core.give(Edge("button", True, 5))
    core.give(Edge("button", False, 5.1))
    assert (launches(core), len(core.all(Pressed))) == (launched, launched)


@pytest.mark.parametrize(("pressed", "launched"), [(0.95, 0), (1.0, 1)])
def test_a_press_that_was_made_with_the_lid_open_is_heard_after_it_has_shut(core, pressed, launched):
    core.hold("lid", True, 1)
    core.hold("lid", False, 0.2)
    core.give(Edge("button", True, pressed))
    core.give(Edge("button", False, 1.1))
    assert (launches(core), len(core.all(Pressed))) == (launched, 1)


def test_a_press_with_the_lid_open_is_dropped(core):
    core.hold("lid", True)
    core.press()
    core.hold("lid", False)
    assert launches(core) == 0


def test_a_press_while_the_daemon_shuts_down_is_dropped(core):
    core.give(Shutdown())
    core.press()
    assert launches(core) == 0


def test_a_press_takes_15_ms_and_a_release_more_than_a_dropout(core):
    core.hold("button", True, 0.0149)
    core.hold("button", False)
    assert core.all(Pressed) == []
    core.hold("button", True, 0.0151)
    for up, presses in (0.03, 1), (0.04, 2):
        core.hold("button", False, up)
        core.hold("button", True)
        assert len(core.all(Pressed)) == presses


def test_the_lid_opens_in_2_ms_and_shuts_in_30(core):
    core.deal()
    core.hold("lid", True, 0.1)
    assert core.motors == [(0, "forward"), (2, "brake")]
    assert core.finish() == (0, Code.LID_OPEN, False)
    core.hold("lid", False, 0.0299)
    core.deal()
    assert core.answer == Error(Code.LID_OPEN)
    core.wait(0.0002)
    assert core.controller.state is State.READY


@pytest.mark.parametrize(("share", "state"), [(0.36, State.LID_OPEN), (0.3, State.READY)])
def test_a_lid_that_reads_open_for_over_a_third_of_the_time_is_open(core, share, state):
    for _ in range(30):
        core.hold("lid", True, 0.002 * share)
        core.hold("lid", False, 0.002 * (1 - share))
    assert core.controller.state is state


@pytest.mark.parametrize("then", [("beam", True), ("button", True), ("lid", False)])
def test_the_lid_stops_the_motor_at_the_next_edge_when_a_storm_leaves_no_time_for_a_tick(core, then):
    core.deal()
    core.edge("lid", True)
    core.now = 0.003
    core.edge(*then)
    assert core.motor == "brake"


def test_a_spike_on_the_lid_whose_end_comes_late_stops_nothing(core):
    core.deal()
    core.edge("lid", True)
    core.now = 0.005
    core.edge("lid", False, late=0.0048)
    core.hold("button", True, 0.005)
    assert core.motor == "forward"


def test_a_lid_that_is_found_open_is_believed_at_once(core):
    core.deal()
    core.edge("lid", True, missed=True)
    assert core.motor == "brake"


@pytest.mark.parametrize("missed", [False, True])
def test_shutting_the_lid_forgets_nothing(missed):
    core = Core("lid")
    core.ask(Load, count=5)
    core.edge("lid", False, missed=missed)
    core.wait(1)
    assert (core.controller.state, core.controller.totals.remaining) == (State.READY, 5)


def test_an_open_lid_forgets_the_hoppers_count():
    memory = Memory(Totals(9, 2, remaining=50))
    assert Core("lid", memory=memory).controller.totals == Totals(9, 2, None)
    core = Core(memory=memory)
    assert core.controller.totals == memory.totals
    for _ in range(2):
        core.hold("lid", True)
        core.hold("lid", False)
    assert core.all(Save) == [Save(1, Totals(9, 2, None))]


@pytest.mark.parametrize("presses", [1, 2, 3, 4])
def test_up_to_three_presses_wait_for_a_launch(core, presses):
    core.controller.dice.fixed.extendleft([0] * 9)
    core.deal()
    for _ in range(presses):
        core.press()
    finish_with_a_card(core)
    assert launches(core) == 1 + min(presses, 3)


@pytest.mark.parametrize("why", ["lid", "stop", "claim", "fault"])
def test_a_press_that_is_queued_is_dropped(core, why):
    core.deal()
    core.press()
    match why:
        case "lid":
            core.hold("lid", True)
        case "stop":
            core.ask(Stop)
        case "claim":
            core.ask(Claim)
            core.card()
    core.wait(5)
    assert launches(core) == 1


@pytest.mark.parametrize("why", ["lid", "stop"])
def test_a_press_that_was_queued_while_an_id_was_being_saved_is_dropped(core, why):
    core.disk_answers = False
    core.deal(id="a", by="button")
    core.press()
    core.hold("lid", True) if why == "lid" else core.ask(Stop)
    core.wait(5)
    assert launches(core) == 0


def test_claim_0_with_no_claim_leaves_the_queue_alone(core):
    core.deal()
    core.press()
    core.card()
    core.wait(0.1)
    core.ask(Claim, seconds=0)
    core.wait(0.2)
    assert launches(core) == 2


def test_a_job_that_needed_presses_leaves_none_behind(core):
    core.deal(by="button")
    core.press()
    core.press()
    finish_with_a_card(core)
    assert launches(core) == 1


def test_each_press_pays_for_one_launch(core):
    core.ask(Hit, times=5, by="button")
    for _ in range(3):
        core.press()
    for _ in range(3):
        finish_with_a_card(core)
    assert (launches(core), core.controller.waiting, core.controller.presses_left) == (3, True, 2)


def test_a_press_in_the_last_moment_beats_the_timeout(core):
    core.deal(by="button", timeout=1)
    core.wait(0.98)
    core.edge("button", True)
    core.now = 1.0
    core.give(Tick())
    assert core.motor == "forward"


@pytest.mark.parametrize(("timeout", "deadline"), [(7, 9), (0, inf)])
def test_the_wait_for_a_press_ends_at_its_timeout(core, timeout, deadline):
    core.now = 2
    core.deal(by="button", timeout=timeout)
    core.give(Tick())
    assert core.controller.deadline == deadline
    core.wait(7)
    assert core.controller.waiting == (not timeout)


def test_a_claim_drops_presses_until_its_last_moment(core):
    core.ask(Claim, seconds=2)
    assert (core.answer, core.controller.deadline) == (Ok(seconds=2), 2)
    core.wait(1)
    core.press()
    assert (launches(core), core.all(Released)) == (0, [Released(pytest.approx(0.05))])
    core.now = 2
    core.give(Tick())
    assert (core.controller.claimed, core.controller.deadline) == (False, inf)
    core.press()
    assert (launches(core), len(core.all(Released))) == (1, 1)


@pytest.mark.parametrize(("claimed", "launched"), [(True, 0), (False, 1)])
def test_claim_0_comes_just_after_a_press_began(core, claimed, launched):
    if claimed:
        core.ask(Claim)
    core.hold("button", True, 0.005)
    core.ask(Claim, seconds=0)
    core.wait(0.1)
    assert (launches(core), core.controller.claimed) == (launched, False)


def test_under_a_claim_a_waiting_job_takes_one_press_and_a_renewal_keeps_it(core):
    core.disk_answers = False
    core.ask(Claim)
    core.ask(Hit, times=3, by="button", id="a")
    core.press()
    core.press()
    core.ask(Claim)
    core.wait(0.9)
    assert core.motors == [(1000, "forward")]
    core.press()  # during the launch
    finish_with_a_card(core)
    assert (launches(core), core.controller.waiting) == (1, True)


@pytest.mark.parametrize("launched_before", [0, 1])
def test_under_a_claim_a_press_that_began_before_the_job_waited_launches_nothing(core, launched_before):
    core.ask(Claim)
    if launched_before:
        core.ask(Hit, times=2, by="button")
        core.press()
        core.card()
        core.wait(0.1)
        core.wait(core.controller.deadline - core.now - 0.007)  # the launch is about to end
    core.hold("button", True, 0.005)
    if not launched_before:
        core.deal(by="button")
    core.wait(0.1)
    assert (launches(core), core.controller.waiting) == (launched_before, True)


def test_a_stale_press_has_no_release(core):
    core.ask(Claim)
    core.press()
    core.now = 5
    core.give(Edge("button", True, 2))
    core.hold("button", False)
    assert len(core.all(Released)) == 1


def test_a_noisy_button_brings_a_warning(core):
    for _ in range(30):
        assert core.controller.warnings == [NOISY_BUTTON] * (core.now > 1.05)
        core.hold("button", True, 0.001)
        core.hold("button", False, 0.099)
    assert launches(core) == 0


def test_a_press_has_no_id_to_save_and_nobody_to_answer(core):
    core.press()
    finish_with_a_card(core)
    assert ([save.ticket for save in core.all(Save)], core.all(Reply)) == ([None, None], [])
