"""Takes a phone's tap to the scoresheet, the history or the launcher."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, assert_never

from launcher.client import AsyncLauncher, LauncherError
from launcher.game.round import HAND
from launcher.table.match import clock
from launcher.table.match.deck import DECK_SIZE
from launcher.table.match.launcher_connection import Alarm
from launcher.table.match.odds_sender import save_odds
from launcher.table.match.repeats import Stamp
from launcher.table.match.scoresheet import RoundStage, Scoresheet
from launcher.table.match.strict_json import exactly, read, strict_converter
from launcher.table.match.table import Table
from launcher.table.match.taps import TAPS, AnyTap
from launcher.table.match.taps.base import SheetTap, TapRefused
from launcher.table.match.taps.controls import (
    ChooseOdds,
    HistoryTap,
    Redo,
    SeenTo,
    SetGauge,
    Undo,
    WorkSimulator,
)
from launcher.table.match.taps.dealing import DealtByHand, ResumeThrow, StartDeal
from launcher.table.match.taps.players import StartMatch

MAX_HOPPER = 200

_converter = strict_converter()


def read_tap(name: str, body: object) -> tuple[AnyTap, Stamp | None]:
    """Raises ValueError for what our page would never send."""
    if name not in TAPS:
        raise ValueError("no such tap")
    fields = dict(exactly(body, dict))
    stamp = read(_converter, fields.pop("stamp"), Stamp) if "stamp" in fields else None
    return read(_converter, fields, TAPS[name]), stamp


class Answer(NamedTuple):
    """What a phone is told of a tap that was not refused."""

    word: str = ""  # for a tap that changed nothing
    repeats: str | None = None  # the label of the tap that it repeats


@dataclass
class Streak:
    """Every change between two serials came from this phone's taps, so none of them surprises its owner."""

    phone: str = ""
    after: int = 0
    until: int = 0


