"""The live table: the match, the launcher's news, and whoever is waiting to hear of a change."""

import asyncio
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from math import inf

from launcher.client import Event, what_to_check
from launcher.protocol.cues import Cue, CueName
from launcher.table.match.launcher_connection import Alarm, LauncherConnection
from launcher.table.match.match_file import MatchFile
from launcher.table.match.match_format import PendingThrow, SavedMatch
from launcher.table.match.repeats import RepeatFilter
from launcher.table.match.scoresheet import Purpose, RoundStage, Scoresheet, Throw
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.undo_history import UndoHistory

WATCHED_SECONDS = 120  # after the last page was seen: a phone's screen may only have gone dark
SAVE_AGAIN_SECONDS = 2


@dataclass
class LastLaunch:
    """The newest launch, for the page to draw."""

    serial: int = 0
    cards: int = 0
    wanted: int = 0
    done: bool = False
    dealt: bool = False
    who: str | None = None


class Table:
    def __init__(self, file: MatchFile, soundtrack: Soundtrack, find_launcher: Callable[[], str]) -> None:
        self.file, self.soundtrack = file, soundtrack
        self.history, self.pending = file.load()
        self.unheard = bool(self.pending)  # cards may have flown that the table has yet to learn of
        if self.sheet and self.sheet.due():  # people may have played on meanwhile, so they say when to go on
            self.history = replace(self.history, sheet=replace(self.sheet, paused=True))
        self.repeats = RepeatFilter(self.history.serial)
        self.connection = LauncherConnection(find_launcher, self.heard, self.heard_status)
        self.flight = LastLaunch()
        self.check = ""  # what to check after a count in doubt, until play has moved on
        self._owed_before: int | None = None  # by the events alone, which a status can overtake
        self._looked_at = -inf
        self._watchers: set[asyncio.Event] = set()
        self._writer = ThreadPoolExecutor(1)  # one thread keeps the writes in order
        self._written: asyncio.Future[None] | None = None

    @property
    def sheet(self) -> Scoresheet | None:
        """Read it only: a change is made on a copy."""
        return self.history.sheet

    @property
    def watched(self) -> bool:
        """Whether anybody is likely to read what the page says."""
        return time.monotonic() < self._looked_at + WATCHED_SECONDS

    @property
    def missing(self) -> Throw | None:
        """The cards that the newest press fell short by, while they are due."""
        due = self.sheet.due() if self.sheet else []
        return next((throw for throw in reversed(due) if throw.purpose is Purpose.MISSING), None)

    @property
    def left_to_the_button(self) -> bool:
        """The next cards are those that the launcher owes, so it throws them by itself."""
        throw = self.sheet and self.sheet.next_throw()
        return bool(self.connection.owed and throw and throw is self.missing)

    def wants(self, pending: PendingThrow) -> bool:
        """Whether these are still the cards for the next press."""
        sheet = self.sheet
        if not sheet or not (throw := sheet.next_throw()):
            return False
        return (throw.account, sheet.short(throw)) == (pending.account, pending.count)

    # Changes

    def look(self) -> None:
        """A page or a program has asked for the state, or has tapped."""
        if not self.watched:
            self.wake()
        self._looked_at = time.monotonic()

    def pause(self) -> None:
        if self.sheet and self.sheet.due():
            self.go_to(replace(self.history, sheet=replace(self.sheet, paused=True)))
        self.wake()

    def ended_by(self, code: str | None) -> None:
        """Once a fault is cured, a press throws the missing cards. After a `stop` or a crash, people decide."""
        if code and code not in list(Alarm):
            self.pause()

    def point_out(self, notice: str) -> None:
        if sheet := self.history.draft():
            sheet.point_out(notice)
            self.go_to(replace(self.history, sheet=sheet))

    def set_pending(self, pending: PendingThrow | None) -> None:
        self.pending = pending
        self.go_to(self.history)

    def thrown(self, pending: PendingThrow, cards: int, *, doubt: bool) -> None:
        self.pending, self.unheard = None, False
        self.go_to(self.history.after_throw(pending.account, cards, doubt=doubt))

    def go_to(self, history: UndoHistory) -> None:
        if _screen(history.sheet) != _screen(self.sheet):
            self.repeats.screen_changed = history.serial
            if not (history.sheet and history.sheet.stage is RoundStage.PLAY):
                self.check = ""
        if _is_won(history.sheet) and not _is_won(self.sheet):
            self.soundtrack.play(Cue(CueName.WINNER))
        self.history = history
        self._save()
        self.wake()

    def _save(self) -> None:
        saved = SavedMatch(self.history, self.pending)
        self._written = asyncio.get_running_loop().run_in_executor(self._writer, self.file.save, saved)
        self._written.add_done_callback(lambda _: self.wake())

    async def keep_saved(self) -> None:
        """Try a failed save again, for somebody may have made room."""
        while True:
            await self.until(lambda: self.file.failing)
            await asyncio.sleep(SAVE_AGAIN_SECONDS)
            self._save()
            await self.on_disk()

    async def on_disk(self) -> None:
        """Wait until every change so far would outlast a power cut."""
        if self._written:
            await asyncio.shield(self._written)

    # News

    @contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """An event that is set whenever anything may have changed."""
        news = asyncio.Event()
        self._watchers.add(news)
        try:
            yield news
        finally:
            self._watchers.remove(news)

    async def until(self, condition: Callable[[], object]) -> None:
        with self.watch() as news:
            while not condition():
                await news.wait()
                news.clear()

    def wake(self) -> None:
        for news in self._watchers:
            news.set()

    def heard_status(self) -> None:
        if status := self.connection.fresh_status:
            self.soundtrack.heard_status(status)
            if self._owed_before is None:
                self._owed_before = status.owed
        self.wake()

    def heard(self, event: Event) -> None:
        self.soundtrack.heard(event)
        refused = event.code == Alarm.COOLING and not event.cards
        if event.name in ("card", "launched") and not refused:
            self._follow_launch(event)
        elif event.name == "owed":
            self._follow_owed(event.cards or 0)
        self.wake()

    def _follow_launch(self, event: Event) -> None:
        if self.flight.done or event.n == 1 or not self.flight.serial:
            self.flight = LastLaunch(self.flight.serial + 1)
        flight = self.flight
        if event.name == "card":
            flight.cards = event.n or 0
            return
        flight.cards, flight.wanted, flight.done = event.cards or 0, event.wanted or 0, True
        kind = event.fields.get("kind", "draw") if event.source == "button" else None
        flight.dealt = kind != "draw"
        if kind and (sheet := self.sheet) and sheet.stage is RoundStage.DEAL:  # it came before the claim
            self.go_to(replace(self.history, sheet=replace(sheet, strays=sheet.strays + flight.cards)))
        elif kind == "draw":
            self._drawn(event)
        elif kind == "owed":
            self._made_up(event)
        self._note_doubt(event)

    def _note_doubt(self, event: Event) -> None:
        """With no sensor every count is an estimate, and people know it."""
        if event.doubt and self.connection.has_sensor:
            whose = self._dealt_to(event) or self.flight.who
            self.check = (f"{whose}: " if whose else "") + what_to_check(event.doubt)
        elif not self.flight.dealt:
            self.check = ""

    def _dealt_to(self, event: Event) -> str | None:
        sheet, pending = self.sheet, self.pending
        if not (sheet and pending and event.id == pending.job):
            return None
        players = (throw.player for throw in sheet.throws if throw.account == pending.account)
        return next((sheet.name(player) for player in players if player is not None), None)

    def _follow_owed(self, cards: int) -> None:
        """Fewer may be owed with no launch: a stuck card was pulled out, or a program sent `stop`."""
        before, self._owed_before = self._owed_before, cards
        sheet, missing = self.sheet, self.missing
        if sheet and missing and before and cards < before == sheet.short(missing):
            self.go_to(self.history.after_throw(missing.account, before - cards))

    def _drawn(self, event: Event) -> None:
        """Owed presses are ordinary presses, only counted.

        The launcher holds no job for them that could expire, block another client, or be lost in a restart.
        """
        sheet, cards, wanted = self.sheet, event.cards or 0, event.wanted or 0
        if sheet and sheet.stage is RoundStage.PLAY:
            self.flight.who = next((sheet.name(debt.player) for debt in sheet.owed()), None)
            self.go_to(self.history.after_press(cards, wanted, doubt=bool(event.uncertain)))
            self.repeats.last_press = self.history.serial
            self.ended_by(event.code)

    def _made_up(self, event: Event) -> None:
        """In game mode, the button has thrown the missing cards of its last draw by itself."""
        if missing := self.missing:
            doubt = bool(event.uncertain and (event.code or self.connection.has_sensor))
            self.go_to(self.history.after_throw(missing.account, event.cards or 0, doubt=doubt))


def _is_won(sheet: Scoresheet | None) -> bool:
    return sheet is not None and sheet.winner() is not None


def _screen(sheet: Scoresheet | None) -> object:
    """A tap made before this changed was meant for something else."""
    return sheet and (sheet.id, len(sheet.rounds), sheet.shuffle, sheet.stage)
