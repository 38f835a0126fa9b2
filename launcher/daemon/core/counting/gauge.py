"""The batteries' gauge: the feed's speed now, against the best that several launches have agreed on."""

from collections import deque

from launcher.daemon.core.counting.learned import BestPitch

AGREE = 3  # launches within `CLOSE` of a first measurement prove it, and as many that are slower replace it
FASTER = 5  # launches in a row, for a new best
CLOSE = 0.85
SPEEDS = 8  # the bests at this many values of `motor.speed` are kept


class Gauge:
    """Each `Settings.basis` has a best of its own, so a change of speed and back forgets nothing."""

    def __init__(self, bests: dict[str, BestPitch]) -> None:
        self.bests = dict(bests)
        self._basis = ""
        self._latest: deque[float] = deque(maxlen=FASTER)

    def strength(self, basis: str, pitch: float) -> float | None:
        best = self.bests.get(basis)
        return min(1.0, best.pitch / pitch) if best else None

    def proven(self, basis: str, pitch: float) -> bool:
        """Several launches have agreed that the feed can be about this fast."""
        best = self.bests.get(basis)
        return best is not None and best.launches >= AGREE and pitch > CLOSE * best.pitch

    def begin_at(self, basis: str, pitch: float) -> None:
        """Take this as proven, unless there is a best already."""
        self.bests.setdefault(basis, BestPitch(pitch, AGREE))

    def measured(self, basis: str, pitch: float) -> None:
        """In a launch that was sound."""
        if basis != self._basis:
            self._basis = basis
            self._latest.clear()
        self._latest.append(pitch)
        best, latest = self.bests.pop(basis, BestPitch(pitch, 0)), list(self._latest)
        if len(latest) == FASTER and max(latest) < best.pitch:
            best = BestPitch(max(latest), AGREE)
        elif best.pitch > CLOSE * pitch:
            best = BestPitch(best.pitch, min(best.launches + 1, AGREE))
        elif best.launches < AGREE <= len(latest) and best.pitch < CLOSE * min(latest[-AGREE:]):
            best = BestPitch(max(latest[-AGREE:]), AGREE)
        self.bests = dict([*self.bests.items(), (basis, best)][-SPEEDS:])
