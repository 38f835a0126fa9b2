"""Which taps count, in virtual time."""

import pytest

from launcher.table.match.deck import Penalty
from launcher.table.match.repeats import RepeatFilter, Stamp
from launcher.table.match.taps.base import TapRefused
from launcher.table.match.taps.debts import AlreadyPressed, CancelDebt, Force
from launcher.table.match.taps.scoring import AddCard

HIT, SEVEN = Force(Penalty.HIT_2, 1), AddCard(player=1, card="7")


@pytest.mark.parametrize(
    ("first", "second", "stamp", "repeats"),
    [
        (HIT, HIT, Stamp("other", 10, 0.05), True),
        (HIT, HIT, Stamp("other", 11, 1), True),
        (HIT, HIT, Stamp("own", 11, 1), True),
        (HIT, HIT, Stamp("other", 10, 60), True),  # the phone has not shown the first yet
        (HIT, HIT, Stamp("other", 11, 2.5), False),
        (HIT, HIT, Stamp("own", 11, 1, again=True), False),
        (HIT, Force(Penalty.HIT_2, 2), Stamp("other", 10, 0), False),
        (AlreadyPressed(3, 1), AlreadyPressed(3, 1), Stamp("other", 10, 1), True),
        (AlreadyPressed(3, 1), AlreadyPressed(4, 2), Stamp("other", 11, 1), False),
        (SEVEN, SEVEN, Stamp("own", 10, 0.2), True),
        (SEVEN, SEVEN, Stamp("own", 10, 0.5), False),
        (SEVEN, SEVEN, Stamp("other", 11, 1), True),
    ],
)
def test_what_is_a_repeat(first, second, stamp, repeats):
    taps = RepeatFilter(0)
    taps.taken(first, Stamp("own", 10, 0), 11, "the first")
    assert taps.repeated(second, stamp) == ("the first" if repeats else None)


def test_a_cancelled_card_can_be_tapped_again_at_once_but_a_late_copy_stays_cancelled():
    taps = RepeatFilter(0)
    taps.taken(HIT, Stamp("own", 10, 0), 11, "Hit 2")
    taps.taken(CancelDebt(11), Stamp("own", 11, 0.5), 12, "Cancel")
    assert not taps.repeated(HIT, Stamp("own", 12, 1))
    assert taps.repeated(HIT, Stamp("other", 10, 0.1))


@pytest.mark.parametrize(
    ("seen", "age", "why"),
    [
        (9, 5.1, "too long"),
        (9, -60, "too long"),
        (9, float("nan"), "too long"),
        (4, 0, "moved on"),
        (6, 2, "pressed before"),
    ],
)
def test_late_and_outdated_taps_are_refused(seen, age, why):
    taps = RepeatFilter(5)
    taps.last_press = 7
    taps.check_fresh(HIT, Stamp("own", 6, 99), 100, about_the_match=True)
    taps.check_fresh(HIT, Stamp("own", 7, 96), 100, about_the_match=True)
    with pytest.raises(TapRefused, match=why):
        taps.check_fresh(HIT, Stamp("own", seen, 100 - age), 100, about_the_match=True)
