"""Turns the sensor's raw edges into the beam's real changes, and keeps a record of the noise between them."""

from collections import deque
from itertools import takewhile
from math import inf
from typing import NamedTuple

SHORTEST_SHADOW = 0.006  # longer than any chatter
SHORTEST_GAP = 0.0022  # longer than any one pulse of chatter or of a lamp's flicker
SPIKE = 0.00025  # motor noise is shorter than this, and harmless ...
SPIKE_PAUSE = 0.001  # ... if it comes no oftener than this
PULSE = 0.0019  # a level that lasts this long has stopped chattering
CHATTER = 0.006  # pulses this close to a real change belong to it
LATEST_EDGE = 0.012  # how much later than the one before it an edge may reach us


class Change(NamedTuple):
    blocked: bool
    at: float
    blur: float = 0.0  # it may have been this much earlier, at an edge that was taken for a spike


class Stray(NamedTuple):
    """A pulse that was no card, and no part of one's chatter."""

    at: float
    length: float


class Beam:
    """Time spent at the other level adds up, and time back at the believed level takes it off again.

    The beam has changed once the sum reaches the shortest shadow or gap. Only the edges' own timestamps
    count, so it doesn't matter how promptly they arrive.
    """

    def __init__(self, blocked: bool) -> None:
        self.last = Change(blocked, -inf)
        self.strays: deque[Stray] = deque(maxlen=1024)
        self.misled = False  # a likely change was undone by an edge that came late
        self.lag = 0.0  # how late the last edge came
        self._raw = Change(blocked, -inf)
        self._sum = 0.0
        self._summed_to = -inf
        self._onset = -inf  # the first edge of the present burst
        self._blur = 0.0
        self._previous = inf  # how long the raw level before this one lasted

    @property
    def likely_at(self) -> float:
        """When the raw level will seem to have lasted long enough, unless an edge comes first."""
        return self._changes_at + self.lag

    @property
    def deadline(self) -> float:
        """When that will be sure."""
        return self.likely_at + LATEST_EDGE

    def likely(self, now: float) -> Change:
        """The last change, without waiting for an edge that may be on its way. Good to brake by, not to count."""
        return self._coming if now >= self.likely_at and not self.misled else self.last

    def tick(self, now: float) -> Change | None:
        return self._change() if now >= self.deadline else None

    def edge(self, blocked: bool, at: float, now: float) -> Change | None:
        """Return the change that this edge proves to have come before it."""
        if blocked == self._raw.blocked:
            return None
        self.misled |= at < self._changes_at and now >= self.likely_at
        self.lag = max(0.0, now - at)
        change = self._change() if at >= self._changes_at else None
        lasted, elapsed = at - self._raw.at, max(0.0, at - self._summed_to)
        if blocked == self.last.blocked:
            self._sum += elapsed
            harmless = lasted < SPIKE and self._previous > SPIKE_PAUSE
            if not harmless and self._raw.at > self.last.at + CHATTER:
                self.strays.append(Stray(self._raw.at, lasted))
        else:
            self._sum = max(0.0, self._sum - elapsed)
            after_spike = self._previous < SPIKE and not self._sum
            if change or lasted >= PULSE or after_spike or at > self._onset + 2 * CHATTER:
                self._blur = 0.0 if change or lasted >= PULSE else min(self._blur + at - self._onset, CHATTER)
                self._onset = at
        self._raw, self._previous, self._summed_to = Change(blocked, at), lasted, max(at, self._summed_to)
        return change

    def strays_since(self, since: float) -> list[Stray]:
        """The very newest may yet prove to be a change's chatter."""
        return list(takewhile(lambda stray: stray.at >= since, reversed(self.strays)))

    @property
    def _coming(self) -> Change:
        return Change(self._raw.blocked, self._onset, self._blur)

    @property
    def _changes_at(self) -> float:
        if self._raw.blocked == self.last.blocked:
            return inf
        return self._summed_to + (SHORTEST_SHADOW if self._raw.blocked else SHORTEST_GAP) - self._sum

    def _change(self) -> Change:
        self._summed_to, self._sum = self._changes_at, 0.0
        self.last = self._coming
        while self.strays and self.strays[-1].at >= self._onset - CHATTER:
            self.strays.pop()
        return self.last
