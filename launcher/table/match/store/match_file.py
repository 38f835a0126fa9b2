"""The file, its tables, and how a match is read from them and added to them."""

import fcntl
import json
import os
import sqlite3
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from launcher.common.errors import UsageError
from launcher.common.files import check_writable
from launcher.game.cards import EDITIONS
from launcher.game.match import MAX_PLAYERS, MIN_PLAYERS
from launcher.table.match.cards.happened import Happening
from launcher.table.match.cards.said import Hit
from launcher.table.match.match import Match, Step
from launcher.table.match.past import PastMatch, PastMatches
from launcher.table.match.scoresheet import Scoresheet
from launcher.table.match.store import from_json_file
from launcher.table.match.store.rows import LauncherNotes, changed, changes, from_json, to_json, to_text

NAME = "match.db"
OLD_NAME = "match.json"
FORMAT = 4  # in PRAGMA user_version
TABLES = (
    "CREATE TABLE happened (serial INTEGER PRIMARY KEY, what TEXT NOT NULL)",
    # A step holds the parts of the scoresheet that differ from the step before. The first builds on `parts`.
    "CREATE TABLE steps (serial INTEGER PRIMARY KEY, label TEXT NOT NULL, changes TEXT NOT NULL)",
    "CREATE TABLE parts (name TEXT NOT NULL UNIQUE, part TEXT NOT NULL)",
    "CREATE TABLE place (only INTEGER PRIMARY KEY CHECK (only = 1), place TEXT NOT NULL)",
    "CREATE TABLE past (number INTEGER PRIMARY KEY, match TEXT NOT NULL)",
    f"PRAGMA user_version = {FORMAT}",
)
SETTINGS = (
    "page_size = 1024",  # rows are small, and a page is written whole
    "journal_mode = WAL",  # one wait for the disk in each save
    "synchronous = FULL",
    "wal_autocheckpoint = 64",
    "secure_delete = OFF",
)
FOLD_AT_ONCE = 50  # steps that can no longer be undone
BAD_DATA = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)

Write = tuple[str, tuple[Any, ...]]


class MatchFileError(UsageError):
    """The state folder can't be used. The message names the cause and the next step."""


@dataclass
class Place:
    """The one row that is rewritten."""

    serial: int = 0
    oldest_step: int = 0  # that can be gone back to
    undone: int = 0
    changes: dict[str, Any] = field(default_factory=dict)  # by taps that are no step
    launcher: LauncherNotes = field(default_factory=LauncherNotes)


