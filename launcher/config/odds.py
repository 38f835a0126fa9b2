"""How many cards a press throws. The profiles are a model: the toy's maker has published no odds."""

from launcher.common.record import Record


class Odds(Record):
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
