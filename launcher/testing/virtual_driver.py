"""Drives a client's session in the rig's virtual time."""

from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from math import inf

from launcher.client.driver import Driver
from launcher.client.session import Session
from launcher.daemon.exchange import DirectChannel, Exchange
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.render import to_fields, to_json
from launcher.protocol.replies import Reply
from launcher.protocol.requests import EventLevel
from launcher.testing.virtual_time import VirtualTime

TIMEOUT = 5.0


class VirtualDriver(Driver):
    """It has a channel of its own to the rig, which calls `turn` at each of its steps."""

    def __init__(self, time: VirtualTime, exchange: Exchange) -> None:
        super().__init__(Session("the rig", TIMEOUT, lambda: time.now))
        self._time = time
        self._heard: deque[bytes] = deque()
        self._channel = DirectChannel(exchange, self._hear)
        self.connected = True
        self.send = self._channel.inbox.append

    @property
    def deadline(self) -> float:
        return -inf if self._heard else self.session.deadline

    def turn(self) -> None:
        session = self.session
        while self._heard:
            session.receive(self._heard.popleft())
        session.tick()
        while session.outbox:
            line = session.outbox.popleft()
            if self.connected:
                self.send(line)
        self._tell_watchers()

    def reconnect(self) -> None:
        self.connected, self._channel.events = True, EventLevel.ON
        self.do(self.session.reconnected)

    def do(self, action: Callable[[], None]) -> None:
        self.turn()  # what has already happened is not an event "from now on"
        action()
        self.turn()

    def wait(self, condition: Callable[[], bool], seconds: float = inf) -> None:
        self._time.wait_until(condition, None if seconds == inf else seconds)

    def close(self) -> None:
        self.do(self.session.close)

    def closed(self) -> bool:
        return self.session.closed and not self._channel.inbox

    @contextmanager
    def watching(self, watcher: Callable[[], None]) -> Iterator[None]:
        """Only the asyncio client watches, and on any other event loop it would wait for ever."""
        from launcher.testing.virtual_loop import require_virtual_loop

        require_virtual_loop()
        with super().watching(watcher):
            yield

    def _hear(self, said: Reply | ProtocolEvent) -> None:
        if self.connected:
            self._heard.append(to_json(to_fields(said)).encode())
