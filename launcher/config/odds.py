"""How many cards a press throws. The profiles are a model: the toy's maker has published no odds."""

from collections import deque
from dataclasses import dataclass
from random import Random


@dataclass(frozen=True, slots=True)
class Odds:
    """A weight for each number of cards, and the most blanks in a row."""

    weights: dict[int, float]
    max_blanks: int | None = None

    def shares(self) -> dict[int, float]:
        """The long-run share of presses for each count, with `max_blanks` taken into account."""
        firing = {cards: weight for cards, weight in sorted(self.weights.items()) if cards and weight}
        blank = self.weights.get(0, 0) / sum(self.weights.values())
        fires = 1 - blank
        if self.max_blanks is not None:
            # One press fires in each run, which ends after `max_blanks` at the latest.
            fires = 1 / sum(blank**run for run in range(self.max_blanks + 1))
        total = sum(firing.values())
        return {0: 1 - fires} | {cards: fires * weight / total for cards, weight in firing.items()}


PROFILES = {
    "classic": Odds(
        {0: 355, 1: 7, 2: 9, 3: 15, 4: 17, 5: 16, 6: 13, 7: 9, 8: 7, 9: 3, 10: 2, 11: 1, 12: 1}, 3
    ),
    "gentle": Odds({0: 150, 1: 40, 2: 35, 3: 17, 4: 8}, 2),
    "wild": Odds({0: 900, 6: 10, 7: 14, 8: 18, 9: 18, 10: 14, 11: 10, 12: 8, 13: 4, 14: 2, 15: 2}, 7),
}


SHORTEST_WINDUP = 0.15  # a share of the longest
WINDUP_SKEW = 3  # the higher, the rarer are long ones


class Dice:
    """The random choices: each press's cards, and each wind-up's length."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._zeros = 0  # draws in a row, for `max_blanks`
        self.fixed: deque[int] = deque()  # draws that a test wants next
        # Wind-ups have dice of their own, so that a seed draws the same cards in both modes.
        self._windup_rng = Random(repr(rng.getstate()))
        self.fixed_windups: deque[float] = deque()  # for a replay

    def windup(self, longest: float) -> float:
        """Its seconds: usually short, and sometimes long."""
        if self.fixed_windups:
            return self.fixed_windups.popleft()
        return longest * (SHORTEST_WINDUP + (1 - SHORTEST_WINDUP) * self._windup_rng.random() ** WINDUP_SKEW)

    def draw(self, odds: Odds) -> int:
        if self.fixed:
            return self.fixed.popleft()
        must_fire = odds.max_blanks is not None and self._zeros >= odds.max_blanks
        table = {cards: weight for cards, weight in odds.weights.items() if cards or not must_fire}
        [cards] = self._rng.choices(list(table), list(table.values()))
        self._zeros = 0 if cards else self._zeros + 1
        return cards
