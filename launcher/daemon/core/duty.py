"""How long the motor has run lately."""

from collections import deque
from math import inf


class Duty:
    """The motor's rest: it may run for `allowed` seconds of any `window`."""

    def __init__(self, allowed: float, window: float) -> None:
        self._allowed = allowed
        self._window = window
        self._runs: deque[tuple[float, float]] = deque()
        self._total = 0.0
        self._started: float | None = None
        self.cools_at = -inf  # no launch may begin before this

    def note(self, driving: bool, now: float) -> None:
        if self._started is not None:
            self._runs.append((self._started, now))
            self._total += now - self._started
            self._reckon(now)
        self._started = now if driving else None

    def _reckon(self, now: float) -> None:
        while self._runs[0][1] < now - self._window:
            start, end = self._runs.popleft()
            self._total -= end - start
        # Find when enough of the oldest running will have slid out of the window.
        excess = self._total - self._allowed
        for start, end in self._runs if excess >= 0 else ():
            if end - start > excess:
                self.cools_at = start + excess + self._window
                return
            excess -= end - start
