"""The closed form of the motor's equation, against a plain numeric integration of it."""

from math import copysign
from random import Random

import pytest

from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.mechanism import Mechanism
from launcher.sim.roller import Roller
from tests.support.builds import random_build, uneven

STEP = 2e-5


def integrate(mechanism, cells, script):
    """Yield the time, the velocity and the position after each small step."""
    friction, tau = 1 / mechanism.coast, mechanism.spin_up
    volts = cells + friction * tau
    limit = mechanism.current_limit * (1 / tau + friction)
    now = velocity = position = 0.0
    for motor, steps in script:
        for _ in range(steps):
            torque = {
                MotorState.FORWARD: (volts - velocity) / tau,
                MotorState.REVERSE: (-volts - velocity) / tau,
                MotorState.BRAKE: -velocity / mechanism.braking,
                MotorState.COAST: 0,
            }[motor]
            if motor.driving and torque * velocity >= 0:
                torque = copysign(min(abs(torque), limit), torque)
            after = velocity
            if velocity or abs(torque) > friction:
                after += (torque - copysign(friction, velocity or torque)) * STEP
            after = 0.0 if after * velocity < 0 else after
            now, position, velocity = now + STEP, position + (velocity + after) / 2 * STEP, after
            yield now, velocity, position


def run(roller, motor, seconds):
    roller.drive(motor)
    until = roller.now + seconds
    while roller.now < until:
        roller.advance(min(until, roller.next_at))


@pytest.mark.parametrize("seed", range(12))
def test_the_speed_follows_the_equation_through_any_orders(seed):
    rng = Random(seed)
    build = random_build(rng, uneven)
    script = [
        (rng.choice([MotorState.FORWARD, *MotorState]), rng.choice([150, 1000, 4000])) for _ in range(10)
    ]
    path = list(integrate(build.mechanism, 1 - build.tired, script))
    roller, done = Roller(build.mechanism, rng, 100, lambda _: None), 0
    roller.tire(build.tired)
    for motor, steps in script:
        run(roller, motor, steps * STEP)
        done += steps
        assert roller.velocity == pytest.approx(path[done - 1][1], abs=0.002)


@pytest.mark.parametrize("stop", [MotorState.BRAKE, MotorState.COAST])
@pytest.mark.parametrize("cells", [1, 0.75])
def test_each_edge_comes_when_the_integrated_roller_reaches_it(stop, cells):
    mechanism = Mechanism(35, 0.6, 0.3, 0, spin_up=0.11, braking=0.065)
    script = [(MotorState.FORWARD, 12000), (stop, 16000)]
    expected, marks = [], [(card + part) / 35 for card in range(30) for part in (0.4, 1)]
    for now, _, position in integrate(mechanism, cells, script):
        if position >= marks[len(expected)]:
            expected.append(now)
    edges = []
    roller = Roller(mechanism, Random(), 100, lambda _: edges.append(roller.now))
    roller.tire(1 - cells)
    for motor, steps in script:
        run(roller, motor, steps * STEP)
    assert edges == pytest.approx(expected, abs=0.0003)
    assert edges[-1] > 12000 * STEP  # so the stop was compared too


def test_the_released_fields_keep_their_meaning():
    edges = []
    roller = Roller(Mechanism(20, 0.7, 0.2, 0), Random(), 100, lambda _: edges.append(roller.now))
    run(roller, MotorState.FORWARD, 1)
    blocked, cleared, blocked_again = edges[30:33]
    assert (blocked_again - blocked, cleared - blocked) == pytest.approx((1 / 20, 0.7 / 20), rel=1e-5)
    run(roller, MotorState.COAST, 1)
    assert roller.rested_at == pytest.approx(1.2)


def test_flat_cells_move_nothing():
    roller = Roller(Mechanism(), Random(1), 100, lambda _: None)
    run(roller, MotorState.FORWARD, 0.2)
    roller.tire(1)
    run(roller, MotorState.FORWARD, 5)
    assert (roller.cards_out, roller.velocity) == (1, pytest.approx(0))