class MatchFile:
    """Call `load` first. Then `note` each change as it is made, and `write` in any one other thread."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / NAME
        self.past = PastMatches()
        self._failure = ""  # of the last write, or of the first one to come
        self._damage = ""  # told of until the next tap
        self._db: sqlite3.Connection | None = None
        self._unwritten: deque[list[Write]] = deque()
        self._noted_serial = 0
        self._noted_step = Step(-1, "", Scoresheet())  # the newest in the file
        self._move_before: dict[Path, Path] = {}  # the first write
        self._move_after: dict[Path, Path] = {}

    @property
    def warning(self) -> str:
        return self._failure or self._damage

    @property
    def failing(self) -> bool:
        return bool(self._failure)

    # Reading

    def load(self) -> tuple[Match, LauncherNotes]:
        """A `match.json` in the folder was put there later than any `match.db`, as it is renamed once it is read."""
        with self._writing():
            check_writable(self.path)
        old = self.path.with_name(OLD_NAME)
        found = self._read_old(old) if old.exists() else None
        match, notes = found or self._read() or (Match(), LauncherNotes())
        if self._move_before or self._move_after:
            self.past.begin_file(
                [*(step.sheet for step in match.steps[: len(match.steps) - match.undone]), match.sheet]
            )
            self.note(match, notes)
            self.write()
        return match, notes

    def _read_old(self, old: Path) -> tuple[Match, LauncherNotes] | None:
        try:
            data = json.loads(old.read_bytes())
            if data["format"] > from_json_file.LAST_FORMAT:
                raise _newer(old)
            match, notes = from_json_file.migrate(data)
            check_playable(match)
        except BAD_DATA:
            self._damaged(old)
            return None
        with suppress(sqlite3.Error, *BAD_DATA), self._reading() as db:
            self.past = read_past(db)
        self._set_aside(self.path, "replaced")
        self._move_after[old] = old.with_name("match.migrated.json")
        return match, notes

    def _reading(self) -> closing[sqlite3.Connection]:
        # With no log beside it the file is whole, and SQLite need not create anything to read it.
        mode = "mode=ro" if Path(f"{self.path}-wal").exists() else "mode=ro&immutable=1"
        db = sqlite3.connect(f"{self.path.absolute().as_uri()}?{mode}", uri=True)
        db.text_factory = bytes.decode
        return closing(db)

    def _read(self) -> tuple[Match, LauncherNotes] | None:
        if not self.path.exists():
            return None
        try:
            with self._reading() as db:
                (version,) = db.execute("PRAGMA user_version").fetchone()
                if version > FORMAT:
                    raise _newer(self.path)
                if not version and not db.execute("SELECT * FROM sqlite_master").fetchall():
                    return None  # the power went before its first save
                self.past = read_past(db)  # first, so that it outlasts damage to the match in play
                match, notes = read_match(db)
        except sqlite3.Error as error:
            if error.sqlite_errorcode & 0xFF not in (
                sqlite3.SQLITE_CORRUPT,
                sqlite3.SQLITE_NOTADB,
                sqlite3.SQLITE_ERROR,
            ):
                raise OSError(0, str(error)) from None
        except BAD_DATA:
            pass
        else:
            self._noted_serial, self._noted_step = match.serial, match.steps[-1]
            return match, notes
        self._damaged(self.path)
        return None

    def _damaged(self, path: Path) -> None:
        self._set_aside(path, "damaged")
        self._damage = f"The saved match was damaged. It is kept as {self._move_before[path].name}."

    def _set_aside(self, path: Path, why: str) -> None:
        aside = path.with_name(f"match.{why}-{time.time_ns()}{path.suffix}")
        for ending in ("-wal", "-shm", ""):
            if Path(f"{path}{ending}").exists():
                self._move_before[Path(f"{path}{ending}")] = Path(f"{aside}{ending}")

    # Writing

    def note(self, match: Match, launcher: LauncherNotes) -> None:
        """Queue all that is new since the last call."""
        if match.step.serial > self._noted_serial and match.step.label:
            self._damage = ""
        writes: list[Write] = [
            ("INSERT OR REPLACE INTO happened VALUES (?, ?)", (one.at, to_text(to_json(one))))
            for one in match.since(self._noted_serial)
        ]
        writes += [
            ("INSERT OR REPLACE INTO past VALUES (?, ?)", (one.number, to_text(to_json(one))))
            for one in self.past.take_unsaved()
        ]
        steps, first_new = match.steps, len(match.steps)
        while first_new and steps[first_new - 1].serial > self._noted_step.serial:
            first_new -= 1
        before = steps[first_new - 1] if first_new else self._noted_step
        if before is not self._noted_step:  # the steps after it were undone, and can't be redone now
            writes.append(("DELETE FROM steps WHERE serial > ?", (before.serial,)))
        for step in steps[first_new:]:
            row = (step.serial, step.label, to_text(changes(before.sheet, step.sheet)))
            writes.append(("INSERT OR REPLACE INTO steps VALUES (?, ?, ?)", row))
            before = step
        place = Place(
            match.serial, steps[0].serial, match.undone, changes(match.step.sheet, match.sheet), launcher
        )
        writes.append(("INSERT OR REPLACE INTO place VALUES (1, ?)", (to_text(to_json(place)),)))
        self._noted_serial, self._noted_step = match.serial, before
        self._unwritten.append(writes)

    def write(self) -> None:
        """Put all that is queued on the disk, or none of it. What fails stays queued."""
        if not (batches := len(self._unwritten)):
            return
        with self._writing():
            _move(self._move_before)
            with self._transaction() as db:
                for number in range(batches):
                    for statement, values in self._unwritten[number]:
                        db.execute(statement, values)
            _move(self._move_after)
            for _ in range(batches):
                self._unwritten.popleft()
            self._failure = ""

    def tidy(self) -> None:
        """For a quiet moment: merge the steps that are too old to undo, and leave nothing only in SQLite's log."""
        if not self._db or self._unwritten:
            return
        with suppress(sqlite3.Error):  # the next save will tell of a disk that fails
            with self._transaction() as db:
                oldest = json.loads(db.execute("SELECT place FROM place").fetchone()[0]).get("oldest_step", 0)
                old = db.execute(
                    "SELECT changes FROM steps WHERE serial < ? ORDER BY serial", (oldest,)
                ).fetchall()
                if len(old) >= FOLD_AT_ONCE:
                    parts = {name: part for (row,) in old for name, part in json.loads(row).items()}
                    db.executemany("DELETE FROM parts WHERE name = ?", [(name,) for name in parts])
                    kept = [(name, to_text(part)) for name, part in parts.items() if part is not None]
                    db.executemany("INSERT INTO parts VALUES (?, ?)", kept)
                    db.execute("DELETE FROM steps WHERE serial < ?", (oldest,))
            db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        if self._db:
            self._db.close()
            self._db = None

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        if not self._db:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.path.touch(0o600)
            self._db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
            try:
                for setting in SETTINGS:
                    self._db.execute(f"PRAGMA {setting}")
            except sqlite3.Error:
                self.close()
                raise
        with self._db as db:
            db.execute("BEGIN IMMEDIATE")
            if not db.execute("PRAGMA user_version").fetchone()[0]:
                for statement in TABLES:
                    db.execute(statement)
            yield db

    @contextmanager
    def _writing(self) -> Iterator[None]:
        """A full or read-only disk does not end the game; `warning` says that it is not being saved."""
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            self._failure = f"The match is not being saved: {cause}. Write the scores down."
            self.close()  # a file that was opened on a read-only disk would stay so


