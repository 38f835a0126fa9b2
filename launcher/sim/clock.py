"""The simulator's time, kept in step with real time."""

import time
from math import inf

from launcher.daemon.pins.hardware import Clock
from launcher.sim.simulator import Simulator

MAX_LATE = 0.005


class SimClock(Clock):
    """Moves the simulated mechanism along. If the host is slow, its world slows too rather than miscount."""

    def __init__(self, simulator: Simulator, *, fast: bool = False) -> None:
        self._simulator = simulator
        self._fast = fast
        self._start = time.monotonic() - simulator.now
        self._deadline = inf

    def now(self) -> float:
        return self._simulator.now

    def real(self, at: float) -> float:
        """The monotonic time of a moment in the simulator's recent past."""
        return at + self._start

    def until(self, deadline: float, *, launching: bool) -> float:
        self._deadline = min(deadline, self._simulator.next_at)
        left = self._deadline - (time.monotonic() - self._start)
        if self._fast and launching and 0 < left < inf:
            self._start -= left
            return 0.0
        return left

    def woke(self) -> None:
        now = time.monotonic() - self._start
        late = max(0.0, now - max(self._deadline, self._simulator.now) - MAX_LATE)
        self._start += late
        self._simulator.advance(now - late)
