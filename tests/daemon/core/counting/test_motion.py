"""The motor's equation in closed form, against the same motor stepped through time."""

from math import inf

import pytest

from launcher.daemon.core.counting.motion import Motion, Run

STEP = 0.0002


def stepped(motion, run):
    """The travel at each step, from the order to start until rest."""
    velocity, travels = 0, [0]
    for n in range(round((run.cut - run.start) / STEP)):
        goal = 1 / run.speed if n * STEP < 0.03 else 1
        velocity += min(goal - velocity, goal * (1 - motion.ramp)) / motion.time_constant * STEP
        travels.append(travels[-1] + velocity * STEP)
    while velocity > 0:
        velocity -= (velocity / motion.brake_time + 1 / motion.coast_time) * STEP
        travels.append(travels[-1] + velocity * STEP)
    return travels


@pytest.mark.parametrize("motion", [Motion(0.05, 0.04, 0.2), Motion(0.08, 4, 0.3, ramp=0.7, delay=0.01)])
@pytest.mark.parametrize("run", [Run(5, 1, 5.2), Run(5, 1, 5.06), Run(5, 0.5, 5.1), Run(5, 0.5, 5.02)])
def test_travel_and_the_time_to_rest(motion, run):
    travels, start = stepped(motion, run), run.start + motion.delay
    for n in range(0, len(travels), len(travels) // 7):
        at = start + n * STEP
        assert motion.travel([run], -inf, at) == pytest.approx(travels[n], abs=0.0005)
        assert motion.travel([run], at, inf) == pytest.approx(travels[-1] - travels[n], abs=0.0005)
    _, velocity = motion.driven(run.cut - run.start, run.speed)
    rests = run.cut + motion.time_to_rest(velocity)
    assert rests == pytest.approx(run.start + len(travels) * STEP, abs=0.002)


@pytest.mark.parametrize("ramp", [0, 0.5, 0.9])
def test_a_start_loses_spin_up_whatever_its_ramp(ramp):
    assert Motion(0.08, 0.04, 0.2, ramp).driven(3, 1)[0] == pytest.approx(3 - 0.08)
