"""Checks that only make sense on MQTT. They move nothing."""

import queue
from contextlib import suppress
from typing import Any

from paho.mqtt.client import Client, MQTTMessage, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.subscribeoptions import SubscribeOptions

from launcher.client.url import MqttAddress
from launcher.commands.conform.message import Message
from launcher.commands.conform.probe import Probe, Skipped, expect, require

QUIET = 1.0  # seconds with no message, after which no more are expected


def a_response_topic_gets_the_reply_too(probe: Probe) -> None:
    broker, own, other = probe.broker, probe.new_id(), probe.new_id()
    assert broker
    topics = {other: f"{broker.topic}/conform", own: f"{broker.topic}/reply/{own}"}
    heard: queue.SimpleQueue[MQTTMessage] = queue.SimpleQueue()
    client = _subscriber(broker, list(topics.values()), heard)
    try:
        for id, topic in topics.items():
            properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            properties.ResponseTopic, properties.CorrelationData = topic, id.encode()
            client.publish(f"{broker.topic}/cmd", f"status id={id}", properties=properties)
            probe.reply(id)
        message = heard.get(timeout=QUIET)
    except queue.Empty:
        raise Skipped("This launcher has no Response Topic.") from None
    finally:
        client.disconnect()
        client.loop_stop()
    require(message.topic == topics[own], f"A reply came on {message.topic!a}, which is not below reply/.")
    require(not message.retain, "The reply was retained.")
    correlation = getattr(message.properties, "CorrelationData", None)
    require(correlation == own.encode(), f"The Correlation Data came back as {correlation!a}.")
    expect(Message(bytes(message.payload)), type="ok", cmd="status", id=own)


def _subscriber(broker: MqttAddress, topics: list[str], heard: "queue.SimpleQueue[MQTTMessage]") -> Client:
    """A second connection, as the probe's own speaks MQTT 3.1.1."""
    verdict: queue.SimpleQueue[Any] = queue.SimpleQueue()
    client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5, reconnect_on_failure=False)
    if broker.username:
        client.username_pw_set(broker.username, broker.password)
    if broker.tls:
        client.tls_set(broker.ca_file)

    def connected(*_: Any) -> None:
        client.subscribe([(topic, SubscribeOptions(retainAsPublished=True)) for topic in topics])

    client.on_connect = connected
    client.on_subscribe = lambda *_: verdict.put(True)
    client.on_disconnect = lambda *_: verdict.put(False)
    client.on_message = lambda _client, _data, message: heard.put(message)
    client.connect(broker.host, broker.port)
    client.loop_start()
    with suppress(queue.Empty):
        if verdict.get(timeout=5 * QUIET):
            return client
    client.loop_stop()
    raise Skipped("The broker takes no second login with MQTT 5.")


CHECKS = [a_response_topic_gets_the_reply_too]
