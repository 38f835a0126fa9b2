"""The link to the broker: logs in, finds out what the broker can do, and lets the control loop read and write."""

import hashlib
import os
import select
import socket
import ssl
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from math import inf
from pathlib import Path
from selectors import EVENT_READ, EVENT_WRITE
from typing import Any, Protocol

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from launcher.common.errors import CurableError
from launcher.common.record import Record
from launcher.config import Config, ConfigError
from launcher.config.paths import socket_path
from launcher.config.reader import mqtt_password
from launcher.daemon.poller import Poller, Watch

KEEPALIVE = 30
RETRY = 1.0
LOGIN_WAIT = 5.0
CLOSE_WAIT = 1.0
READ_TIME = 0.002  # seconds in one pass of the loop; the rest can wait in the kernel
MQTT5_TRIES = 2  # some old brokers just hang up on MQTT 5, but so does a new one that is restarting
DOUBTED_TRIES = 10  # for a broker that has spoken MQTT 5 to us before
MAX_PACKET = 2 * 2**20  # that we read
PACKET_HEAD = 16  # at most, beside the topic and the data
MACHINE_IDS = ("/etc/machine-id", "/sys/firmware/devicetree/base/serial-number")  # SD cards get cloned
BAD_CLIENT_ID = 0x85
# The reason codes that refuse a login for want of a feature.
LACKS: dict[int, dict[str, Any]] = {0x84: {"mqtt5": False}, 0x9A: {"retains": False}, 0x9B: {"qos_1": False}}


class Features(Record):
    """What the broker can do, as far as we know."""

    mqtt5: bool = True
    retains: bool = True
    qos_1: bool = True
    max_packet: float = inf

    def fits(self, topic: str, size: int) -> bool:
        return PACKET_HEAD + len(topic.encode()) + size <= self.max_packet

    def announced(self, properties: Any) -> "Features":
        return replace(
            self,
            retains=self.retains and bool(getattr(properties, "RetainAvailable", True)),
            qos_1=self.qos_1 and bool(getattr(properties, "MaximumQoS", True)),
            max_packet=getattr(properties, "MaximumPacketSize", inf),
        )


def make_client_id(seed: bytes) -> str:
    """23 letters and digits, which is all that a broker has to take."""
    return f"launcher{hashlib.sha256(seed).hexdigest()[:15]}"


def own_client_id(config: Config) -> str:
    """It is the same at each start, so that the broker drops our last connection if that still hangs."""
    parts = [os.fsencode(socket.gethostname()), bytes(socket_path(config).absolute()), config.topic.encode()]
    for path in MACHINE_IDS:
        with suppress(OSError):
            parts.append(Path(path).read_bytes())
    return config.mqtt.client_id or make_client_id(b"\0".join(parts))


class Login:
    """Who we are to the broker."""

    def __init__(self, config: Config, client_id: str | None = None) -> None:
        self.client_id = client_id or own_client_id(config)
        self.config = config

    def new_client(self, features: Features) -> Client:
        """For one connection. Raises ConfigError if the password or the certificates can't be read."""
        mqtt = self.config.mqtt
        assert mqtt.host
        client = Client(
            CallbackAPIVersion.VERSION2,
            self.client_id,
            protocol=MQTTProtocolVersion.MQTTv5 if features.mqtt5 else MQTTProtocolVersion.MQTTv311,
            reconnect_on_failure=False,  # or paho answers some refusals by dialling again, which blocks
        )
        client.on_socket_open = _no_delay
        client.will_set(f"{self.config.topic}/availability", "offline", int(features.qos_1), features.retains)
        if mqtt.username:
            client.username_pw_set(mqtt.username, mqtt_password(self.config))
        if mqtt.tls:
            client.tls_set_context(self._tls)
        # The session is clean, so the broker keeps no command for us while we are away.
        if features.mqtt5:
            limits = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            limits.MaximumPacketSize = MAX_PACKET
            client.connect_async(mqtt.host, mqtt.port, KEEPALIVE, clean_start=True, properties=limits)
        else:
            client.connect_async(mqtt.host, mqtt.port, KEEPALIVE)
        return client

    @cached_property
    def _tls(self) -> ssl.SSLContext:
        ca_file = self.config.mqtt.ca_file
        try:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # checks the certificate and its name
            if ca_file:
                context.load_verify_locations(ca_file)
            else:
                context.load_default_certs()
        except OSError as problem:
            raise ConfigError(
                f"Can't use mqtt.ca_file {ca_file}: {problem}.", "It must be a PEM file."
            ) from None
        return context


