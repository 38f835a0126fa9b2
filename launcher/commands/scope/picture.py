"""What `launcher scope` shows: the pins' recent changes, and what they say about the beam."""

import textwrap
from collections import deque
from itertools import pairwise
from math import inf
from statistics import median
from typing import get_args

from launcher.client import Event, Status
from launcher.commands.shared.beam_verdict import FilteredBeam, Flaw, flaw_of
from launcher.common import waveform
from launcher.common.waveform import Level
from launcher.daemon.core.counting.beam import CHATTER, Beam, Change, Stray
from launcher.daemon.core.pin_changes import MotorState, Sensor
from launcher.protocol.events import Launched

SENSORS = get_args(Sensor)
KEPT = 20000  # levels of each pin: a minute of the worst storm
AFTERGLOW = 0.1  # the share of the picture that follows the last change
JUDGED = 4.0  # the verdict is on this many seconds
REMEMBERED = 60.0  # a flaw that has passed is named for this long
NEAR = 0.025  # a stray pulse this close to a real change is that change's chatter
LAG = 0.15  # an event may take this long to get here
# With the motor off, only a lamp makes so many edges for so long. They are too many to be sent, and so to filter.
FLICKER_WINDOW, FLICKER_EDGES = 0.6, 80
BLIND_RUN = 0.5  # seconds in which the motor should have brought a card
THINNED = "Edges came too fast to send them all, so ~ marks a rough length. launcher trace --launch has them."


