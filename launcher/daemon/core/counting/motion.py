"""The motor's equation: how far the roller has turned, and how fast it turns.

Full speed is whatever the roller reaches at the `motor.speed` in use. Velocity is a share of it, and travel is in
seconds at full speed. Driven, the velocity climbs a straight ramp while the driver limits the current, and then
closes on 1 exponentially. With the power cut, dry friction lowers it at a steady rate, and a drag that grows with
the velocity does the rest. A brake is a strong drag; with one transistor there is only the bearings'.
"""

from collections.abc import Callable, Iterable
from math import exp, inf, log1p
from typing import NamedTuple

KICK = 0.03  # with `motor.speed` below 1, a run begins with this much full power
CLOSE_ENOUGH = 0.0003  # seconds, of time or of travel


class Run(NamedTuple):
    """One forward run of the roller, from rest to rest."""

    start: float
    speed: float  # the share of time for which the motor is driven
    cut: float = inf  # when the power went off

    def cut_by(self, latest: float) -> "Run":
        return self._replace(cut=min(self.cut, latest))


class Motion(NamedTuple):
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
        goal = -self.brake_time / self.coast_time
        return goal * seconds + (velocity - goal) * (1 - exp(-seconds / self.brake_time)) * self.brake_time

    def travel(self, runs: Iterable[Run], since: float, until: float) -> float:
        """Between two edges' times."""
        since, until = since - self.delay, until - self.delay
        travel = 0.0
        for run in runs:  # `sum` is slower, and this is the counting's innermost loop
            travel += self._reached(run, until) - self._reached(run, since)
        return travel

    def _reached(self, run: Run, at: float) -> float:
        start, speed, cut = run
        if at <= start:
            return 0.0
        if at <= cut:
            return self.driven(at - start, speed)[0]
        travel, velocity = self.driven(cut - start, speed)
        return travel + self.run_on(velocity, at - cut)

    def _push(self, velocity: float, goal: float, seconds: float) -> tuple[float, float]:
        """The travel and the velocity, after this long on the way from one velocity to another."""
        knee, time_constant, travel = self.ramp * goal, self.time_constant, 0.0
        if velocity < knee:
            slope = (goal - knee) / time_constant
            on_ramp = (knee - velocity) / slope
            if seconds < on_ramp:
                return seconds * (velocity + slope * seconds / 2), velocity + slope * seconds
            travel, velocity, seconds = on_ramp * (velocity + knee) / 2, knee, seconds - on_ramp
        reached = goal + (velocity - goal) * exp(-seconds / time_constant)
        return travel + goal * seconds + (velocity - reached) * time_constant, reached


def first_moment(excess: Callable[[float], float], start: float, end: float) -> float:
    """When a travel that grows with time reaches 0: just after `start` at the earliest, and `end` at the latest.

    Travel is nearly a straight line, so false position (the Illinois method) finds that in a step or two.
    """
    start += CLOSE_ENOUGH
    if end <= start or (over := excess(end)) <= 0:
        return end
    if (under := excess(start)) >= 0:
        return start
    last = 0.0
    while end - start > CLOSE_ENOUGH:
        at = start + (end - start) * under / (under - over)
        found = excess(at)
        if abs(found) < CLOSE_ENOUGH:
            return at
        pull = 0.5 if found * last > 0 else 1.0  # an end that stays put twice must count for less
        if found > 0:
            end, over, under = at, found, under * pull
        else:
            start, under, over = at, found, over * pull
        last = found
    return end
