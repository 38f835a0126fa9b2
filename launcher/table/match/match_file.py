"""The saved match: one file, rewritten whole after every change."""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from launcher.common.errors import UsageError
from launcher.common.files import check_writable, write_atomically
from launcher.table.match.match_format import FORMAT, SavedMatch, decode, encode
from launcher.table.match.undo_history import UndoHistory


class MatchFileError(UsageError):
    """The state folder can't be used. The message names the cause and the next step."""


class MatchFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / "match.json"
        self.warning = ""
        self.failing = False  # the last write failed, or the first one would
        self._aside: Path | None = None  # where a damaged file has yet to be moved

    def load(self) -> SavedMatch:
        with self._writing():
            check_writable(self.path)
        try:
            data = json.loads(self.path.read_bytes())
            if data["format"] > FORMAT:
                raise MatchFileError(
                    f"{self.path} is from a newer version. Upgrade card-launcher, or move the file away."
                )
            return decode(data)
        except FileNotFoundError:
            pass
        except (ValueError, LookupError, TypeError, ZeroDivisionError, RecursionError):
            self._aside = self.path.with_name(f"match.damaged-{time.time_ns()}.json")
            self.warning = f"The saved match was damaged. It is kept as {self._aside.name}."
            with self._writing():
                self._set_aside()
        return SavedMatch(UndoHistory())

    def save(self, saved: SavedMatch) -> None:
        with self._writing():
            self._set_aside()
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_atomically(self.path, json.dumps(encode(saved), separators=(",", ":")).encode())
            self.warning, self.failing = "", False

    def _set_aside(self) -> None:
        if self._aside:
            self.path.rename(self._aside)
            self._aside = None

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A full or read-only disk does not end the game; `warning` says that it is not being saved."""
        try:
            yield
        except OSError as error:
            self.warning = f"The match is not being saved: {error.strerror}. Write the scores down."
            self.failing = True


@contextmanager
def locked_match_file(folder: Path) -> Iterator[MatchFile]:
    """Two tables on one folder would overwrite each other's match."""
    with ExitStack() as stack:
        with suppress(OSError):  # the file itself warns of a folder that can't be written
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = os.open(folder, os.O_RDONLY)  # the folder itself, which needs no write
            stack.callback(os.close, lock)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                message = f"Another table is using {folder}. Stop it, or give --state-dir."
                raise MatchFileError(message) from None
            for draft in folder.glob(".match.json.*"):  # left by a power cut
                draft.unlink()
        yield MatchFile(folder)
