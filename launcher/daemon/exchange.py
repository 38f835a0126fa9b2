"""Where all channels meet: hands out their requests in turn, and routes replies and events back."""

from collections import deque
from collections.abc import Callable
from itertools import count
from operator import attrgetter

from launcher.protocol import Id
from launcher.protocol.codes import Source
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.parse import parse
from launcher.protocol.replies import Reply
from launcher.protocol.requests import EventLevel, Request


class Channel:
    """One party that sends requests: a serial line, one socket connection, or the broker."""

    def __init__(self, exchange: "Exchange", source: Source) -> None:
        self.source = source
        self.inbox: deque[bytes] = deque()
        self.json = False  # the form of the latest request
        self.events = EventLevel.ON
        self.unanswered = 0  # requests
        self.number = exchange.join(self)

    @property
    def asking(self) -> bool:
        """There is a request to `take`."""
        return bool(self.inbox)

    def take(self) -> Request | Reply | None:
        return parse(self.inbox.popleft(), self.source, self.number)

    def choose_events(self, level: EventLevel, id: Id | None) -> EventLevel:
        """Obey the `set events` that has this id. Return the level to answer with."""
        self.events = level
        return level

    @property
    def backed_up(self) -> bool:
        """What is sent now would have to wait."""
        return False

    def send(self, message: Reply | ProtocolEvent) -> None:
        raise NotImplementedError

    def flush(self) -> None:
        """Called once a pass, after the motor has been seen to."""


class DirectChannel(Channel):
    """A party in this process, which hears by a call. It counts as a client of the socket."""

    def __init__(self, exchange: "Exchange", hear: Callable[[Reply | ProtocolEvent], None]) -> None:
        super().__init__(exchange, Source.SOCKET)
        self._hear = hear

    def send(self, message: Reply | ProtocolEvent) -> None:
        self._hear(message)


class Exchange:
    """All the channels."""

    def __init__(self) -> None:
        self.channels: dict[int, Channel] = {}
        self._numbers = count(1)
        self._last_served = 0

    def join(self, channel: Channel) -> int:
        number = next(self._numbers)
        self.channels[number] = channel
        return number

    def leave(self, channel: Channel) -> None:
        channel.events = EventLevel.OFF
        self.channels.pop(channel.number, None)

    @property
    def has_requests(self) -> bool:
        return any(map(attrgetter("asking"), self.channels.values()))

    def next_asking(self) -> Channel | None:
        """The next channel that has a request, so that a flood starves no other."""
        asking = [number for number, channel in self.channels.items() if channel.asking]
        if not asking:
            return None
        self._last_served = next((number for number in asking if number > self._last_served), asking[0])
        return self.channels[self._last_served]

    def send(self, message: Reply | ProtocolEvent) -> None:
        """A reply goes to whoever asked, if they are still there. An event goes to all who listen."""
        if not isinstance(message, Reply):
            for listener in self.channels.values():
                if listener.events is not EventLevel.OFF:
                    listener.send(message)
        elif channel := self.channels.get(message.origin.channel):
            channel.unanswered -= 1
            channel.send(message)

    def flush(self) -> None:
        for channel in list(self.channels.values()):
            channel.flush()
