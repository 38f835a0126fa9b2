"""Draws timed levels as rows of plain ASCII, which reads the same on a serial console and in a bug report."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import count, pairwise
from math import ceil, floor, log10

Level = bool | str  # a sensor is active or not; the motor's level is a word
LevelChanges = Sequence[tuple[float, Level]]  # (seconds, the level from then on), oldest first

MARKS: Mapping[Level, str] = {
    False: "_",
    True: "#",
    "coast": "_",
    "forward": ">",
    "reverse": "<",
    "brake": "=",
}
BUSY = "|"
LEGEND = "# down, blocked or open   > forward  < reverse  = brake   | several changes"
BOUNCE = 0.006  # changes this close together are one edge, unless the picture is fine enough to part them
LABEL_ROOM = 10  # the fewest columns between two labels on the time axis


def draw(
    signals: Mapping[str, LevelChanges],
    start: float,
    end: float,
    *,
    width: int = 80,
    zero: float | None = None,
) -> list[str]:
    """One row for each signal from `start` to `end`, then a time axis that counts from `zero` (or `start`).

    No pulse is too short to be seen. A row is blank until its first level, so give it one at `start`.
    """
    margin = max(map(len, signals), default=0) + 1
    columns = max(width - margin - 1, LABEL_ROOM)  # some terminals wrap at a full line
    step = max(end - start, 1e-3) / columns
    rows = [name.ljust(margin) + _row(changes, start, step, columns) for name, changes in signals.items()]
    axis = _axis(0 if zero is None else start - zero, step, columns)
    return [row.rstrip() for row in (*rows, " " * margin + axis)]


def _row(changes: LevelChanges, start: float, step: float, columns: int) -> str:
    times = [at for at, _ in changes]
    marks = []
    seen = bisect_left(times, start + step * 1e-6)  # a level given at `start` is no change
    for column in range(1, columns + 1):
        before, seen = seen, bisect_left(times, start + step * (column + 1e-6))
        marks.append(_mark(changes[max(before - 1, 0) : seen], step))
    return "".join(marks)


def _mark(changes: LevelChanges, step: float) -> str:
    """For one column: the level that it began with, and its changes."""
    if not changes:
        return " "
    moves = [at for (_, before), (at, level) in pairwise(changes) if level != before]
    first, last = changes[0][1], changes[-1][1]
    one_edge = first != last and moves[-1] - moves[0] < min(step / 4, BOUNCE)
    return MARKS.get(last, "?") if one_edge or not moves else BUSY


def _axis(first: float, step: float, columns: int) -> str:
    """Each label starts with a tick, in the column that holds its time."""
    least = step * LABEL_ROOM
    spacing = next(gap for gap in (n * 10 ** floor(log10(least)) for n in (1, 2, 5, 10)) if gap >= least)
    axis = ""
    for index in count(ceil(first / spacing - 1e-9)):
        seconds = index * spacing
        column = int((seconds - first) / step + 1e-6)
        label = f"'{round(seconds, 6):.10g} s"
        if column + len(label) > columns:
            break
        if column >= len(axis):
            axis = axis.ljust(column) + label
    return axis
