"""The motor's equation: how far the roller has turned, and how fast it turns.

Full speed is whatever the roller reaches at the `motor.speed` in use. Velocity is a share of it, and travel is in
seconds at full speed. Driven, the velocity climbs a straight ramp while the driver limits the current, and then
closes on 1 exponentially. With the power cut, dry friction lowers it at a steady rate, and a drag that grows with
the velocity does the rest. A brake is a strong drag; with one transistor there is only the bearings'.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from math import exp, inf, log1p

KICK = 0.03  # with `motor.speed` below 1, a run begins with this much full power


@dataclass(frozen=True, slots=True)
class Run:
    """One forward run of the roller, from rest to rest."""

    start: float
    speed: float  # the share of time for which the motor is driven
    cut: float = inf  # when the power went off


@dataclass(frozen=True, slots=True)
class Motion:
    """One motor's figures. All but `ramp` are seconds."""

    spin_up: float  # the travel that a start loses; with no ramp, that is the time constant
    brake_time: float  # the drag's time constant
    coast_time: float  # from full speed to rest on dry friction alone
    ramp: float = 0.0  # the velocity at which the ramp ends
    delay: float = 0.0  # from an order to its effect

    @property
    def time_constant(self) -> float:
        """Of the driven motor, past the ramp."""
        return self.spin_up / (1 + self.ramp**2 / 2 / (1 - self.ramp))

    def driven(self, seconds: float, speed: float) -> tuple[float, float]:
        """The travel and the velocity after this long under power."""
        if speed == 1 or seconds <= KICK:
            return self._push(0.0, 1 / speed, seconds)
        kicked, velocity = self._push(0.0, 1 / speed, KICK)
        travel, velocity = self._push(velocity, 1.0, seconds - KICK)
        return kicked + travel, velocity

    def time_to_rest(self, velocity: float) -> float:
        return self.brake_time * log1p(velocity * self.coast_time / self.brake_time)

    def run_on(self, velocity: float, seconds: float = inf) -> float:
        """The travel in this long after the power is cut."""
        seconds = min(seconds, self.time_to_rest(velocity))
        return _approach(velocity, -self.brake_time / self.coast_time, self.brake_time, seconds)[0]

    def travel(self, runs: Iterable[Run], since: float, until: float) -> float:
        """Between two edges' times."""
        since, until = since - self.delay, until - self.delay
        travel = 0.0
        for run in runs:  # `sum` is slower, and this is the counting's innermost loop
            travel += self._reached(run, until) - self._reached(run, since)
        return travel

    def _reached(self, run: Run, at: float) -> float:
        if at <= run.start:
            return 0.0
        travel, velocity = self.driven(min(at, run.cut) - run.start, run.speed)
        return travel if at <= run.cut else travel + self.run_on(velocity, at - run.cut)

    def _push(self, velocity: float, goal: float, seconds: float) -> tuple[float, float]:
        knee, time_constant = self.ramp * goal, self.time_constant
        slope = (goal - knee) / time_constant
        on_ramp = min(seconds, max(0.0, (knee - velocity) / slope))
        travel, reached = _approach(velocity + slope * on_ramp, goal, time_constant, seconds - on_ramp)
        return on_ramp * (velocity + slope * on_ramp / 2) + travel, reached


def _approach(velocity: float, goal: float, time_constant: float, seconds: float) -> tuple[float, float]:
    reached = goal + (velocity - goal) * exp(-seconds / time_constant)
    return goal * seconds + (velocity - reached) * time_constant, reached
