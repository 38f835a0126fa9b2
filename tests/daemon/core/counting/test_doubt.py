"""Each thing that makes a count uncertain, and the nearest thing that does not, on the controller alone."""

from math import inf

import pytest

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.counter import Counter
from launcher.daemon.core.counting.feed_warnings import RESTLESS
from launcher.daemon.core.messages import Memory, Totals
from launcher.protocol.codes import Code
from launcher.protocol.cures import UNSEEN_JAM
from launcher.protocol.events import CardOut
from launcher.protocol.requests import Stop
from tests.support.bare_core import CALIBRATED, Core


@pytest.mark.parametrize(
    ("shadow", "cards", "uncertain"),
    [
        (0.05, 3, False),
        (0.054, 3, False),
        (0.09, 4, True),
        (0.15, 3, True),
        (0.04, 3, False),
        (0.02, 3, True),
    ],
    ids=["usual", "within the spread", "a pair", "too long for a pair", "quick", "a fragment"],
)
def test_a_shadow_of_an_odd_length(shadow, cards, uncertain):
    core = Core(**CALIBRATED)
    core.deal(3)
    core.card()
    core.card()
    core.card(shadow=shadow)
    assert core.finish() == (cards, None, uncertain)
    assert core.throw() == (1, None, False)


@pytest.mark.parametrize(("shadow", "uncertain"), [(0.5, False), (1.2, True)])
def test_a_shadow_outlasts_a_stall_and_then_ends(shadow, uncertain):
    core = Core(h_bridge=False)
    core.deal()
    core.card(shadow=shadow + 0.05)
    assert core.finish() == (1, None, uncertain)


def test_a_gap_outlasts_a_stall():
    core = Core()
    core.deal()
    core.card(gap=0.9)
    assert core.finish() == (1, None, False)


@pytest.mark.parametrize("cards", [0, 1])
def test_a_jam_may_be_cards_that_overlap(cards):
    core = Core()
    core.deal(2)
    for _ in range(cards):
        core.card()
    core.wait(0.05)
    core.edge("beam", True)
    assert core.finish() == (cards, Code.JAM, True)
    assert (core.answer.error.detail == UNSEEN_JAM.message) == (not cards)


@pytest.mark.parametrize(
    ("loaded", "cards", "uncertain"),
    [(None, 0, True), (None, 1, False), (0, 0, False), (1, 1, False), (1, 0, True), (2, 1, True)],
)
def test_an_empty_hopper_that_should_have_cards_or_showed_none(loaded, cards, uncertain):
    core = Core(memory=Memory(Totals(remaining=loaded)))
    core.deal(3)
    for _ in range(cards):
        core.card()
    assert core.finish() == (cards, Code.EMPTY, uncertain)


@pytest.mark.parametrize(("before", "during", "uncertain"), [(2, 1, False), (0, 2, True)])
def test_two_stray_pulses_in_the_launch(before, during, uncertain):
    core = Core()
    core.pulses(before)
    core.deal()
    core.pulses(during)
    core.card()
    assert core.finish() == (1, None, uncertain)


def test_a_lost_edge():
    core = Core()
    core.deal()
    core.wait(0.05)
    core.edge("beam", True, missed=True)
    core.wait(0.05)
    core.edge("beam", False)
    assert core.finish() == (1, None, True)


@pytest.mark.parametrize(("pitch", "uncertain"), [(0.0221, False), (0.0219, True)])
def test_over_45_cards_a_second(pitch, uncertain):
    core = Core(**CALIBRATED | {"card_time": pitch, "break_time": pitch - 0.008})
    core.deal(2)
    core.card(gap=0.008, shadow=pitch - 0.008)
    core.card(gap=0.008, shadow=pitch - 0.008)
    assert core.finish() == (2, None, uncertain)


@pytest.mark.parametrize(("share", "timed"), [(0.26, False), (0.28, True)])
@pytest.mark.parametrize("noise", ["before", "during"])
def test_noise_for_over_a_quarter_of_the_time_makes_the_launch_a_timed_one(share, timed, noise):
    core = Core(card_time=1)
    if noise == "during":
        core.deal()
    core.pulses(12, length=share / 100, every=0.0099)
    if noise == "before":
        core.deal()
    core.card(gap=0.2)
    assert core.finish() == (1, None, timed or noise == "during")
    assert (len(core.all(CardOut)), core.motors[1][0] > 1300) == (not timed, timed)


@pytest.mark.parametrize(
    ("changes", "ago", "unreadable"), [(8, 0, False), (9, 0, True), (9, 0.119, True), (9, 0.121, False)]
)
def test_changes_between_launches_are_noise_too(changes, ago, unreadable):
    counter = Counter(blocked=False)
    for n in range(changes):
        counter.take(Change(n % 2 == 0, 5))
    assert (counter.unreadable(5 + ago), counter.cards) == (unreadable, 0)


@pytest.mark.parametrize(
    ("count", "length", "restless"),
    [(14, 0.001, False), (15, 0.001, True), (4, 0.02, False), (5, 0.02, True)],
)
def test_15_strays_or_10_changes_in_2_s_are_a_restless_beam(count, length, restless):
    core = Core()
    core.throw()
    began = core.now = 5
    core.pulses(count, length, every=0.05)
    assert (RESTLESS in core.controller.warnings) == restless
    core.wait(10, until=lambda: not core.controller.warnings)
    assert (core.now == began + 2) == restless
    assert core.controller.deadline == inf


def test_a_shadow_that_ended_before_the_launch_is_no_card():
    core = Core("beam")
    core.throw()
    core.hold("beam", True)
    core.hold("beam", False, 0.001)
    core.deal()
    core.wait(0.05)
    assert core.motor == "forward"
    core.ask(Stop)
    assert core.finish()[0] == 0


def test_a_card_that_leaves_as_the_motor_starts_again_is_counted():
    core = Core("beam", h_bridge=False)
    core.deal()
    core.wait(1.159)
    core.edge("beam", False)
    assert core.finish()[0] == 1


@pytest.mark.parametrize(
    ("calibrated", "blocked", "seconds", "uncertain"),
    [
        (True, True, 0.055, False),
        (True, True, 0.08, True),
        (True, False, 0.08, False),
        (False, True, 0.2, False),
    ],
)
def test_a_stop_in_a_shadow_that_is_already_too_long(calibrated, blocked, seconds, uncertain):
    core = Core(**CALIBRATED if calibrated else {})
    core.deal(5)
    core.wait(0.05)
    core.hold("beam", True, 0.05 * (not blocked))
    core.hold("beam", blocked, seconds)
    core.ask(Stop)
    assert core.finish() == (not blocked, Code.STOPPED, uncertain)


def test_a_card_that_rested_in_the_beam_leaves_no_doubt():
    core = Core()
    core.hold("beam", True)
    core.deal()
    core.wait(0.05)
    core.edge("beam", False)
    assert core.finish() == (1, None, False)
