"""MQTT as the control loop sees it: when to wake, what to do then, and what to warn of."""

import logging
import time
from math import inf

from launcher.daemon.loop import Daemon, Plugin
from launcher.daemon.transports.mqtt.channel import MqttChannel
from launcher.daemon.transports.mqtt.late_commands import (
    PERIOD,
    SILENCE,
    Progress,
)
from launcher.daemon.transports.mqtt.session import Connection
from launcher.protocol.codes import WarningKind

log = logging.getLogger(__name__)


class MqttPlugin(Plugin):
    """Opens the channel, keeps its session's time, and puts its trouble into words."""

    warning_kind = WarningKind.MQTT

    def __init__(self, daemon: Daemon) -> None:
        self._channel = MqttChannel(daemon)
        self._session = self._channel.session
        self._link = self._session.link
        self._topic = daemon.machine.config.topic
        self._logged: set[str] = set()  # so that trouble that comes and goes does not fill the log

    @property
    def deadline(self) -> float:
        if not (connection := self._session.connection):
            return self._link.deadline
        if connection.heartbeat.unanswered_since == inf:
            return min(self._link.deadline, connection.heartbeat.next_beat, connection.read_access.deadline)
        # Go on waking once the broker is silent, so that paho gives up on a connection that is dead.
        silent_at, now = connection.heartbeat.unanswered_since + SILENCE, time.monotonic()
        return min(self._link.deadline, silent_at if now < silent_at else now + PERIOD)

    @property
    def warnings(self) -> list[str]:
        if not (connection := self._session.connection):
            return [str(self._link.trouble)] if self._link.trouble else []
        if self._session.is_twin:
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
        if connection := self._session.connection:
            if now >= connection.heartbeat.next_beat:
                self._session.beat(connection, now)
                if connection.heartbeat.progress is Progress.STEADY:
                    self._logged &= set(self.warnings)
            if connection.heartbeat.unanswered_since == inf:  # or the network may be to blame
                connection.read_access.tick(now)
        for warning in self.warnings:
            if warning not in self._logged and not self._link.negotiating:
                self._logged.add(warning)
                log.warning("%s", warning)

    def close(self) -> None:
        self._channel.say_offline()
        self._link.close()

    def _trouble(self, connection: Connection) -> tuple[str, str] | None:
        """Why commands can't be relied on, and the cure."""
        if self._session.keeps_being_dropped:
            cure = (
                f"Check that no other launcher has the same mqtt.client_id ({self._session.login.client_id})."
            )
            return "keeps closing the connection", cure
        if time.monotonic() >= connection.heartbeat.unanswered_since + SILENCE:
            return f"has not answered for {SILENCE:g} s, so its commands can't launch", "Check the network."
        if connection.read_access.denied:
            return f"won't let us read {self._topic}/cmd", "Check its access rules."
        if refused := connection.publisher.refused:
            return f"won't let us write {', '.join(sorted(refused))}", "Check its access rules."
        if connection.read_access.in_doubt:
            cause = f"did not hand back our test message on {self._topic}/cmd, so commands may not arrive"
            return cause, "Its access rules must let us read and write that topic."
        return None
