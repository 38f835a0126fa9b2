"""Judges the beam from its raw edges, and names the cure for what is wrong with it."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

from launcher.daemon.core.counting.beam import PULSE, Beam, Change, Stray
from launcher.daemon.core.counting.counter import SHORTEST_PITCH

MAINS = (1 / 100, 1 / 120)  # seconds between a lamp's pulses
LAMP = 0.0105  # a little over either
IN_TIME = 0.0005  # the mains are steadier than any roller
FLUTTER, LONGEST_FLUTTER = 0.004, 0.15  # levels so short, for so long, are no cards
LONGEST_CHATTER = 0.005  # that the filter is made for
TIGHT_GAP, TIGHT_SHADOW = 0.0032, 0.009  # any shorter, and some are sure to be missed


class Flaw(Enum):
    """What can be wrong with a beam's signal. The value names the cure."""

    OVERLAP = (
        "Overlap: cards leave with no gap between them, so the beam takes several for one. Fan the cards, clean the "
        "roller, and narrow the slot or add a rubber pad so that one card passes at a time."
    )
    CHATTER = (
        "Chatter: the sensor flutters for too long at each card's edge. Turn its trimmer away from the point where it "
        "switches, or fit a sensor with a Schmitt trigger."
    )
    STRAY_LIGHT = (
        "Stray light: the beam flickers by itself. Shade the sensor from lamps and the sun, and keep its wires away "
        "from the motor's."
    )
    TOO_FAST = (
        "Too fast: the shadows or the gaps are too short to see. Lower motor.speed in the config by 0.2."
    )
    UNSEEN = "The sensor misses the cards. Check its wires, and aim it with launcher scope."


class _Level(NamedTuple):
    blocked: bool
    start: float
    end: float


@dataclass(frozen=True)
class FilteredBeam:
    """What the daemon's own filter makes of some raw edges."""

    changes: list[Change]
    strays: list[Stray]
    edges: list[tuple[float, bool]]

    def lengths(self, *, blocked: bool) -> list[float]:
        """Of the whole shadows, or the whole gaps."""
        return [second.at - first.at for first, second in pairwise(self.changes) if first.blocked == blocked]


def filtered(edges: Iterable[tuple[float, bool]], began_blocked: bool, until: float) -> FilteredBeam:
    """Each edge is its time, and whether the beam is then blocked."""
    beam = Beam(began_blocked)
    raw = [next(same) for _, same in groupby(edges, lambda edge: edge[1])]  # an event may only repeat a level
    changes = [beam.edge(blocked, at, at) for at, blocked in raw] + [beam.tick(until)]
    return FilteredBeam([change for change in changes if change], list(beam.strays), raw)


def flaw_of(beam: FilteredBeam) -> Flaw | None:
    """What the edges show by themselves."""
    times = [change.at for change in beam.changes]
    pitches = [later - earlier for earlier, later in zip(times, times[2:], strict=False)]
    if len(pitches) >= 10 and median(pitches) < LAMP:
        return Flaw.STRAY_LIGHT
    if len(beam.strays) >= 3:
        return _cause_of_strays(beam)
    gaps, shadows = beam.lengths(blocked=False), beam.lengths(blocked=True)
    if len(pitches) >= 4 and (
        median(pitches) < SHORTEST_PITCH or median(gaps) < TIGHT_GAP or median(shadows) < TIGHT_SHADOW
    ):
        return Flaw.TOO_FAST
    return None


def cause_of_miscount(beam: FilteredBeam, counted: int, real: int, *, blocked_now: bool) -> Flaw:
    if flaw := flaw_of(beam):
        return flaw
    if counted > real:
        return Flaw.CHATTER
    return Flaw.OVERLAP if beam.changes or blocked_now else Flaw.UNSEEN


def _cause_of_strays(beam: FilteredBeam) -> Flaw:
    """Goes by the raw edges, as the filter's changes can't be trusted here."""
    levels = [_Level(blocked, start, end) for (start, blocked), (end, _) in pairwise(beam.edges)]
    steady = [level for level in levels if level.end - level.start >= PULSE]
    if _keeps_time(beam.strays) or _never_settles(levels):
        return Flaw.STRAY_LIGHT
    # Between two steady levels lies either one edge's chatter, or a whole shadow or gap that was too short.
    flutters = [(b.start - a.end, a.blocked != b.blocked) for a, b in pairwise(steady)]
    at_edges = [seconds for seconds, changed in flutters if changed]
    if len(at_edges) >= len(flutters) / 2 and at_edges and median(at_edges) > LONGEST_CHATTER:
        return Flaw.CHATTER
    return Flaw.TOO_FAST


def _keeps_time(strays: list[Stray]) -> bool:
    pauses = [second.at - first.at for first, second in pairwise(strays)]
    in_time = sum(any(abs(pause - period) < IN_TIME for period in MAINS) for pause in pauses)
    return in_time >= max(8, len(pauses) / 3)


def _never_settles(levels: list[_Level]) -> bool:
    """The beam flutters for longer than any chatter, and faster than any cards."""
    runs = groupby((level.end - level.start for level in levels), lambda seconds: seconds < FLUTTER)
    return max((sum(run) for short, run in runs if short), default=0) > LONGEST_FLUTTER
