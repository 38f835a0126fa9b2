"""The ids that have been used, and how far the journal has caught up with them."""

from collections import deque
from collections.abc import Iterable
from dataclasses import replace
from math import inf

from launcher.daemon.core.job import arguments_text, id_key, outcome_before_start
from launcher.daemon.core.messages import Memory, Saved, Ticket
from launcher.protocol.codes import Code
from launcher.protocol.replies import Error, Ok, Outcome, Reply, reply_to
from launcher.protocol.requests import DealCards, Hit

KEPT_IDS = 1000  # of jobs that began
KEPT_STOPPED_IDS = 3000  # of jobs that were stopped before that. One `stop` can pass 2,000 that wait on MQTT.
DISK_WAIT = 1.0


class Tickets(dict[str, Ticket]):
    """The newest tickets, by id. Stopped ids have room of their own, so that neither kind pushes out the other."""

    def __init__(self, tickets: Iterable[Ticket] = ()) -> None:
        self._begun: deque[str] = deque()
        self._stopped: deque[str] = deque()
        for ticket in tickets:
            self.add(ticket)

    def add(self, ticket: Ticket) -> None:
        is_new = ticket.id not in self
        self[ticket.id] = ticket
        if is_new:
            ids, room = (
                (self._stopped, KEPT_STOPPED_IDS) if ticket.arguments is None else (self._begun, KEPT_IDS)
            )
            ids.append(ticket.id)
            if len(ids) > room:
                del self[ids.popleft()]


class Ledger:
    """The used ids, and the replies that wait for their write to the journal."""

    def __init__(self, memory: Memory) -> None:
        self.tickets = Tickets(memory.tickets)
        self._healthy = memory.durable
        self._serial = 0
        self._sent_at = 0.0
        self._oldest: tuple[int, float] | None = None  # the write that has waited longest
        self._held: deque[tuple[int, float, Reply]] = deque()

    def durable(self, now: float) -> bool:
        return self._healthy and (self._oldest is None or now < self._oldest[1] + DISK_WAIT)

    def next_serial(self, now: float, ticket: Ticket | None) -> int:
        """Note that a `Save` goes out now, and return its number."""
        if ticket:
            self.tickets.add(ticket)
        self._serial, self._sent_at = self._serial + 1, now
        self._oldest = self._oldest or (self._serial, now)
        return self._serial

    def saved(self, saved: Saved, now: float) -> list[Reply]:
        # With no write waiting, it is word of one that had failed and was tried again.
        if self._oldest is None or saved.serial >= self._oldest[0]:
            self._healthy = saved.ok
            self._oldest = None if saved.serial >= self._serial else (self._serial, self._sent_at)
        return self.release(now, saved.serial)

    def hold(self, reply: Reply, now: float) -> None:
        """Keep a reply until the last write is done, so that a repeat after a crash gets the same one."""
        self._held.append((self._serial, now + DISK_WAIT, reply))

    def repeat(self, request: Hit | DealCards, now: float) -> Error | Outcome | None:
        """The answer to a request whose id has a ticket. None if it is held, so as not to overtake the first."""
        ticket = self.tickets[str(request.id)]
        if ticket.arguments is None:
            return outcome_before_start(request, Error(Code.STOPPED))
        if ticket.arguments != arguments_text(request):
            return Error(Code.ID_REUSED)
        outcome = replace(ticket.outcome, replayed=True)
        if all(id_key(reply.id) != ticket.id for *_, reply in self._held):
            return outcome
        self.hold(reply_to(request, outcome), now)
        return None

    def release(self, now: float, serial: int = 0) -> list[Reply]:
        replies = []
        while self._held and (self._held[0][0] <= serial or self._held[0][1] <= now):
            reply = self._held.popleft()[2]
            if isinstance(reply.answer, Ok):  # a `set` that saves
                reply = replace(reply, answer=replace(reply.answer, durable=self.durable(now)))
            replies.append(reply)
        return replies

    @property
    def deadline(self) -> float:
        return self._held[0][1] if self._held else inf
