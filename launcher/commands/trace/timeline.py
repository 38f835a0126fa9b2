"""A trace's steps as a person reads them: lines of words, each pin's levels, and the launches."""

from collections.abc import Iterator
from dataclasses import dataclass

from launcher.common.waveform import Level
from launcher.daemon.core.messages import Lapse, Saved, Shutdown
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.daemon.trace.reader import Step, Trace
from launcher.protocol import Fields
from launcher.protocol.codes import State
from launcher.protocol.events import Launched, StateChanged
from launcher.protocol.render import to_words
from launcher.protocol.requests import BaseRequest

LEVELS = {"button": ("up", "down"), "beam": ("clear", "blocked"), "lid": ("closed", "open")}
DEFAULTS = {"times": 1, "timeout": 120}
SLOW_PINS = 0.005  # pins that follow their order sooner than this get no line


@dataclass(frozen=True)
class TracedLaunch:
    """A launch that ran the motor. Its `outcome` is its event, unless the trace ends first."""

    start: float
    end: float
    outcome: Fields | None

    @property
    def went_wrong(self) -> bool:
        outcome = self.outcome
        return not outcome or bool(outcome.get("uncertain")) or outcome["cards"] != outcome["wanted"]


@dataclass(frozen=True)
class Line:
    """One thing that happened, in words."""

    at: float
    text: str


class Timeline:
    """What happened in a trace, at the times of the recording daemon's clock. Raises BadTrace."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.lines: list[Line] = []
        self.launches: list[TracedLaunch] = []
        self._orders: list[tuple[float, MotorState]] = []
        self._edges: dict[str, list[tuple[float, Level]]] = {sensor: [] for sensor in LEVELS}
        self._driven: list[tuple[float, Level]] = []
        self._began: float | None = None
        self.before_fault = 0  # the lines before the job whose fault the trace was kept for
        self._job_line: int | None = None  # the running job's first
        for step in trace.steps:
            self._take(step)
        self.start, self.end = (trace.steps[0].now, trace.steps[-1].now) if trace.steps else (0.0, 0.0)
        if self._began is not None:
            self.launches.append(TracedLaunch(self._began, self.end, None))

    def pins(self) -> dict[str, list[tuple[float, Level]]]:
        """Each pin's first level, then its raw changes. The motor's are its orders, in a trace with no others."""
        changes = self._edges | {"motor": self._driven or [(at, order.value) for at, order in self._orders]}
        before = min([self.start, *(at for each in changes.values() for at, _ in each)]) - 0.001
        first = dict[str, Level](self.trace.start.levels.items(), motor="coast")
        return {
            pin: [(before, first[pin]), *sorted(each, key=lambda change: change[0])]
            for pin, each in changes.items()
        }

    def _take(self, step: Step) -> None:
        now, drive = step.now, step.drive
        self._follow_jobs(step)
        if step.after_gap:
            self.lines.append(Line(now, "(steps came too fast to keep: some are missing from here on)"))
        self.lines += [Line(now, text) for text in self._heard(step)]
        if drive:
            self._orders.append((now, drive.motor))
            self.lines.append(
                Line(now, f"  motor {drive.motor}" + f" at {drive.speed:.0%}" * (drive.speed < 1))
            )
        for message in step.said:
            self.lines.append(Line(now, f"  {to_words(message)}"))
            if message["type"] == Launched.name and self._began is not None:
                self.launches.append(TracedLaunch(self._began, now, message))
                self._began = None
        if drive and drive.motor.driving and self._began is None:  # last, as a step may also end a launch
            self._began = now

    def _follow_jobs(self, step: Step) -> None:
        if self.trace.fault and self.trace.fault[1] in step.launches:
            self.before_fault = self._job_line or 0
        for state in (each.get("state") for each in step.said if each["type"] == StateChanged.name):
            if state not in (State.LAUNCHING, State.WAITING):
                self._job_line = None
            elif self._job_line is None:
                self._job_line = len(self.lines)

    def _heard(self, step: Step) -> Iterator[str]:
        match step.given:
            case Edge(sensor, active, at, missed):
                self._edges[sensor].append((at, active))
                note = " (its edge was lost)" if missed else _lateness(step.now - at)
                yield f"{sensor} {LEVELS[sensor][active]}{note}"
            case Driven(motor, at):
                self._driven.append((at, motor.value))
                ordered = next((when for when, order in self._orders[:-4:-1] if order is motor), None)
                if ordered is not None and at - ordered >= SLOW_PINS:
                    yield f"motor pins {motor}{_lateness(at - ordered)}"
            case BaseRequest() as request:
                asked = {key: value for key, value in step.asked.items() if value != DEFAULTS.get(key)}
                yield f"{request.origin.source}: {to_words({'type': asked.pop('cmd')} | asked)}"
            case Saved(ok=False):
                yield "a write failed"
            case Lapse():
                yield "the motor's lease ran out"
            case Shutdown():
                yield "shutdown"


def _lateness(seconds: float) -> str:
    return f" ({seconds * 1000:.1f} ms late)" if seconds >= 0.001 else ""