def _no_delay(_client: Client, _data: Any, link: Any) -> None:
    link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a reply can wait 40 ms for an ACK


class Listener(Protocol):
    """Whoever uses a link."""

    @property
    def can_read(self) -> bool: ...

    def logged_in(self, client: Client) -> None:
        """Set the client's callbacks, and subscribe."""

    def hung_up(self) -> None:
        """The connection that had logged in is gone."""


class Link:
    """Keeps us logged in. Only dialling has a thread: paho's own would put a hop before every command."""

    def __init__(self, poller: Poller, login: Login, listener: Listener) -> None:
        self.name = f"{login.config.mqtt.host}:{login.config.mqtt.port}"
        self._due = 0.0
        self.trouble: CurableError | None = None  # why we are not logged in
        self.features = Features()
        self.negotiating = False  # the trouble may only be a missing feature, and the next try is under way
        self.behind = False  # more has arrived than one pass could read
        self._poller = poller
        self._login = login
        self._listener = listener
        self._client: Client | None = None
        self._dialled: Client | None = None
        self._watch: Watch | None = None
        self._readable = select.poll()
        self._answer: Any = None  # the broker's reason code for this login
        self._ignored = 0  # MQTT 5 logins in a row that got no answer
        self._has_mqtt5 = False

    @property
    def deadline(self) -> float:
        return 0.0 if self._dialled or self.behind else self._due

    def tick(self, now: float) -> None:
        """Call it at `deadline`, and every few seconds while logged in."""
        if self._dialled:
            self._adopt(self._dialled, now)
        elif self._client and now >= self._due:  # the login got no answer
            self.hang_up()
        elif self._client:
            self._use(self._client.loop_misc)
            if self.behind:
                self._read()
        elif now >= self._due:
            self._due = inf
            threading.Thread(target=self._dial, name="dial", daemon=True).start()

    def subscribe(self, *topics: str) -> None:
        """At most once: QoS 1 may deliver a hit twice."""
        assert self._client
        if self.features.mqtt5:
            # This keeps the retain flag on live messages too, such as those that a bridge brings.
            self._client.subscribe([(topic, SubscribeOptions(retainAsPublished=True)) for topic in topics])
        else:
            self._client.subscribe([(topic, 0) for topic in topics])

    def listen(self) -> None:
        """Call after publishing: what the socket did not take at once must follow when it can."""
        if self._watch and self._client:
            self._watch.set(EVENT_READ | EVENT_WRITE * self._client.want_write())

    def fault(self, cause: str, cure: str) -> CurableError:
        return CurableError(f"The MQTT broker {self.name} {cause}.", cure)

    def close(self) -> None:
        if self._client:
            self._client.disconnect()
        ends = time.monotonic() + CLOSE_WAIT
        while self._client and time.monotonic() < ends:
            time.sleep(0.01)
            self._ready(EVENT_WRITE)
        self.hang_up()

    def hang_up(self, *_: Any) -> None:
        if not (self._client and self._watch):
            return
        self._watch.set(0)
        self._client.on_socket_close = None
        if link := self._client.socket():
            link.close()
        answer, self._answer = self._answer, None
        self._client, self._watch, self.behind = None, None, False
        self.trouble = self._explain(answer)
        self._choose_features(answer)
        self._due = time.monotonic() + (0 if self.negotiating else RETRY)
        if answer is not None and not answer.is_failure:
            self._listener.hung_up()

    def _explain(self, answer: Any) -> CurableError:
        if answer is None:
            return self.fault("gave no MQTT answer", "Check mqtt.port and mqtt.tls, and that it runs.")
        if not answer.is_failure:
            return self.fault("closed the connection", "If that lasts, see its log.")
        if answer.value == BAD_CLIENT_ID:
            return self.fault(f"refused the client id {self._login.client_id}", "Set mqtt.client_id.")
        # Mosquitto says only "Not authorized" of a client id that it does not like.
        cure = "Check mqtt.username and the password, and mqtt.client_id if it has rules for that."
        return self.fault(f"refused the login ({answer})", cure)

    def _choose_features(self, answer: Any) -> None:
        """Each round begins with all of them, as MQTT 3.1.1 can't protect us as well."""
        tried, self.features, self.negotiating = self.features, Features(), False
        if not tried.mqtt5:
            self._ignored = 0
        elif answer is None:
            self._ignored += 1
            self.negotiating = not self._has_mqtt5
            self.features = Features(
                mqtt5=self._ignored < (DOUBTED_TRIES if self._has_mqtt5 else MQTT5_TRIES)
            )
        else:
            self.features = replace(tried, **LACKS[answer.value]) if answer.value in LACKS else Features()
            self.negotiating = answer.value in LACKS and self.features != tried
            self._has_mqtt5, self._ignored = self.features.mqtt5, 0

    def _dial(self) -> None:
        try:
            client = self._login.new_client(self.features)
            client.reconnect()
        except (OSError, ValueError, ConfigError) as problem:
            self.trouble, self.negotiating = self._unreached(problem), False
            self.features, self._ignored = Features(), 0
            self._due = time.monotonic() + RETRY
        else:
            self._dialled = client
        self._poller.wake()

    def _unreached(self, problem: Exception) -> CurableError:
        if isinstance(problem, ConfigError):
            return CurableError(f"MQTT is off. {problem.cause}", problem.cure)
        if isinstance(problem, ssl.SSLCertVerificationError):
            cure = "Set mqtt.ca_file to its authority, and mqtt.host to the name in the certificate."
            return self.fault(f"has a certificate that fails ({problem.verify_message.rstrip('.')})", cure)
        cause = getattr(problem, "strerror", None) or problem
        cure = "Check that it runs, and mqtt.host, mqtt.port and mqtt.tls."
        return CurableError(f"Can't reach the MQTT broker {self.name}: {cause}.", cure)

    def _adopt(self, client: Client, now: float) -> None:
        self._dialled, self._due = None, now + RETRY
        if link := client.socket():
            client.on_connect, client.on_socket_close = self._answered, self.hang_up
            self._client, self._watch = client, Watch(self._poller, link.fileno(), self._ready)
            self._readable = select.poll()
            self._readable.register(link.fileno(), select.POLLIN)
            self._due = now + LOGIN_WAIT
            self.listen()

    def _answered(self, client: Client, _data: Any, _flags: Any, reason: Any, properties: Any) -> None:
        self._answer = reason
        if not reason.is_failure:
            self.features = self.features.announced(properties)
            self.trouble, self.negotiating, self._due = None, False, inf
            self._listener.logged_in(client)

    def _ready(self, events: int) -> None:
        if events & EVENT_READ:
            self._read()
        if events & EVENT_WRITE and self._client:
            self._use(self._client.loop_write)
        self.listen()

    def _read(self) -> None:
        ends, more = time.monotonic() + READ_TIME, True
        while more and self._client and self._listener.can_read and time.monotonic() < ends:
            self._use(self._client.loop_read)  # one packet
            more = self._has_unread()
        self.behind = more and self._has_unread()

    def _has_unread(self) -> bool:
        link = self._client.socket() if self._client else None
        if isinstance(link, ssl.SSLSocket) and link.pending():  # no selector sees these
            return True
        return link is not None and bool(self._readable.poll(0))

    def _use(self, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception:  # paho, reading something that is not MQTT
            self.hang_up()
