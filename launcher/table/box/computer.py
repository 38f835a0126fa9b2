"""What the screen needs of the computer that serves it. `launcher table` supplies it."""

from typing import Protocol

from launcher.table.match.strict_json import Json


class Computer(Protocol):
    """Each call may block for seconds, so make it from a thread."""

    def voltage_is_low(self) -> bool | None:
        """None where it can't be known."""

    def report(self, page: Json) -> bytes:
        """A report's zip file, with what the page shows as one of its members."""

    def check_switch_off(self) -> None:
        """Raises CurableError, with the reason, if `switch_off` would fail."""

    def switch_off(self) -> None:
        """Returns once the shutdown has begun. Raises CurableError."""
