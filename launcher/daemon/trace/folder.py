"""Where the daemon's traces are: in a folder, and for the last launches behind a socket."""

import os
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

KEPT = 8  # of each kind, so that a night of empty hoppers pushes no jam out
# The number tells which is newest. A Pi has no clock of its own, so its time may jump back.
NAME = re.compile(r"(\d+)-\d{8}-\d{6}-(\w+)\.trace")
SOCKET_TIMEOUT = 10.0


def trace_socket(daemon_socket: Path) -> Path:
    """Whoever connects to it is sent the last launches, so asking writes nothing to the SD card."""
    return daemon_socket.with_name(f"{daemon_socket.name}.rec")


@dataclass(frozen=True, order=True)
class KeptFault:
    """The file of one fault."""

    number: int
    kind: str
    path: Path


class TraceFolder:
    """`traces/` in the state folder."""

    def __init__(self, state_dir: Path) -> None:
        self.path = state_dir / "traces"
        self.at_shutdown = self.path / "last.trace"
        # There while the newest fault is one that went unsaved. It is empty, so a full disk has room for it.
        self.unsaved = self.path / "unsaved"

    def faults(self) -> list[KeptFault]:
        """Oldest first."""
        try:
            names = os.listdir(self.path)
        except FileNotFoundError:
            return []
        matches = filter(None, map(NAME.fullmatch, names))
        return sorted(KeptFault(int(match[1]), match[2], self.path / match[0]) for match in matches)

    def add_fault(self, kind: str, when: float, data: bytes) -> Path:
        faults = self.faults()
        number = faults[-1].number + 1 if faults else 1
        path = self.path / f"{number:04}-{time.strftime('%Y%m%d-%H%M%S', time.localtime(when))}-{kind}.trace"
        try:
            self.write(path, data)
        except OSError:
            with suppress(OSError):
                self.unsaved.touch()
            raise
        self.unsaved.unlink(missing_ok=True)
        for old in [fault for fault in faults if fault.kind == kind][: 1 - KEPT]:
            old.path.unlink(missing_ok=True)
        return path

    def write(self, path: Path, data: bytes) -> None:
        from launcher.common.files import (
            write_atomically,  # its imports are large, and most days have no fault
        )

        self.path.mkdir(exist_ok=True)
        for draft in self.path.glob(".*.trace.*"):  # left by a power cut
            draft.unlink()
        write_atomically(path, data, mode=0o640)  # the service's group reads them, as it does the journal
