"""Counts the cards that leave, and says how far the beam can be trusted."""

from collections import deque
from math import inf

from launcher.daemon.core.counting.beam import Beam, Change

SHORTEST_PITCH = 0.022  # beyond 45 cards a second, a shadow or a gap may be too short to see
SPEED_CARDS = 4  # the speed is that of this many, as one card may be quick by itself
RESTLESS_WINDOW = 2.0  # the beam is restless if it has, in this many seconds ...
RESTLESS_STRAYS = 15  # ... more stray pulses than one burst of chatter holds ...
RESTLESS_CHANGES = 10  # ... or this many changes between launches
UNREADABLE = 0.27  # the share of time lost to noise; a lamp's flicker takes less, and cards show through it
UNREADABLE_WINDOW = 0.12
IDLE_CHANGE = 0.004  # the time that a change between launches counts for


class Counter:
    """A card counts when its shadow ends while the roller turns forward."""

    def __init__(self, blocked: bool) -> None:
        self.beam = Beam(blocked)
        self.cards = 0  # in this launch
        self._forward_since = inf
        self._launched_at = inf  # inf between launches
        self._left_at: deque[float] = deque(maxlen=SPEED_CARDS)
        self._too_fast = False
        self._idle_changes: deque[float] = deque(maxlen=RESTLESS_CHANGES)

    def begin(self, now: float) -> None:
        self.cards, self._launched_at, self._too_fast = 0, now, False
        self.beam.misled = False
        self._left_at.clear()

    def end(self) -> None:
        self._launched_at = self._forward_since = inf

    def forward(self, now: float) -> None:
        self._forward_since = min(self._forward_since, now)

    def reverse(self) -> None:
        self._forward_since = inf

    def is_forward(self, change: Change) -> bool:
        return change.at >= self._forward_since

    def take(self, change: Change) -> None:
        if change.at < self._launched_at:
            self._idle_changes.append(change.at)
        elif self.is_forward(change) and not change.blocked:
            self.cards += 1
            if earlier := self._left_at:
                self._too_fast |= change.at - earlier[0] < SHORTEST_PITCH * len(earlier)
            self._left_at.append(change.at)

    def likely_cards(self, now: float) -> int:
        likely = self.beam.likely(now)
        return self.cards + (likely != self.beam.last and not likely.blocked and self.is_forward(likely))

    @property
    def noisy(self) -> bool:
        """Ask at rest, when the last chatter is over."""
        return self._too_fast or len(self.beam.strays_since(self._launched_at)) >= 2

    def unreadable(self, now: float) -> bool:
        """There is too much noise to see cards through."""
        since = now - UNREADABLE_WINDOW
        lost = sum(stray.length for stray in self.beam.strays_since(since))
        lost += IDLE_CHANGE * sum(at >= since for at in self._idle_changes)
        return lost > UNREADABLE * UNREADABLE_WINDOW

    @property
    def restless_until(self) -> float:
        strays, changes = self.beam.strays, self._idle_changes
        by_strays = strays[-RESTLESS_STRAYS].at if len(strays) >= RESTLESS_STRAYS else -inf
        by_changes = changes[0] if len(changes) == RESTLESS_CHANGES else -inf
        return max(by_strays, by_changes) + RESTLESS_WINDOW
