"""The record of what the controller has learned about its mechanism. The journal keeps it, and traces start with it."""

from dataclasses import asdict, field
from typing import Any, NamedTuple, Self

from launcher.common.record import Record
from launcher.daemon.core.counting.motion import Motion
from launcher.daemon.core.counting.pairs_and_misses import FEEDS, MissRate, PairRate

FORMAT = 2
LARGEST = 1e6  # no figure, count or error comes near this
SLOW = 0.77  # a feed that has slowed to this share of its best speed gets a warning


class Figures(NamedTuple):
    """What is estimated. Times are seconds at full speed; `Motion` explains the last five."""

    pitch: float  # from one card to the next
    shadow: float
    spin_up: float
    brake_time: float
    coast_time: float
    ramp: float
    delay: float

    @property
    def gap(self) -> float:
        return self.pitch - self.shadow

    @property
    def motion(self) -> Motion:
        return Motion(*self[2:])


class Spread(Record):
    """How much a length differs from what was expected: a standard deviation, and the evidence for it."""

    share: float
    cards: float


class BestPitch(Record):
    """The shortest pitch at one speed, and so that of fresh batteries."""

    pitch: float
    launches: int  # that have agreed on it, up to as many as it takes


class Learned(Record):
    """The record itself: the best model of the mechanism, and how sure it is."""

    basis: str  # `Settings.basis`: under any other config, the record is not used
    figures: Figures
    errors: Figures  # how far each may be off; a share of it, except for `ramp` (squared) and `delay`
    shadow_spread: Spread  # a share of the shadow
    gap_spread: Spread  # a share of the pitch
    roughness: Spread  # a share of what starts and stops add to a length
    pairs: PairRate = field(default_factory=PairRate)
    misses: MissRate = field(default_factory=MissRate)
    best_pitches: dict[str, BestPitch] = field(default_factory=dict)  # by basis
    blocked: str = "low"  # the config's `counter.blocked` ...
    maybe_inverted: bool = False  # ... which nothing has shown to be the right way round

    def to_row(self) -> dict[str, Any]:
        figures = {"figures": self.figures._asdict(), "errors": self.errors._asdict()}
        return {"format": FORMAT} | asdict(self) | figures

    @classmethod
    def from_row(cls, row: dict[str, Any]) -> Self:
        """Raises ValueError, KeyError or TypeError for a row that is damaged, or of a later format."""
        if row["format"] == 1:
            row = _from_format_1(row)
        if row["format"] != FORMAT:
            raise ValueError(f"it has format {row['format']}, and this release reads up to {FORMAT}")
        figures, errors = Figures(**row["figures"]), Figures(**row["errors"])
        shadow, gap, roughness = (
            Spread(**row[name]) for name in ("shadow_spread", "gap_spread", "roughness")
        )
        pairs, misses = PairRate(tuple(row["pairs"]["chances"])), MissRate(**row["misses"])
        bests = {basis: BestPitch(**best) for basis, best in dict(row["best_pitches"]).items()}
        positive = [*figures[:5], *pairs.chances, *(best.pitch for best in bests.values())]
        positive += [number for each in (shadow, gap, roughness) for number in (each.share, each.cards)]
        others = [*figures, *errors, misses.turns, misses.missed, *(best.launches for best in bests.values())]
        if min(positive) <= 0 or not all(0 <= number < LARGEST for number in positive + others):
            raise ValueError("a figure is impossible")
        if len(pairs.chances) != len(FEEDS) or max(pairs.chances) > 1 or misses.missed > misses.turns:
            raise ValueError("a rate is impossible")
        sensor = row["blocked"], bool(row["maybe_inverted"])
        return cls(row["basis"], figures, errors, shadow, gap, roughness, pairs, misses, bests, *sensor)


def _from_format_1(row: dict[str, Any]) -> dict[str, Any]:
    """That had the share of pairs among the last 150 cards, and a best pitch that one launch could set.

    So the best pitch has yet to be proven, and is dropped if the record's own pitch is far from it.
    """
    share, best = row["pair_share"], row["best_pitch"]
    if not (0 <= share <= 1 and 0 <= best < LARGEST):
        raise ValueError("a figure is impossible")
    spread = Spread(**row["shadow_spread"])
    pairs = PairRate.of(spread.share, min(spread.cards, 150), round(150 * share))
    bests = {row["basis"]: asdict(BestPitch(best, 1))} if best > SLOW * row["figures"]["pitch"] else {}
    return row | {"format": 2, "pairs": asdict(pairs), "misses": asdict(MissRate()), "best_pitches": bests}
