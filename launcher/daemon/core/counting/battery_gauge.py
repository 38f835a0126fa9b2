"""The batteries' gauge: the feed's speed now, against the best that several launches have agreed on."""

from collections import deque

from launcher.daemon.core.counting.learned import SLOW, BestPitch
from launcher.daemon.core.counting.learner import Learner

WELL_KNOWN = 0.08  # a pitch's error, for the gauge to take it
AGREE = 3  # launches within `CLOSE` of a first measurement prove it, and as many that are slower replace it
FASTER = 5  # launches in a row, for a new best
CLOSE = 0.85
SPEEDS = 8  # the bests at this many values of `motor.speed` are kept


class BatteryGauge:
    """Each `Settings.basis` has a best of its own, so a change of speed and back forgets nothing."""

    def __init__(self, bests: dict[str, BestPitch], learner: Learner) -> None:
        self.bests = dict(bests)
        self.last_strength = self.strength(learner)  # at whichever speed it was last measured ...
        self._last_speed = learner.speed  # ... which is this one
        self._latest: deque[float] = deque(maxlen=FASTER)  # pitches, at that speed

    def strength(self, learner: Learner) -> float | None:
        """The feed's speed as a share of its best, once both are known."""
        figures = learner.believed.figures if learner.believed else learner.calibration
        best = self._best(learner)
        return min(1.0, best.pitch / figures.pitch) if best and figures else None

    def measure(self, learner: Learner) -> None:
        """After a launch from which the learner has made its record."""
        record = learner.record
        if not record or record.errors.pitch > WELL_KNOWN:
            return
        best = self._best(learner)
        # Cells that are tired at one speed are no better at a lower one, so that one's best is yet to come.
        if not best and learner.speed < self._last_speed and self.last_strength and self.last_strength < SLOW:
            best = BestPitch(record.figures.pitch * self.last_strength, AGREE)
        if learner.speed != self._last_speed:
            self._latest.clear()
        # A best that is too good would bring a false warning, so take the slowest that the feed may have been.
        self._latest.append(record.figures.pitch * (1 + 2 * record.errors.pitch))
        others = [item for item in self.bests.items() if item[0] != learner.basis]
        self.bests = dict([*others, (learner.basis, self._revised(best))][-SPEEDS:])
        self.last_strength, self._last_speed = self.strength(learner), learner.speed

    def _best(self, learner: Learner) -> BestPitch | None:
        """A calibration is made on fresh batteries, so it is the first best."""
        calibrated = BestPitch(learner.calibration.pitch, AGREE) if learner.calibration else None
        return self.bests.get(learner.basis, calibrated)

    def _revised(self, best: BestPitch | None) -> BestPitch:
        latest = list(self._latest)
        if best is None:
            return BestPitch(latest[-1], 1)
        if len(latest) == FASTER and max(latest) < best.pitch:
            return BestPitch(max(latest), AGREE)
        if best.pitch > CLOSE * latest[-1]:
            return BestPitch(best.pitch, min(best.launches + 1, AGREE))
        if best.launches < AGREE <= len(latest) and best.pitch < CLOSE * min(latest[-AGREE:]):
            return BestPitch(max(latest[-AGREE:]), AGREE)
        return best
