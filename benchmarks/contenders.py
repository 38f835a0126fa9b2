"""The programs that are compared. Each is installed on its own, and drives pins in this process."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import asdict
from functools import cache
from pathlib import Path

import tomlkit
from paho.mqtt.client import CallbackAPIVersion, Client

from launcher.daemon.core.pin_changes import MotorState
from launcher.testing import Mechanism
from tests.support.process import LAUNCHER, Site
from tests.support.waiting import eventually
from tests.support.wire import Wire

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent / ".cache/bench"  # also for the journal: /tmp may be in memory
RELEASE = "6b3410c"  # version 0.2.0
OURS, RELEASED, THEIRS = CACHE / "ours/bin", CACHE / RELEASE / "bin", CACHE / "mqtt-io/bin"
# It stops so quickly that the daemon has no cause to brake ahead of the last card.
QUICK = Mechanism(speed=30, shadow=0.7, spin_up=0.03, braking=0.025, coast=0.05, chatter=0)
TIRELESS = "sim.cards = 1000000\nsafety = { duty_run = 3000, duty_window = 3600 }\n"
BEAM = 27


def install():
    _install(OURS, f"{HERE.parent}[table]")
    if not (THEIRS / "../installed").exists():
        _install(THEIRS, "mqtt-io==2.7.0", "gpiozero")
    if not (RELEASED / "../installed").exists():
        source = CACHE / f"{RELEASE}.tar"
        subprocess.run(
            ["git", "archive", "--prefix=source/", "-o", source, RELEASE], cwd=HERE.parent, check=True
        )
        _install(RELEASED, f"{source}[table]")
    subprocess.run(
        ["gcc", "-shared", "-fPIC", "-o", CACHE / "slow_disk.so", HERE / "slow_disk.c"], check=True
    )


def _install(programs, *packages):
    if not programs.exists():
        subprocess.run([sys.executable, "-m", "venv", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "-qq", *packages], check=True)
    (programs / "../installed").touch()


@cache
def calibration(mechanism):
    """The line of config that holds what `launcher calibrate` saves for this mechanism."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "config.toml")
        path.write_text(tomlkit.dumps({"sim": asdict(mechanism), "odds": {"seed": 1}}))
        command = [*LAUNCHER, "calibrate", "--sim", "--yes", "--config", path]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        timing = tomlkit.parse(path.read_text())["timing"]
    return f"timing = {{ {', '.join(f'{key} = {value}' for key, value in timing.items())} }}"


def wire_up(site, settings, mechanism):
    world = site.on_outside_pins(settings, mechanism)
    site.env |= world.share_levels(site.folder / "levels")
    return world


def sender(port):
    """A client with no thread, so that `publish` has written to the broker when it returns."""
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect("127.0.0.1", port, keepalive=3600)
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.loop()
    return client


