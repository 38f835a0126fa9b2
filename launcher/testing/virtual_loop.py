"""An asyncio event loop in the rig's virtual time: where another loop would sleep, it lets the rig run."""

import asyncio
import selectors
from collections.abc import Callable, Coroutine
from math import inf
from typing import Any, TypeVar

from launcher.testing.virtual_time import VirtualTime

T = TypeVar("T")


class SleeplessSelector(selectors.SelectSelector):
    def __init__(self, pass_time: Callable[[float], None]) -> None:
        super().__init__()
        self._pass_time = pass_time

    def select(self, timeout: float | None = None) -> list[tuple[selectors.SelectorKey, int]]:
        ready = super().select(0)
        if not ready and timeout != 0:
            self._pass_time(inf if timeout is None else timeout)
        return ready


class VirtualLoop(asyncio.SelectorEventLoop):
    def __init__(self, time: VirtualTime, limit: float) -> None:
        self._virtual = time
        self._limit = limit
        self._ends = time.now + limit
        self._has_work = False
        super().__init__(SleeplessSelector(self._pass_time))

    def time(self) -> float:
        return self._virtual.now

    def call_soon(self, *args: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        self._has_work = True
        return super().call_soon(*args, **options)

    def call_soon_threadsafe(self, *args: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        self._has_work = True
        return super().call_soon_threadsafe(*args, **options)

    def _pass_time(self, seconds: float) -> None:
        left = self._ends - self.time()
        if left <= 0:
            self._ends += self._limit  # the tasks that are cancelled now need time to stop their jobs
            raise TimeoutError(f"Still running after {self._limit:g} virtual seconds. Is a press missing?")
        self._has_work = False
        self._virtual.wait_until(lambda: self._has_work, min(seconds, left))


def run(coroutine: Coroutine[Any, Any, T], time: VirtualTime, limit: float) -> T:
    with asyncio.Runner(loop_factory=lambda: VirtualLoop(time, limit)) as runner:
        return runner.run(coroutine)


def require_virtual_loop() -> None:
    if not isinstance(asyncio.get_running_loop(), VirtualLoop):
        raise RuntimeError("async_client needs the rig's own event loop. Use launcher_rig.run(coroutine).")
