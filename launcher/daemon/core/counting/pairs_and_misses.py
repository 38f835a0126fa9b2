"""How often this feed takes two cards at once, and how often it takes none."""

from collections.abc import Sequence
from functools import cached_property
from math import exp, log, prod, sqrt
from operator import mul
from typing import Self

from launcher.common.record import Record
from launcher.daemon.core.counting.doubt import Reading, as_pair, as_usual

# A feed that slips and one that sticks both cast long shadows, so the spread and the pairs are learned together.
SPREADS = tuple(0.016 * 1.25**n for n in range(14))
# Shares of the cards that take a second one along, with the chance of each in a feed that has shown nothing.
PAIR_SHARES = {0.0: 0.8, 0.005: 0.03, 0.03: 0.13, 0.07: 0.04}
FEEDS = [(spread, share) for spread in SPREADS for share in PAIR_SHARES]
AT_FIRST = tuple(PAIR_SHARES[share] / len(SPREADS) for _, share in FEEDS)
# A worn roller and tired cards cause both misses and pairs. So where one feed in five sticks, we suppose that three
# in five do of those that often miss. A feed's own shadows outweigh that in time.
IF_IT_MISSES = tuple(6 if share else 1 for _, share in FEEDS)
CHANGE = 0.0005  # the chance, with each card, that the feed has become another of these
TAILS = 100  # each of these feeds has one spread, so its lengths stray hardly further than a bell curve's
STRAY = 0.002  # the likelihood of a short shadow at any spread, so that one of them does not widen it
OFTEN_STICKS, SURE = 0.03, 0.97  # for the warning

FIRST_TURNS = 10  # until it has made this many, a roller may be one that often misses
OFTEN_MISSES, MOST_MISSES = 0.03, 0.2
REMEMBERED_TURNS = 400


class PairRate(Record):
    """The chance that this feed is each of `FEEDS`, by Bayes' rule."""

    chances: tuple[float, ...] = AT_FIRST

    @classmethod
    def of(cls, spread: float, cards: float, pairs: int = 0) -> Self:
        """From a spread that was measured on this many cards, which had at least this many pairs."""
        weights = [
            first * exp(-cards * (log(each / spread) ** 2 + share * bool(pairs))) * share**pairs
            for first, (each, share) in zip(AT_FIRST, FEEDS, strict=True)
        ]
        return cls._from(weights, 1)

    @cached_property
    def share(self) -> float:
        """The chance that the next card takes a second one along."""
        return sum(chance * share for chance, (_, share) in zip(self.chances, FEEDS, strict=True))

    @cached_property
    def if_it_misses(self) -> Self:
        return self._from(list(map(mul, self.chances, IF_IT_MISSES)), 0)

    @property
    def spread(self) -> float:
        return sqrt(sum(chance * spread**2 for chance, (spread, _) in zip(self.chances, FEEDS, strict=True)))

    @cached_property
    def often(self) -> bool:
        feeds = zip(self.chances, FEEDS, strict=True)
        return sum(chance for chance, (_, share) in feeds if share >= OFTEN_STICKS) > SURE

    def after(self, shadows: Sequence[Reading], *, misses_often: bool) -> tuple[Self, float]:
        """What these shadows make of it, and the chance that one of them was a pair."""
        any_way, no_pair = [], []
        for spread in SPREADS:
            ways = [_as_one_and_two(shadow, spread) for shadow in shadows]
            singles = prod([one for one, _ in ways])
            for share in PAIR_SHARES:
                any_way.append(prod([one + share * (two - one) for one, two in ways]) if share else singles)
                no_pair.append(singles * (1 - share) ** len(ways))
        weights = list(map(mul, self.chances, any_way))
        odds = (self.if_it_misses if misses_often else self).chances
        chance = 1 - sum(map(mul, odds, no_pair)) / (sum(map(mul, odds, any_way)) or 1.0)
        return self._from(weights, len(shadows)), chance

    @classmethod
    def _from(cls, weights: list[float], cards: int) -> Self:
        change, total = 1 - (1 - CHANGE) ** cards, sum(weights) or 1.0
        mixed = (
            (1 - change) * now / total + change * first for now, first in zip(weights, AT_FIRST, strict=True)
        )
        return cls(tuple(round(chance, 8) for chance in mixed))  # which keeps the saved record short


def _as_one_and_two(shadow: Reading, spread: float) -> tuple[float, float]:
    """Its likelihoods at this spread, scaled so that the product of a whole deck's stays within a float."""
    length, error = shadow.length, sqrt(spread**2 + shadow.variance)
    one = as_usual(length, error, TAILS) + STRAY * (length < 0)
    return one / shadow.likelihood, as_pair(length, error) / shadow.likelihood


class MissRate(Record):
    """The roller's latest turns, and those of them that picked up no card."""

    turns: float = 0.0
    missed: float = 0.0

    @property
    def share(self) -> float:
        return self.missed / self.turns if self.turns >= FIRST_TURNS else MOST_MISSES

    @property
    def often(self) -> bool:
        return self.missed > OFTEN_MISSES * self.turns

    def after(self, cards: int, missed: int) -> Self:
        turns = self.turns + cards + missed
        kept = min(1.0, REMEMBERED_TURNS / max(turns, 1))
        return type(self)(kept * turns, kept * (self.missed + missed))
