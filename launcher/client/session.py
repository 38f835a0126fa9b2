"""All of the client's rules about ids, repeats, stops and renewals. It does no I/O: a driver does that."""

import json
import os
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count
from math import inf
from typing import Any, SupportsFloat

from launcher.client.call import Call, Cancelled, Question, Steps, Wait
from launcher.client.incoming import from_line
from launcher.client.results import (
    Event,
    LauncherError,
    Result,
    Status,
    Unreachable,
    read_message,
    too_old,
    unknown,
    unreachable,
)
from launcher.protocol import ID, MAX_REQUEST, Fields, Id
from launcher.protocol.codes import Code
from launcher.protocol.requests import Claim, DealCards, EventLevel, GetStatus, Hit, Request, Set, Stop
from launcher.protocol.versions import needs_upgrade

ASK_AGAIN = 1.0  # after this much silence
STOP_WAIT = 2.0  # for each answer while a call is being given up
LONGEST_CANCEL = 2 * STOP_WAIT  # the stop's answer, then the job's
SEND_WITHIN = 5.0  # a job that can't be sent this soon is never sent
START_WITHIN = 5.5  # and the launcher is told not to begin it later than this
RENEW = 1.0  # often, because a serial line and a broker don't tell us when the daemon restarts
SIM_HOLD = 3.0  # `sim hold` is answered once the simulated finger has let go, which is within this
LONGEST_PRESS = 15.0  # how long a claim waits for an earlier press: a wind-up, and then a slow feed
PRESS_POLL = 0.1
UNREAD_EVENTS = 10000


class HeldClaim:
    def __init__(self, seconds: float) -> None:
        self.seconds = seconds


class Subscription:
    """The events that one reader has yet to read. One that falls `UNREAD_EVENTS` behind loses the oldest."""

    def __init__(self, pins: bool, timeout: float | None) -> None:
        if timeout is not None and not isinstance(timeout, SupportsFloat):
            raise ValueError(f"timeout must be a number of seconds or None, not {timeout!r}.")
        self.pins = pins
        self.timeout = timeout  # the quiet seconds after which its reader stops
        self.unread: deque[Event] = deque(maxlen=UNREAD_EVENTS)
        self.ended = False

    def ready(self) -> bool:
        return bool(self.unread) or self.ended


