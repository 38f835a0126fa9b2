"""A DC motor with dry friction, solved in closed form. Speeds are shares of full speed.

With f = 1 / coast, and `cells` the speed at which the driven motor settles:

    driven     dv/dt = (cells + f * spin_up - v) / spin_up - f
    braked     dv/dt = -v / braking - f
    coasting   dv/dt = -f

A driver's current limit caps the first term of the driven motor, so that it starts on a straight ramp.
"""

from math import expm1, inf, log1p, sqrt

from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.mechanism import Mechanism

SHORTEST_COAST = 1e-6  # keeps the friction finite
PRECISION = 1e-12
KNEE_PRECISION = 1e-6


class Trajectory:
    """The roller's motion from one moment on, until it rests, its ramp ends, or the motor's pins change.

    It turns one way throughout, and `speed`, times and distances are never negative.
    Distances are in seconds at full speed.
    """

    def __init__(self, mechanism: Mechanism, motor: MotorState, cells: float, velocity: float) -> None:
        drive = {MotorState.FORWARD: 1, MotorState.REVERSE: -1}.get(motor, 0)
        friction = 1 / max(mechanism.coast, SHORTEST_COAST)
        self.forward = (velocity or drive) > 0
        self._start = abs(velocity)
        # In every case, d(speed)/dt = push - drag * speed.
        self.ramp_lasts = inf
        if drive:
            self._drag = 1 / mechanism.spin_up
            pull, along = cells * self._drag, (drive > 0) == self.forward
            self._push = pull if along else -pull - 2 * friction
            capped = mechanism.current_limit * (self._drag + friction) - friction
            knee = (pull - capped) / self._drag  # the speed from which the motor draws less than the limit
            if along and self._start < knee - KNEE_PRECISION:
                self._drag, self._push = 0.0, capped
                self.ramp_lasts = (knee - self._start) / capped if capped > 0 else inf
        else:
            self._drag = 1 / mechanism.braking if motor is MotorState.BRAKE else 0.0
            self._push = -friction
        self.moving = self._start > 0 or self._push > 0
        self.rests_after = inf
        if self.moving and self._push < 0:
            linear = self._start / -self._push
            self.rests_after = log1p(self._drag * linear) / self._drag if self._drag else linear

    def velocity(self, seconds: float) -> float:
        return self._speed(seconds) if self.forward else -self._speed(seconds)

    def distance(self, seconds: float) -> float:
        if not self.moving:
            return 0.0
        seconds = min(seconds, self.rests_after)
        if not self._drag:
            return (self._start + self._push * seconds / 2) * seconds
        settled = self._push / self._drag
        return settled * seconds - (self._start - settled) * expm1(-self._drag * seconds) / self._drag

    def time_to(self, distance: float) -> float:
        """inf if it never gets that far."""
        if not self.moving or distance >= self._reach():
            return inf
        if distance <= 0:
            return 0.0
        if not self._drag:
            return 2 * distance / (self._start + sqrt(max(0.0, self._start**2 + 2 * self._push * distance)))
        # Newton's method cannot overshoot if it starts late while speeding up, and early while slowing.
        settled = self._push / self._drag
        seconds = (distance + (settled - self._start) / self._drag) / settled if settled > self._start else 0
        for _ in range(100):
            error, speed = self.distance(seconds) - distance, self._speed(seconds)
            if abs(error) < PRECISION or not speed:
                break
            seconds -= error / speed
        return seconds

    def _speed(self, seconds: float) -> float:
        if not self.moving or seconds >= self.rests_after:
            return 0.0
        if not self._drag:
            return max(0.0, self._start + self._push * seconds)
        return max(0.0, self._start - (self._push / self._drag - self._start) * expm1(-self._drag * seconds))

    def _reach(self) -> float:
        if self._push > 0:
            return inf
        if self._push:
            return self.distance(self.rests_after)
        return self._start / self._drag if self._drag else inf
