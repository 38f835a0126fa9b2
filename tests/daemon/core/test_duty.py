"""No launch begins after 60 s of running in 120."""

from math import inf

import pytest

from launcher.config.settings import Settings
from launcher.daemon.core.duty import Duty


@pytest.mark.parametrize(
    ("runs", "cools_at"),
    [
        ([(10, 69.5)], -inf),
        ([(10, 70)], 130),
        ([(10, 70.5)], 130.5),
        ([(10, 40), (50, 85)], 135),
        ([(10, 15), (20, 50), (60, 100)], 150),
        ([(10, 15), (20, 50), (60, 90)], 140),  # the first run leaves exactly 60 s behind
        ([(10, 40), (200, 250)], -inf),
        ([(10, 20), (30, 40), (200, 250), (260, 275)], 325),
        ([(10, 40), (100, 159)], 159),
    ],
)
def test_when_the_motor_may_start_again(runs, cools_at):
    duty = Duty(Settings().duty_run, Settings().duty_window)
    for start, end in runs:
        duty.note(True, start)
        duty.note(False, end)
        duty.note(False, end + 0.25)  # the brake ends
    assert duty.cools_at == cools_at
