"""All of MQTT as one channel: hands the daemon its commands, and publishes the replies, the events and the state."""

import string
import time
from collections import deque

from launcher.daemon.exchange import Channel
from launcher.daemon.loop import Daemon
from launcher.daemon.transports.mqtt.access import MAX_UNSENT, Publisher
from launcher.daemon.transports.mqtt.home_assistant import discovery
from launcher.daemon.transports.mqtt.late_commands import (
    CommandQueue,
    ReturnAddress,
)
from launcher.daemon.transports.mqtt.session import Retained, Session
from launcher.protocol import Id
from launcher.protocol.codes import Source
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.render import answer_fields, to_fields, to_json
from launcher.protocol.replies import Reply, StatusReport
from launcher.protocol.requests import EventLevel, Origin, Request

MAX_UNSENT_EVENTS = MAX_UNSENT // 10  # so a slow broker costs events before replies
MAX_PIN_WATCHERS = 100


class MqttChannel(Channel):
    """Takes commands from the queue that its `session` fills, and publishes through that."""

    def __init__(self, daemon: Daemon) -> None:
        super().__init__(daemon.exchange, Source.MQTT)
        config = daemon.machine.config
        self._machine = daemon.machine
        self._status = daemon.dispatcher.status
        self._topic = config.topic
        self._discovery = discovery(config) if config.mqtt.discovery else None
        self._queue = CommandQueue(self.number, daemon.machine.now)
        # By the `id()` of the request's origin, which its reply carries. The entry keeps that object alive.
        self._return_addresses: dict[int, tuple[Origin, ReturnAddress]] = {}
        self._outbox: list[Reply | ProtocolEvent] = []
        self._pin_watchers: deque[str] = deque(maxlen=MAX_PIN_WATCHERS)
        self._published: StatusReport | None = None
        self.session = Session(config, daemon.poller, self._queue)

    @property
    def asking(self) -> bool:
        """In a flood, reading comes first: there may be a stop behind it."""
        return bool(self._queue.urgent or (self._queue.waiting and not self.session.link.behind))

    @property
    def backed_up(self) -> bool:
        connection = self.session.connection
        unsent = connection.publisher.unsent if connection else 0
        return len(self._outbox) + unsent >= MAX_UNSENT_EVENTS // 4

    def take(self) -> Request | Reply | None:
        parsed, address = self._queue.take(time.monotonic())
        if parsed and address:
            self._return_addresses[id(parsed.origin)] = (parsed.origin, address)
        return parsed

    def choose_events(self, level: EventLevel, id: Id | None) -> EventLevel:
        """All clients share one topic, so one can take back only what it asked for: the pin events.

        A client is known by what its ids begin with.
        """
        client = str(id or "").rstrip(string.digits)
        if client in self._pin_watchers:
            self._pin_watchers.remove(client)
        if level is EventLevel.PINS:
            self._pin_watchers.append(client)
        self.events = EventLevel.PINS if self._pin_watchers else EventLevel.ON
        return EventLevel.ON if level is EventLevel.OFF else level

    def send(self, message: Reply | ProtocolEvent) -> None:
        self._outbox.append(message)

    def flush(self) -> None:
        outbox, self._outbox, publisher = self._outbox, [], self.session.publisher
        if (
            publisher and Retained.AVAILABILITY in self.session.due
        ):  # a first reply must not come before "online"
            self._publish_retained(publisher)
        for message in outbox:
            if isinstance(message, Reply):
                self._publish_reply(publisher, message)
            elif publisher:
                publisher.publish(f"{self._topic}/event", to_json(to_fields(message)), room=MAX_UNSENT_EVENTS)
        # In a launch most passes are for an edge. What they change in the state comes with an event.
        if publisher and (outbox or self.session.due or not self._machine.controller.motor_in_use):
            self._publish_retained(publisher)
        self.session.link.listen()

    def say_offline(self) -> None:
        """The broker sends no will after a clean disconnect."""
        if publisher := self.session.publisher:
            publisher.publish(
                f"{self._topic}/availability", "offline", retain=True, room=MAX_UNSENT + 1, needed=False
            )

    def _publish_reply(self, publisher: Publisher | None, reply: Reply) -> None:
        _, address = self._return_addresses.pop(id(reply.origin), (None, None))
        if publisher:
            payload = to_json(to_fields(reply))
            publisher.publish(f"{self._topic}/reply", payload)
            if address:
                publisher.respond(address.topic, payload, address.correlation)

    def _publish_retained(self, publisher: Publisher) -> None:
        """Home Assistant must know the options before the state, and whoever sees "online" must find the state."""
        if publisher.unsent >= MAX_UNSENT - len(Retained):  # they stay due
            return
        if Retained.DISCOVERY in self.session.due and self._discovery:
            publisher.publish(*self._discovery, retain=True, needed=False)
        if (status := self._status()) != self._published or Retained.STATE in self.session.due:
            self._published = status
            publisher.publish(f"{self._topic}/state", to_json(answer_fields(status)), retain=True)
        if Retained.AVAILABILITY in self.session.due:
            publisher.publish(f"{self._topic}/availability", "online", retain=True)
        self.session.due.clear()
