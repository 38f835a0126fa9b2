"""A private simulated daemon in a thread of this process, for front ends and tests."""

import os
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from launcher.config import Config
from launcher.daemon.loop import Daemon
from launcher.daemon.transports import plug_in_transports
from launcher.sim.hardware import simulated
from launcher.sim.simulator import Simulator

LONGEST_TMPDIR = 70  # bytes; a socket's whole path has 103 on macOS


@contextmanager
def socket_folder() -> Iterator[Path]:
    """A private temporary folder, whose path is short enough for a socket."""
    fits = len(os.fsencode(tempfile.gettempdir())) <= LONGEST_TMPDIR
    with tempfile.TemporaryDirectory(prefix="launcher-", dir=None if fits else "/tmp") as folder:
        yield Path(folder)


@contextmanager
def serving(
    config: Config, simulator: Simulator, socket: Path, *, state: Path | None = None, fast: bool = False
) -> Iterator[Daemon]:
    with ExitStack() as stack:
        daemon = Daemon(config, simulated(config, simulator, fast=fast), stack, state=state)
        plug_in_transports(daemon, socket)
        thread = threading.Thread(target=daemon.serve, name="launcher", daemon=True)
        thread.start()
        stack.callback(thread.join)
        stack.callback(daemon.stop)
        yield daemon
