"""The daemon's end of the guard: starts it, keeps renewing the lease, and steps in if the guard fails."""

import gc
import logging
import os
import select
import signal
import socket
import time
from collections import deque
from contextlib import suppress
from math import inf

from launcher.config import Config
from launcher.daemon.core.messages import Drive, Lapse
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.pins import PinError, guard
from launcher.daemon.pins.backends import Factory
from launcher.daemon.pins.bridge import Bridge
from launcher.daemon.pins.hardware import LEASE, RENEW

MISSED_RENEWALS = 5  # counted, not timed: a pause of the whole machine is not the guard's fault

log = logging.getLogger(__name__)


class Guarded:
    """The motor, driven through the guard. It forks, so make it before any thread or pin factory exists."""

    def __init__(self, config: Config) -> None:
        import gpiozero  # noqa: F401  (loaded once, for both processes)

        self._config = config
        self.link, guard_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        gc.freeze()  # or each process's collector would touch, and so copy, the shared pages
        self._pid = os.fork()
        if not self._pid:
            gc.enable()  # the daemon starts with it off
            self.link.close()
            guard.run_guard(guard_end, config)
        guard_end.close()
        self.alive = True
        self.deadline = inf
        self.changes: deque[Driven] = deque()  # `tick` adds to them
        self._factory: Factory = None
        self._drive = Drive(MotorState.COAST, 0)
        self._unanswered = self._missed_renewals = 0

    @property
    def obeyed(self) -> bool:
        return not (self.alive and self._unanswered)

    def wait_ready(self, factory: Factory) -> None:
        """`factory` is the daemon's own, for taking the pins over."""
        self.link.settimeout(30)
        try:
            message = self.link.recv(1024)
        except OSError:
            message = b""
        if message != guard.READY:
            raise PinError(
                message[1:].decode(errors="replace") or "The motor guard did not start. Run launcher doctor."
            )
        self.link.setblocking(False)
        self._factory = factory

    def drive(self, drive: Drive) -> None:
        if not self.alive:
            return
        now = time.monotonic()
        with suppress(OSError):  # tick() finds out why
            motor = guard.MOTORS.index(drive.motor)
            self.link.send(guard.COMMAND.pack(motor, drive.speed, drive.job, now + LEASE))
        self._drive, self.deadline = drive, now + RENEW
        self._unanswered += 1

    def tick(self) -> Lapse | None:
        """Call when `link` is readable or `deadline` has come."""
        lapse = None
        while self.alive:
            try:
                message = self.link.recv(1024)
            except BlockingIOError:
                break
            except OSError:
                message = b""
            if message == guard.DONE:
                self._unanswered, self._missed_renewals = self._unanswered - 1, 0
            elif message.startswith(guard.CHANGED):
                motor, at = guard.CHANGE.unpack(message[1:])
                self.changes.append(Driven(guard.MOTORS[motor], at))
            elif message.startswith(guard.LAPSED):
                lapse = Lapse(int(message[1:]))
            else:
                return self._take_over(message[1:].decode(errors="replace") or "it has ended")
        if self._drive.motor is MotorState.COAST and not self._unanswered:
            self.deadline = inf
        elif time.monotonic() >= self.deadline:
            self._missed_renewals += bool(self._unanswered)
            if self._missed_renewals >= MISSED_RENEWALS:
                return self._take_over("it does not answer")
            self.drive(self._drive)
        return lapse

    def close(self) -> None:
        """Return once the motor is off and the guard is gone."""
        if not self.alive:
            return
        with suppress(OSError):
            self.link.shutdown(socket.SHUT_WR)
        ends = time.monotonic() + LEASE
        with suppress(OSError):
            while select.select([self.link], [], [], max(0.0, ends - time.monotonic()))[0]:
                if not self.link.recv(1024):
                    break
        self._end_guard()

    def _take_over(self, reason: str) -> Lapse:
        self._end_guard()
        log.warning("The motor guard is gone (%s). The motor is off, and the daemon stops.", reason)
        return Lapse(self._drive.job)

    def _end_guard(self) -> None:
        self.alive, self.deadline = False, inf
        os.kill(self._pid, signal.SIGKILL)
        _, status = os.waitpid(self._pid, 0)  # only now are its lines free
        moving = self._drive.motor is not MotorState.COAST
        if self._factory is not None and (status or moving or self._unanswered):
            bridge = Bridge(self._factory, self._config.motor, self.changes.append)
            self.changes.append(Driven(MotorState.COAST, time.monotonic()))
            if status and moving:
                bridge.set(MotorState.BRAKE)
                bridge.off()
