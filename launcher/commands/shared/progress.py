"""Shows that a command is still at work, for what takes a Pi Zero several seconds."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from launcher.commands.shared.terminal import columns

EVERY = 1.0  # seconds


@contextmanager
def progress(doing: str) -> Iterator[None]:
    """On a terminal, counts the seconds on a line that it clears at the end. The block must print nothing."""
    if not (width := columns(sys.stderr)):
        yield
        return
    done = threading.Event()

    def count() -> None:
        line, seconds = "", 0
        with suppress(OSError):  # the terminal has gone
            while not done.wait(EVERY):
                seconds += 1
                line = f"{doing} ... {seconds} s"[: width - 1]
                print(f"\r{line}", end="", file=sys.stderr, flush=True)
            if line:
                print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    counter = threading.Thread(target=count, name="progress", daemon=True)
    counter.start()
    try:
        yield
    finally:
        done.set()
        counter.join()
