"""What the screen needs of the computer that serves it. `launcher table` supplies it."""

from enum import StrEnum
from typing import Protocol

from launcher.table.strict_json import Json


class Voltage(StrEnum):
    UNKNOWN = "unknown"
    GOOD = "good"
    WAS_LOW = "was_low"
    LOW = "low"


class Computer(Protocol):
    """Each call but `seconds_on` may block for seconds, so make it from a thread."""

    def seconds_on(self) -> float | None:
        """Since the box was switched on, which a restart of the page is not. None where it can't be known."""

    def voltage(self) -> Voltage:
        """Not every Pi remembers a dip."""

    def has_speaker(self) -> bool:
        """Whether a USB speaker is plugged in, or the config names another."""

    def report(self, page: Json) -> bytes:
        """A report's zip file, with what the page shows as one of its members."""

    def check_switch_off(self) -> None:
        """Raises CurableError, with the reason, if `switch_off` would fail."""

    def switch_off(self) -> None:
        """Returns once the shutdown has begun. Raises CurableError."""
