"""Reads a trace of any released format into typed steps. Formats 1 and 2 hold more keys, which are ignored."""

import json
import re
import socket
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from launcher.common.errors import UsageError
from launcher.config.odds import Odds
from launcher.config.settings import Settings
from launcher.config.toml_file import decode
from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.gestures import Deck, UndecidedPress
from launcher.daemon.core.messages import CoreRequest, Drive, Input, Memory, Save, Ticket, Totals
from launcher.daemon.core.pin_changes import Sensor
from launcher.daemon.core.preferences import read_saved
from launcher.daemon.journal.rows import read_launch, read_outcome
from launcher.daemon.trace.folder import SOCKET_TIMEOUT, trace_socket
from launcher.daemon.trace.format import FORMAT, MAX_BYTES, Start, stored_name
from launcher.protocol import Fields
from launcher.protocol.codes import Source
from launcher.protocol.events import Launched
from launcher.protocol.parse import VERBS, build_request
from launcher.protocol.requests import Origin

LARGEST_FILE = 9 * MAX_BYTES // 4  # room for an editor's UTF-16 and line ends
LONGEST_LINE = 2**21  # a header with every ticket has a tenth of this
DAMAGE = (ValueError, LookupError, TypeError, AttributeError, RecursionError, ArithmeticError)
INPUTS = {stored_name(kind): kind for kind in get_args(Input)}

T = TypeVar("T")


class BadTrace(UsageError):
    """A file that is no trace, is damaged, or can't be read."""


@dataclass(frozen=True)
class Step:
    """One input of the recorded controller, and what it did then."""

    line: int
    now: float
    given: Input
    asked: Fields  # the input as the wire has it, if it is a request
    after_gap: bool  # steps are missing before it
    drive: Drive | None
    said: list[Fields]  # replies and events as the wire has them, but an event's `type` is its name
    launches: list[Launched]  # that ended
    saves: list[Save]  # with only their `serial` and `underway`


class Trace:
    """A trace's header, and its `steps`. `name` is for messages. Raises BadTrace."""

    def __init__(self, name: str, data: bytes) -> None:
        self.name = name
        self.data = data
        self.cut = False  # the recording ends early; known once `steps` has been read
        if len(data) > LARGEST_FILE:
            raise BadTrace(f"{name} is over {LARGEST_FILE // 2**20} MiB, which no trace is.", "Remove it.")
        try:
            header = _record(next(_lines(data), (0, ""))[1])
            self.format, self.version = int(header["trace"]), str(header.get("version"))
            if self.format > FORMAT:
                raise BadTrace(f"{name} has trace format {self.format}.", "Upgrade card-launcher to read it.")
            self.epoch = _number(header["epoch"]) if "epoch" in header else None
            self.unsaved = bool(header.get("unsaved"))  # the daemon could not save its newest fault
            fault = header.get("fault")  # its Unix time, and the launch
            self.fault = (_number(fault["time"]), read_launch(fault["launch"])) if fault else None
            self.start = _start(header)
            self._claim = _number(header.get("claim", 0))  # format 2 gives the seconds that were left
        except DAMAGE:
            cure = "Make one with launcher trace --last --save FILE."
            raise BadTrace(f"{name} is not a trace.", cure) from None

    @classmethod
    def open(cls, path: Path) -> "Trace":
        try:
            with path.open("rb") as file:
                return cls(str(path), file.read(LARGEST_FILE + 1))
        except OSError as problem:
            raise BadTrace(f"Can't read {path}: {problem.strerror}.", "Check the path.") from None

    @classmethod
    def fetch(cls, daemon_socket: Path) -> "Trace | None":
        """A running daemon's last launches, if it has had any. Raises OSError."""
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(SOCKET_TIMEOUT)
            link.connect(str(trace_socket(daemon_socket)))
            with link.makefile("rb") as stream:
                data = stream.read(LARGEST_FILE + 1)
        return cls("the running daemon's memory", data) if data else None

    @property
    def claim(self) -> float:
        """The seconds for which the button is still claimed at the first step."""
        return max(self._claim, self.start.claim_ends - self.steps[0].now) if self.steps else 0.0

    @cached_property
    def steps(self) -> list[Step]:
        steps, after_gap, lines = list[Step](), False, _lines(self.data)
        for number, line in lines:
            try:
                record = _record(line)
                after_gap |= bool(record.get("gap"))
                self.cut = bool(record.get("cut"))  # format 1 ended so when it was full
                if record.keys().isdisjoint(("trace", "gap", "cut")):
                    steps.append(_step(number, record, after_gap))
                    after_gap = False
            except DAMAGE:
                if next(lines, None):
                    cause = f"Line {number} of {self.name} is damaged."
                    raise BadTrace(cause, "Use the file as it was saved.") from None
                self.cut = True  # the daemon was killed in mid-line
        return steps


