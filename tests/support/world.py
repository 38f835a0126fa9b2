"""Holds the levels of outside_pins, so that they outlast the daemon as on a Pi, and runs the simulator on them."""

import os
import select
import socket
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.pins.sensors import sensor_pins
from launcher.sim.clock import SimClock
from launcher.sim.simulator import Simulator
from tests.support.pins.outside_pins import BUSY, CLAIM, EDGE, MESSAGE, READ, WATCH, WRITE


class World:
    def __init__(self, folder, wiring, mechanism=None, seed=0):
        path = str(folder / "pins.sock")
        self.env = {"OUTSIDE_PINS": path, "PYTHONPATH": str(Path(__file__).with_name("pins"))}
        self.sim = Simulator(wiring, mechanism, seed)
        self.levels = {}
        self.writes = []  # (the writer's monotonic time, pin, level)
        self.motors = []  # (the same time, motor)
        self.edges = []  # (when it was sent, pin, level)
        self._clock = SimClock(self.sim)
        self._lock = threading.RLock()
        self.claimed = set()
        self._holders = {}
        self._links = []
        self._watchers = []
        self._callbacks = []
        self._inputs = {}
        self._levels_file = None
        for _, number, _ in sensor_pins(wiring).values():
            pin = self._inputs[number] = self.sim.factory.pin(number)
            self._callbacks.append(partial(self._edge, number))
            pin.when_changed = self._callbacks[-1]
            self.levels[number] = pin.state
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(path)
        self._listener.listen()
        self._wake_read, self._wake_write = os.pipe()
        self._closed = False
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def share_levels(self, path):
        """Make a read of an input one system call, as on a real chip. Return the environment that says so.

        Such a read can be ahead of its edge for as long as this process is held up, so tests do without it.
        """
        with self._lock:
            self._levels_file = os.open(path, os.O_WRONLY | os.O_CREAT)
            for pin in self._inputs:
                os.pwrite(self._levels_file, bytes([self.levels[pin]]), pin)
        return {"OUTSIDE_LEVELS": str(path)}

    def do(self, action):
        """Call action(simulator), with the mechanism up to date."""
        with self._lock:
            self._clock.woke()
            result = action(self.sim)
        os.write(self._wake_write, b"!")
        return result

    @property
    def cards_out(self):
        return self.do(lambda sim: sim.roller.cards_out)

    @property
    def motor(self):
        return self.sim.motor

    @property
    def all_low(self):
        wiring = self.sim.wiring
        return not any(self.levels.get(pin) for key, pin in wiring.pins().items() if key.startswith("motor."))

    def first(self, *motors, after):
        """When the pins first showed one of `motors` after that time, or None."""
        return next((at for at, motor in self.motors if at >= after and motor in motors), None)

    def started_since(self, after):
        return self.first(MotorState.FORWARD, after=after) is not None

    def close(self):
        self._closed = True
        os.write(self._wake_write, b"!")
        self._thread.join()
        for link in [*self._links, self._listener]:
            link.close()
        os.close(self._wake_read)
        os.close(self._wake_write)
        if self._levels_file:
            os.close(self._levels_file)

    def _run(self):
        while not self._closed:
            with self._lock:
                seconds = min(1.0, max(0.0, self._clock.until(self.sim.next_at, launching=False)))
            ready, _, _ = select.select([self._wake_read, self._listener, *self._links], [], [], seconds)
            with self._lock:
                self._clock.woke()
                for link in ready:
                    if link == self._wake_read:
                        os.read(self._wake_read, 4096)
                    elif link is self._listener:
                        self._links.append(self._listener.accept()[0])
                    else:
                        self._drain(link)

    def _drain(self, link):
        while link in self._links:
            try:
                message = link.recv(MESSAGE.size, socket.MSG_DONTWAIT)
            except BlockingIOError:
                return
            except OSError:
                message = b""
            if message:
                with suppress(OSError):
                    self._obey(link, *MESSAGE.unpack(message))
            else:  # its lines are free again, and keep their levels
                self._links.remove(link)
                self._holders = {pin: holder for pin, holder in self._holders.items() if holder is not link}
                self._watchers = [watcher for watcher in self._watchers if watcher is not link]
                link.close()

    def _obey(self, link, what, pin, level, at):
        if what == WRITE:
            before = self.sim.motor
            self.levels[pin] = level
            self.writes.append((at, pin, level))
            self.sim.output_changed(pin, level)
            if self.sim.motor is not before:
                self.motors.append((at, self.sim.motor))
            return
        if what == WATCH:
            self._watchers.append(link)
        elif what == CLAIM:
            self.claimed.add(pin)
            if self._holders.get(pin, link) is not link:
                self._drain(self._holders[pin])  # it may just have died
            what = CLAIM if self._holders.setdefault(pin, link) is link else BUSY
        else:
            assert what == READ
        level = self._inputs[pin].state if pin in self._inputs else self.levels.get(pin, False)
        link.send(MESSAGE.pack(what, pin, level, 0))

    def _edge(self, pin, ticks, level):
        self.levels[pin] = level
        if self._levels_file:
            os.pwrite(self._levels_file, bytes([level]), pin)
        now = time.monotonic()
        self.edges.append((now, pin, level))
        for watcher in self._watchers:
            with suppress(OSError):
                watcher.send(MESSAGE.pack(EDGE, pin, level, self._clock.real(ticks)), socket.MSG_DONTWAIT)
