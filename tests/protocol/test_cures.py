"""The one table of cures."""

import pytest

from launcher.protocol.codes import Code, WarningKind
from launcher.protocol.cures import FAULTS, NOTHING_MOVED, UNSEEN_JAM, WARNINGS


def test_every_error_and_every_warning_has_a_cure():
    assert set(FAULTS) == set(Code)
    assert set(WARNINGS) == set(WarningKind)


@pytest.mark.parametrize(
    "cure",
    [FAULTS["jam"], UNSEEN_JAM, NOTHING_MOVED["jam"], WARNINGS["slow_feed"], WARNINGS["sticking_cards"]],
)
def test_the_motor_is_off_while_fingers_are_near_the_roller_and_on_again_afterwards(cure):
    before, _, after = cure.advice.partition("motor off")
    assert not any(work in before for work in ("Pull", "roller"))
    assert after.endswith("motor on again.")
