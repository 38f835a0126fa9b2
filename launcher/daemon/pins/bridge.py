"""The motor driver's input pins, and the pulses that slow the motor."""

import time
from collections.abc import Callable
from math import floor, inf

from launcher.config.schema import MotorPins
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins.backends import Factory, Pin, open_output

# After a crash the pins must be low within 100 ms. This leaves a slow Pi 30 ms to notice the crash.
BRAKING = 0.07
PERIOD = 1 / 160
SHORTEST = 0.00005  # a pulse shorter than this waits for the next period
MOST_BEHIND = 0.02  # a long stall is not made up for, as that would be a burst or a pause of its own


class Pulses:
    """Slows the motor, with one pulse in each period. What a late wake-up adds or takes is made up."""

    def __init__(self, share: float, now: float) -> None:
        self.on = False
        self.deadline = self._start = self._updated = now
        self._share = share
        self._behind = 0.0  # seconds of being on that are still to be made up
        self.update(now)

    def update(self, now: float) -> None:
        behind = self._behind + (now - self._updated) * (self._share - self.on)
        self._behind, self._updated = min(max(behind, -MOST_BEHIND), MOST_BEHIND), now
        period_ends = self._start + (floor((now + SHORTEST - self._start) / PERIOD) + 1) * PERIOD
        needed = self._behind + (period_ends - now) * self._share
        self.on = needed > SHORTEST
        self.deadline = min(now + needed, period_ends) if self.on else period_ends


class Bridge:
    """An H-bridge, or a single transistor if there is no backward pin. Opening it drives every pin low.

    `report` hears of each change of `motor` once the pins show it. Pulses are no change.
    """

    def __init__(
        self,
        factory: Factory,
        pins: MotorPins,
        report: Callable[[Driven], None] = lambda _: None,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        def output(key: str) -> Pin | None:
            number = getattr(pins, key)
            return None if number is None else open_output(factory, f"motor.{key}", number)

        self._forward: Pin = output("forward")
        self._backward = output("backward")
        self._enables = [pin for pin in (output("enable"), output("standby")) if pin is not None]
        self._report = report
        self._clock = clock
        self._between_pulses = MotorState.COAST if self._backward is None else MotorState.BRAKE
        self._pulses: Pulses | None = None
        self._speed = 1.0
        self.motor = self._written = MotorState.COAST

    @property
    def deadline(self) -> float:
        """When to call `tick`."""
        return self._pulses.deadline if self._pulses else inf

    def set(self, motor: MotorState, speed: float = 1.0) -> None:
        """The same order again changes nothing, and so leaves the pulses in step."""
        if self._backward is None and motor is not MotorState.FORWARD:
            motor = MotorState.COAST
        if (motor, speed) == (self.motor, self._speed):
            return
        before, self.motor, self._speed = self.motor, motor, speed
        # The enable pins stay high between pulses: a sleeping driver takes a millisecond to wake.
        if before is MotorState.COAST and motor is not MotorState.COAST:
            self._enable(True)
        self._write(motor)
        now = self._clock()
        self._pulses = Pulses(speed, now) if motor.driving and speed < 1 else None
        if motor is MotorState.COAST:
            self._enable(False)
        if motor is not before:
            self._report(Driven(motor, now))

    def tick(self) -> None:
        """Begin or end a pulse, if it is time to."""
        now = self._clock()
        if self._pulses and now >= self._pulses.deadline:
            self._pulses.update(now)
            self._write(self.motor if self._pulses.on else self._between_pulses)

    def off(self) -> None:
        """Brake for as long as is safe, then drive every pin low."""
        try:
            if self.motor is not MotorState.COAST and self._backward is not None:
                self.set(MotorState.BRAKE)
                time.sleep(BRAKING)
        finally:
            self.set(MotorState.COAST)

    def _enable(self, level: bool) -> None:
        for pin in self._enables:
            pin.state = level

    def _write(self, motor: MotorState) -> None:
        if motor is self._written:
            return
        self._written = motor
        # Backward rises first and falls last, so no change passes through forward on its way.
        backward = motor in (MotorState.REVERSE, MotorState.BRAKE)
        if self._backward is not None and backward:
            self._backward.state = True
        self._forward.state = motor in (MotorState.FORWARD, MotorState.BRAKE)
        if self._backward is not None and not backward:
            self._backward.state = False