class Session:
    """A driver feeds it with `start`, `receive`, `reconnected` and `tick`, and sends what is in `outbox`."""

    def __init__(self, name: str, timeout: float, clock: Callable[[], float]) -> None:
        if not (isinstance(timeout, SupportsFloat) and timeout > 0):
            raise ValueError(f"timeout must be a number of seconds above 0, not {timeout!r}.")
        self.timeout = timeout
        self.outbox: deque[bytes] = deque()
        self.closed = False
        self.unusable: str | None = None  # why it is closed, if the program did not close it
        self._name = name
        self._clock = clock
        self._prefix = os.urandom(6).hex()
        self._numbers = count(1)
        self._calls: list[Call[Any]] = []
        self._questions: list[Question] = []
        self._unanswered_stops: dict[str, Id] = {}  # each stop's own id, and its job
        self._claims: set[HeldClaim] = set()
        # Weak, as a loop over `events()` that ends with `break` never closes its stream.
        self._readers: list[weakref.ref[Subscription]] = []
        self._renew_at = inf
        self._too_old = False  # by the latest status

    # For the driver

    @property
    def deadline(self) -> float:
        """When `tick` is next due."""
        return min([self._renew_at, *(call.deadline for call in self._calls)])

    def start(self, call: Call[Any]) -> None:
        self._calls.append(call)
        self._resume(call)

    def cancel(self, call: Call[Any]) -> None:
        """The call is done once it has undone its work: a job is stopped, a claim given back."""
        if call in self._calls:
            self._resume(call, Cancelled())

    def receive(self, line: bytes) -> None:
        body = from_line(line)
        if body is None:
            return
        if body["type"] == "event":
            self._seen_running(body.get("id"))
            for subscription in self._subscriptions:
                if subscription.pins or body["name"] != "pin":
                    subscription.unread.append(read_message(Event, body))
            return
        self._seen_running(body.get("job"))
        self._unanswered_stops.pop(str(body.get("id")), None)
        for question in self._questions:
            if not question.reply and question.is_answered_by(body):
                question.reply = body
        for call in [call for call in self._calls if call.answered]:
            self._resume(call)

    def reconnected(self) -> None:
        self._repeat_stops()
        self._renew()

    def tick(self) -> None:
        now = self._clock()
        if now >= self._renew_at:
            self._renew()
        for call in [call for call in self._calls if now >= call.deadline]:
            self._resume(call)

    def close(self) -> None:
        """Stop our jobs, give back the button, and end every call, all without waiting for an answer."""
        self._repeat_stops()
        for request in (question.request for question in self._questions):
            if request["cmd"] in (Hit.verb, DealCards.verb):
                self._tell(Stop, job=request["id"])
        if self._claims:
            self._claims.clear()
            self._tell(Claim, seconds=0)
        for subscription in self._subscriptions:
            self.unsubscribe(subscription)
        self.closed, self._renew_at = True, inf
        for call in list(self._calls):
            self._resume(call)

    # Calls that launch nothing

    def greet(self) -> Steps[None]:
        """Check that a launcher answers. One that is too old will do, as `stop` must still reach it."""
        status = _accepted((yield from self._ask(self._request(GetStatus, {}), self.timeout)))
        self._too_old = needs_upgrade(status["version"])

    def ask(self, verb: type[Request], **arguments: object) -> Steps[Fields]:
        if self._too_old and verb is not Stop:
            yield from self._ask_status(self.timeout)  # which raises, unless it has been upgraded since
        request = self._request(verb, arguments)
        seconds = self.timeout + (SIM_HOLD if request.get("action") == "hold" else 0)
        return _accepted((yield from self._ask(request, seconds, repeat=verb.idempotent)))

    def status(self) -> Steps[Status]:
        return read_message(Status, (yield from self._ask_status(self.timeout)))

    def change_settings(self, *, save: bool, **values: object) -> Steps[bool]:
        reply = yield from self.ask(Set, **values, save=save or None)
        return reply.get("durable") is not False

    def claim(self, claim: HeldClaim) -> Steps[None]:
        """A claim drops the presses that are queued, but one that has begun runs on. Wait for that one."""
        self._claims.add(claim)
        self._plan_renewal()
        try:
            ends = self._clock() + LONGEST_PRESS
            while (yield from self.ask(Claim, seconds=self._claim_seconds)).get("finishing"):
                if self._clock() >= ends:
                    return
                yield Wait(Question({}), self._clock() + PRESS_POLL)  # a pause, which nothing answers
        except LauncherError:
            self._claims.discard(claim)
            raise

    def unclaim(self, claim: HeldClaim) -> Steps[None]:
        if claim in self._claims:
            self._claims.remove(claim)
            if not self._claims:
                with suppress(Unreachable):  # then it lapses by itself
                    yield from self._ask(self._request(Claim, {"seconds": 0}), self._stop_wait)

    def subscribe(self, subscription: Subscription) -> Steps[None]:
        self._readers = [*map(weakref.ref, [*self._subscriptions, subscription])]
        self._plan_renewal()
        try:  # an earlier client may have muted this line
            yield from self.ask(Set, events=EventLevel.PINS if self._wants_pins else EventLevel.ON)
        except Exception:
            self.unsubscribe(subscription)
            raise

    def unsubscribe(self, subscription: Subscription) -> None:
        wanted_pins = self._wants_pins
        subscription.ended = True
        if wanted_pins and not self._wants_pins:
            self._tell(Set, events=EventLevel.ON)

    def check_usable(self) -> None:
        """For a reader of events, whose stream must not seem to have simply ended."""
        if self.unusable:
            raise self._silence()

    @property
    def _subscriptions(self) -> list[Subscription]:
        return [each for reader in self._readers if (each := reader()) and not each.ended]

    @property
    def _claim_seconds(self) -> float:
        return max((claim.seconds for claim in self._claims), default=0)

    @property
    def _wants_pins(self) -> bool:
        return any(subscription.pins for subscription in self._subscriptions)

    def _renew(self) -> None:
        """Ask again for all that a launcher forgets, with time or at a restart."""
        if self._claims:
            self._tell(Claim, seconds=self._claim_seconds)
        if self._wants_pins:
            self._tell(Set, events=EventLevel.PINS)
        self._renew_at = inf
        self._plan_renewal()

    def _plan_renewal(self) -> None:
        if not self.closed and (self._claims or self._wants_pins):
            interval = min([RENEW, *(claim.seconds / 3 for claim in self._claims)])
            self._renew_at = min(self._renew_at, self._clock() + interval)

    # Jobs

    def launch(self, verb: type[Hit | DealCards], job: Id | None, **arguments: object) -> Steps[Result]:
        """Get the outcome of a `hit` or `deal` through a bad connection. It never launches twice, or late."""
        if job is not None and (isinstance(job, bool) or not ID.fullmatch(str(job))):
            raise ValueError(f"id must be 1 to 64 of A-Z a-z 0-9 _ . : - or an integer, not {job!r}.")
        request = self._request(verb, arguments | {"id": job})
        called = self._clock()
        # Ask first, so that no job is left on the way to a launcher that isn't listening.
        before = yield from self._ask_status(self.timeout)
        # A long timeout asks us to wait for a launcher that is away, so the job's time runs from its answer.
        began = max(called, min(self._clock(), called + self.timeout - SEND_WITHIN))
        if self._clock() > began + SEND_WITHIN:  # this program was frozen meanwhile
            raise self._silence()
        request["expires"] = round(before["clock"] + began + START_WITHIN - self._clock(), 3)
        with self._expecting(request) as question:
            question.fresh = job is None
            self._send(request)
            try:
                with suppress(Unreachable):
                    yield from self._follow(question, before, began + SEND_WITHIN)
                reply = question.reply or (yield from self._give_up(question, before))
            except Cancelled:
                if (yield from self._stop(request["id"])):
                    # The reply comes once the roller is at rest. Until then the next job would get `busy`.
                    yield from self._wait(question, self._stop_wait)
                raise
        if question.fresh and str(before.get("job")) != str(request["id"]):  # only we have repeated it
            reply = {key: value for key, value in reply.items() if key != "replayed"}
        if reply["type"] == "error":
            raise _job_error(request, reply)
        return read_message(Result, reply)

    def _seen_running(self, job: Id | None) -> None:
        for question in self._questions:
            question.fresh |= job is not None and str(job) == str(question.request["id"])

    def _follow(self, job: Question, before: Fields, repeat_until: float) -> Steps[None]:
        """Wait for the reply for as long as the launcher says that the job runs."""
        repeats = 0
        while not (yield from self._wait(job, min(ASK_AGAIN, self.timeout))):
            status = yield from self._ask_status(self.timeout)
            if job.reply or str(status.get("job")) == str(job.request["id"]):
                continue
            restarted = status["boot_id"] != before["boot_id"]
            if restarted or self._clock() > repeat_until or repeats >= max(2, self.timeout / ASK_AGAIN):
                return
            repeats += 1
            self._send(job.request)  # it was lost, or its reply was

    def _give_up(self, job: Question, before: Fields) -> Steps[Fields]:
        """Once `stop job=ID` is answered that id can't launch, and it is safe to ask what became of it."""
        job_id = job.request["id"]
        stopped = yield from self._stop(job_id)
        if job.reply:
            return job.reply
        if self.closed:
            raise unknown(job_id, "This program closed the connection during the job")
        if not stopped:
            raise unknown(job_id, f"The launcher at {self._name} stopped answering")
        try:
            restarted = (yield from self._ask_status(STOP_WAIT))["boot_id"] != before["boot_id"]
        except Unreachable:
            raise unknown(job_id, "The job is stopped, but its reply was lost") from None
        if before["durable"] or not restarted:
            self._send(job.request)
            reply = yield from self._wait(job, STOP_WAIT)
            # A restarted launcher that has no record may have lost one.
            if reply and (reply.get("replayed") or not restarted):
                return reply
        raise unknown(
            job_id, "The launcher restarted with no record of the job" if restarted else "The reply was lost"
        )

    def _stop(self, job: Id) -> Steps[bool]:
        """Return whether it was answered. If not, it goes out again ahead of every later request."""
        request = self._request(Stop, {"job": job})
        self._unanswered_stops[request["id"]] = job
        with suppress(Unreachable):
            yield from self._ask(request, self._stop_wait)
        return request["id"] not in self._unanswered_stops

    def _repeat_stops(self) -> None:
        for stop_id, job in self._unanswered_stops.items():
            self._tell(Stop, job=job, id=stop_id)

    @property
    def _stop_wait(self) -> float:
        return min(STOP_WAIT, self.timeout)

    # Requests and replies

    def _request(self, verb: type[Request], arguments: Fields) -> Fields:
        given = {key: value for key, value in arguments.items() if value is not None}
        return {"cmd": verb.verb, "id": f"{self._prefix}-{next(self._numbers)}"} | given

    def _ask_status(self, seconds: float) -> Steps[Fields]:
        status = _accepted((yield from self._ask(self._request(GetStatus, {}), seconds)))
        self._too_old = needs_upgrade(status["version"])
        if self._too_old:
            raise too_old(status["version"])
        return status

    def _ask(self, request: Fields, seconds: float, *, repeat: bool = True) -> Steps[Fields]:
        ends = self._clock() + seconds
        pause = min(ASK_AGAIN, seconds / 3) if repeat else inf
        with self._expecting(request) as question:
            while not self.closed and (now := self._clock()) < ends:
                self._send(request)
                yield Wait(question, min(ends, now + pause))
                if question.reply:
                    return question.reply
        raise self._silence()

    def _wait(self, question: Question, seconds: float) -> Steps[Fields | None]:
        if not (question.reply or self.closed):
            yield Wait(question, self._clock() + seconds)
        return question.reply

    def _silence(self) -> Unreachable:
        if self.closed:
            return unreachable(self.unusable or "The connection is closed. Connect again.")
        return unreachable(f"The launcher at {self._name} does not answer. Check that its daemon runs.")

    @contextmanager
    def _expecting(self, request: Fields) -> Iterator[Question]:
        question = Question(request)
        self._questions.append(question)
        try:
            yield question
        finally:
            self._questions.remove(question)

    def _tell(self, verb: type[Request], **arguments: object) -> None:
        """Send a request whose reply nobody waits for."""
        self._send(self._request(verb, arguments))

    def _send(self, request: Fields) -> None:
        line = json.dumps(request, separators=(",", ":")).encode()
        if len(line) > MAX_REQUEST:  # the refusal could not name its id
            raise ValueError(f"The request is over {MAX_REQUEST} bytes. Shorten its arguments.")
        if request["cmd"] != Stop.verb:
            self._repeat_stops()
        if not self.closed:
            self.outbox.append(line)

    def _resume(self, call: Call[Any], error: Exception | None = None) -> None:
        call.resume(error)
        if call.done:
            self._calls.remove(call)


def _job_error(request: Fields, reply: Fields) -> LauncherError:
    """A launcher that refuses a job does not say what is left of it."""
    error = LauncherError(reply)
    if "owed" not in reply and error.code not in (Code.BAD_REQUEST, Code.ID_REUSED):
        error.owed = max(0, request.get("count", error.wanted) - error.cards)
        if "until" in request:
            error.presses_left = int(not error.wanted)
        elif request["cmd"] == Hit.verb:
            error.presses_left = request.get("times", 1) - len(error.presses)
    return error


def _accepted(reply: Fields) -> Fields:
    if reply["type"] == "error":
        raise LauncherError(reply)
    return reply
