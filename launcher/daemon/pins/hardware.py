"""What a machine runs on: pins, a motor and a clock. The simulator plugs in by supplying all three."""

import time
from collections import deque
from collections.abc import Callable
from dataclasses import field
from typing import Protocol

from launcher.common.record import Record
from launcher.daemon.core.messages import Drive, Lapse
from launcher.daemon.core.pin_changes import Driven
from launcher.daemon.pins.backends import Factory
from launcher.protocol.replies import Answer
from launcher.protocol.requests import Sim

LEASE = 0.25  # seconds for which one command may run the motor
RENEW = 0.05

SimHandler = Callable[[Sim, Callable[[Answer], None]], None]  # it may answer later


class MotorDriver(Protocol):
    """The way to the motor's pins: through the guard, or directly."""

    changes: deque[Driven]  # what the pins have done, for the machine to take

    @property
    def deadline(self) -> float:
        """When `tick` is next due. Infinite while there is no lease to keep and no pulse to time."""

    @property
    def alive(self) -> bool: ...

    @property
    def obeyed(self) -> bool:
        """The pins show the last command."""

    def drive(self, drive: Drive) -> None: ...

    def tick(self) -> Lapse | None: ...

    def close(self) -> None: ...


class Clock:
    """The time that the controller lives in. This one is real."""

    def now(self) -> float:
        return time.monotonic()

    def until(self, deadline: float, *, launching: bool) -> float:
        """Real seconds to sleep."""
        return deadline - time.monotonic()

    def woke(self) -> None:
        """Called after each sleep."""


class Hardware(Record):
    factory: Factory
    motor: MotorDriver
    clock: Clock = field(default_factory=Clock)
    max_stall: float = LEASE  # real seconds for which the loop may freeze and still go on with a launch
    simulate: SimHandler | None = None
