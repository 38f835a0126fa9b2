"""What the broker lets one connection write and read."""

from collections import deque
from math import inf
from typing import Any

from paho.mqtt.client import Client, MQTTMessageInfo
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties

from launcher.daemon.transports.mqtt.link import Features

MAX_UNSENT = 2000
HELLO_WAIT = 2.0


class Publisher:
    """Publishes within the broker's limits, and without letting a slow broker fill our memory."""

    def __init__(self, client: Client, features: Features, *, ask_rights: bool) -> None:
        self.refused: set[str] = set()  # topics that the broker has said we may not write
        self.too_big: set[str] = set()  # those of our own whose latest message was left out
        self._client = client
        self._features = features
        # A broker says that a topic is denied only at QoS 1 of MQTT 5.
        self._ask_rights = ask_rights and features.mqtt5 and features.qos_1
        self._allowed: set[str] = set()
        self._asking: dict[int, str] = {}  # topics by message id
        self._unsent: deque[MQTTMessageInfo] = deque()  # paho's own queue has no bound

    @property
    def unsent(self) -> int:
        while self._unsent and (self._unsent[0].rc or self._unsent[0].is_published()):
            self._unsent.popleft()
        return len(self._unsent)

    def publish(
        self, topic: str, payload: str, *, room: int = MAX_UNSENT, retain: bool = False, needed: bool = True
    ) -> None:
        """It is dropped if `room` messages are unsent already. A refusal is noted only if the topic is `needed`."""
        if not self._features.fits(topic, len(payload)):
            self.too_big.add(topic)
            return
        self.too_big.discard(topic)
        if self.unsent >= room:
            return
        retain &= self._features.retains
        if needed and self._ask_rights and topic not in self._allowed and topic not in self._asking.values():
            self._client.on_publish = self._acknowledged
            self._asking[self._client.publish(topic, payload, qos=1, retain=retain).mid] = topic
        else:
            self._unsent.append(self._client.publish(topic, payload, retain=retain))

    def respond(self, topic: str, payload: str, correlation: bytes | None) -> None:
        """Publish on a topic that a client has chosen."""
        properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
        if correlation is not None:
            properties.CorrelationData = correlation
        if self.unsent < MAX_UNSENT and self._features.fits(topic, len(payload) + len(correlation or b"")):
            self._unsent.append(self._client.publish(topic, payload, properties=properties))

    def ask_again(self) -> None:
        self._allowed.clear()

    def _acknowledged(self, client: Client, _data: Any, mid: int, reason: Any, _properties: Any) -> None:
        if not (topic := self._asking.pop(mid, None)):
            return
        if reason.is_failure:
            self.refused.add(topic)
        else:
            self.refused.discard(topic)
            self._allowed.add(topic)
        if not self._asking:
            client.on_publish = None  # paho builds costly arguments for it, also at QoS 0


class ReadAccess:
    """Whether commands reach us. A broker may accept a subscription and then send nothing, so our hello tests it.

    Each beat subscribes to `availability` again, and the broker sends its retained "online". When that stops or
    starts, the access rules have changed.
    """

    def __init__(self, now: float) -> None:
        self.denied = False  # by the broker's own word
        self.proved = False  # something has come on `cmd`
        self.read_back = False  # `availability` has come since the last beat
        self._read_back_before = False
        self._overdue = False
        self._due = now + HELLO_WAIT

    @property
    def in_doubt(self) -> bool:
        return self._overdue and not self.proved

    @property
    def deadline(self) -> float:
        return inf if self.proved or self._overdue else self._due

    def tick(self, now: float) -> None:
        self._overdue |= now >= self.deadline

    def rules_changed(self) -> bool:
        """Call it once before each beat."""
        before, self._read_back_before, self.read_back = self._read_back_before, self.read_back, False
        return before != self._read_back_before

    def prove_again(self, now: float) -> None:
        self._overdue, self.proved, self._due = self.in_doubt, False, now + HELLO_WAIT
