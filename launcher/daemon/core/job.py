"""One `hit`, `deal` or button press, from its acceptance to its reply."""

from dataclasses import dataclass, field, replace
from math import inf

from launcher.daemon.core.messages import Ticket
from launcher.protocol import MAX_PRESSES, Id
from launcher.protocol.codes import Code, Doubt, LaunchKind, Source, in_order
from launcher.protocol.replies import Error, Outcome, Reply, reply_to
from launcher.protocol.requests import DealCards, Hit, Origin

BUTTON = Origin(Source.BUTTON)
MAX_REPEATS = 1000  # that wait for one job's reply


def id_key(id: Id | None) -> str | None:
    """The ids 7 and "7" name the same job."""
    return None if id is None else str(id)


def arguments_text(request: Hit | DealCards) -> str:
    """The arguments that a repeat must match. The journal stores this text, so its form is fixed."""
    amount = request.count if isinstance(request, DealCards) else request.until or request.times
    return f"{request.verb} {amount} by={request.by or '-'} timeout={request.timeout:g}"


def outcome_before_start(request: Hit | DealCards, error: Error) -> Outcome:
    """The outcome of a job that has ended before it began."""
    if isinstance(request, DealCards):
        return Outcome(0, request.count, None, error, owed=request.count, presses_left=0)
    return Outcome(0, 0, (), error, owed=0, presses_left=request.times)


@dataclass(slots=True)
class SavingId:
    """The id is on its way to the disk. The motor waits for that `Save`, but not past the deadline."""

    serial: int
    deadline: float


class Due:
    """The next launch, or the wait for its press, can begin. No job rests in this phase."""


@dataclass(slots=True)
class AwaitingPress:
    """It waits for the button, until its timeout."""

    deadline: float


@dataclass(slots=True)
class WindingUp:
    """Game mode's suspense. The odds are asked only once it is over, so that nothing can give the draw away."""

    deadline: float
    # Only a tick or a press sets this, as the machine holds those back while the lid is in doubt.
    over: bool = False


@dataclass(slots=True)
class Launching:
    """The feeder is at work."""

    announced: int = 0  # cards that have had their event
    lapsed: bool = False  # the guard stepped in, so the count is in doubt


JobPhase = SavingId | Due | AwaitingPress | WindingUp | Launching


@dataclass(slots=True)
class Job:
    """A `hit`, `deal` or press that has been accepted, and how far it has come."""

    number: int
    request: Hit | DealCards
    kind: LaunchKind
    needs_press: bool  # each launch waits for a person
    accepted_at: float
    idle_since: float  # when it was accepted, or its last launch ended
    is_hand: bool = False  # the button's own hand, or the rest of one
    owes: bool = False  # what it falls short by will be owed
    claim_ran_out: bool = False  # whoever asked for it has gone, so it waits for no further press
    phase: JobPhase = field(default_factory=Due)
    presses: list[int] = field(default_factory=list)  # cards out, for each launch that has ended
    draws: list[int] = field(default_factory=list)  # cards that the odds have asked for, at each press
    doubt: tuple[Doubt, ...] = ()
    durable: bool = True
    repeats: list[Hit | DealCards] = field(default_factory=list)

    @property
    def key(self) -> str | None:
        return id_key(self.request.id)

    @property
    def deadline(self) -> float:
        return self.phase.deadline if isinstance(self.phase, SavingId | AwaitingPress | WindingUp) else inf

    @property
    def launch_begun(self) -> bool:
        return isinstance(self.phase, WindingUp | Launching)

    @property
    def waiting(self) -> bool:
        return self.needs_press and not self.launch_begun

    @property
    def wants_a_press(self) -> bool:
        """It has one left, or will have if the wind-up ends in a blank."""
        until_cards = isinstance(self.request, Hit) and bool(self.request.until)
        may_miss = until_cards and isinstance(self.phase, WindingUp)
        return not self.claim_ran_out and (self.presses_left > 0 or may_miss)

    @property
    def presses_left(self) -> int:
        """Those that have not begun. A deal counts as one."""
        begun = len(self.presses) + int(self.launch_begun)
        if isinstance(self.request, DealCards):
            return 1 - begun
        if self.request.until:
            return 0 if self.launch_begun or any(self.presses) or begun >= MAX_PRESSES else 1
        return self.request.times - begun

    def end_windup(self) -> None:
        if isinstance(self.phase, WindingUp):
            self.phase.over = True

    def join(self, repeat: Hit | DealCards) -> Error | None:
        """Have a request with this job's id wait for its reply. Return the refusal if it can't."""
        if arguments_text(repeat) != arguments_text(self.request):
            return Error(Code.ID_REUSED)
        if len(self.repeats) >= MAX_REPEATS:
            return Error(Code.BUSY)
        self.repeats.append(repeat)
        return None

    def outcome(self, error: Error | None) -> Outcome:
        request, draws, cards = self.request, self.draws, sum(self.presses)
        if isinstance(request, DealCards):
            wanted, presses = request.count, None
            owed, undrawn = wanted - cards, 0
        else:
            wanted, presses = sum(draws), tuple(self.presses)
            thrown = (*presses, 0)  # a launch that still runs has no count yet
            owed = draws[-1] - thrown[len(draws) - 1] if draws else 0
            undrawn = int(not any(draws)) if request.until else request.times - len(draws)
        outcome = Outcome(cards, wanted, presses, error, self.doubt, self.durable)
        # A press whose wind-up was cut short has drawn nothing, so it is left to do.
        return replace(outcome, owed=max(0, owed), presses_left=undrawn) if error else outcome

    def outcome_after_crash(self) -> Outcome:
        doubt = in_order([*self.doubt, Doubt.INTERRUPTED])
        return replace(self.outcome(Error(Code.INTERRUPTED)), doubt=doubt)

    def replies(self, outcome: Outcome) -> list[Reply]:
        first = [] if self.request.origin is BUTTON else [reply_to(self.request, outcome)]
        return first + [reply_to(repeat, replace(outcome, replayed=True)) for repeat in self.repeats]

    def ticket(self, outcome: Outcome | None = None) -> Ticket | None:
        """Until the job ends, its ticket holds the outcome that would be true after a crash."""
        if self.key is None:
            return None
        return Ticket(self.key, arguments_text(self.request), outcome or self.outcome_after_crash())
