"""The journal's SQLite file: its format, and how it is read and written."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.ledger import KEPT_IDS, KEPT_STOPPED_IDS
from launcher.daemon.core.messages import Memory, Save, Ticket, Totals
from launcher.daemon.core.preferences import read_saved, saved_row
from launcher.daemon.journal.rows import (
    from_text,
    launch_row,
    outcome_row,
    read_launch,
    read_outcome,
    to_text,
)
from launcher.protocol.events import Launched

NAME = "journal.db"
FORMAT = 2  # in PRAGMA user_version
KEPT_LAUNCHES = 2000
TRIM_EVERY = 100  # new ids. It reads them all, and the motor waits for an id's write.
LOCK_WAIT = 5  # seconds
BAD_ROW = (ValueError, KeyError, TypeError)
TABLES = f"""
BEGIN;
CREATE TABLE tally (total_cards INTEGER NOT NULL, total_launches INTEGER NOT NULL, remaining INTEGER, underway TEXT);
INSERT INTO tally VALUES (0, 0, NULL, NULL);
CREATE TABLE tickets (n INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, terms TEXT, reply TEXT NOT NULL);
CREATE TABLE history (n INTEGER PRIMARY KEY, launch TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
# Each record has a version of its own. A file of format 1 may lack this table.
RECORDS = "CREATE TABLE IF NOT EXISTS records (name TEXT PRIMARY KEY, record TEXT NOT NULL)"
SAVE_RECORD = "INSERT INTO records VALUES (:name, :record) ON CONFLICT (name) DO UPDATE SET record = :record"
TRIM_TICKETS = """
DELETE FROM tickets WHERE n IN (SELECT n FROM tickets WHERE (terms IS NULL) = ? ORDER BY n DESC LIMIT -1 OFFSET ?)
"""

T = TypeVar("T")


class Newer(Exception):
    """A later release wrote this journal."""


class Damaged(Exception):
    pass


def is_damage(problem: Exception) -> bool:
    """As opposed to a disk that is full, locked or read-only, whose file may be perfectly good."""
    code = getattr(problem, "sqlite_errorcode", 0) & 0xFF
    damage = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR)
    return isinstance(problem, Damaged | UnicodeDecodeError) or code in damage


def dated(launch: Launched) -> str:
    return to_text({"time": round(time.time(), 3)} | launch_row(launch))


def open_to_read(path: Path) -> sqlite3.Connection:
    # With no log beside it the file is whole, and SQLite need not create anything to read it.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    db = sqlite3.connect(f"{path.absolute().as_uri()}?{mode}", uri=True, timeout=1)
    db.text_factory = bytes.decode  # the default's error for bad UTF-8 can't be told from a disk's
    return db


def open_to_write(path: Path) -> sqlite3.Connection:
    _refuse_remains(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    db = sqlite3.connect(path, timeout=LOCK_WAIT)
    try:
        is_new = not _has_tables(db)
        # One fsync a write, and a log that is folded back before it passes 256 KiB.
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "wal_autocheckpoint=64", "cache_size=-256"):
            db.execute(f"PRAGMA {pragma}")
        if is_new:
            db.executescript(TABLES)
        db.execute(RECORDS)
        if _format(db) < FORMAT:  # its rows read as they are, but its release would take ours for damage
            db.execute(f"PRAGMA user_version = {FORMAT}")
        with db:
            if db.execute(
                "INSERT INTO history (launch) SELECT underway FROM tally WHERE underway NOT NULL"
            ).rowcount:
                db.execute("UPDATE tally SET underway = NULL, total_launches = total_launches + 1")
    except BaseException:
        db.close()
        raise
    return db


def _refuse_remains(path: Path) -> None:
    """SQLite would take a file of 0 or 1 bytes for a new database, and delete its log."""
    if _size(path) == 1:
        raise Damaged("the file is damaged: it has only one byte")
    if _size(Path(f"{path}-wal")) and not _size(path):
        raise Damaged("the file is damaged: it is empty or missing, but its -wal is not")


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except (FileNotFoundError, NotADirectoryError):
        return 0


def _format(db: sqlite3.Connection) -> int:
    return int(db.execute("PRAGMA user_version").fetchone()[0])


def _has_tables(db: sqlite3.Connection) -> bool:
    version = _format(db)
    if version > FORMAT:
        raise Newer(f"it has format {version}, and this release reads {FORMAT}")
    if version <= 0 and db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise Damaged("it is some other database")
    return version > 0