def _lines(data: bytes) -> Iterator[tuple[int, str]]:
    """Each line that isn't blank, with its number."""
    text, number, counted = decode(data), 1, 0
    for line in re.finditer(r"\S.*", text):
        number, counted = number + text.count("\n", counted, line.start()), line.start()
        yield number, line[0]


def _record(line: str) -> Fields:
    if len(line) > LONGEST_LINE:
        raise ValueError("too long")
    return {**json.loads(line)}


def _start(header: Fields) -> Start:
    settings, memory, tally = header["settings"], header["memory"], header["memory"]["tally"]
    profiles = {
        name: Odds({int(cards): weight for cards, weight in odds["weights"].items()}, odds["max_blanks"])
        for name, odds in settings["profiles"].items()
    }
    return Start(
        _build(Settings, settings | {"profiles": profiles}),
        Memory(
            Totals(int(tally["total_cards"]), int(tally["total_launches"]), tally["remaining"]),
            tuple(
                Ticket(each["id"], each["terms"], read_outcome(each["reply"])) for each in memory["tickets"]
            ),
            memory["durable"],
            learned=Learned.from_row(header["learned"]) if header.get("learned") else None,
            preferences=read_saved(header["preferences"]) if "preferences" in header else None,
        ),
        {sensor: bool(header["levels"][sensor]) for sensor in get_args(Sensor)},
        _number(header.get("claim_ends", 0)),
        bool(header.get("mid_job")),
        *_game_mode(header),
    )


def _game_mode(header: Fields) -> tuple[Deck, UndecidedPress | None]:
    if "deck" in header:
        undecided = header["undecided"]
        return _build(Deck, header["deck"]), _build(UndecidedPress, undecided) if undecided else None
    # Format 3 had a dealing mode in place of the fresh deck. Formats 1 and 2 had no game mode.
    gestures = header.get("gestures", {})
    dealing, down_at = gestures.get("stage", "playing") != "playing", _number(gestures.get("down_at", 0))
    deck = Deck(dealing, int(gestures.get("owed", 0)), owed_to_hand=dealing, used_at=down_at)
    return deck, None


def _step(line: int, record: Fields, after_gap: bool) -> Step:
    drive, said, saves = None, [], []
    for output in record["out"]:
        match output["is"]:
            case "Drive":
                drive = _build(Drive, output)
            case "Reply":
                said.append(output["body"] | {"type": str(output["body"]["type"])})
            case "Event":
                said.append({"type": str(output["name"])} | output["fields"])
            case "Store":
                underway = output["underway"] and _launch(output["underway"])
                saves.append(Save(int(output["serial"]), Totals(), underway=underway))
    launches = [_launch(each) for each in said if each["type"] == Launched.name]
    given, asked = _input(record["in"])
    return Step(line, _number(record["now"]), given, asked, after_gap, drive, said, launches, saves)


def _launch(row: Fields) -> Launched:
    return read_launch(row | {"cards": int(row["cards"]), "wanted": int(row["wanted"])})


def _input(record: Fields) -> tuple[Input, Fields]:
    if record["is"] != "Request":
        return _build(INPUTS[record["is"]], record), {}
    keys = ("cmd", "id", *VERBS[record["cmd"]].keys)  # format 1 gave every request every key
    asked = {key: value for key, value in record.items() if key in keys and value is not None}
    request = build_request(list(asked.items()), Origin(Source(record["origin"]["source"])))
    if not isinstance(request, CoreRequest):
        raise ValueError("not the controller's")
    return request, asked


def _build(kind: type[T], record: Fields) -> T:
    """A dataclass from its stored fields. One that a trace is too old to have gets its default."""
    specs = [spec for spec in fields(kind) if record.get(spec.name) is not None]  # type: ignore[arg-type]
    return kind(**{spec.name: _as_type(spec.type, record[spec.name]) for spec in specs})


def _as_type(annotation: Any, stored: Any) -> Any:
    if annotation is float:
        return _number(stored)
    if get_origin(annotation) is Literal and stored not in get_args(annotation):
        raise ValueError(stored)
    return annotation(stored) if isinstance(annotation, type) else stored


def _number(stored: object) -> float:
    """Most are seconds on some clock, and no real one reads more than a few centuries."""
    if not isinstance(stored, int | float) or not abs(stored) < 1e10:
        raise ValueError("not a number")
    return stored
