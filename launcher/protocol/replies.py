"""What a request can be answered with."""

from dataclasses import dataclass, field
from typing import NamedTuple

from launcher.common.record import Record
from launcher.protocol import Id
from launcher.protocol.codes import Code, Doubt, Mode, State, WarningKind
from launcher.protocol.cures import WARNINGS, cure_for
from launcher.protocol.requests import EventLevel, Origin, Request


class Ok(Record):
    """A success, with the values that the request has set."""

    remaining: int | None = None
    odds: str | None = None
    events: EventLevel | None = None
    seconds: float | None = None
    finishing: bool | None = None  # true if a claim finds the button's own job still running
    volume: int | None = None
    mode: Mode | None = None
    speed: float | None = None
    durable: bool = True  # false if what was to be saved is not on disk


class Error(Record):
    """A refusal, or the reason why a job ended early."""

    code: Code
    detail: str = ""  # said in place of the code's usual cure
    moved: bool = True  # false for a jam or an empty hopper in which the beam never changed

    @property
    def message(self) -> str:
        return self.detail or cure_for(self.code, moved=self.moved).message


@dataclass(frozen=True, slots=True)
class Outcome:
    """How a job ended. Only a `hit` has `presses`."""

    cards: int
    wanted: int
    presses: tuple[int, ...] | None = None
    error: Error | None = None
    doubt: tuple[Doubt, ...] = ()
    durable: bool = True
    replayed: bool = False
    # After an error, what is left to do. The ids of earlier releases lack it.
    owed: int | None = None
    presses_left: int | None = None

    @property
    def uncertain(self) -> bool:
        return bool(self.doubt)


class StatusWarning(NamedTuple):
    kind: WarningKind
    text: str


def warning(kind: WarningKind, measured: str = "") -> StatusWarning:
    """With its usual cure, and then a sentence on what was measured."""
    return StatusWarning(kind, f"{WARNINGS[kind].message} {measured}".rstrip())


class StatusReport(Record, kw_only=True):
    """The answer to `status`. Two are equal if they differ only in what changes all the time."""

    state: State
    remaining: int | None
    presses_left: int
    total_cards: int
    odds: str
    warnings: tuple[str, ...]
    durable: bool
    job: Id | None
    profiles: tuple[str, ...]
    boot_id: str
    id_prefix: str = field(compare=False)
    simulated: bool
    protocol: int
    version: str
    claimed: bool
    counted: bool
    active: tuple[str, ...] = field(compare=False)  # the sensors that read down, blocked or open
    clock: float = field(compare=False)
    volume: int
    mode: Mode
    speed: float
    max_speed: float
    owed: int
    dealing: bool
    has_lid: bool
    strength: float | None  # the feed's speed, as a share of its best
    shares: tuple[float, ...]  # of the presses that throw 0, 1, 2 ... cards
    warning_kinds: tuple[WarningKind, ...]


class Usage(Record):
    verbs: tuple[str, ...]
    usage: tuple[str, ...]


Answer = Ok | Error | Outcome | StatusReport | Usage


class Reply(Record):
    """An answer with its address. A request that could not be read may have no verb."""

    origin: Origin  # its request's
    id: Id | None
    verb: str | None
    answer: Answer


def reply_to(request: Request, answer: Answer) -> Reply:
    return Reply(request.origin, request.id, request.verb, answer)
