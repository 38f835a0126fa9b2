"""The serial port. pyserial sets it up; its reads and writes can block, so the loop does those itself."""

import errno
import fcntl
import logging
import os
import termios
import time
from contextlib import suppress
from math import inf

import serial

from launcher.config.values import system_name
from launcher.daemon.loop import Daemon, Plugin
from launcher.daemon.transports.line import LineChannel
from launcher.protocol.codes import Source, WarningKind
from launcher.protocol.replies import Reply
from launcher.protocol.requests import Request

RETRY = 1.0
MAX_UNSENT_BYTES = 64 * 1024
MAX_BAD_LINES = 30
QUICK = 1.0  # seconds from one bad line to the next
TROUBLE = (OSError, termios.error, ValueError)

log = logging.getLogger(__name__)


class SerialChannel(LineChannel):
    """The port's lines. A board may answer each refusal with another bad line, so a quick run of them gets no reply."""

    bad_lines = 0  # since the last good request
    _last_bad = -inf

    @property
    def quiet(self) -> bool:
        return self.bad_lines > MAX_BAD_LINES

    def take(self) -> Request | Reply | None:
        parsed, now = super().take(), time.monotonic()
        if isinstance(parsed, Reply):
            self.bad_lines = self.bad_lines + 1 if self.quiet or now - self._last_bad < QUICK else 1
            self._last_bad = now
            return None if self.quiet else parsed
        if parsed:
            self.bad_lines = 0
        return parsed


class SerialPort(Plugin):
    """The port, which is opened again whenever it is lost."""

    warning_kind = WarningKind.SERIAL

    def __init__(self, daemon: Daemon, device: str, baud: int) -> None:
        self._daemon = daemon
        self._device = device
        self._baud = baud
        self._port: serial.Serial | None = None
        self._channel: SerialChannel | None = None
        self._trouble: str | None = None
        self._logged_chatter = False
        self._open(time.monotonic())

    @property
    def deadline(self) -> float:
        """Opening a port can block, so that waits until the job is over."""
        return inf if self._retry_at == inf or self._daemon.machine.running_job else self._retry_at

    @property
    def warnings(self) -> list[str]:
        if self._trouble:
            return [self._trouble]
        if self._channel and self._channel.quiet:
            return [
                f"Serial port {self._device} sends line after line that is no request, so those get no reply now. "
                "Have the device ignore the lines that it doesn't know, and check the baud rate."
            ]
        return []

    def tick(self, now: float) -> None:
        if now >= self.deadline:
            self._open(now)
        elif self._channel and self._channel.quiet and not self._logged_chatter:
            self._logged_chatter = True
            log.warning("%s", *self.warnings)

    def _open(self, now: float) -> None:
        if self._port:
            self._close_port(self._port)
        try:
            # Opening discards what was waiting in the port, and a new channel has no half line from before.
            self._port = serial.Serial(system_name(self._device), self._baud, timeout=0, exclusive=True)
            # pyserial's lock binds only those who ask for it.
            fcntl.ioctl(self._port.fileno(), termios.TIOCEXCL)
        except TROUBLE as problem:
            number = getattr(problem, "errno", None)
            if number in (errno.EBUSY, errno.EAGAIN):
                self._lost(
                    "another program has it", now + RETRY, "Close that program; launcher doctor names it"
                )
            else:
                self._lost(os.strerror(number) if number else str(problem), now + RETRY)
            return
        exchange, poller, fd = self._daemon.exchange, self._daemon.poller, self._port.fileno()
        self._channel = SerialChannel(exchange, poller, fd, Source.SERIAL, MAX_UNSENT_BYTES, self._ended)
        self._trouble, self._retry_at = None, inf
        log.info("Serial port %s is open.", self._device)

    def close(self) -> None:
        if port := self._port:
            ends = time.monotonic() + 0.3
            with suppress(*TROUBLE):
                while port.out_waiting and time.monotonic() < ends:
                    time.sleep(0.01)
            self._close_port(port)

    def _close_port(self, port: serial.Serial) -> None:
        self._port = None
        with suppress(*TROUBLE):
            if port.out_waiting:  # or the kernel would make close() wait for it
                port.reset_output_buffer()
        with suppress(*TROUBLE):
            fcntl.ioctl(port.fileno(), termios.TIOCNXCL)  # a pty would stay locked after we have gone
        with suppress(*TROUBLE):
            port.close()

    def _ended(self) -> None:
        # Close it at the next chance: a USB adapter whose old node is still open comes back under a new name.
        self._lost("it was unplugged", time.monotonic() + 0.05)

    def _lost(self, cause: str, retry_at: float, cure: str = "Check the cable and the dialout group") -> None:
        self._retry_at = retry_at
        first = self._trouble is None
        self._trouble = f"Serial port {self._device} is not open ({cause}). {cure}."
        if first:
            log.warning("%s", self._trouble)
