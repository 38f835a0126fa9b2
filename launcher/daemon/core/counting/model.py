"""One model of the mechanism. Each shadow and gap corrects it, as far as that was a usual one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from math import log, sqrt
from typing import Self

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.doubt import Reading, read_gap, read_shadow
from launcher.daemon.core.counting.kalman import Kalman, Vector
from launcher.daemon.core.counting.learned import Figures, Learned, Spread
from launcher.daemon.core.counting.motion import Motion, Run
from launcher.daemon.core.counting.pairs_and_misses import MissRate, PairRate

ENOUGH_CARDS = 20  # to know the feed's spread
OUTLIER = 3.0  # errors; a measurement that is further off corrects a model no more than one that is this far
WORST_MISFIT = 17.0  # of one shadow or gap
SKIPPED, SKIPPED_MISFIT = (
    Reading(blocked=True, pair=0.07),
    5.7,
)  # a shadow that a model does not try to explain
TIMING = 0.0003  # seconds by which an edge's time may be off
LEAST_SPREAD, WIDEST_GAP_SPREAD = 0.015, 0.2
REMEMBERED = 150  # cards, for a spread
SLOWER = (1, 1, 0, 0, -1, 0, 0)  # on tired cells a card takes longer, and friction stops the roller sooner
# How far the figures may change with each shadow or gap: each on its own, and all with the speed.
OWN_DRIFT = Figures(0.001, 0.001, 0.002, 0.002, 0.002, 0.001, 0.00002)
SPEED_DRIFT = 0.003
SLIP_DRIFT = 0.07  # of the spread, if that is more: a roller that slips also slows as the stack gets lighter


@dataclass
class Model:
    """Its `misfit` adds up how badly it has explained the beam, as -2 times the log of a likelihood."""

    kalman: Kalman
    shadow_spread: Spread  # `Learned` explains these three
    gap_spread: Spread
    roughness: Spread
    pair_rate: PairRate = field(default_factory=PairRate)
    misses_often: bool = False  # which makes pairs likelier
    misfit: float = 0.0
    trial: int = 0  # launches that must yet agree, if it supposes a changed mechanism
    readings: tuple[Reading, ...] = ()  # of this launch's shadows and gaps

    @classmethod
    def of(cls, learned: Learned) -> Self:
        kalman = Kalman.of(learned.figures, learned.errors)
        return cls(kalman, learned.shadow_spread, learned.gap_spread, learned.roughness, learned.pairs)

    def record(self, basis: str, misses: MissRate) -> Learned:
        spreads = self.shadow_spread, self.gap_spread, self.roughness
        return Learned(basis, self.figures, self.kalman.errors, *spreads, self.pair_rate, misses)

    @property
    def figures(self) -> Figures:
        return self.kalman.figures

    @property
    def motion(self) -> Motion:
        return self.kalman.motion

    @property
    def shadows(self) -> int:
        return sum(reading.blocked for reading in self.readings)

    @property
    def suspected_pairs(self) -> float:
        return sum(reading.pair for reading in self.readings)

    @property
    def pair_share(self) -> float:
        rate = self.pair_rate.if_it_misses if self.misses_often else self.pair_rate
        return rate.share * self._experience

    @property
    def _experience(self) -> float:
        """The chance of pairs is held low at first, or the first launches of every feed would be in doubt."""
        return min(1.0, self.shadow_spread.cards / ENOUGH_CARDS)

    def skipping_a_shadow(self) -> Self:
        """A rival for which the next shadow is some mishap, and teaches nothing."""
        return replace(self, readings=(*self.readings, SKIPPED), misfit=self.misfit + SKIPPED_MISFIT)

    def at_another_speed(self, error: float) -> Self:
        return replace(self, kalman=self.kalman.loosened_along(SLOWER, error))

    def error_of(self, quantity: Callable[[Figures], float]) -> float:
        """How far off a quantity that is reckoned from the figures may be."""
        return sqrt(self.kalman.variance(self.kalman.slopes(quantity)[1]))

    def learn(self, runs: list[Run], first: Change, second: Change) -> None:
        """Take the whole shadow or gap between two changes of the beam."""
        length, slopes = self.kalman.slopes(_length(runs, first, second))
        reading, rough, variance = self._read(length, slopes, first, second)
        self.readings += (reading,)
        self.misfit += min(-2 * log(reading.likelihood), WORST_MISFIT)
        if (weight := reading.usual) < 0.01:
            return
        errors = abs(length) / sqrt(variance)
        drift = _drift(round(self.shadow_spread.share, 2))
        self.kalman = self.kalman.corrected(
            slopes, length, variance * max(1, errors / OUTLIER) / weight, drift
        )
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
        reading = Reading(first.blocked)
        if length_by(self.figures) > 0:
            reading = self._read(*self.kalman.slopes(length_by), first, second)[0]
        if not first.blocked:
            return reading
        if not second.blocked:  # a card has left, and was as likely a pair as any other
            return reading._replace(pair=max(reading.pair, self.pair_share))
        # Nothing has left, unless cards overlap.
        return reading._replace(pair=0.0, overlap=reading.overlap + reading.pair * (reading.pair > 0.2))

    def weigh_pairs(self) -> float:
        """Learn from this launch's shadows together. Return the chance that one of them was a pair."""
        skipped = sum(each.pair for each in self.readings if each is SKIPPED)
        measured = [each for each in self.readings if each.blocked and each is not SKIPPED]
        shadows = [each for each in measured if each.noise + each.overlap < 0.5]
        if not shadows:
            return skipped
        if len(shadows) >= ENOUGH_CARDS:  # what they all share is a change of speed, as when the cells fade
            shared = sorted(each.length for each in shadows)[len(shadows) // 2]
            shadows = [each._replace(length=each.length - shared) for each in shadows]
        self.pair_rate, chance = self.pair_rate.after(shadows, misses_often=self.misses_often)
        if (
            self.shadow_spread.cards >= ENOUGH_CARDS / 2
        ):  # by now that spread is the better one: it allows for pairs
            self.shadow_spread = Spread(self.pair_rate.spread, self.shadow_spread.cards)
        return skipped + (chance if chance > 0.5 else chance * self._experience**2)

    def _read(
        self, length: float, slopes: list[float], first: Change, second: Change
    ) -> tuple[Reading, float, float]:
        """With the length's variance: that from the roller's starts and stops, and that in all."""
        # Where the roller starts or stops, the motor's equation is only roughly true.
        rough = (self.roughness.share * sum(map(abs, slopes[2:5]))) ** 2
        blur = TIMING + first.blur + second.blur
        timing = (blur / (self.figures.shadow if first.blocked else self.figures.pitch)) ** 2
        variance = rough + timing + self.kalman.variance(slopes)
        spread = self.shadow_spread if first.blocked else self.gap_spread
        if first.blocked:
            reading = read_shadow(length, variance, spread.share, spread.cards, self.pair_share)
        else:
            reading = read_gap(length, variance, spread.share, spread.cards)
        return reading, rough, variance + spread.share**2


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


@cache
def _drift(spread: float) -> Sequence[Vector]:
    speed = max(SPEED_DRIFT, SLIP_DRIFT * spread)
    return Kalman.of(OWN_DRIFT, OWN_DRIFT).loosened_along(SLOWER, speed).covariance


def _updated(spread: Spread, weight: float, surprise: float) -> Spread:
    """`weight` is its part in a measurement's variance. `surprise` is 1 on average if that variance was right."""
    cards = min(spread.cards + weight, REMEMBERED)
    return Spread(max(LEAST_SPREAD, spread.share * sqrt(1 + weight * (surprise - 1) / cards)), cards)
