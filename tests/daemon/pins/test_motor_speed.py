"""motor.speed: the pulses on the motor's pins, in virtual time. test_guard.py has them on outside pins."""

from itertools import pairwise
from random import Random

import pytest

from launcher.config import ConfigError
from launcher.config.reader import from_document
from launcher.daemon.core.messages import Drive
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins.bridge import Pulses
from launcher.sim.motor_driver import SimMotorDriver
from launcher.sim.simulator import Simulator


def simulated(**pins):
    config = from_document({"motor": pins})
    sim = Simulator(config)
    return sim, SimMotorDriver(sim.factory, config.motor)


def seconds(history, motor):
    return sum(end - start for (start, shown), (end, _) in pairwise(history) if shown is motor)


@pytest.mark.parametrize("speed", [0.2, 0.5, 0.95])
@pytest.mark.parametrize(
    ("backward", "driven", "between"),
    [
        (24, MotorState.FORWARD, MotorState.BRAKE),
        (24, MotorState.REVERSE, MotorState.BRAKE),
        (False, MotorState.FORWARD, MotorState.COAST),
    ],
)
def test_the_motor_is_driven_for_its_share_and_shows_no_other_state(speed, backward, driven, between):
    sim, motor = simulated(backward=backward, standby=25)
    motor.drive(Drive(driven, 1, speed))
    seen, record = [], sim.factory.on_output
    sim.factory.on_output = lambda pin, level: (record(pin, level), seen.append((pin, sim.motor)))
    sim.advance(1)
    assert {shown for _, shown in seen} == {driven, between}
    assert len({pin for pin, _ in seen}) == 1  # so the driver never goes to sleep either
    assert 100 <= [shown for _, shown in seen].count(driven) <= 200
    assert seconds(sim.history, driven) == pytest.approx(speed, abs=0.007)
    assert list(motor.changes) == [Driven(driven, 0)]


@pytest.mark.parametrize("speed", [0.2, 0.5, 0.9])
@pytest.mark.parametrize("latest", [0.0003, 0.003])
def test_late_wake_ups_do_not_shift_the_share(speed, latest):
    rng, pulses = Random(1), Pulses(speed, 0)
    now = driven = 0
    while now < 10:
        woke = pulses.deadline + rng.uniform(0, latest)
        now, driven = woke, driven + (woke - now) * pulses.on
        pulses.update(now)
        assert driven == pytest.approx(now * speed, abs=0.01)


def test_a_long_stall_between_pulses_brings_no_long_burst():
    pulses = Pulses(0.5, 0)
    pulses.update(pulses.deadline)
    pulses.update(now := 0.2)
    while pulses.on:
        pulses.update(now := pulses.deadline)
    assert now < 0.25


def test_a_renewal_does_not_restart_the_cycle():
    (once, motor), (renewed, renewing) = simulated(), simulated()
    motor.drive(Drive(MotorState.FORWARD, 1, 0.4))
    once.advance(40 * 0.011)
    for n in range(1, 41):
        renewing.drive(Drive(MotorState.FORWARD, 1, 0.4))
        renewed.advance(n * 0.011)
    assert list(renewed.history) == list(once.history)


@pytest.mark.parametrize("at", [0.101, 0.105])
@pytest.mark.parametrize("order", [MotorState.BRAKE, MotorState.COAST, MotorState.FORWARD])
def test_the_pulses_end_with_the_next_order_in_a_pulse_or_between_two(order, at):
    sim, motor = simulated()
    motor.drive(Drive(MotorState.FORWARD, 1, 0.5))
    sim.advance(at)
    motor.drive(Drive(order, 1))
    sim.advance(1)
    assert (sim.motor, sim.history[-1][0] <= at) == (order, True)


def test_a_stalled_guard_reports_when_the_pins_really_changed():
    sim, motor = simulated()
    motor.drive(Drive(MotorState.FORWARD, 1))
    sim.stall_guard(0.12)
    sim.advance(0.01)
    motor.drive(Drive(MotorState.BRAKE, 1))
    assert (sim.motor, motor.obeyed) == (MotorState.FORWARD, False)
    sim.advance(1)
    assert list(motor.changes) == [Driven(MotorState.FORWARD, 0), Driven(MotorState.BRAKE, 0.12)]
    assert (sim.history[-1], motor.obeyed) == ((0.12, MotorState.BRAKE), True)


def test_the_config_hands_the_speed_to_the_core():
    assert from_document({"motor": {"speed": 0.6}}).settings().speed == 0.6
    for wrong in (0.19, 60, True):
        with pytest.raises(ConfigError, match=r"motor\.speed .* must be a number from 0\.2 to 1"):
            from_document({"motor": {"speed": wrong}})
