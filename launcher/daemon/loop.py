"""The control loop: one thread that owns the machine, and sleeps when there is nothing to do."""

import logging
import time
from contextlib import ExitStack
from math import inf
from pathlib import Path
from selectors import EVENT_READ

from launcher.config import Config
from launcher.daemon.core.messages import Shutdown
from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.exchange import Exchange
from launcher.daemon.journal.writer import Journal
from launcher.daemon.machine import LAST_REPLIES, Machine
from launcher.daemon.pins.hardware import Hardware
from launcher.daemon.pins.lease import Guarded
from launcher.daemon.poller import Poller, Watch
from launcher.protocol.codes import Mode, Source, WarningKind
from launcher.protocol.events import Launched, ProtocolEvent
from launcher.protocol.render import to_fields, to_words
from launcher.protocol.replies import Reply, StatusWarning
from launcher.protocol.requests import Origin, Set

SLOW_DISK = "The disk is slow or stalled, so ids may not outlast a restart. Check the SD card."

log = logging.getLogger(__name__)


class Plugin:
    """A part of the daemon that the loop serves without knowing what it is. None of its calls may block."""

    warning_kind: WarningKind  # if it has warnings

    @property
    def deadline(self) -> float:
        """When `tick` is due at the latest, on the monotonic clock."""
        return inf

    @property
    def warnings(self) -> list[str]:
        """For the status."""
        return []

    def tick(self, now: float) -> None:
        """Called in every pass of the loop, after the motor and the requests."""

    def close(self) -> None:
        """Called once the motor is off and the last replies are out."""


class Daemon:
    """The machine, its journal and its plugins. With no `state` folder, nothing is kept. `stack` closes it all."""

    def __init__(self, config: Config, hardware: Hardware, stack: ExitStack, *, state: Path | None) -> None:
        self.stopping = False
        self.poller = Poller()
        stack.callback(self.poller.close)
        self._motor = hardware.motor
        self._clock = hardware.clock
        self._plugins: list[Plugin] = []
        self._stack = stack
        self._slow_disk = False
        self.exchange = Exchange()
        self._journal = journal = Journal(state, lambda saved: self.machine.post(saved)) if state else None
        if journal:
            stack.callback(journal.close)
        self.machine: Machine = Machine(
            config,
            hardware,
            self._send,
            save=journal.save if journal else None,
            memory=journal.recall() if journal else None,
            wake=self.poller.wake,
        )
        stack.callback(self.machine.indicators.off)
        self.dispatcher = Dispatcher(self.machine, self.exchange, self._warnings)
        if isinstance(self._motor, Guarded):
            self._guard_watch = Watch(self.poller, self._motor.link.fileno(), self._hear_guard)
            self._guard_watch.set(EVENT_READ)

    def plug_in(self, plugin: Plugin) -> None:
        self._plugins.append(plugin)
        self._stack.callback(plugin.close)

    def begin_in(self, mode: Mode) -> None:
        """As `set mode=...` does: for this run, with the saved mode left as it is. Call it before `serve`."""
        self.machine.step(Set(origin=Origin(Source.SOCKET), mode=mode))

    def stop(self) -> None:
        """Safe from any thread, and from a signal handler."""
        self.stopping = True
        self.poller.wake()

    def serve(self) -> bool:
        """Run until stopped or broken. Return whether it was a stop."""
        controller = self.machine.controller
        try:
            while not self.stopping and self._motor.alive:
                self._tick()
            self.machine.step(Shutdown())
            ends = time.monotonic() + LAST_REPLIES
            while not controller.at_rest and time.monotonic() < ends:
                self._tick()
        except Exception:
            self._motor.close()
            log.exception("The daemon has failed. The motor is off.")
            return False
        finally:
            self._motor.close()
            for reply in controller.last_replies():
                self.exchange.send(reply)
            self.exchange.flush()
        return self.stopping

    def _tick(self) -> None:
        """One pass: sleep, and then do all that is due."""
        self._sleep()
        self.dispatcher.tick(self.poller.run_ready)
        now = time.monotonic()
        for plugin in self._plugins:
            plugin.tick(now)
        if self._motor.obeyed:  # so no reply runs ahead of the pins; the guard's answer wakes us
            self.exchange.flush()
            self._log_a_slow_disk()

    def _sleep(self) -> None:
        """Until there is work. A launch's 200 reads a second seldom find any, and are not worth a pass each."""
        machine, clock = self.machine, self._clock
        work_due, launching = self.dispatcher.next_work, machine.running_job is not None
        plugin_due = min([plugin.deadline for plugin in self._plugins], default=inf)
        while True:
            seconds = clock.until(min(work_due, machine.next_read), launching=launching)
            woken = self.poller.sleep(min(seconds, plugin_due - time.monotonic()))
            clock.woke()
            if (
                woken
                or clock.now() >= work_due
                or time.monotonic() >= plugin_due
                or not machine.stays_quiet()
            ):
                return

    def _hear_guard(self, _events: int) -> None:
        self.machine.tick_motor()
        if not self._motor.alive:
            self._guard_watch.set(0)

    def _send(self, message: Reply | ProtocolEvent) -> None:
        self.exchange.send(message)
        if isinstance(message, Launched):
            log.info("%s", to_words(to_fields(message)).removeprefix("event name="))

    def _warnings(self) -> list[StatusWarning]:
        journal = self._journal.warnings if self._journal else []
        disk = [StatusWarning(WarningKind.JOURNAL, text) for text in journal]
        if not disk and self._disk_is_slow():
            disk = [StatusWarning(WarningKind.SLOW_DISK, SLOW_DISK)]
        return disk + [
            StatusWarning(each.warning_kind, text) for each in self._plugins for text in each.warnings
        ]

    def _disk_is_slow(self) -> bool:
        return not self.machine.controller.durable(self._clock.now())

    def _log_a_slow_disk(self) -> None:
        slow = self._disk_is_slow()
        if slow and not self._slow_disk and not (self._journal and self._journal.warnings):
            log.warning("%s", SLOW_DISK)
        self._slow_disk = slow
