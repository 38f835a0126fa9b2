"""The guard: a process of its own that holds the motor's pins and runs the motor only on a lease.

A GPIO line has one holder, and nobody can take it from a frozen process. So the daemon never holds these.
"""

import os
import select
import signal
import socket
import struct
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NoReturn

from launcher.config import Config
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins.backends import open_factory
from launcher.daemon.pins.bridge import Bridge

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT)
MOTORS = list(MotorState)
# Motor, speed, job number, and when the lease ends. That time is absolute, so a command that waited is void.
COMMAND = struct.Struct("<BdQd")
CHANGE = struct.Struct("<Bd")  # what the pins show, and since when
# The first byte of each message to the daemon.
READY, DONE, CHANGED, LAPSED, FAILED = b"r", b"d", b"c", b"l", b"f"


def run_guard(link: socket.socket, config: Config) -> NoReturn:
    """The whole life of the forked child. It leaves by `_exit`, as a clean-up would let the pins float."""
    try:
        os.setsid()  # Ctrl-C, Ctrl-Z and a kill of the process group are for the daemon alone
        stop, wake_fd = socket.socketpair()
        wake_fd.setblocking(False)
        signal.set_wakeup_fd(wake_fd.fileno())
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: None)
        with suppress(OSError):
            Path("/proc/self/comm").write_text("launcher-guard")
        bridge = Bridge(open_factory(config.gpio), config.motor, partial(_report, link))
        try:
            link.send(READY)
            _serve(link, stop, bridge)
        finally:
            bridge.off()
    except Exception as problem:
        with suppress(OSError):
            link.send(FAILED + str(problem).encode()[:1000])
    finally:
        os._exit(0)


def _serve(link: socket.socket, stop: socket.socket, bridge: Bridge) -> None:
    job = refused = 0
    motor, speed, ends = MotorState.COAST, 1.0, 0.0
    while True:
        wakes = min(ends, bridge.deadline)
        timeout = None if bridge.motor is MotorState.COAST else max(0.0, wakes - time.monotonic())
        ready, _, _ = select.select([link, stop], [], [], timeout)
        if stop in ready:
            return
        if ready:
            command = link.recv(COMMAND.size)
            if not command:
                return
            index, speed, job, ends = COMMAND.unpack(command)
            motor = MOTORS[index] if job > refused else MotorState.COAST
        if motor is not MotorState.COAST and time.monotonic() >= ends:
            motor, refused = MotorState.COAST, job
            bridge.off()
            _tell(link, LAPSED + str(job).encode())
        bridge.set(motor, speed)
        bridge.tick()
        if ready:
            _tell(link, DONE)


def _report(link: socket.socket, change: Driven) -> None:
    _tell(link, CHANGED + CHANGE.pack(MOTORS.index(change.motor), change.at))


def _tell(link: socket.socket, message: bytes) -> None:
    """Never waits or fails: a daemon that is frozen or dead must not hold up the guard."""
    with suppress(OSError):
        link.send(message, socket.MSG_DONTWAIT)
