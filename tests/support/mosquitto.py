"""Real brokers on free loopback ports, and a bare client to look at them with."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.support import npm
from tests.support.waiting import eventually

AEDES = Path(__file__).with_name("aedes")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Broker:
    def __init__(self):
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"
        self._process = None

    def start(self):
        self._process = subprocess.Popen(self._command(), stderr=subprocess.DEVNULL)
        eventually(self._answers)
        return self

    def stop(self):
        if self._process:
            self._process.kill()
            self._process.wait()

    def signal(self, number):
        self._process.send_signal(number)

    __enter__ = start

    def __exit__(self, *_):
        self.stop()

    def _answers(self):
        assert self._process.poll() is None, "the broker did not start"
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


class Mosquitto(Broker):
    def __init__(self, folder, *settings):
        super().__init__()
        self._conf = folder / f"mosquitto-{self.port}.conf"
        lines = [f"user {getpass.getuser()}", "set_tcp_nodelay true", f"listener {self.port} 127.0.0.1"]
        self._conf.write_text("\n".join([*lines, *(settings or ["allow_anonymous true"]), ""]))

    def _command(self):
        program = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
        assert program, "mosquitto is not installed: run make test, which installs it"
        return [program, "-c", self._conf]


class Aedes(Broker):
    """It has only MQTT 3.1.1."""

    def __init__(self, _folder, strict=False):
        super().__init__()
        self._options = ["strict"] * strict

    @staticmethod
    def install():
        npm.install(AEDES)

    def _command(self):
        self.install()
        return ["node", AEDES / "broker.cjs", str(self.port), *self._options]


class Spy:
    """Subscribes to everything, and keeps (topic, payload, retained)."""

    def __init__(self, broker, topics="#"):
        self.messages = []
        subscribed = threading.Event()
        self.client = Client(CallbackAPIVersion.VERSION2, f"spy{os.urandom(8).hex()}")
        self.client.on_connect = lambda client, *_: client.subscribe(topics)
        self.client.on_subscribe = lambda *_: subscribed.set()
        self.client.on_message = lambda _c, _d, m: self.messages.append((m.topic, m.payload, m.retain))
        self.client.connect("127.0.0.1", broker.port)
        self.client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.client.loop_start()
        assert subscribed.wait(15)

    def publish(self, topic, payload, retain=False):
        self.client.publish(topic, payload, qos=1, retain=retain).wait_for_publish(15)

    def on(self, topic):
        return [payload for name, payload, _ in list(self.messages) if name == topic]

    def bodies(self, topic):
        return [json.loads(payload) for payload in self.on(topic)]

    def ask(self, prefix, request):
        seen = len(self.on(f"{prefix}/reply"))
        self.publish(f"{prefix}/cmd", request)
        return eventually(lambda: self.bodies(f"{prefix}/reply")[seen:])[0]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.client.disconnect()
        self.client.loop_stop()
