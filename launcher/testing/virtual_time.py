"""The rig's clock, as its clients and its event loop see it."""

from collections.abc import Callable
from typing import Protocol


class VirtualTime(Protocol):
    @property
    def now(self) -> float: ...

    def wait_until(self, condition: Callable[[], object], seconds: float | None = None) -> bool: ...
