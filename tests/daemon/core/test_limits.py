"""The promised bounds on when the motor must stop and how long it must rest, on the controller alone."""

from itertools import pairwise
from math import inf

import pytest

from launcher.daemon.core.counting.feed_warnings import EXTRA_CARDS
from launcher.daemon.core.messages import Drive, Lapse, Tick
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.protocol.codes import Code
from launcher.protocol.events import CardOut
from launcher.protocol.requests import Load, Stop
from tests.support.bare_core import CALIBRATED, Core

# Milliseconds that the heaviest roller in the range needs to come to rest, with the controller's delay.
HEAVIEST = {True: 151, False: 510}


def orders(core):
    return [motor for _, motor in core.motors]


def lasted(core, *motors):
    """Milliseconds, for each order of these kinds."""
    return [end - start for (start, motor), (end, _) in pairwise(core.motors) if motor in motors]


def assert_rests_between_runs(core, h_bridge=True):
    timeline = [*core.motors, (core.answered_at, "forward")]
    for index, (_, motor) in enumerate(core.motors):
        if motor.driving:
            moves_again = next(at for at, later in timeline[index + 1 :] if later in ("forward", "reverse"))
            assert moves_again - timeline[index + 1][0] >= HEAVIEST[h_bridge]


@pytest.mark.parametrize("patience", [0.1, 0.6, 1, 1.38, 5])
@pytest.mark.parametrize("h_bridge", [True, False])
@pytest.mark.parametrize("blocked", [True, False])
def test_a_beam_that_never_changes_gets_three_tries_and_1400_ms_at_most(blocked, h_bridge, patience):
    core = Core(*["beam"] * blocked, patience=patience, h_bridge=h_bridge)
    core.deal()
    assert core.finish()[:2] == (0, Code.JAM if blocked else Code.EMPTY)
    tries = lasted(core, "forward")
    assert (len(tries) <= 3, max(tries) <= patience * 1000) == (True, True)
    assert sum(tries) == pytest.approx(min(1400, 3000 * patience), abs=30)
    assert ("reverse" in orders(core)) == (blocked and h_bridge and len(tries) > 1)
    assert max(lasted(core, "reverse"), default=0) <= 500
    assert_rests_between_runs(core, h_bridge)


def test_each_card_gets_its_own_tries():
    core = Core(patience=0.3)
    core.deal(2)
    core.wait(9, until=lambda: orders(core).count("forward") == 3)
    core.card()
    assert core.finish()[:2] == (1, Code.EMPTY)
    assert orders(core).count("forward") == 5


def test_a_change_of_the_beam_begins_the_1400_ms_anew():
    core = Core(patience=1, h_bridge=False)
    core.deal()
    core.wait(1.7)
    core.hold("beam", True)
    assert core.finish()[:2] == (0, Code.JAM)
    assert sum(lasted(core, "forward")) > 2400


def test_a_card_that_arrives_just_after_the_stall_is_no_jam():
    core = Core()
    core.deal()
    core.wait(0.61)
    core.hold("beam", True, 0.3)
    assert orders(core) == ["forward", "brake", "forward"]


def test_reversing_ends_as_soon_as_the_beam_is_clear_and_counts_no_card():
    core = Core()
    core.hold("beam", True)
    core.deal()
    core.wait(9, until=lambda: core.motor == "reverse")
    core.wait(0.05)
    core.edge("beam", False)
    core.wait(9, until=lambda: core.motor == "forward")
    assert (lasted(core, "reverse")[0] <= 55, core.all(CardOut)) == (True, [])
    core.card()
    assert core.finish() == (1, None, True)  # cards that overlap could have left during the stall


def rests_nearly_out(**settings):
    """A roller that runs on for 0.95 of a card, past the start of the next one's shadow."""
    core = Core(**CALIBRATED | {"coast_time": 0.4, "brake_time": 0.2} | settings)
    core.deal(9)
    core.card()
    core.card()
    core.wait(0.05)
    core.hold("beam", True, 0.05)
    return core


@pytest.mark.parametrize("h_bridge", [True, False])
def test_a_stop_pulls_no_card_back(h_bridge):
    core = rests_nearly_out(h_bridge=h_bridge)
    core.ask(Stop)
    assert core.finish()[1] is Code.STOPPED
    assert "reverse" not in orders(core)


def test_a_card_that_rests_early_in_its_shadow_stays_there():
    core = Core()
    core.deal()
    core.card()
    core.wait(0.1)
    core.edge("beam", True)
    assert (core.finish(), orders(core)) == ((1, None, False), ["forward", "brake", "coast"])


