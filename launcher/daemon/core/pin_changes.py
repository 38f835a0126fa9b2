"""What happens on the pins, as the controller and the counting hear of it. Times are monotonic seconds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Sensor = Literal["button", "beam", "lid"]


class MotorState(StrEnum):
    COAST = "coast"
    FORWARD = "forward"
    REVERSE = "reverse"
    BRAKE = "brake"

    @property
    def driving(self) -> bool:
        return self in (MotorState.FORWARD, MotorState.REVERSE)


@dataclass(frozen=True, slots=True)
class Edge:
    """`active` means button down, beam blocked or lid open. `at` is when it happened, not when it arrived.

    A `missed` edge had no event. Reading the level again found it, so it happened at some time before `at`.
    """

    sensor: Sensor
    active: bool
    at: float
    missed: bool = False


@dataclass(frozen=True, slots=True)
class Driven:
    """The motor's pins have changed, on a `Drive` or because the guard stepped in. Pulses are no change."""

    motor: MotorState
    at: float
