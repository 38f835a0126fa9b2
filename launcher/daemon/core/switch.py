"""Debouncing for the button and the lid."""

from math import inf

MOSTLY = 2 / 3
# A line is noisy after this many edges that change nothing, over this long, with no longer pause.
NOISE_EDGES, NOISE_LASTS, NOISE_PAUSE = 20, 1.0, 0.5
NOISE_REMEMBERED = 5.0


class Switch:
    """Believes a new level once the line has shown it for `on_after` or `off_after` seconds.

    Time at the old level counts against the new one, so noise neither fakes a change nor hides one.
    The line must be active for more than `on_share` of the time to turn the switch on.
    """

    def __init__(self, active: bool, on_after: float, off_after: float, on_share: float = MOSTLY) -> None:
        self.active = active
        self.since = -inf
        self.noisy = False
        self._needed = {True: on_after, False: off_after}
        self._penalty = {True: on_share / (1 - on_share), False: MOSTLY / (1 - MOSTLY)}
        self._raw = active
        self._raw_at = self._change_began = self._noise_began = -inf
        self._evidence = 0.0  # seconds in favour of a change, as of `_raw_at`
        self._lag = 0.0  # an edge that came late may have a twin that is just as late
        self._noise_edges = 0
        self._noisy_until = -inf

    @property
    def deadline(self) -> float:
        return min(self._believes_at + self._lag, self._noisy_until if self.noisy else inf)

    def edge(self, active: bool, at: float, now: float) -> bool:
        """Return whether `active` changed: an edge's time can prove that the level before it had lasted."""
        if active == self._raw:
            return False
        self._lag = 0.0
        changed = self.tick(at)
        self._count_noise(at)
        if active == self.active:
            self._evidence += at - self._raw_at
        else:
            self._evidence = max(0.0, self._evidence - (at - self._raw_at) * self._penalty[active])
            if not self._evidence:
                self._change_began = at
        self._raw, self._raw_at, self._lag = active, at, max(0.0, now - at)
        return changed

    def believe(self, active: bool, at: float) -> bool:
        """Take a level that was read several times over. Nobody knows since when, so `since` stays."""
        changed, self.active = active != self.active, active
        self._raw, self._raw_at, self._evidence = active, at, 0.0
        return changed

    def tick(self, now: float) -> bool:
        self.noisy = self.noisy and now < self._noisy_until
        if now < self._believes_at + self._lag:
            return False
        self.active, self.since = self._raw, self._change_began
        self._evidence, self._noise_edges = 0.0, 0
        return True

    @property
    def _believes_at(self) -> float:
        if self._raw == self.active:
            return inf
        return self._raw_at + self._needed[self._raw] - self._evidence

    def _count_noise(self, at: float) -> None:
        if not self._noise_edges or at - self._raw_at > NOISE_PAUSE:
            self._noise_edges, self._noise_began = 0, at
        self._noise_edges += 1
        if self._noise_edges >= NOISE_EDGES and at - self._noise_began >= NOISE_LASTS:
            self.noisy, self._noisy_until = True, at + NOISE_REMEMBERED