@pytest.mark.parametrize("at", [0.1, 0.7, 0.9, 1.3, 1.5])
@pytest.mark.parametrize("halt", [Code.STOPPED, Code.COOLING])
def test_a_stop_or_max_run_ends_any_phase(at, halt):
    core = Core("beam", max_run=at if halt is Code.COOLING else 60)
    core.deal()
    core.wait(at)
    if halt is Code.STOPPED:
        core.ask(Stop)
    assert core.finish() == (0, halt, at > 0.6)  # in doubt once it has stalled
    driven_until = max(end for (_, motor), (end, _) in pairwise(core.motors) if motor.driving)
    assert (driven_until <= at * 1000, core.motor) == (True, "coast")
    assert_rests_between_runs(core)


@pytest.mark.parametrize("settings", [{"max_run": 0.7}, {"patience": 5}])
def test_the_first_reason_to_halt_is_the_one_that_is_told(settings):
    core = Core(**settings)
    core.deal()
    core.wait(settings.get("max_run", 1.5) - 0.05)
    core.ask(Stop)
    core.give(Lapse(1))
    assert core.finish()[1] is Code.STOPPED


def test_a_launch_lasts_60_s_at_most():
    core = Core(counted=False, card_time=1, duty_run=100)
    core.now = 5
    core.deal(100)
    assert (core.finish()[1], lasted(core, "forward")) == (Code.COOLING, [60_000])


@pytest.mark.parametrize("h_bridge", [True, False])
def test_with_nothing_learned_it_cuts_at_the_last_card_and_waits_for_the_heaviest_roller(h_bridge):
    core = Core(h_bridge=h_bridge)
    assert (core.throw(), lasted(core, "forward")[0] <= 103) == ((1, None, False), True)
    assert_rests_between_runs(core, h_bridge)


def test_the_brake_is_held_for_280_ms_at_most_however_long_the_wait_for_rest():
    core = Core()
    core.deal()
    core.wait(0.1)
    core.ask(Stop)
    for n in range(20):  # the roller is still turning
        core.give(Edge("beam", n % 2 == 0, core.now))
        core.wait(0.04)
    core.wait(3)
    assert (lasted(core, "brake")[0] <= 280, core.answered_at - core.motors[1][0] >= 500) == (True, True)


@pytest.mark.parametrize(("late", "uncertain"), [(0.12, False), (inf, True)])
def test_the_wait_for_rest_runs_from_when_the_pins_really_changed(late, uncertain):
    core = Core()
    core.deal()
    core.wait(0.1)
    core.pins_obey = False
    core.ask(Stop)
    if late < inf:
        core.wait(late)
        core.give(Driven(MotorState.BRAKE, core.now))
    assert core.finish()[2] == uncertain
    assert core.answered_at >= 100 + min(late * 1000, 250) + HEAVIEST[True]


def test_pins_that_never_moved_leave_the_count_in_doubt():
    core = Core()
    core.throw()
    core.pins_obey = False
    core.deal()
    core.ask(Stop)
    assert core.finish() == (0, Code.STOPPED, True)


@pytest.mark.parametrize("late", [0, 0.009])
@pytest.mark.parametrize("early", [0.003, 0.012, 0.05])
def test_a_card_that_leaves_near_the_end_of_the_wait_is_counted(early, late):
    def stopped():
        core = Core()
        core.hold("beam", True)
        core.deal()
        core.ask(Stop)
        return core

    undisturbed, core = stopped(), stopped()
    undisturbed.finish()
    core.wait(undisturbed.now - core.now - early)
    core.edge("beam", False, late=late)
    assert core.finish()[0] == 1


def test_a_beam_that_never_rests_is_waited_for_2_s_and_not_believed():
    core = Core()
    core.deal()
    core.ask(Stop)
    for _ in range(19):
        core.card()
    assert (core.finish()[1:], core.answered_at) == ((Code.STOPPED, True), 2000)


def test_a_timed_launch_neither_counts_nor_learns_from_the_beam():
    core = Core(counted=False, card_time=0.3)
    core.deal()
    for _ in range(3):
        core.card()
    assert (core.finish(), core.all(CardOut), core.controller.learned) == ((1, None, True), [], None)
    assert lasted(core, "forward")[0] > 400


@pytest.mark.parametrize(("stop_at", "cards"), [(0, 0), (1.3, 1), (1.9, 2)])
def test_a_timed_launch_that_is_stopped_reckons_what_left(stop_at, cards):
    core = Core(counted=False, card_time=1)
    core.deal(5)
    core.wait(stop_at)
    core.ask(Stop)
    assert core.finish() == (cards, Code.STOPPED, True)