class Scope:
    """A live picture of the pins.

    Times are on the daemon's clock. The picture stands still while the pins do.
    """

    def __init__(self, status: Status, seconds: float) -> None:
        self.status = status
        self._seconds = seconds
        first: dict[str, Level] = {sensor: sensor in status.active for sensor in SENSORS} | {
            "motor": MotorState.COAST
        }
        self._pins = {pin: deque([(-inf, level)], KEPT) for pin, level in first.items()}
        self._changed_at = status.clock
        self._filter = Beam("beam" in status.active)
        self._changes: deque[Change] = deque(maxlen=400)
        self._edges: deque[tuple[float, int]] = deque(maxlen=200)  # how many each beam event stood for
        self._cells: deque[tuple[bool, str]] = deque(maxlen=100)  # shadows (True) and gaps, in ms
        self._launched = ""
        self._flaw: tuple[float, Flaw] | None = None

    def take(self, event: Event) -> None:
        if event.name == Launched.name:
            notes = [event.code or "", "uncertain" * bool(event.uncertain)]
            self._launched = ", ".join(filter(None, [f"{event.cards} of {event.wanted} cards", *notes]))
        elif event.pin in self._pins and event.at is not None and event.value is not None:
            if event.skipped and isinstance(event.value, bool):  # or a thinned storm could look steady
                self._pins[event.pin] += [(event.at, event.value), (event.at, not event.value)]
            self._pins[event.pin].append((event.at, event.value))
            self._changed_at = max(self._changed_at, event.at)
            if event.pin == "beam":
                self._edges.append((event.at, 1 + (event.skipped or 0)))
                self._note(self._filter.edge(bool(event.value), event.at, event.at))

    def frame(self, now: float, width: int) -> list[str]:
        self._note(self._filter.tick(now - LAG))
        end = min(now, self._changed_at + AFTERGLOW * self._seconds)
        start = end - self._seconds
        signals = {pin: self._since(pin, start) for pin in self._pins}
        texts = [
            *self._verdict(now).split("\n"),
            *(f"Warning: {warning}" for warning in self.status.warnings),
        ]
        return [
            f"State: {self.status.state}" + (f"   Last launch: {self._launched}" if self._launched else ""),
            "",
            *waveform.draw(signals, start, end, width=width, zero=end),
            *textwrap.wrap(waveform.LEGEND, width - 1),
            "",
            *self._lengths(width),
            *(line for text in texts for line in ("", *textwrap.wrap(text, width - 1))),
        ]

    def _note(self, change: Change | None) -> None:
        if not change:
            return
        if self._changes:
            last = self._changes[-1]
            self._cells.append((last.blocked, self._cell(last.at, change.at)))
        self._changes.append(change)

    def _cell(self, start: float, end: float) -> str:
        milliseconds = (end - start) * 1000
        if self._thinned(start + NEAR, end - NEAR):
            return "?"
        if milliseconds > 9999:
            return "long"
        if self._thinned(start, end + NEAR):
            return f"~{milliseconds:.0f}"
        return f"{milliseconds:.{int(milliseconds < 100)}f}"

    def _thinned(self, since: float, until: float = inf) -> bool:
        return any(edges > 1 and since <= at <= until for at, edges in self._edges)

    def _since(self, pin: str, start: float) -> list[tuple[float, Level]]:
        """The level at `start`, then the changes."""
        changes = []
        for at, level in reversed(self._pins[pin]):
            changes.append((max(at, start), level))
            if at <= start:
                break
        return changes[::-1]

    def _lengths(self, width: int) -> list[str]:
        """Each shadow stands over the gap that followed it. The newest is on the right."""
        cells: dict[bool, list[str]] = {True: [], False: []}
        for blocked, cell in self._cells:
            if blocked or cells[True]:
                cells[blocked].append(cell)
        oldest = max(0, len(cells[True]) - (width - 12) // 6)
        rows = (("shadow, ms", cells[True]), ("gap, ms", cells[False]))
        return [f"{name:10}" + "".join(f"{cell:>6}" for cell in row[oldest:]) for name, row in rows]

    def _verdict(self, now: float) -> str:
        if not self.status.counted:
            return "No sensor is set, so launches are timed. To add one, run launcher setup."
        since = now - JUDGED
        changes = [change for change in self._changes if change.at >= since]
        if flaw := self._flaw_in(changes, now):
            # As a flaw's edges age out, what is left of them may look like another flaw.
            if not self._flaw or self._edges[-1][0] > self._flaw[0]:
                self._flaw = (self._edges[-1][0], flaw)
            return self._flaw[1].value
        if changes:
            verdict = "Clean: the beam changes crisply."
            if self._thinned(since):
                verdict = f"Clean, as far as can be seen. {THINNED}"
        elif self._motor_ran_blind(since, now):
            verdict = (
                f"The motor ran, and the beam never changed. Did cards come out? Then: {Flaw.UNSEEN.value}"
            )
        elif self._pins["beam"][-1][1]:
            verdict = "Blocked and steady. A card may rest there. If not, check the aim and counter.blocked."
        else:
            verdict = "Clear and steady. Pass a card through the beam, or press the button."
        if self._flaw and now - self._flaw[0] < REMEMBERED:
            verdict += f"\nEarlier: {self._flaw[1].value.partition(':')[0].lower()}."
        return verdict

    def _flaw_in(self, changes: list[Change], now: float) -> Flaw | None:
        if self._flickers(now):
            return Flaw.STRAY_LIGHT
        # The newest pulses may yet prove to be a change's chatter.
        strays = [stray for stray in self._filter.strays if now - JUDGED <= stray.at <= now - 2 * LAG]
        edges = [(at, bool(level)) for at, level in self._since("beam", now - JUDGED)]
        flaw = flaw_of(FilteredBeam(changes, strays, edges))
        if flaw is Flaw.TOO_FAST and self._thinned(now - JUDGED):  # thinning cuts real gaps down to pulses
            return (
                Flaw.CHATTER if _crowd_around(changes, strays) else flaw_of(FilteredBeam(changes, [], edges))
            )
        return flaw

    def _flickers(self, now: float) -> bool:
        since = now - LAG - FLICKER_WINDOW
        at_rest = all(level == MotorState.COAST for _, level in self._since("motor", since - FLICKER_WINDOW))
        goes_on = self._flaw is not None and self._flaw[1] is Flaw.STRAY_LIGHT and self._flaw[0] >= since - 1
        edges = sum(stood_for for at, stood_for in self._edges if at >= since)
        return (at_rest or goes_on) and edges >= FLICKER_EDGES

    def _motor_ran_blind(self, since: float, now: float) -> bool:
        motor = pairwise([*self._since("motor", since), (now, "")])
        ran = sum(end - start for (start, level), (end, _) in motor if level == MotorState.FORWARD)
        return ran >= BLIND_RUN and not (self._changes and self._changes[-1].at > since - JUDGED)


def _crowd_around(changes: list[Change], strays: list[Stray]) -> bool:
    """What is left of chatter once its edges have been thinned."""
    near = sum(any(abs(stray.at - change.at) < NEAR for change in changes) for stray in strays)
    pauses = [second.at - first.at for first, second in pairwise(strays)]
    return len(strays) >= 3 and near > 0.75 * len(strays) and median(pauses) < CHATTER
