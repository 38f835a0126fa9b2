"""All of the controller's chance, so that a seed or a trace can repeat it."""

from collections import deque
from random import Random

from launcher.config.odds import Odds

SHORTEST_WINDUP = 0.15  # a share of the longest
WINDUP_SKEW = 3  # the higher, the rarer are long ones


class Dice:
    """The random choices: each press's cards, and each wind-up's length."""

    def __init__(self, rng: Random) -> None:
        self._rng = rng
        self._blanks_drawn = 0  # in a row. A draw of cards ends the run, even if they then jam.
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
        must_fire = odds.max_blanks is not None and self._blanks_drawn >= odds.max_blanks
        table = {cards: weight for cards, weight in odds.weights.items() if cards or not must_fire}
        [cards] = self._rng.choices(list(table), list(table.values()))
        self._blanks_drawn = 0 if cards else self._blanks_drawn + 1
        return cards