@contextmanager
def _reading(path: Path) -> Iterator[sqlite3.Connection]:
    with closing(open_to_read(path)) as db:
        try:
            yield db
        except BAD_ROW:
            raise Damaged("a stored row is damaged") from None


def read_memory(path: Path, *, with_ids: bool = True) -> Memory:
    """The ids are most of the work, and only the daemon needs them."""
    _refuse_remains(path)
    if not path.exists():
        return Memory()
    with _reading(path) as db:
        if not _has_tables(db):
            return Memory()
        if db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise Damaged("SQLite's check finds the file damaged")
        [(cards, launches, remaining)] = db.execute(
            "SELECT total_cards, total_launches, remaining FROM tally"
        )
        if any(type(n) is not int or n < 0 for n in (cards, launches, 0 if remaining is None else remaining)):
            raise Damaged("the totals are damaged")
        rows = db.execute("SELECT id, terms, reply FROM tickets ORDER BY n") if with_ids else ()
        tickets = (Ticket(id, text, read_outcome(from_text(reply, id, text))) for id, text, reply in rows)
        return Memory(
            Totals(cards, launches, remaining),
            tuple(tickets),
            learned=_read_record(db, "learned", Learned.from_row),
            preferences=_read_record(db, "preferences", read_saved),
        )


def _read_record(db: sqlite3.Connection, name: str, read: Callable[[dict[str, Any]], T]) -> T | None:
    """A record that is missing, damaged or too new is passed over: the launcher works without any."""
    with suppress(sqlite3.OperationalError, *BAD_ROW):
        [(record,)] = db.execute("SELECT record FROM records WHERE name = ?", (name,))
        return read(json.loads(record))
    return None


def read_history(path: Path, limit: int) -> list[tuple[float, Launched]]:
    """The newest launches, oldest first, each with its Unix time."""
    with _reading(path) as db:
        if not _has_tables(db):
            return []
        texts = db.execute("SELECT launch FROM history ORDER BY n DESC LIMIT ?", (limit,)).fetchall()
        rows = [from_text(text) for (text,) in reversed(texts)]
        return [(row["time"], read_launch(row)) for row in rows]


def write(db: sqlite3.Connection, last: Save, tickets: Iterable[Ticket], launches: Iterable[str]) -> None:
    totals = last.totals
    with db:
        db.execute(
            "UPDATE tally SET total_cards = ?, total_launches = ?, remaining = ?, underway = ?",
            (totals.cards, totals.launches, totals.remaining, last.underway and dated(last.underway)),
        )
        if last.learned:
            db.execute(SAVE_RECORD, {"name": "learned", "record": json.dumps(last.learned.to_row())})
        if last.preferences is not None:
            db.execute(
                SAVE_RECORD, {"name": "preferences", "record": json.dumps(saved_row(last.preferences))}
            )
        # An id that is already there keeps its number, so the numbers have no gaps to spoil the trimming.
        for ticket in tickets:
            row = (
                ticket.arguments,
                to_text(outcome_row(ticket.outcome), ticket.id, ticket.arguments),
                ticket.id,
            )
            if not db.execute("UPDATE tickets SET terms = ?, reply = ? WHERE id = ?", row).rowcount:
                added = db.execute("INSERT INTO tickets (terms, reply, id) VALUES (?, ?, ?)", row)
                if (added.lastrowid or 0) % TRIM_EVERY == 0:
                    db.executemany(TRIM_TICKETS, [(False, KEPT_IDS), (True, KEPT_STOPPED_IDS)])
        for launch in launches:
            db.execute("INSERT INTO history (launch) VALUES (?)", (launch,))
            db.execute("DELETE FROM history WHERE n <= last_insert_rowid() - ?", (KEPT_LAUNCHES,))


def fold_log(db: sqlite3.Connection) -> bool:
    """Move all that is in the -wal into the file itself. Return False if a reader was in the way.

    SQLite takes damage in the -wal for its end, and drops what follows without a word.
    """
    db.execute("PRAGMA busy_timeout = 0")  # or the next write would wait for that reader too
    try:
        [busy, _, _] = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    finally:
        db.execute(f"PRAGMA busy_timeout = {LOCK_WAIT * 1000}")
    return not busy


def set_aside(path: Path) -> Path:
    aside = next(kept for n in range(1, 10**6) if not (kept := Path(f"{path}.damaged-{n}")).exists())
    for suffix in ("-wal", "-shm", ""):
        if Path(f"{path}{suffix}").exists():
            Path(f"{path}{suffix}").rename(f"{aside}{suffix}")
    return aside
