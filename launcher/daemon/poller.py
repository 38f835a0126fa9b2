"""Sleeping until a descriptor is ready, another thread calls, or time is up."""

import os
import selectors
from collections.abc import Callable
from contextlib import suppress
from math import inf


class Poller:
    """The descriptors that the loop waits on."""

    def __init__(self) -> None:
        self.selector = selectors.DefaultSelector()
        self._ready: list[tuple[selectors.SelectorKey, int]] = []
        self._woken_fd, self.wake_fd = os.pipe()
        for fd in (self._woken_fd, self.wake_fd):
            os.set_blocking(fd, False)
        self.selector.register(self._woken_fd, selectors.EVENT_READ, lambda _: os.read(self._woken_fd, 4096))

    def sleep(self, seconds: float) -> bool:
        """Return whether a descriptor ended it."""
        self._ready = self.selector.select(None if seconds == inf else max(0.0, seconds))
        return bool(self._ready)

    def run_ready(self) -> None:
        """Call back for each descriptor that ended the last sleep."""
        for key, events in self._ready:
            key.data(events)

    def wake(self) -> None:
        """Safe from any thread."""
        with suppress(OSError):
            os.write(self.wake_fd, b"\0")

    def close(self) -> None:
        fd, self.wake_fd = self.wake_fd, -1  # a late thread must not write to a reused descriptor
        os.close(fd)
        os.close(self._woken_fd)
        self.selector.close()


class Watch:
    """What the poller waits for on one descriptor."""

    def __init__(self, poller: Poller, fd: int, on_ready: Callable[[int], None]) -> None:
        self.events = 0
        self._selector = poller.selector
        self._fd = fd
        self._on_ready = on_ready

    def set(self, events: int) -> None:
        if events != self.events:
            if self.events:
                self._selector.unregister(self._fd)
            if events:
                self._selector.register(self._fd, events, self._on_ready)
            self.events = events