class Contender(ExitStack):
    """Enter it to wire it up; `start` runs the program."""

    name = topic = ""
    go = "ON"
    counts = True  # it brakes when a card has passed

    def __init__(self, broker, mechanism=QUICK):
        super().__init__()
        self.broker, self.mechanism = broker, mechanism
        self.site = Site(Path(self.enter_context(tempfile.TemporaryDirectory(prefix="launcher-"))))
        self.callback(self.site.close)
        self.world = wire_up(self.site, self.settings(), mechanism)
        self.env = os.environ | self.site.env | {"GPIOZERO_PIN_FACTORY": "outside"}
        self._sender = sender(broker.port)
        self.callback(self._sender.disconnect)

    def settings(self):
        return TIRELESS

    def command(self):
        raise NotImplementedError

    def start(self):
        """Return the seconds from starting it until an MQTT request moves the motor."""
        command, began = self.command(), time.monotonic()
        with (self.site.folder / "log").open("a") as log:
            self.process = subprocess.Popen(
                command, env=self.env, cwd=self.site.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
            )
        self.callback(self.process.wait)
        self.callback(self.process.kill)
        while not self.world.started_since(began):  # `eventually` asks too seldom to time a start by
            assert self.send(self.go) < began + 15, self.site.log
            time.sleep(0.005)
        self.rest(began)
        return self.world.first(MotorState.FORWARD, after=began) - began

    def send(self, request):
        sent = time.monotonic()
        self._sender.publish(self.topic, request)
        return sent

    def rest(self, since):
        """Wait for the launch to end."""
        if self.counts:
            eventually(lambda: self.world.first(MotorState.BRAKE, after=since))
        time.sleep(0.02)
        self.send("OFF")
        eventually(lambda: self.world.all_low)

    def launch(self, request=None):
        """Return the seconds from the request to the motor's pin, and from the card's edge to the brake."""
        world = self.world
        time.sleep(0.02)  # every trial finds the program asleep, as a real request does
        self.forget()
        sent = self.send(request or self.go)
        time.sleep(0.02)
        started = eventually(lambda: world.first(MotorState.FORWARD, after=sent))
        self.rest(sent)
        return started - sent, self.edge_to_brake(1) if self.counts else None

    def forget(self):
        """Begin the pins' record afresh."""
        del self.world.motors[:], self.world.edges[:], self.world.writes[:]

    def card_left(self, number):
        """When that card of the record left the beam. The mechanism must not chatter."""
        return [at for at, pin, high in self.world.edges if pin == BEAM and high][number - 1]

    def edge_to_brake(self, cards):
        """It is negative if the brake came ahead of the last card."""
        driven = self.world.first(MotorState.FORWARD, after=0)
        return self.world.first(MotorState.BRAKE, after=driven) - self.card_left(cards)

    @property
    def pids(self):
        return [self.process.pid]


class Floor(Contender):
    name, topic = "floor", "floor/cmd"

    def command(self):
        return [OURS / "python", HERE / "floor.py", str(self.broker.port)]


class MqttIo(Contender):
    name, topic = "mqtt-io", "io/output/forward/set"
    counts = False

    def command(self):
        def pin(name, number, **more):
            return {"name": name, "module": "pi", "pin": number, **more}

        inputs = {"button": 17, "beam": BEAM, "lid": 22}
        # By default it would poll them, and each gpiozero Button has a thread that wakes ten times a second.
        cheapest = {"pullup": True, "interrupt": "both", "class": "DigitalInputDevice"}
        config = {
            "mqtt": {"host": "127.0.0.1", "port": self.broker.port, "topic_prefix": "io"},
            "gpio_modules": [{"name": "pi", "module": "gpiozero"}],
            "digital_outputs": [pin("forward", 23), pin("backward", 24)],
            "digital_inputs": [pin(name, number, **cheapest) for name, number in inputs.items()],
        }
        (path := self.site.folder / "io.yml").write_text(json.dumps(config))
        return [THEIRS / "python", "-m", "mqtt_io", path]


class Ours(Contender):
    """Calibrated, with its guard and journal, serial and MQTT on, and a watchdog to feed as under the shipped unit."""

    name, topic = "launcher", "launcher/launcher/cmd"
    go = "deal 1"
    programs = OURS

    def settings(self):
        self.serial = self.enter_context(Wire.pty())
        self.site.state.symlink_to(self.enter_context(tempfile.TemporaryDirectory(dir=CACHE)))
        self.site.env |= {"NOTIFY_SOCKET": str(self.site.folder / "notify"), "WATCHDOG_USEC": "10000000"}
        return f"""
            {TIRELESS}
            {calibration(self.mechanism)}
            odds = {{ weights = {{ 0 = 200, 1 = 1 }}, seed = 1 }}
            serial.port = "{self.serial.device}"
            mqtt = {{ host = "127.0.0.1", port = {self.broker.port} }}
        """

    def command(self):
        self._line = None
        return [self.programs / "launcher", "run", "--config", self.site.config]

    def rest(self, since):
        eventually(lambda: self.world.first(MotorState.BRAKE, after=since) and self.world.all_low)
        if self._line is None:
            self._line = self.site.wire()
            self._line.ask("set events=off")
        eventually(lambda: self._line.ask({"cmd": "status"})["state"] == "ready")

    @property
    def pids(self):
        self.site.daemon = self.process
        return [self.process.pid, self.site.guard]


class Released(Ours):
    name, programs = RELEASE, RELEASED
