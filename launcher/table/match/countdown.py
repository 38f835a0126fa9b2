"""Something that is true for a few seconds, unless it is renewed."""

import asyncio
from collections.abc import Callable


class Countdown:
    def __init__(self, seconds: float, on_end: Callable[[], None]) -> None:
        self._seconds, self._on_end = seconds, on_end
        self._timer: asyncio.TimerHandle | None = None

    @property
    def running(self) -> bool:
        return self._timer is not None

    def restart(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(self._seconds, self.end)

    def renew(self) -> bool:
        """False if it has ended, and so it stays."""
        if self.running:
            self.restart()
        return self.running

    def end(self) -> None:
        if self._timer:
            self._timer.cancel()
            self._timer = None
            self._on_end()
