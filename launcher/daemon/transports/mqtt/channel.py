"""The protocol on MQTT's topics: sorts what arrives, publishes what is due, and warns of trouble."""

import logging
import string
import time
from collections import deque
from enum import Enum, auto
from math import inf
from typing import Any

from paho.mqtt.client import Client, MQTTMessage

from launcher.daemon.exchange import Channel
from launcher.daemon.loop import Daemon, Plugin
from launcher.daemon.transports.mqtt.access import MAX_UNSENT, Hearing, Publisher
from launcher.daemon.transports.mqtt.flood import take_payloads
from launcher.daemon.transports.mqtt.freshness import (
    PERIOD,
    SILENCE,
    Command,
    CommandQueue,
    Heartbeat,
    ReturnAddress,
    Stage,
)
from launcher.daemon.transports.mqtt.home_assistant import birth_topic, discovery
from launcher.daemon.transports.mqtt.link import Link, Login
from launcher.daemon.transports.mqtt.twins import Hello, Seniority, read_hello
from launcher.protocol import MAX_REQUEST, Id
from launcher.protocol.codes import Source, WarningKind
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.render import answer_fields, to_fields, to_json
from launcher.protocol.replies import Reply, StatusReport
from launcher.protocol.requests import EventLevel, Origin, Request

MAX_UNSENT_EVENTS = MAX_UNSENT // 10  # so a slow broker costs events before replies
MAX_RETURN_ADDRESS = 4096  # bytes of a Response Topic and its Correlation Data
MAX_LEVELS = 100  # of that topic: Mosquitto hangs up on whoever publishes to one with over 200
MAX_PIN_WATCHERS = 100
PATTERN = 2  # connections in a row that end alike, before we take it for more than chance

log = logging.getLogger(__name__)


class Retained(Enum):
    """The messages that the broker keeps for us."""

    DISCOVERY = auto()
    STATE = auto()
    AVAILABILITY = auto()


class Connection:
    """All that lasts for one login. With `least_rights` it only reads commands and writes the other topics."""

    def __init__(self, client: Client, link: Link, now: float, *, least_rights: bool) -> None:
        self.client = client
        self.least_rights = least_rights
        self.publisher = Publisher(client, link.features, ask_rights=not least_rights)
        self.heartbeat = Heartbeat(now)
        self.hearing = Hearing(now)
        self.answered: Hello | None = None  # the last one of a twin


