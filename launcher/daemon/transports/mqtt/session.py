"""Our side of the talk with the broker: subscribes at each login, sorts what arrives, and sends the beats."""

import logging
import time
from enum import Enum, auto
from typing import Any

from paho.mqtt.client import Client, MQTTMessage

from launcher.config import Config
from launcher.daemon.poller import Poller
from launcher.daemon.transports.mqtt.access import Publisher, ReadAccess
from launcher.daemon.transports.mqtt.flood import take_payloads
from launcher.daemon.transports.mqtt.home_assistant import birth_topic
from launcher.daemon.transports.mqtt.late_commands import (
    Command,
    CommandQueue,
    Heartbeat,
    Progress,
    ReturnAddress,
)
from launcher.daemon.transports.mqtt.link import Link, Login
from launcher.daemon.transports.mqtt.twins import Hello, TwinCheck, read_hello
from launcher.protocol import MAX_REQUEST

MAX_RETURN_ADDRESS = 4096  # bytes of a Response Topic and its Correlation Data
MAX_LEVELS = 100  # of that topic: Mosquitto hangs up on whoever publishes to one with over 200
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
        self.read_access = ReadAccess(now)
        self.answered: Hello | None = None  # the last one of a twin


class Session:
    """The link's listener. It outlasts each connection, and puts the commands that arrive into `queue`."""

    def __init__(self, config: Config, poller: Poller, queue: CommandQueue) -> None:
        self.connection: Connection | None = None
        self.due: set[Retained] = set()  # what the broker lacks, for the channel to publish
        self.login = Login(config)
        self.link = Link(poller, self.login, self)
        self._topic = config.topic
        self._birth = birth_topic(config) if config.mqtt.discovery else None
        self._queue = queue
        self._twin_check = TwinCheck(time.monotonic())
        self._ended_at: list[Progress] = []  # how far the latest connections got

    @property
    def subscribed(self) -> bool:
        return self.connection is not None and self.connection.heartbeat.progress > Progress.SUBSCRIBING

    @property
    def publisher(self) -> Publisher | None:
        """None while we are offline. A twin has none either: the topics are the other launcher's."""
        if self.connection and self.subscribed and not self._twin_check.is_twin:
            return self.connection.publisher
        return None

    @property
    def is_twin(self) -> bool:
        """Another launcher on this broker had our name first."""
        return self._twin_check.is_twin

    @property
    def keeps_being_dropped(self) -> bool:
        """As when another client logs in with our id."""
        return self._latest_ended_in(Progress.NEW)

    def beat(self, connection: Connection, now: float) -> None:
        """Send the next heartbeat, and try again whatever the broker has refused or can't keep."""
        progress = connection.heartbeat.progress
        if progress is Progress.STEADY:
            self._ended_at.clear()
        if connection.read_access.rules_changed() and progress is Progress.STEADY:
            connection.read_access.prove_again(now)
            connection.publisher.ask_again()
            self.due.update(Retained)
        if connection.publisher.refused:
            self.due.update(Retained)
        if not self.link.features.retains:
            self.due |= {Retained.STATE, Retained.AVAILABILITY}
        if progress > Progress.CATCHING_UP and (
            self._twin_check.is_twin or not connection.read_access.proved
        ):
            self._say(connection, self._twin_check.hello(now))
        connection.heartbeat.unanswered_since = now
        # The broker must answer either, and no other client sees them.
        beat = connection.client.unsubscribe if connection.least_rights else connection.client.subscribe
        beat(f"{self._topic}/availability")

    # What the link and paho call

    @property
    def can_read(self) -> bool:
        return not self._queue.urgent

    def logged_in(self, client: Client) -> None:
        now = time.monotonic()
        # Some brokers hang up on a client that asks for more than it may.
        least_rights = self._latest_ended_in(Progress.SUBSCRIBING, Progress.CATCHING_UP)
        connection = self.connection = Connection(client, self.link, now, least_rights=least_rights)
        client.user_data_set(connection)
        client.on_message, client.on_subscribe = self._message, self._subscribed
        client.on_unsubscribe = lambda *_: connection.heartbeat.answered()
        self.link.subscribe(f"{self._topic}/cmd", *([self._birth] if self._birth else []))
        self._twin_check.connected()
        self._say(connection, self._twin_check.hello(now))
        self.due.update(Retained)  # a broker that restarted has lost them
        version = "5" if self.link.features.mqtt5 else "3.1.1"
        log.info("MQTT %s is connected to %s, under %s/.", version, self.link.name, self._topic)

    def hung_up(self) -> None:
        if self.connection:
            self._ended_at = [*self._ended_at, self.connection.heartbeat.progress][-PATTERN:]
        self.connection = None

    def _latest_ended_in(self, *points: Progress) -> bool:
        return sum(progress in points for progress in self._ended_at) == PATTERN

    def _subscribed(
        self, _client: Client, connection: Connection, _mid: int, reasons: Any, _properties: Any
    ) -> None:
        if connection.heartbeat.progress is Progress.SUBSCRIBING:
            connection.read_access.denied = reasons[0].is_failure
        connection.heartbeat.answered()

    def _message(self, client: Client, connection: Connection, message: MQTTMessage) -> None:
        topic, sent_after = message.topic, connection.heartbeat.sent_after
        stored = message.retain and connection.heartbeat.progress <= Progress.CATCHING_UP
        if topic == f"{self._topic}/cmd":
            connection.read_access.proved = True
            command = Command(
                _trimmed(message.payload), sent_after, message.retain, self._return_address(message)
            )
            if not stored:
                self._command(connection, command)
            # An empty payload only clears the retained one.
            if message.retain and command.raw and (stored or command.can_launch()):
                log.warning("Ignored a retained command on %s. Publish commands without retain.", topic)
            if self._queue.is_long:
                for payload in take_payloads(client.socket(), topic, mqtt5=self.link.features.mqtt5):
                    self._command(connection, Command(_trimmed(payload), sent_after))
        elif topic == self._birth:
            if message.payload == b"online" and not stored:
                self.due.add(Retained.DISCOVERY)
        else:
            connection.read_access.read_back = True
            if message.payload != b"online":  # the will of a twin, or of our own last connection
                self.due.add(Retained.AVAILABILITY)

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
            if answer := self._twin_check.hear(hello, time.monotonic()):
                self._say(connection, answer)
                if hello != connection.answered:  # a twin repeats its hello, but publishes nothing meanwhile
                    self.due.update(Retained)  # it may have published its own before
                connection.answered = hello
            if self._twin_check.is_twin:
                self._queue.waiting.clear()
        elif not self._twin_check.is_twin or command.as_stop():
            self._queue.add(command)

    def _say(self, connection: Connection, hello: Hello) -> None:
        if not connection.least_rights:
            connection.publisher.publish(f"{self._topic}/cmd", hello.encode(), needed=False)


def _trimmed(payload: bytes | bytearray) -> bytes:
    """An overlong payload is cut so that it stays too long, whatever its tail."""
    return bytes(payload) if len(payload) <= MAX_REQUEST + 2 else bytes(payload[:MAX_REQUEST]) + b"..."
