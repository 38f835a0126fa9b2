"""Logs in to the broker as the daemon does, and sends a hello round by the command topic. A hello is no request."""

import os
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from paho.mqtt.client import Client, MQTTMessage

from launcher.commands.doctor.findings import Finding
from launcher.config import Config
from launcher.daemon.poller import Poller
from launcher.daemon.transports.mqtt.access import HELLO_WAIT
from launcher.daemon.transports.mqtt.home_assistant import discovery
from launcher.daemon.transports.mqtt.link import Features, Link, Login, make_client_id
from launcher.daemon.transports.mqtt.twins import Hello

LOGIN_WAIT = 16.0  # for a login: two tries of MQTT 5, and one of 3.1.1


def round_trip(config: Config, *, daemon_runs: bool) -> Finding:
    # With the id of a daemon that runs, we would end its connection.
    client_id = None if config.mqtt.client_id and not daemon_runs else make_client_id(os.urandom(8))
    login = Login(config, client_id)
    login.new_client(Features())  # reads the password and the certificates
    with closing(Poller()) as poller:
        trip = RoundTrip(poller, login)
        with closing(trip.link):
            finding = trip.run()
            if finding.status == "ok" and (hint := _hint(trip, config, daemon_runs=daemon_runs)):
                finding = Finding("broker", "ok", f"{finding.message} {hint}")
    if finding.status == "fail" and client_id and config.mqtt.client_id:
        cure = f"{finding.cure} If its rules go by the client id, stop the daemon, so that doctor can use that id."
        return Finding("broker", "fail", finding.message, cure)
    return finding


def _hint(trip: "RoundTrip", config: Config, *, daemon_runs: bool) -> str | None:
    """What Home Assistant would miss. It is no fault for those who don't have it."""
    features, (topic, payload) = trip.link.features, discovery(config)
    if config.mqtt.discovery and not features.fits(topic, len(payload)):
        return f"For Home Assistant, raise its max_packet_size: {features.max_packet} bytes are too few."
    if not features.retains:
        return "It keeps no retained messages, so the launcher repeats its state instead."
    if config.mqtt.discovery and daemon_runs and not trip.finds(topic):
        return f"For Home Assistant, its access rules must also allow {topic}: nothing shows there."
    return None


class RoundTrip:
    """One login, with a test message to ourselves."""

    can_read = True

    def __init__(self, poller: Poller, login: Login) -> None:
        self.link = Link(poller, login, self)
        self._poller = poller
        self._topic = f"{login.config.topic}/cmd"
        self._hello = Hello("doctor", to=os.urandom(6).hex()).encode()  # to nobody, so no launcher answers
        self._ends = time.monotonic() + LOGIN_WAIT
        self._client: Client | None = None  # once it has logged in
        self._came_back = False
        self._heard: set[str] = set()  # topics

    def run(self) -> Finding:
        link = self.link
        self._wait_for(lambda: self._came_back)
        if self._came_back:
            message = f"{link.name} accepts the login, and a test message came back on {self._topic}."
            if link.features.mqtt5:
                return Finding("broker", "ok", message)
            return Finding("broker", "ok", f"{message} It has only MQTT 3.1.1: never retain a command.")
        if self._client:
            message = f"{link.name} lets us in, but a test message on {self._topic} did not come back."
            return Finding(
                "broker", "fail", message, "Its access rules must let us read and write that topic."
            )
        return Finding.of("broker", "fail", link.trouble or link.fault("does not answer", "Check mqtt.host."))

    def finds(self, topic: str) -> bool:
        """Whether the broker has retained a message there. Call it after a `run` that went well."""
        assert self._client
        self._client.on_subscribe = None
        self._client.subscribe(topic)
        self._ends = time.monotonic() + HELLO_WAIT
        self._wait_for(lambda: topic in self._heard)
        return topic in self._heard

    def _wait_for(self, done: Callable[[], bool]) -> None:
        while not done() and (now := time.monotonic()) < self._ends:
            if self.link.trouble and not self.link.negotiating:
                break
            self.link.tick(now)
            self._poller.sleep(0.05)
            self._poller.run_ready()

    def logged_in(self, client: Client) -> None:
        self._client, self._ends = client, time.monotonic() + 2 * HELLO_WAIT
        client.on_message = self._message
        client.on_subscribe = self._subscribed
        self.link.subscribe(self._topic)

    def hung_up(self) -> None:
        self._ends = 0.0

    def _subscribed(self, client: Client, *_: Any) -> None:
        client.publish(self._topic, self._hello)

    def _message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        self._heard.add(message.topic)
        self._came_back |= message.payload == self._hello.encode()
