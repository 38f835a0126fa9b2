"""Finds out whether another launcher has our name, and so would obey our commands too.

A launcher says hello on its own `cmd` topic, which is the only one that tells it either. A hello is JSON with a `type`,
so no release takes it for a request. A launcher that hears its own and is alone says no more on that connection.
"""

import json
import os
from dataclasses import asdict

from launcher.common.record import Record

PREFIX = b'{"type": "hello"'
UNANSWERED = 3  # hellos of a twin before it takes over: longer than the first one needs to restart


class Hello(Record):
    """What a launcher says of itself on its `cmd` topic."""

    sender: str
    uptime: float = 0.0  # in seconds; 0 claims nothing
    to: str | None = None  # an answer: the name is taken

    def encode(self) -> str:
        return json.dumps({"type": "hello"} | asdict(self))


def read_hello(payload: bytes) -> Hello | None:
    if not payload.startswith(PREFIX):
        return None
    try:
        fields = json.loads(payload)
        return Hello(str(fields["sender"]), float(fields["uptime"]), fields["to"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        return None


class TwinCheck:
    """Of the launchers that share a topic, the one that has run longest works. The others are twins.

    A hello's delay makes its sender seem younger, never older. So a close race goes by the broker's order instead:
    whoever has heard its own hello answers those that follow.
    """

    def __init__(self, now: float) -> None:
        self.is_twin = False
        self._id = os.urandom(6).hex()
        self._started = now
        self._heard_self = False
        self._unanswered = 0

    def connected(self) -> None:
        self._heard_self, self._unanswered = False, 0

    def hello(self, now: float) -> Hello:
        return Hello(self._id, 0.0 if self.is_twin else round(now - self._started, 3))

    def hear(self, hello: Hello, now: float) -> Hello | None:
        """Return what to say to it, if anything."""
        if hello.sender == self._id:
            self._heard_self = True
            if self.is_twin and hello.to is None:
                self._unanswered += 1
                self.is_twin = self._unanswered <= UNANSWERED
                self._heard_self = self.is_twin  # two that take over together race afresh
                return None if self.is_twin else self.hello(now)
        elif hello.to == self._id or hello.uptime > now - self._started:
            was_twin, self.is_twin, self._unanswered = self.is_twin, True, 0
            # Our hello makes the other launcher publish its state again, over ours.
            return None if was_twin else self.hello(now)
        elif hello.to is None and self._heard_self and not self.is_twin:
            return Hello(self._id, to=hello.sender)
        return None
