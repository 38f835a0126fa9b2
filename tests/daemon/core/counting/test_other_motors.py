"""The feeder on motors that don't obey its equation. They share no code with launcher.sim."""

from dataclasses import dataclass
from math import copysign
from random import Random

import pytest

from launcher.config.settings import Settings
from launcher.daemon.core.counting.doubt import doubts
from launcher.daemon.core.counting.feeder import Feeder, Phase
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState

STEP = 0.0005
DIRECTION = {MotorState.FORWARD: 1, MotorState.REVERSE: -1}


def linear(motor, velocity, coast):
    """Full speed in 30 ms, and braked in 10. Returns the speed that it heads for, and how fast."""
    return DIRECTION.get(motor, 0), 1 / {MotorState.BRAKE: 0.01, MotorState.COAST: coast}.get(motor, 0.03)


def limited_and_viscous(motor, velocity, coast):
    """The driver limits the current, and a part of the friction grows with the speed."""
    if motor.driving:
        return DIRECTION[motor], min(7, abs(DIRECTION[motor] - velocity) / 0.08)
    return 0, (0.7 + 0.7 * abs(velocity)) / coast + (motor is MotorState.BRAKE) * abs(velocity) / 0.06


@dataclass
class Toy:
    law: object
    speed: float
    shadow: float
    coast: float
    rng: Random
    now = velocity = place = 0.0
    pitch = 1.0
    cards_out = 0

    def deal(self, feeder, cards):
        feeder.start(cards, self.now)
        motor = MotorState.COAST
        while feeder.phase is not Phase.IDLE:
            if feeder.motor is not motor:
                motor = feeder.motor
                feeder.driven(Driven(motor, self.now))
            deadline, blocked = feeder.deadline, self._blocked
            while self.now < deadline and self._blocked == blocked:
                self._step(motor)
            if self._blocked != blocked:
                feeder.edge(Edge("beam", self._blocked, self.now), self.now)
            feeder.tick(self.now)
        feeder.driven(Driven(MotorState.COAST, self.now))
        return feeder.launch

    @property
    def _blocked(self):
        return self.place > self.pitch * (1 - self.shadow)

    def _step(self, motor):
        goal, rate = self.law(motor, self.velocity, self.coast)
        self.velocity += copysign(min(rate * STEP, abs(goal - self.velocity)), goal - self.velocity)
        self.now += STEP
        self.place = max(0, self.place + self.velocity * self.speed * STEP)
        if self.place >= self.pitch:
            self.place, self.pitch = self.place - self.pitch, self.rng.uniform(0.92, 1.08)
            self.cards_out += 1


def shares(law, speeds, coasts, settings):
    """Of deals with the wrong number of cards, and of uncertain ones. Every count must be right."""
    inexact = uncertain = 0
    for seed in range(20):
        rng = Random(seed)
        toy = Toy(law, rng.uniform(*speeds), rng.uniform(0.4, 0.7), rng.uniform(*coasts), rng)
        feeder = Feeder(settings(toy), blocked=False)
        for _ in range(5):
            wanted, before = rng.randint(1, 8), toy.cards_out
            launch = toy.deal(feeder, wanted)
            assert (launch.cards, launch.fault, toy.velocity) == (toy.cards_out - before, None, 0), seed
            inexact += launch.cards != wanted
            uncertain += bool(doubts(launch))
    return inexact / 100, uncertain / 100


@pytest.mark.parametrize(("law", "coasts"), [(linear, (0.02, 0.1)), (limited_and_viscous, (0.05, 0.5))])
def test_an_h_bridge_is_exact_with_no_calibration(law, coasts):
    assert shares(law, (8, 30), coasts, lambda _: Settings()) == (0, 0)


def test_a_transistor_is_exact_with_the_three_timings_that_the_first_release_saved():
    def as_saved(toy):
        times = {"card_time": 1 / toy.speed, "break_time": toy.shadow / toy.speed, "coast_time": toy.coast}
        return Settings(h_bridge=False, patience=0.25, **times)

    inexact, uncertain = shares(linear, (25, 30), (0.08, 0.1), as_saved)
    assert (inexact, uncertain <= 0.01) == (0, True)
    assert shares(linear, (25, 30), (0.08, 0.1), lambda _: Settings(h_bridge=False))[0] > 0
