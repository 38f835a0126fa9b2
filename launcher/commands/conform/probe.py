"""A bare conversation with a launcher. Unlike the client it repeats nothing, so that it hides nothing."""

import json
import os
import queue
import time
from collections.abc import Callable
from itertools import count
from typing import Any

from launcher.client.link import Link
from launcher.client.url import MqttAddress
from launcher.commands.conform.message import Message

POLL = 0.25
LONGEST_JOB = 150.0
PRESS_WAIT = 30  # for a person, where every remote job waits for the button
MECHANICAL_FAULTS = ("jam", "empty", "lid_open", "cooling", "timeout")


class Failed(Exception):
    """The launcher broke the protocol."""


class Inconclusive(Exception):
    """The mechanism or the connection got in the way, so there is no verdict."""


class Skipped(Exception):
    pass


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Failed(complaint)


def expect(message: Message, **fields: Any) -> Message:
    for key, value in fields.items():
        wanted = f"no {key}" if value is None else f"{key}={value!a}"
        require(message[key] == value, f"Expected {wanted} in {message}")
    return message


class Probe:
    """`source` is what the launcher calls this transport. `tell` speaks to the person at the bench."""

    def __init__(self, link: Link, source: str, timeout: float, tell: Callable[[str], None]) -> None:
        self.source = source
        self.broker: MqttAddress | None = None  # on MQTT
        self.simulated = False
        self.counted = True
        self.events: list[Message] = []
        self.replies: list[Message] = []  # those that no check has taken
        self._link = link
        self._timeout = timeout
        self._tell = tell
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._prefix = str(10**9 + int.from_bytes(os.urandom(4)))  # digits, so an id can go as a number too
        self._numbers = count(1)
        self._jobs: set[str] = set()

    def open(self) -> Message:
        """Connect and return the status. Raises OSError if nobody answers."""
        self._link.start(self._lines.put, lambda: None, self._timeout)
        try:
            status = self.synchronise()
        except BaseException:
            self._link.close()
            raise
        self.simulated = status["simulated"] is True
        self.counted = status["counted"] is not False
        return status

    def synchronise(self) -> Message:
        """Get in step: whatever came before this status, even half a line, is forgotten."""
        id = self.send("status", as_json=True)
        ends = time.monotonic() + self._timeout
        while (line := self._next(ends)) is not None:
            if (message := Message(line))["id"] == id:
                self.events.clear()
                self.replies.clear()
                return message
        raise OSError(f"no answer to status in {self._timeout:g} s")

    def close(self) -> None:
        self._link.close()

    def new_id(self) -> str:
        return f"{self._prefix}{next(self._numbers)}"

    # Asking

    def write(self, line: str | bytes) -> None:
        self._link.send(line.encode() if isinstance(line, str) else line)

    def send(self, cmd: str, *, as_json: bool = False, **fields: Any) -> str:
        """`cmd` may have bare arguments in the words form. Return the request's id."""
        id = str(fields.setdefault("id", self.new_id()))
        if cmd.startswith(("hit", "deal")):
            self._jobs.add(id)
        words = " ".join([cmd, *(f"{key}={value}" for key, value in fields.items())])
        self.write(json.dumps({"cmd": cmd, **fields}) if as_json else words)
        return id

    def reply(self, id: str | None) -> Message:
        """The next reply that has this id, or that has none."""
        reply = self._take_reply(id, self._timeout)
        if reply is None:
            instead = f" This came instead: {self.replies[0]}" if self.replies else ""
            raise Failed(f"No reply with id={id} came in {self._timeout:g} s.{instead}")
        return reply

    def ask(self, cmd: str, **fields: Any) -> Message:
        return self.reply(self.send(cmd, **fields))

    def ok(self, cmd: str, **fields: Any) -> Message:
        return expect(self.ask(cmd, **fields), type="ok", cmd=cmd.split()[0])

    def status(self) -> Message:
        return self.ok("status", as_json=True)

    def claim(self, seconds: float) -> Message:
        """Skips the check if somebody else holds a claim."""
        if self.status()["claimed"]:
            raise Skipped("A program has claimed the button. Close it, then run again.")
        reply = self.ask(f"claim {seconds}")
        return expect(reply, type="ok", cmd="claim", seconds=seconds)

    def heard(self, name: str, id: str | None) -> list[Message]:
        return [event for event in self.events if event["name"] == name and _id_of(event) == id]

    def event(self, name: str, id: str | None) -> Message:
        require(self._until(lambda: self.heard(name, id), self._timeout), f"No {name} event came.")
        return self.heard(name, id)[0]

    # Jobs

    def launch(self, cmd: str, *, ends: str | None = None, **fields: Any) -> Message:
        """Run a job to its end, which must be `ok` or the error `ends`."""
        return self.outcome(self.send(cmd, timeout=PRESS_WAIT, **fields), ends)

    def outcome(self, id: str, ends: str | None = None) -> Message:
        self.follow(id)
        reply = self.reply(id)
        if reply["code"] in MECHANICAL_FAULTS and reply["code"] != ends:
            raise Inconclusive(f"The mechanism needs attention: {reply}")
        return expect(reply, type="error" if ends else "ok", code=ends)

    def follow(self, id: str, enough: Callable[[], object] = lambda: False) -> None:
        """Wait while the job runs, and see to the presses that it waits for."""
        ends, told = time.monotonic() + LONGEST_JOB, False
        while not self._until(lambda: enough() or any(_id_of(reply) == id for reply in self.replies), POLL):
            require(time.monotonic() < ends, f"The job still runs after {LONGEST_JOB:g} s.")
            state = self.status()["state"]
            if state not in ("launching", "waiting"):
                return
            if state == "waiting" and self.simulated:
                self.ok("sim press")
            elif state == "waiting" and not told:
                self._tell("Press the launcher's button, and again if no card comes.")
            told = state == "waiting"

    def stop_jobs(self) -> None:
        """Leave nothing running or waiting, and stop nobody else's job."""
        while self._jobs:
            self.send("stop", job=self._jobs.pop())

    # Listening

    def _take_reply(self, id: str | None, seconds: float) -> Message | None:
        def place() -> list[int]:
            return [index for index, reply in enumerate(self.replies) if _id_of(reply) == id]

        if not self._until(place, seconds):
            return None
        reply = self.replies.pop(place()[0])
        if id and reply["code"] != "id_reused":  # which leaves the id's own job running
            self._jobs.discard(id)
        return reply

    def _until(self, condition: Callable[[], object], seconds: float) -> bool:
        ends = time.monotonic() + seconds
        while not condition():
            if (line := self._next(ends)) is None:
                return False
            message = Message(line)
            if flaw := message.flaw:
                raise Failed(flaw)
            if message["type"] == "event":
                self.events.append(message)
            elif self.source != "mqtt" or self._prefix in (_id_of(message) or self._prefix):
                self.replies.append(message)  # on MQTT, other clients' replies come too
        return True

    def _next(self, ends: float) -> bytes | None:
        left = ends - time.monotonic()
        try:
            return self._lines.get(timeout=left) if left > 0 else None
        except queue.Empty:
            return None


def _id_of(message: Message) -> str | None:
    return None if message["id"] is None else str(message["id"])