def test_a_timed_launch_runs_past_the_blind_limit():
    core = Core(counted=False, card_time=1)
    core.deal(3)
    assert core.finish() == (3, None, True)


@pytest.mark.parametrize("reloaded", [False, True])
def test_after_a_reload_a_timed_launch_again_runs_on_to_stop_between_two_cards(reloaded):
    core = Core(counted=False, card_time=1)
    core.deal()
    core.finish()
    if reloaded:
        core.ask(Load, count=9)
    core.deal()
    core.finish()
    first, second = lasted(core, "forward")
    assert (second == pytest.approx(first, abs=2)) == reloaded


def test_the_last_card_leaves_just_as_the_tries_run_out():
    core = Core(patience=5)
    core.deal()
    core.wait(1.45)
    core.card(gap=0, shadow=0.02)
    assert core.finish()[:2] == (1, None)


def test_a_slowed_run_begins_with_30_ms_of_full_power_and_each_stall_adds_power():
    core = Core(speed=0.5)
    core.deal()
    core.wait(0.0299)
    assert [drive.speed for drive in core.all(Drive)] == [1]
    core.wait(0.0002)
    assert [drive.speed for drive in core.all(Drive)] == [1, 0.5]
    while core.controller.motor_in_use:
        core.wait(0.1)
        core.give(Tick())
    assert [drive.speed for drive in core.all(Drive) if drive.speed < 1] == [0.5, 0.75]
    assert core.controller.warnings == []


def test_a_card_too_many_is_told_until_the_launches_are_exact_again():
    core = Core()
    core.deal()
    core.card()
    core.card(gap=0.01, shadow=0.04)
    assert (core.finish()[0], EXTRA_CARDS in core.controller.warnings) == (2, True)
    for _ in range(20):
        core.throw()
    assert EXTRA_CARDS not in core.controller.warnings


def test_calibrated_a_dead_sensor_gets_the_travel_of_seven_cards():
    core = Core(**CALIBRATED)
    core.deal()
    assert core.finish() == (0, Code.EMPTY, True)
    assert 650 <= sum(lasted(core, "forward")) <= 710


def test_a_storm_of_edges_leaves_no_time_for_a_tick():
    core = Core()
    core.deal(2)
    for n in range(1, 6):
        core.now = n * 0.1
        core.edge("beam", n % 2 == 1)
    assert (core.motor, core.all(CardOut)) == ("brake", [CardOut(1), CardOut(2)])


def test_a_card_that_enters_the_beam_and_sticks_gets_no_fourth_try():
    core = Core(patience=0.3, h_bridge=False)
    core.deal()
    core.wait(1)
    core.edge("beam", True)
    assert (core.finish()[1], orders(core).count("forward")) == (Code.JAM, 3)


def test_the_guard_brakes_before_the_core_hears_of_the_lapse():
    core = Core()
    core.deal()
    core.wait(0.25)
    core.give(Driven(MotorState.BRAKE, core.now))
    core.wait(0.07)
    core.give(Lapse(1))
    assert (core.finish(), core.answered_at >= 250 + HEAVIEST[True]) == ((0, Code.INTERRUPTED, True), True)


@pytest.mark.parametrize("settings", [{"counted": False}, CALIBRATED])
def test_a_launch_that_has_its_cards_is_done_though_the_pins_ran_on(settings):
    core = Core(**settings | {"card_time": 0.05, "break_time": 0.025})
    core.deal()
    core.pins_obey = False
    core.card(0.025, 0.025)
    core.wait(0.35)
    core.give(Driven(MotorState.BRAKE, core.now))
    assert core.finish() == (1, None, True)  # a roller that ran on for so long should have shown cards


def test_noise_in_the_last_stall_makes_a_timed_launch_and_no_empty_hopper():
    core = Core(patience=5)
    core.deal(30)
    core.wait(1.4)
    core.pulses(20, length=0.003, every=0.008)
    assert core.finish() == (30, None, True)


def test_a_report_of_the_pins_that_comes_after_the_launch_changes_nothing():
    core = Core()
    core.give(Driven(MotorState.FORWARD, 0))
    assert core.outputs == []


def test_a_load_may_come_in_any_phase_of_a_launch():
    for at in range(0, 1500, 50):
        core = Core()
        core.hold("beam", True)
        core.deal()
        core.wait(9, until=lambda core=core: core.motor == "reverse")
        core.hold("beam", False, at / 1000)
        core.ask(Load, count=9)
        assert core.finish()[:2] == (0, Code.EMPTY)
