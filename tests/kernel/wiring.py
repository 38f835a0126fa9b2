"""Inside the guest: a gpio-sim chip, with the simulated mechanism on the far side of its lines."""

import ctypes
import os
import site
import sys
import threading
import time
import tomllib
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from guest import CLONE, SETTINGS, ask

PRIVATE = Path("/usr/share/card-launcher")
CONFIGFS = Path("/sys/kernel/config/gpio-sim/header")
POLL = 0.002
PIDFD_GETFD = 438


def chip_folder():
    """In sysfs. init.sh has made it."""
    names = [(CONFIGFS / name).read_text().strip() for name in ("dev_name", "bank/chip_name")]
    return Path("/sys/devices/platform", *names)


class Line:
    def __init__(self, chip, number):
        self._value = os.open(chip / f"sim_gpio{number}/value", os.O_RDONLY)
        self._pull = os.open(chip / f"sim_gpio{number}/pull", os.O_WRONLY)

    @property
    def high(self):
        return os.pread(self._value, 1, 0) == b"1"

    def pull(self, high):
        """Sets an input's level, and the one that an output falls back to when it is released."""
        os.pwrite(self._pull, b"pull-up" if high else b"pull-down", 0)


class Wiring:
    """Reads the motor's lines and moves the sensors' lines. gpio-sim announces no change, so it polls."""

    def __init__(self, config):
        from launcher.daemon.pins.sensors import sensor_pins
        from launcher.sim.mechanism import Mechanism
        from launcher.sim.simulator import Simulator

        chip = chip_folder()
        self.sim = Simulator(config, Mechanism(speed=4), seed=1)
        self.lock = threading.Lock()
        self.motor = {pin: Line(chip, pin) for pin in (config.motor.forward, config.motor.backward)}
        self.forward = self.motor[config.motor.forward]
        self.sticky = False  # a released motor line keeps its level, as on a Pi
        self._sensors = [
            (self.sim.factory.pin(pin), Line(chip, pin)) for _, pin, _ in sensor_pins(config).values()
        ]
        threading.Thread(target=self._run, daemon=True).start()

    @property
    def cards_out(self):
        return self.sim.roller.cards_out

    @property
    def low(self):
        return not any(line.high for line in self.motor.values())

    def do(self, action):
        with self.lock:
            return action(self.sim)

    def _run(self):
        os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))  # a roller waits for nobody
        import gpiod

        # A claim's pull-up replaces our level, which it could not do to a real switch. So a claim wakes us at once.
        chip = gpiod.Chip("/dev/gpiochip0")
        for pin, _ in self._sensors:
            chip.watch_line_info(pin._number)
        start = time.monotonic()
        while True:
            with self.lock:
                self.sim.advance(time.monotonic() - start)
                for pin, line in self.motor.items():
                    self.sim.output_changed(pin, high := line.high)
                    line.pull(high and self.sticky)
                for pin, line in self._sensors:
                    if line.high != pin.state:
                        line.pull(pin.state)
            if chip.wait_info_event(POLL):
                chip.read_info_event()


def import_installed():
    """Let this Python import this version of the launcher, and its libraries."""
    sys.path[:0] = [CLONE, str(PRIVATE)]  # the installed version may be an older one
    for folder in Path("/opt/card-launcher/lib").glob("*/site-packages"):
        site.addsitedir(folder)


@cache
def wired():
    """The mechanism of this boot. The launcher must be installed, as the simulator is part of it."""
    import_installed()
    from launcher.config.reader import from_document

    return Wiring(from_document(tomllib.loads(SETTINGS)))


def deal_exactly(counts):
    wiring = wired()
    for count in counts:
        before = wiring.cards_out
        reply = ask(cmd="deal", count=count)
        assert (reply["type"], reply["cards"], wiring.cards_out - before) == ("ok", count, count), reply
        assert wiring.low
    return f"{len(counts)} deals, {sum(counts)} cards"


@contextmanager
def outliving(pid):
    """Keep a process's lines at the last level that it wrote, even after its death, by sharing its handles."""
    process = os.pidfd_open(pid)
    theirs = [int(fd.name) for fd in Path(f"/proc/{pid}/fd").iterdir() if "gpio-line" in os.readlink(fd)]
    ours = [ctypes.CDLL(None).syscall(PIDFD_GETFD, process, fd, 0) for fd in theirs]
    os.close(process)
    assert min(ours, default=-1) >= 0, f"can't share the lines of process {pid}"
    try:
        yield
    finally:
        for fd in ours:
            os.close(fd)
