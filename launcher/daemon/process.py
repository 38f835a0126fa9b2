"""The daemon as a process: its lock, its log, and the one order in which it is safe to start."""

import fcntl
import logging
import os
import queue
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from launcher import __version__
from launcher.common.collector import lasting_objects
from launcher.config import Config
from launcher.config.paths import simulator_state, socket_path, state_dir
from launcher.daemon import StartError
from launcher.daemon.loop import Daemon
from launcher.daemon.pins.backends import check_backend, open_factory
from launcher.daemon.pins.guard import STOP_SIGNALS
from launcher.daemon.pins.hardware import Hardware
from launcher.daemon.pins.lease import Guarded
from launcher.daemon.pins.unguarded import Unguarded
from launcher.daemon.systemd import Notifier
from launcher.daemon.trace.writer import Recorder
from launcher.daemon.transports import plug_in_transports

SWITCH_INTERVAL = 0.0005  # at Python's default, one busy thread delays the brake by 5 ms
HANDOVER = 0.3  # a dead daemon's guard holds the locks until the motor is off

log = logging.getLogger(__name__)


@contextmanager
def started(
    config: Config, *, simulated: Hardware | None = None, record: Path | None = None, quiet: bool = False
) -> Iterator[Daemon]:
    """A daemon that is ready to serve, on the config's own pins or on `simulated` ones."""
    socket, state = socket_path(config), state_dir(config)
    if simulated:
        state = simulator_state(state)
    else:
        check_backend(config.gpio.backend)
    with ExitStack() as stack:
        stack.enter_context(_only_daemon(socket, state))
        with lasting_objects():  # this also keeps short the collections that the recorder's steps set off
            guard = None
            if not simulated and config.gpio.backend != "mock":
                guard = Guarded(config)  # it forks, so it comes before any thread
                stack.callback(guard.close)
            stack.enter_context(_log_to_stderr(logging.WARNING if quiet else logging.INFO))
            sys.setswitchinterval(SWITCH_INTERVAL)
            hardware = simulated or _open_pins(config, guard)
            daemon = Daemon(config, hardware, stack, state=state)
            plug_in_transports(daemon, socket)
            daemon.plug_in(Recorder(daemon.machine, daemon.poller, state=state, socket=socket, record=record))
        signal.set_wakeup_fd(daemon.poller.wake_fd, warn_on_full_buffer=False)
        stack.callback(signal.set_wakeup_fd, -1)
        for number in STOP_SIGNALS:
            signal.signal(number, lambda *_: daemon.stop())
        for warning in config.warnings():
            log.warning("%s", warning)
        pins = "a simulated mechanism" if simulated else f"the {config.gpio.backend} back end"
        log.info("card-launcher %s is ready, on %s. Socket: %s", __version__, pins, socket)
        daemon.plug_in(Notifier())  # last, as it tells systemd that all is ready
        yield daemon


def _open_pins(config: Config, guard: Guarded | None) -> Hardware:
    factory = open_factory(config.gpio)
    if guard:
        guard.wait_ready(factory)
    return Hardware(factory, guard or Unguarded(factory, config.motor))


@contextmanager
def _only_daemon(socket: Path, state: Path) -> Iterator[None]:
    """Keep a second daemon away from the socket, the journal and the pins of the first."""
    try:
        socket.parent.mkdir(parents=True, exist_ok=True)
        locks = {socket: os.open(f"{socket}.lock", os.O_RDONLY | os.O_CREAT, 0o660)}
    except OSError as problem:
        raise StartError(
            f"Can't make the socket {socket}: {problem.strerror}. Set socket in the config."
        ) from None
    with suppress(OSError):  # the journal reports a bad state folder; launches go on without it
        state.mkdir(parents=True, exist_ok=True)
        locks[state] = os.open(state, os.O_RDONLY | os.O_DIRECTORY)
    try:
        for path, fd in locks.items():
            if not _lock(fd):
                raise StartError(
                    f"A launcher daemon is already running on {path}.", "Use that one, or stop it first."
                )
        yield
    finally:
        for fd in locks.values():
            os.close(fd)


def _lock(fd: int) -> bool:
    ends = time.monotonic() + HANDOVER
    while time.monotonic() < ends:
        with suppress(BlockingIOError):
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        time.sleep(0.01)
    return False


class LogQueue(logging.Handler):
    """Lines for stderr. A thread writes them, so a full pipe or a paused terminal can't hold up the loop."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: queue.Queue[str | None] = queue.Queue(500)

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(queue.Full):
            self.lines.put_nowait(self.format(record))

    def write_out(self) -> None:
        while (line := self.lines.get()) is not None:
            with suppress(OSError):
                os.write(2, f"{line}\n".encode(errors="replace"))


@contextmanager
def _log_to_stderr(level: int) -> Iterator[None]:
    handler = LogQueue()
    stamp = "" if "JOURNAL_STREAM" in os.environ else "%(asctime)s "  # journald adds its own
    handler.setFormatter(logging.Formatter(f"{stamp}%(levelname)s %(message)s", "%H:%M:%S"))
    writer = threading.Thread(target=handler.write_out, name="log", daemon=True)
    writer.start()
    logger = logging.getLogger("launcher")
    logger.setLevel(level)
    logger.addHandler(handler)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        with suppress(queue.Full):
            handler.lines.put_nowait(None)
        writer.join(1)
