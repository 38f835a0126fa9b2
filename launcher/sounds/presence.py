"""How the page knows that `launcher sounds` plays its recordings, as a service or by hand.

The player holds a shared lock on their folder. That needs no right to write, crosses the services' sandboxes, and
ends with the process.
"""

import fcntl
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from launcher.sounds.pack import LOOK_EVERY, Pack


@contextmanager
def playing_from(pack: Pack) -> Iterator[None]:
    """A folder that the config names may come later, or be replaced, so a thread follows it."""
    left = threading.Event()

    def hold(folder: Path) -> None:
        if pack.optional:  # so that the page can say where the very first recording will play
            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
        while not left.is_set():
            with suppress(OSError), _opened(folder) as lock:
                fcntl.flock(lock, fcntl.LOCK_SH)
                while not left.wait(LOOK_EVERY) and os.path.samestat(os.fstat(lock), folder.stat()):
                    pass
            left.wait(LOOK_EVERY)

    if pack.folder:
        threading.Thread(target=hold, args=[pack.folder], daemon=True).start()
    try:
        yield
    finally:
        left.set()


def is_played(pack: Pack) -> bool:
    if pack.folder:
        with suppress(OSError), _opened(pack.folder) as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                return True
    return False


@contextmanager
def _opened(folder: Path) -> Iterator[int]:
    lock = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield lock
    finally:
        os.close(lock)
