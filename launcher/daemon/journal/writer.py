"""Writes the journal from a thread of its own, so that no disk can hold up the control loop."""

import logging
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from launcher.daemon.core.ledger import Tickets
from launcher.daemon.core.messages import Memory, Save, Saved
from launcher.daemon.journal import database
from launcher.daemon.journal.database import Damaged, Newer

OPEN_WAIT = 3.0  # seconds that the start waits for the disk
CLOSE_WAIT = 5.0  # and the end
RETRY_AFTER = 1.0  # a write that failed
REST_AFTER = 5.0  # with no write, before the -wal is folded into the file
TROUBLE = (OSError, sqlite3.Error, UnicodeDecodeError, Damaged, Newer)  # SQLite's messages quote the file

log = logging.getLogger(__name__)


def _idle_time() -> float:
    """A clock that stands while we compute. A Pi Zero's work on a full journal is no fault of its disk."""
    return time.monotonic() - time.process_time()


class Journal:
    """The journal's writer. `report` hears, on its thread, of each write that has ended.

    A write that fails is tried again until it succeeds, and once more at the end. `report` hears of that success too.
    """

    def __init__(self, folder: Path, report: Callable[[Saved], None]) -> None:
        self.path = folder / database.NAME
        self._report = report
        self._changed = threading.Condition()
        self._last: Save | None = None
        self._tickets = Tickets()
        self._launches: deque[str] = deque(maxlen=database.KEPT_LAUNCHES)
        self._closing = False
        self._db: sqlite3.Connection | None = None
        self._memory: Memory | None = None
        self._opened = threading.Event()
        self._detached = False  # what is on disk is unknown to us, so we must not write over it
        self._loss: str | None = None
        self._trouble: str | None = None
        self._thread = threading.Thread(target=self._work, name="journal", daemon=True)
        self._thread.start()

    @property
    def warnings(self) -> list[str]:
        return [warning for warning in (self._loss, self._trouble) if warning]

    def recall(self) -> Memory:
        """Wait a moment for what the last run left. Call it once, before any `save`."""
        ends = _idle_time() + OPEN_WAIT
        while not (opened := self._opened.wait(0.1)) and _idle_time() < ends:
            pass
        memory = self._memory
        if memory is None:
            self._detached = True
            if not opened:
                self._lost("the disk does not answer")
        return replace(memory or Memory(), durable=opened and self._db is not None)

    def save(self, save: Save) -> None:
        if self._detached:
            self._report(Saved(save.serial, ok=False))
            return
        with self._changed:  # what waits for a slow disk is merged, so that it stays bounded
            self._last = save
            if save.ticket:
                self._tickets.add(save.ticket)
            if save.launch:
                self._launches.append(database.dated(save.launch))
            self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closing = True
            self._changed.notify()
        self._thread.join(CLOSE_WAIT)

    def _work(self) -> None:
        self._memory = self._read()
        if self._memory:
            self._attempt(lambda db: None)
        self._opened.set()
        tried, unwritten, at_rest = 0, False, self._db is None
        while True:
            closing = self._wait(tried, RETRY_AFTER if unwritten else None if at_rest else REST_AFTER)
            with self._changed:
                last = self._last
            if last and (unwritten or last.serial != tried):
                saved = self._write()
                if saved.ok or saved.serial != tried:
                    self._report(saved)
                tried, unwritten, at_rest = saved.serial, not saved.ok, False
            elif not closing:
                at_rest = self._fold_log()
            if closing:
                break
        if unwritten:
            log.warning(
                "The journal still can't be written, so the latest ids, totals and settings are lost."
            )
        self._close_file()

    def _wait(self, tried: int, seconds: float | None) -> bool:
        """For a `Save` after number `tried`, or for the end. Return whether it is the end."""
        with self._changed:
            self._changed.wait_for(
                lambda: self._closing or (self._last and self._last.serial != tried), seconds
            )
            return self._closing

    def _read(self) -> Memory | None:
        try:
            try:
                return database.read_memory(self.path)
            except TROUBLE as problem:
                if not database.is_damage(problem):
                    raise
                self._set_aside(problem)
                return Memory()
        except TROUBLE as problem:
            self._lost(str(problem))
            return None

    def _write(self) -> Saved:
        """Write all that waits. If that fails, it waits on."""
        with self._changed:
            last, tickets, launches = self._last, self._tickets, list(self._launches)
            self._tickets = Tickets()
            self._launches.clear()
        assert last
        ok = self._attempt(lambda db: database.write(db, last, tickets.values(), launches))
        if not ok:
            with self._changed:  # the loop may want this lock, so only the few that came meanwhile are added
                for ticket in self._tickets.values():
                    tickets.add(ticket)
                self._tickets = tickets
                self._launches = deque([*launches, *self._launches], maxlen=database.KEPT_LAUNCHES)
        return Saved(last.serial, ok)

    def _fold_log(self) -> bool:
        """Nothing is lost if it fails, as on a full disk. It is then tried again."""
        with suppress(sqlite3.Error):
            return self._db is None or database.fold_log(self._db)
        return False

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> bool:
        try:
            self._db = self._db or database.open_to_write(self.path)
            work(self._db)
        except TROUBLE as problem:
            self._close_file()
            if database.is_damage(problem):
                with suppress(OSError):
                    self._set_aside(problem)
            if not self._trouble:
                self._trouble = (
                    f"Can't write the journal {self.path}: {problem}. Check its space and permissions."
                )
                log.warning("%s", self._trouble)
            return False
        if self._trouble:
            self._trouble = None
            log.info("The journal is being written again.")
        return True

    def _set_aside(self, problem: Exception) -> None:
        aside = database.set_aside(self.path)
        self._loss = f"The journal was damaged ({problem}) and is kept as {aside}. A new one has begun."
        log.warning("%s", self._loss)

    def _lost(self, cause: str) -> None:
        self._loss = f"Can't read the journal {self.path}: {cause}. Nothing is saved; mend that and restart."
        log.warning("%s", self._loss)

    def _close_file(self) -> None:
        if self._db:
            with suppress(sqlite3.Error):
                self._db.close()
            self._db = None
