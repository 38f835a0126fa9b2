"""Keeps a command from launching late: after a gap in the network, or after a `stop` that was sent behind it.

A command's age needs no help from its sender, and no common clock. A beat is a packet that the broker must answer. The
connection keeps its order, so whatever follows the answer reached the broker after the beat left us. That holds
whichever way was held up, and if we were frozen ourselves.
"""

import re
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import IntEnum
from math import inf

from launcher.common.record import Record
from launcher.daemon.core.job import outcome_before_start
from launcher.daemon.core.ledger import DISK_WAIT
from launcher.protocol import MAX_EXPIRY
from launcher.protocol.codes import Code, Source
from launcher.protocol.parse import parse
from launcher.protocol.replies import Error, Reply, reply_to
from launcher.protocol.requests import DealCards, Hit, Origin, Request, Sim, Stop

MAX_AGE = 5.8  # so that the motor starts within 6 s
PERIOD = 2.6  # between beats. With a gap of 3 s and a round trip, it must stay within MAX_AGE.
SILENCE = 5.0  # until we warn
MAX_WAITING = 1000
SHORT = 16  # a stop lets this many go first, so that `deal` and `stop` in a row keep their order
# Parsing all of a flood would take too long.
MAY_BE_STOP = re.compile(rb"stop|[\\\x08\x7f]", re.IGNORECASE)
MAY_BE_JOB = re.compile(rb"hit|deal", re.IGNORECASE)
LONG_AGO = 0.0  # as a job's `expires`
LATE_SIM = Error(Code.BAD_REQUEST, "The request came too late. Check the network.")
RETAINED = Error(Code.BAD_REQUEST, "A retained command never launches. Publish it without retain.")


class Progress(IntEnum):
    """How far a connection has come, by the number of beats that have been answered."""

    SUBSCRIBING = 0
    CATCHING_UP = 1  # the broker hands over what it has retained, and the second beat marks the end of that
    NEW = 2
    STEADY = 3


class Heartbeat:
    """One connection's beats, one at a time. Its first subscription is the first."""

    def __init__(self, now: float) -> None:
        self.progress = Progress.SUBSCRIBING
        self.sent_after = now  # what arrives from now on was sent after this
        self.unanswered_since = now  # or inf

    @property
    def next_beat(self) -> float:
        if self.unanswered_since < inf:
            return inf
        return self.sent_after + (0 if self.progress is Progress.CATCHING_UP else PERIOD)

    def answered(self) -> None:
        if self.unanswered_since < inf:
            self.sent_after, self.unanswered_since = self.unanswered_since, inf
            self.progress = Progress(min(self.progress + 1, Progress.STEADY))


class ReturnAddress(Record):
    """A request's Response Topic and Correlation Data."""

    topic: str
    correlation: bytes | None


@dataclass(slots=True)
class Command:
    """One message on `cmd`."""

    raw: bytes
    sent_after: float
    retained: bool = False
    return_address: ReturnAddress | None = None
    overtaken: bool = False  # by a stop, which was meant for it too

    def as_stop(self) -> Stop | None:
        request = parse(self.raw, Source.MQTT) if MAY_BE_STOP.search(self.raw) else None
        return request if isinstance(request, Stop) else None

    def can_launch(self) -> bool:
        return isinstance(parse(self.raw, Source.MQTT), Hit | DealCards | Sim)


class CommandQueue:
    """The commands that wait to be served. All of MQTT is one channel, so a `stop` must not wait its turn."""

    def __init__(self, channel: int, machine_clock: Callable[[], float]) -> None:
        self.urgent: deque[Command] = deque()  # ends with a stop
        self.waiting: deque[Command] = deque()
        self._channel = channel
        self._machine_clock = machine_clock

    @property
    def is_long(self) -> bool:
        return len(self.waiting) > SHORT

    def add(self, command: Command) -> None:
        """A stop is always kept. A job outlasts other requests, or its sender would repeat it after a stop."""
        if stop := command.as_stop():
            if not self.is_long:
                self.urgent += self.waiting
                self.waiting.clear()
            elif stop.job is None:  # a job that is stopped by name is barred by the controller
                for each in self.waiting:
                    each.overtaken = True
            self.urgent.append(command)
        elif len(self.waiting) < MAX_WAITING * (2 if MAY_BE_JOB.search(command.raw) else 1):
            self.waiting.append(command)

    def take(self, now: float) -> tuple[Request | Reply | None, ReturnAddress | None]:
        queue = self.urgent or self.waiting
        command = queue.popleft()
        parsed = parse(command.raw, Source.MQTT, self._channel)
        if command.overtaken and isinstance(parsed, Hit | DealCards) and parsed.id is not None:
            # Stop it by name first. The controller then answers it, and each repeat of it.
            queue.appendleft(replace(command, overtaken=False))
            return Stop(origin=Origin(Source.MQTT), job=parsed.id), None
        if isinstance(parsed, Hit | DealCards | Sim):
            parsed = self._judge(parsed, command, command.sent_after + MAX_AGE - now)
        return parsed, command.return_address

    def _judge(self, request: Hit | DealCards | Sim, command: Command, left: float) -> Request | Reply:
        """Refuse it, or have it start within `left` seconds. An id that has a reply still gets that."""
        if command.retained:
            return reply_to(request, RETAINED)
        if isinstance(request, Sim):
            return reply_to(request, LATE_SIM) if left < 0 or command.overtaken else request
        if command.overtaken:
            return reply_to(request, outcome_before_start(request, Error(Code.STOPPED)))
        if left < 0:
            return replace(request, expires=LONG_AGO)  # so the controller refuses it, with `timeout`
        now = self._machine_clock()
        if left < DISK_WAIT and (request.expires is None or left < request.expires - now <= MAX_EXPIRY):
            return replace(request, expires=now + left)
        return request
