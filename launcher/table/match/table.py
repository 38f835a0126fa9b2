"""The live table: the match, its file, the launcher, and whoever is waiting to hear of a change."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum, auto
from typing import TypeVar

from launcher.protocol.cues import Cue, CueName
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.dues import Due, Purpose
from launcher.table.match.cards.happened import Happening
from launcher.table.match.countdown import Countdown
from launcher.table.match.launcher_connection import LauncherConnection
from launcher.table.match.repeats import RepeatFilter
from launcher.table.match.scoresheet import Scoresheet
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.store.match_file import MatchFile

WATCHED_SECONDS = 7  # the state is made for an open page at least every 5 s
ABANDONED_SECONDS = 300  # a deal with no page open and no press
STILL_SECONDS = 0.8  # longer than between two presses of somebody who is drumming
SAVE_AGAIN_SECONDS = 2
QUIET_SECONDS = 10  # with no save, after which the file is tidied

T = TypeVar("T")


@dataclass
class LastLaunch:
    """The newest launch, for the page to draw."""

    serial: int = 0
    cards: int = 0
    wanted: int = 0
    done: bool = False
    dealt: bool = False
    who: str | None = None


class Pause(Enum):
    """Why the cards that are due wait for somebody to say so."""

    ASKED = auto()
    UNSURE = auto()  # the table may have missed something, so that they would be thrown twice


class Table:
    def __init__(
        self,
        file: MatchFile,
        soundtrack: Soundtrack,
        find_launcher: Callable[[], str],
        writer: Executor | None = None,
    ) -> None:
        self.file, self.soundtrack = file, soundtrack
        self.match, self.notes = file.load()
        self.past = file.past
        self.repeats = RepeatFilter(self.match.serial)
        self.connection = LauncherConnection(find_launcher, self.wake, lambda: self.account.hopper.ran_out)
        self.flight = LastLaunch()
        self.paused = Pause.UNSURE if self.account.due() else None
        self.watched = Countdown(WATCHED_SECONDS, self.wake)  # somebody can read what the page says
        self.attended = Countdown(ABANDONED_SECONDS, self._abandoned)
        # It runs after a deal or a debt, until the button is still.
        self.drumming = Countdown(STILL_SECONDS, self.wake)
        self.telling = asyncio.Lock()  # held while the launcher is told of a change, so no throw overtakes it
        self._watchers: set[asyncio.Event] = set()
        self._writer = writer or ThreadPoolExecutor(1)  # one thread keeps the writes in order
        self._written: asyncio.Future[None] | None = None
        self._saving = Countdown(QUIET_SECONDS, self._tidy)
        self._screen, self._winner = self._on_screen(), self.sheet.winner()

    @property
    def sheet(self) -> Scoresheet:
        """Read it only: a change is made on a draft."""
        return self.match.sheet

    @property
    def account(self) -> Account:
        return self.match.account

    @property
    def next_due(self) -> Due | None:
        """What a press is to throw now. In a pause, people have their say first."""
        due = self.account.due()
        return due[0] if due and (not self.paused or self.left_to_the_button) else None

    @property
    def left_to_the_button(self) -> bool:
        """The next cards are those that the launcher owes, so it throws them by itself."""
        if not self.connection.owed or self.paused is Pause.ASKED:
            return False
        return any(due is self.account.last_of_the_button for due in self.account.due()[:1])

    # Changes

    def look(self) -> None:
        """The state is being made for a page or a program, or one of them has tapped."""
        if not self.watched.running:
            self.wake()
        self.watched.restart()
        self.attended.restart()

    def pause(self, why: Pause = Pause.UNSURE) -> None:
        if self.account.due() and self.paused is not Pause.ASKED:
            self.paused = why
        self.wake()

    def resume(self) -> None:
        self.paused = None
        self.wake()

    def record(self, happening: Happening) -> None:
        self.match.record(happening)
        self.changed()

    def changed(self, today: str | None = None) -> None:
        """Call it after any change to `match`, `past` or `notes`. `today` is the date on the phone that made it."""
        self.past.follow(self.sheet, today)
        if (screen := self._on_screen()) != self._screen:
            self._screen, self.repeats.screen_changed = screen, self.match.serial
        winner = None if self.account.seats.match_is_on else self.sheet.winner()
        if winner is not None and self._winner is None:
            self.soundtrack.play(Cue(CueName.WINNER))
        self._winner = winner
        if self.paused and not self.account.due():
            self.paused = None
        self.file.note(self.match, self.notes)
        self._write()
        self.wake()

    def _on_screen(self) -> object:
        """A tap made before this changed was meant for something else."""
        return self.sheet.round_id, self.sheet.opening.at, self.account.stage

    def _abandoned(self) -> None:
        """Tomorrow's first press must not throw tonight's hand. Somebody who is mending a fault has time."""
        if (due := self.next_due) and due.purpose is not Purpose.MISSING and not self.connection.trouble:
            self.pause()

    # The disk

    def in_the_writer(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Run it after every save so far, and beside none."""
        return asyncio.get_running_loop().run_in_executor(self._writer, work)

    async def on_disk(self) -> None:
        """Wait until every change so far would outlast a power cut."""
        if self._written:
            await asyncio.shield(self._written)

    async def keep_saved(self) -> None:
        """Try a failed save again, for somebody may have made room."""
        while True:
            await self.until(lambda: self.file.failing)
            await asyncio.sleep(SAVE_AGAIN_SECONDS)
            self.changed()
            await self.on_disk()

    def _write(self) -> None:
        warning = self.file.warning
        self._written = self.in_the_writer(self.file.write)
        self._written.add_done_callback(lambda _: self.wake() if self.file.warning != warning else None)
        self._saving.restart()

    def _tidy(self) -> None:
        self.in_the_writer(self.file.tidy)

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

    async def until(self, condition: Callable[[], object], seconds: float | None = None) -> None:
        """With `seconds`, it waits no longer than that."""
        with self.watch() as news, suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while not condition():
                    await news.wait()
                    news.clear()

    def wake(self) -> None:
        for news in self._watchers:
            news.set()
