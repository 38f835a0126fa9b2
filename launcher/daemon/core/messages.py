"""What goes into the controller or comes out, beside the protocol's messages. Times are monotonic seconds."""

from dataclasses import dataclass

from launcher.common.record import Record
from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.daemon.core.preferences import SavedValues
from launcher.protocol.events import Launched, ProtocolEvent
from launcher.protocol.replies import Outcome, Reply
from launcher.protocol.requests import Claim, DealCards, Hit, Load, Set, Stop


@dataclass(frozen=True, slots=True)
class Ticket:
    """An id and the outcome that a repeat of it gets."""

    id: str
    arguments: str | None  # stored as `terms`; None if `stop job=ID` came before any request with this id
    outcome: Outcome


class Totals(Record):
    cards: int = 0
    launches: int = 0
    remaining: int | None = None  # in the hopper


class Memory(Record):
    """What the journal held at start."""

    totals: Totals = Totals()
    tickets: tuple[Ticket, ...] = ()
    durable: bool = True
    learned: Learned | None = None
    preferences: SavedValues | None = None


# In, beside `Edge` and `Driven`


class Saved(Record):
    """Every `Save` up to `serial` is on disk, or (not `ok`) could not be written."""

    serial: int
    ok: bool = True


@dataclass(frozen=True, slots=True)
class Tick:
    pass


class Lapse(Record):
    """The motor's lease ran out during job number `job`, which must not go on."""

    job: int


class Shutdown(Record):
    pass


# Out


@dataclass(frozen=True, slots=True)
class Drive:
    motor: MotorState
    job: int
    speed: float = 1.0  # the share of time for which the motor is driven


class Save(Record):
    """What must outlive a crash. `underway` is the running launch, as the history will have it after a crash."""

    serial: int
    totals: Totals
    ticket: Ticket | None = None
    launch: Launched | None = None
    underway: Launched | None = None
    learned: Learned | None = None
    preferences: SavedValues | None = None


CoreRequest = Hit | DealCards | Stop | Load | Claim | Set
Input = Edge | Driven | Saved | Tick | Lapse | Shutdown | CoreRequest
Output = Drive | Save | Reply | ProtocolEvent