def read_match(db: sqlite3.Connection) -> tuple[Match, LauncherNotes]:
    """Raises sqlite3.Error, or one of BAD_DATA."""
    place = from_json(json.loads(db.execute("SELECT place FROM place").fetchone()[0]), Place)
    sheet = changed(
        Scoresheet(), {name: json.loads(part) for name, part in db.execute("SELECT * FROM parts")}
    )
    steps = []
    for serial, label, parts in db.execute("SELECT * FROM steps ORDER BY serial"):
        sheet = changed(sheet, json.loads(parts))
        if serial >= place.oldest_step:
            steps.append(Step(serial, label, sheet))
    rows = db.execute(
        "SELECT what FROM happened WHERE serial > ? ORDER BY serial", (steps[0].sheet.opening.at,)
    )
    happened = [from_json(json.loads(what), Happening) for (what,) in rows]
    sheet = changed(steps[-1 - place.undone].sheet, place.changes)
    match = Match(steps, place.undone, sheet, happened, place.serial)
    check_playable(match)
    return match, place.launcher


def read_past(db: sqlite3.Connection) -> PastMatches:
    """Raises sqlite3.Error, or one of BAD_DATA."""
    rows = db.execute("SELECT match FROM past ORDER BY number")
    return PastMatches(from_json(json.loads(match), PastMatch) for (match,) in rows)


def check_playable(match: Match) -> None:
    """Raises ValueError or LookupError unless a match that was read from a file can be played on."""
    checked: set[int] = set()
    for sheet in (match.sheet, *(step.sheet for step in match.steps)):
        if not sheet.players:
            continue
        counts = [count for count in (*sheet.rounds, sheet.count) if count and id(count) not in checked]
        checked.update(map(id, counts))
        known = {*sheet.seating, *(hand.player for count in counts for hand in count.hands)}
        known |= {debt.player for debt in sheet.opening.debts.all}
        known |= {player for one in sheet.said if isinstance(one, Hit) for player in one.players}
        known |= {due.player for due in sheet.opening.dues if due.player is not None}
        if not (
            sheet.edition in EDITIONS
            and MIN_PLAYERS <= len(set(sheet.seating)) == len(sheet.seating) <= MAX_PLAYERS
            and sheet.dealer in sheet.seating
            and known <= set(range(len(sheet.players)))
            and (sheet.count or not sheet.counting)
            and all(count.hand_of(count.winner) or count is sheet.count for count in counts)
            and all(sheet.hand_points(hand) >= 0 for count in counts for hand in count.hands)
            and 0 <= match.undone < len(match.steps)
        ):
            raise ValueError("the match can't be played on")


def _newer(path: Path) -> MatchFileError:
    return MatchFileError(f"{path} is from a newer version. Upgrade card-launcher, or move the file away.")


def _move(moves: dict[Path, Path]) -> None:
    for path in list(moves):
        path.rename(moves[path])
        del moves[path]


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
            for draft in folder.glob(".match.*"):  # left by a power cut
                draft.unlink()
        yield stack.enter_context(closing(MatchFile(folder)))
