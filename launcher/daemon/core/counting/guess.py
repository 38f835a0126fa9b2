"""One guess at the mechanism. Each shadow and gap corrects it, as far as that was a usual one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import log, sqrt
from typing import Self

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.doubt import Reading, read_gap, read_shadow
from launcher.daemon.core.counting.estimate import Estimate
from launcher.daemon.core.counting.learned import Figures, Learned, Spread
from launcher.daemon.core.counting.motion import Motion, Run
from launcher.daemon.core.counting.rates import MissRate, PairRate

ENOUGH_CARDS = 20  # to know the feed's spread
OUTLIER = 3.0  # errors; a measurement that is further off corrects a guess no more than one that is this far
WORST_MISFIT = 17.0  # of one shadow or gap
SKIPPED_MISFIT, SKIPPED_PAIR = 5.7, 0.1  # of a shadow that a guess skips, and the chance that it was a pair
TIMING = 0.0003  # seconds by which an edge's time may be off
LEAST_SPREAD, WIDEST_GAP_SPREAD = 0.015, 0.2
REMEMBERED = 150  # cards, for a spread
SLOWER = (1, 1, 0, 0, -1, 0, 0)  # on tired cells a card takes longer, and friction stops the roller sooner
# How far the figures may change with each shadow or gap: each on its own, and all with the speed.
OWN_DRIFT = Figures(0.001, 0.001, 0.002, 0.002, 0.002, 0.001, 0.00002)
DRIFT = Estimate.of(OWN_DRIFT, OWN_DRIFT).loosened_along(SLOWER, 0.003).covariance


@dataclass
class Guess:
    """Its `misfit` adds up how badly it has explained the beam, as -2 times the log of a likelihood."""

    estimate: Estimate
    shadow_spread: Spread
    gap_spread: Spread
    roughness: Spread
    pairs: PairRate = field(default_factory=PairRate)
    misfit: float = 0.0
    trial: int = (
        0  # if it supposes a changed mechanism: the launches that must yet agree, for it to be believed
    )
    readings: tuple[Reading, ...] = ()  # of this launch's shadows and gaps

    @classmethod
    def of(cls, learned: Learned) -> Self:
        estimate = Estimate.of(learned.figures, learned.errors)
        return cls(estimate, learned.shadow_spread, learned.gap_spread, learned.roughness, learned.pairs)

    def record(self, basis: str, misses: MissRate) -> Learned:
        spreads = self.shadow_spread, self.gap_spread, self.roughness
        return Learned(basis, self.figures, self.estimate.errors, *spreads, self.pairs, misses)

    @property
    def figures(self) -> Figures:
        return self.estimate.figures

    @cached_property
    def motion(self) -> Motion:
        return self.figures.motion

    @property
    def pair_share(self) -> float:
        return self.pairs.share * self._experience

    @property
    def _experience(self) -> float:
        """The chance of pairs is held low at first, or the first launches of every feed would be in doubt."""
        return min(1.0, self.shadow_spread.cards / ENOUGH_CARDS)

    def skipping_a_shadow(self) -> Self:
        """The guess that the next shadow is some mishap, and teaches nothing."""
        readings = *self.readings, Reading(blocked=True, pair=SKIPPED_PAIR)
        return replace(self, readings=readings, misfit=self.misfit + SKIPPED_MISFIT)

    def at_another_speed(self, error: float) -> Self:
        return replace(self, estimate=self.estimate.loosened_along(SLOWER, error))

    def error_of(self, quantity: Callable[[Figures], float]) -> float:
        """How far off a quantity that is reckoned from the figures may be, as a share of it."""
        return sqrt(self.estimate.variance(self._slopes(lambda figures: log(quantity(figures)))[1]))

    def learn(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take the whole shadow or gap between two changes of the beam."""
        length, slopes = self._slopes(_length(runs, first, second))
        reading, rough, variance = self._read(length, slopes, first, second)
        self.readings += (reading,)
        self.misfit += min(-2 * log(reading.likelihood), WORST_MISFIT)
        if (weight := reading.usual) < 0.01:
            return
        errors = abs(length) / sqrt(variance)
        self.estimate = self.estimate.corrected(
            slopes, length, variance * max(1, errors / OUTLIER) / weight, DRIFT
        )
        self.motion = self.figures.motion
        surprise = min(errors, OUTLIER) ** 2
        self.roughness = _updated(self.roughness, weight * rough / variance, surprise)
        spread = self.shadow_spread if first.blocked else self.gap_spread
        spread = _updated(spread, weight * spread.share**2 / variance, surprise)
        if first.blocked:
            self.shadow_spread = spread
        else:
            self.gap_spread = Spread(min(spread.share, WIDEST_GAP_SPREAD), spread.cards)

    def read_partial(self, runs: list[Run], first: Change, second: Change) -> Reading:
        """Of a shadow or a gap that was at least this long. It teaches nothing, but may be too long already."""
        length_by = _length(runs, first, second)
        if length_by(self.figures) <= 0:
            return Reading(first.blocked)
        return self._read(*self._slopes(length_by), first, second)[0]

    def weigh_pairs(self, *, worn: bool) -> float:
        """Learn from this launch's shadows together. Return the chance that one of them was a pair."""
        shadows = [each for each in self.readings if each.blocked and each.variance]
        shadows = [each for each in shadows if each.noise + each.overlap < 0.5]
        chance = sum(each.pair for each in self.readings if not each.variance)
        if len(shadows) >= ENOUGH_CARDS:  # what they all share is a change of speed, as when the cells fade
            shared = sorted(each.length for each in shadows)[len(shadows) // 2]
            shadows = [each._replace(length=each.length - shared) for each in shadows]
        if shadows:
            self.pairs, more = self.pairs.after(shadows, worn=worn)
            chance += more if more > 0.5 else more * self._experience**2
            if self.shadow_spread.cards >= ENOUGH_CARDS / 2:
                self.shadow_spread = Spread(self.pairs.spread, self.shadow_spread.cards)
        return chance

    def _read(
        self, length: float, slopes: list[float], first: Change, second: Change
    ) -> tuple[Reading, float, float]:
        """With the length's variance: that from the roller's starts and stops, and that in all."""
        # Where the roller starts or stops, the motor's equation is only roughly true.
        rough = (self.roughness.share * sum(map(abs, slopes[2:5]))) ** 2
        blur = TIMING + first.blur + second.blur
        timing = (blur / (self.figures.shadow if first.blocked else self.figures.pitch)) ** 2
        variance = rough + timing + self.estimate.variance(slopes)
        spread = self.shadow_spread if first.blocked else self.gap_spread
        if first.blocked:
            reading = read_shadow(length, variance, spread.share, spread.cards, self.pair_share)
        else:
            reading = read_gap(length, variance, spread.share, spread.cards)
        return reading, rough, variance + spread.share**2

    def _slopes(self, quantity: Callable[[Figures], float]) -> tuple[float, list[float]]:
        """Its value, and how it changes with each figure."""
        value = quantity(self.figures)
        return value, self.estimate.slopes(quantity, value)


def _length(runs: list[Run], first: Change, second: Change) -> Callable[[Figures], float]:
    """The log of how many times too long a shadow was, or a gap with the usual shadow, by any figures."""
    # A Pi Zero has no time to reckon the same travel twice.
    stops, travels = second.at > runs[0].cut, dict[object, float]()

    def length(figures: Figures) -> float:
        key = figures[2:] if stops else (figures.spin_up, figures.ramp, figures.delay)
        if key not in travels:
            travels[key] = max(0.0, figures.motion.travel(runs, first.at, second.at)) + TIMING
        travel = travels[key]
        return log(travel / figures.shadow if first.blocked else (travel + figures.shadow) / figures.pitch)

    return length


def _updated(spread: Spread, weight: float, surprise: float) -> Spread:
    """`weight` is its part in a measurement's variance. `surprise` is 1 on average if that variance was right."""
    cards = min(spread.cards + weight, REMEMBERED)
    return Spread(max(LEAST_SPREAD, spread.share * sqrt(1 + weight * (surprise - 1) / cards)), cards)