class TapDispatcher:
    def __init__(self, table: Table) -> None:
        self.streak = Streak()
        self._table, self._connection = table, table.connection
        self._turn = asyncio.Lock()  # some taps wait for the launcher, and a repeat must not overtake them

    async def take(self, tap: AnyTap, stamp: Stamp | None) -> Answer:
        """Raises TapRefused or LauncherError."""
        table = self._table
        table.look()
        async with self._turn:
            if not stamp:
                await self._do(tap)
                return Answer()
            if repeated := table.repeats.repeated(tap, stamp):
                return Answer(f"Counted once: {repeated}.", repeated)
            about_the_match = isinstance(tap, SheetTap)
            table.repeats.check_fresh(tap, stamp, clock.now(), about_the_match=about_the_match)
            before = table.history.serial
            if (self.streak.phone, self.streak.until) != (stamp.phone, before):
                self.streak = Streak(stamp.phone, before)
            label = await self._do(tap)
            self.streak.until = table.history.serial
            if label:
                table.repeats.taken(tap, stamp, table.history.serial, label)
            return Answer(
                "That was already done." if about_the_match and table.history.serial == before else ""
            )

    async def _do(self, tap: AnyTap) -> str | None:
        before = self._cards_meant()
        label = await self._carry_out(tap)
        if isinstance(tap, SheetTap | StartMatch | HistoryTap) and self._connection.owed:
            (missing, dealing), (was_missing, was_dealing) = self._cards_meant(), before
            if (was_missing and missing != was_missing) or (dealing and not was_dealing):
                # People have overruled the launcher, which would still throw what it owes at the next press.
                with suppress(LauncherError):
                    await self._connection.ask(lambda launcher: launcher.stop())
                await self._connection.refresh()
        return label

    def _cards_meant(self) -> tuple[int, bool]:
        """How many missing cards are due, and whether the table is dealing."""
        sheet, missing = self._table.sheet, self._table.missing
        return sheet.short(missing) if sheet and missing else 0, bool(
            sheet and sheet.stage is RoundStage.DEAL
        )

    async def _carry_out(self, tap: AnyTap) -> str | None:
        match tap:
            case SheetTap():
                return await self._change_sheet(tap)
            case StartMatch():
                return self._start(tap)
            case Undo() | Redo():
                return self._move(tap)
            case ChooseOdds():
                return await self._choose_odds(tap.odds)
            case SetGauge():
                await self._set_gauge(tap.count)
            case SeenTo():
                await self._seen_to(tap.trouble)
            case WorkSimulator():
                await self._work_simulator(tap)
            case _:
                assert_never(tap)
        return None

    async def _change_sheet(self, tap: SheetTap) -> str | None:
        table = self._table
        if isinstance(tap, StartDeal):
            tap.apply(self._draft(), count())  # a deal that is refused must not reset the gauge
            if not self._draft().holding():
                await self._fill(DECK_SIZE)
        elif isinstance(tap, ResumeThrow) and tap.count and (table.unheard or not self._connection.status):
            raise TapRefused("Wait for the launcher to answer, or take the cards by hand.")
        sheet, ids = self._draft(), count(table.history.serial + 1)
        label = tap.apply(sheet, ids)
        if sheet == table.sheet:
            return None
        table.go_to(table.history.after_tap(label, sheet, next(ids)))
        if isinstance(tap, DealtByHand):
            with suppress(LauncherError):  # keeping score needs no launcher
                await self._fill(DECK_SIZE - HAND * len(sheet.seating) - 1)
        return label

    def _draft(self) -> Scoresheet:
        if sheet := self._table.history.draft():
            return sheet
        raise TapRefused("Enter the names first.")

    def _start(self, tap: StartMatch) -> str:
        table, ids = self._table, count(self._table.history.serial + 1)
        sheet = tap.new_sheet(table.sheet, ids)
        sheet.odds = table.history.odds
        table.go_to(table.history.after_tap("New match", sheet, next(ids)))
        return "New match"

    def _move(self, tap: HistoryTap) -> str:
        history, back = self._table.history, isinstance(tap, Undo)
        step = history.to_undo if back else history.to_redo
        if step is None or step.serial != tap.step:
            raise TapRefused("Something else has just happened. Read the button again.")
        self._table.go_to(history.undo() if back else history.redo())
        return f"{'Undo' if back else 'Redo'} of “{step.label}”"

    async def _choose_odds(self, odds: str) -> str | None:
        table, status = self._table, self._connection.status
        if status and odds not in status.profiles:
            raise TapRefused(f"Choose from {', '.join(status.profiles)}.")
        await save_odds(self._connection, odds)
        history = table.history
        if table.sheet is None:
            table.go_to(replace(history, first_odds=odds))
        elif table.sheet.odds != odds:
            if status and not history.odds:  # what an Undo goes back to
                history = replace(history, first_odds=status.odds)
            table.go_to(
                history.after_tap(f"Odds: {odds}", replace(self._draft(), odds=odds), history.serial + 1)
            )
        return None

    async def _set_gauge(self, cards: int) -> None:
        if not 0 <= cards <= MAX_HOPPER:
            raise TapRefused(f"The hopper holds 0 to {MAX_HOPPER} cards.")
        if self._connection.trouble is Alarm.EMPTY:
            await self._fill(cards)
        else:
            await self._connection.ask(lambda launcher: launcher.load(cards))

    async def _seen_to(self, trouble: str) -> None:
        connection = self._connection
        if trouble != connection.trouble:
            raise TapRefused("That has already been seen to.")
        if connection.simulated and connection.trouble in (Alarm.JAM, Alarm.EMPTY):
            await self._fill(DECK_SIZE)
        connection.seen_to()

    async def _work_simulator(self, tap: WorkSimulator) -> None:
        if self._connection.status and not self._connection.simulated:
            raise TapRefused("This launcher is real. Use its own button.")
        if tap.action == "reload":
            await self._fill(DECK_SIZE)
        else:
            await self._connection.ask(lambda launcher: launcher.sim(tap.action))

    async def _fill(self, cards: int) -> None:
        """Tell the launcher what people have put in it. Nobody fills a simulated one, so do that too."""

        async def fill(launcher: AsyncLauncher) -> None:
            if self._connection.simulated:
                await launcher.sim("reload", cards)
            await launcher.load(cards)

        await self._connection.ask(fill)