class MqttChannel(Channel, Plugin):
    """All of MQTT, as one channel."""

    warning_kind = WarningKind.MQTT

    def __init__(self, daemon: Daemon) -> None:
        super().__init__(daemon.exchange, Source.MQTT)
        config = daemon.machine.config
        self._status = daemon.dispatcher.status
        self._topic = config.topic
        self._discovery = discovery(config) if config.mqtt.discovery else None
        self._birth = birth_topic(config)
        self._queue = CommandQueue(self.number, daemon.machine.now)
        # By the `id()` of the request's origin, which its reply carries. The entry keeps that object alive.
        self._return_addresses: dict[int, tuple[Origin, ReturnAddress]] = {}
        self._outbox: list[Reply | ProtocolEvent] = []
        self._pin_watchers: deque[str] = deque(maxlen=MAX_PIN_WATCHERS)
        self._due: set[Retained] = set()
        self._published: StatusReport | None = None
        self._seniority = Seniority(time.monotonic())
        self._connection: Connection | None = None
        self._ended_at: list[Stage] = []  # how far the latest connections got
        self._logged: set[str] = set()  # so that trouble that comes and goes does not fill the log
        self._login = Login(config)
        self._link = Link(daemon.poller, self._login, self)

    # As a channel

    @property
    def asking(self) -> bool:
        """In a flood, reading comes first: there may be a stop behind it."""
        return bool(self._queue.urgent or (self._queue.waiting and not self._link.behind))

    @property
    def backed_up(self) -> bool:
        unsent = self._connection.publisher.unsent if self._connection else 0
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
        outbox, self._outbox, publisher = self._outbox, [], self._publisher
        if publisher and Retained.AVAILABILITY in self._due:  # a first reply must not come before "online"
            self._publish_retained(publisher)
        for message in outbox:
            if isinstance(message, Reply):
                self._publish_reply(publisher, message)
            elif publisher:
                publisher.publish(f"{self._topic}/event", to_json(to_fields(message)), room=MAX_UNSENT_EVENTS)
        if publisher:
            self._publish_retained(publisher)
        self._link.listen()

    @property
    def subscribed(self) -> bool:
        return self._connection is not None and self._connection.heartbeat.stage > Stage.SUBSCRIBING

    @property
    def _publisher(self) -> Publisher | None:
        """None while we are offline. A twin has none either: the topics are the other launcher's."""
        if self._connection and self.subscribed and not self._seniority.is_twin:
            return self._connection.publisher
        return None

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
        if Retained.DISCOVERY in self._due and self._discovery:
            publisher.publish(*self._discovery, retain=True, needed=False)
        if (status := self._status()) != self._published or Retained.STATE in self._due:
            self._published = status
            publisher.publish(f"{self._topic}/state", to_json(answer_fields(status)), retain=True)
        if Retained.AVAILABILITY in self._due:
            publisher.publish(f"{self._topic}/availability", "online", retain=True)
        self._due.clear()

    # As a plugin

    @property
    def deadline(self) -> float:
        if not (connection := self._connection):
            return self._link.deadline
        if connection.heartbeat.unanswered_since == inf:
            return min(self._link.deadline, connection.heartbeat.next_beat, connection.hearing.deadline)
        # Go on waking once the broker is silent, so that paho gives up on a connection that is dead.
        silent_at, now = connection.heartbeat.unanswered_since + SILENCE, time.monotonic()
        return min(self._link.deadline, silent_at if now < silent_at else now + PERIOD)

    @property
    def warnings(self) -> list[str]:
        if not (connection := self._connection):
            return [str(self._link.trouble)] if self._link.trouble else []
        if self._seniority.is_twin:
            return [
                f"Another launcher on the MQTT broker has the same name ({self._topic}), so this one takes only"
                " stop from there. Give it a name of its own in the config."
            ]
        trouble = self._trouble(connection)
        troubles = [trouble] if trouble else []
        if left_out := connection.publisher.too_big:
            names = ", ".join(sorted(left_out))
            cure = "Raise its max_packet_size. If that is Home Assistant's discovery, mqtt.discovery = false will do."
            troubles.append(
                (f"takes at most {self._link.features.max_packet} bytes, so {names} is left out", cure)
            )
        if not self._link.features.retains:
            cure = "Set its retain_available to true."
            troubles.append(("keeps no retained messages, so the state is repeated instead", cure))
        return [str(self._link.fault(*each)) for each in troubles]

    def tick(self, now: float) -> None:
        self._link.tick(now)
        if connection := self._connection:
            if now >= connection.heartbeat.next_beat:
                self._beat(connection, now)
            if connection.heartbeat.unanswered_since == inf:  # or the network may be to blame
                connection.hearing.tick(now)
        for warning in self.warnings:
            if warning not in self._logged and not self._link.negotiating:
                self._logged.add(warning)
                log.warning("%s", warning)

    def close(self) -> None:
        if publisher := self._publisher:  # the broker sends no will after a clean disconnect
            publisher.publish(
                f"{self._topic}/availability", "offline", retain=True, room=MAX_UNSENT + 1, needed=False
            )
        self._link.close()

    def _trouble(self, connection: Connection) -> tuple[str, str] | None:
        """Why commands can't be relied on, and the cure."""
        if self._latest_ended_in(Stage.NEW):
            cure = f"Check that no other launcher has the same mqtt.client_id ({self._login.client_id})."
            return "keeps closing the connection", cure
        if time.monotonic() >= connection.heartbeat.unanswered_since + SILENCE:
            return f"has not answered for {SILENCE:g} s, so its commands can't launch", "Check the network."
        if connection.hearing.denied:
            return f"won't let us read {self._topic}/cmd", "Check its access rules."
        if refused := connection.publisher.refused:
            return f"won't let us write {', '.join(sorted(refused))}", "Check its access rules."
        if connection.hearing.in_doubt:
            cause = f"did not hand back our test message on {self._topic}/cmd, so commands may not arrive"
            return cause, "Its access rules must let us read and write that topic."
        return None

    def _beat(self, connection: Connection, now: float) -> None:
        stage = connection.heartbeat.stage
        if stage is Stage.STEADY:
            self._ended_at.clear()
            self._logged &= set(self.warnings)
        if connection.hearing.rules_changed() and stage is Stage.STEADY:
            connection.hearing.prove_again(now)
            connection.publisher.ask_again()
            self._due.update(Retained)
        if connection.publisher.refused:
            self._due.update(Retained)
        if not self._link.features.retains:
            self._due |= {Retained.STATE, Retained.AVAILABILITY}
        if stage > Stage.CATCHING_UP and (self._seniority.is_twin or not connection.hearing.proved):
            self._say(connection, self._seniority.hello(now))
        connection.heartbeat.unanswered_since = now
        # The broker must answer either, and no other client sees them.
        beat = connection.client.unsubscribe if connection.least_rights else connection.client.subscribe
        beat(f"{self._topic}/availability")

    # As the link's listener

    @property
    def can_read(self) -> bool:
        return not self._queue.urgent

    def logged_in(self, client: Client) -> None:
        now = time.monotonic()
        # Some brokers hang up on a client that asks for more than it may.
        least_rights = self._latest_ended_in(Stage.SUBSCRIBING, Stage.CATCHING_UP)
        connection = self._connection = Connection(client, self._link, now, least_rights=least_rights)
        client.user_data_set(connection)
        client.on_message, client.on_subscribe = self._message, self._subscribed
        client.on_unsubscribe = lambda *_: connection.heartbeat.answered()
        self._link.subscribe(f"{self._topic}/cmd", *([self._birth] if self._discovery else []))
        self._seniority.connected()
        self._say(connection, self._seniority.hello(now))
        self._due.update(Retained)  # a broker that restarted has lost them
        version = "5" if self._link.features.mqtt5 else "3.1.1"
        log.info("MQTT %s is connected to %s, under %s/.", version, self._link.name, self._topic)

    def hung_up(self) -> None:
        if self._connection:
            self._ended_at = [*self._ended_at, self._connection.heartbeat.stage][-PATTERN:]
        self._connection = None

    def _latest_ended_in(self, *stages: Stage) -> bool:
        return sum(stage in stages for stage in self._ended_at) == PATTERN

    def _subscribed(
        self, _client: Client, connection: Connection, _mid: int, reasons: Any, _properties: Any
    ) -> None:
        if connection.heartbeat.stage is Stage.SUBSCRIBING:
            connection.hearing.denied = reasons[0].is_failure
        connection.heartbeat.answered()

    def _message(self, client: Client, connection: Connection, message: MQTTMessage) -> None:
        topic, sent_after = message.topic, connection.heartbeat.sent_after
        stored = message.retain and connection.heartbeat.stage <= Stage.CATCHING_UP
        if topic == f"{self._topic}/cmd":
            connection.hearing.proved = True
            command = Command(
                _trimmed(message.payload), sent_after, message.retain, self._return_address(message)
            )
            if not stored:
                self._command(connection, command)
            # An empty payload only clears the retained one.
            if message.retain and command.raw and (stored or command.can_launch()):
                log.warning("Ignored a retained command on %s. Publish commands without retain.", topic)
            if self._queue.is_long:
                for payload in take_payloads(client.socket(), topic, mqtt5=self._link.features.mqtt5):
                    self._command(connection, Command(_trimmed(payload), sent_after))
        elif topic == self._birth:
            if message.payload == b"online" and not stored:
                self._due.add(Retained.DISCOVERY)
        else:
            connection.hearing.read_back = True
            if message.payload != b"online":  # the will of a twin, or of our own last connection
                self._due.add(Retained.AVAILABILITY)

    def _return_address(self, message: MQTTMessage) -> ReturnAddress | None:
        """Only below our `reply`, or a client could have us publish where it may not."""
        topic: str = getattr(message.properties, "ResponseTopic", "")
        if not topic.startswith(f"{self._topic}/reply/") or "+" in topic or "#" in topic:
            return None
        correlation = getattr(message.properties, "CorrelationData", None)
        fits = (
            len(topic.encode()) + len(correlation or b"") <= MAX_RETURN_ADDRESS
            and topic.count("/") < MAX_LEVELS
        )
        return ReturnAddress(topic, correlation) if fits else None

    def _command(self, connection: Connection, command: Command) -> None:
        if hello := read_hello(command.raw):
            if answer := self._seniority.hear(hello, time.monotonic()):
                self._say(connection, answer)
                if hello != connection.answered:  # a twin repeats its hello, but publishes nothing meanwhile
                    self._due.update(Retained)  # it may have published its own before
                connection.answered = hello
            if self._seniority.is_twin:
                self._queue.waiting.clear()
        elif not self._seniority.is_twin or command.as_stop():
            self._queue.add(command)

    def _say(self, connection: Connection, hello: Hello) -> None:
        if not connection.least_rights:
            connection.publisher.publish(f"{self._topic}/cmd", hello.encode(), needed=False)


def _trimmed(payload: bytes | bytearray) -> bytes:
    """An overlong payload is cut so that it stays too long, whatever its tail."""
    return bytes(payload) if len(payload) <= MAX_REQUEST + 2 else bytes(payload[:MAX_REQUEST]) + b"..."
