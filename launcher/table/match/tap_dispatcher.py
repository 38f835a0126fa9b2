"""Takes a phone's tap to the scoresheet, the history or the launcher."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple, assert_never

from launcher.client import LauncherError
from launcher.protocol import MAX_HOPPER
from launcher.table import clock
from launcher.table.match.cards.happened import HopperCounted
from launcher.table.match.cards.opening import RoundStage
from launcher.table.match.deck import DECK_SIZE
from launcher.table.match.gauge import take_count, tell_count
from launcher.table.match.launcher_connection import NO_ANSWER, Alarm
from launcher.table.match.repeats import Stamp
from launcher.table.match.table import Pause, Table
from launcher.table.match.taps import TAPS, AnyTap
from launcher.table.match.taps.base import SheetTap, TapRefused
from launcher.table.match.taps.controls import (
    ChooseOdds,
    HistoryTap,
    PauseThrow,
    Redo,
    RemovePast,
    RestorePast,
    SeenTo,
    SetGauge,
    Undo,
    WorkSimulator,
)
from launcher.table.match.taps.dealing import ResumeThrow, StartDeal
from launcher.table.match.taps.debts import Force
from launcher.table.match.taps.players import StartMatch
from launcher.table.strict_json import exactly, read, strict_converter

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


class ForTheButton(NamedTuple):
    """What the match means for the cards that the launcher owes."""

    short: int  # of the button's last launch
    round_began: int
    table_deals: bool

    def overrules(self, before: "ForTheButton") -> bool:
        """If so, the launcher must forget them, or it would still throw them at the next press."""
        if before.short or self.short:
            return bool(before.short) and self.short != before.short
        return self.round_began != before.round_began or self.table_deals > before.table_deals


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
            before, paused = table.match.serial, table.paused
            if (self.streak.phone, self.streak.until) != (stamp.phone, before):
                self.streak = Streak(stamp.phone, before)
            label = await self._do(tap, stamp.today)
            self.streak.until = table.match.serial
            if label:
                table.repeats.taken(tap, stamp, table.match.serial, label)
            in_vain = about_the_match and (table.match.serial, table.paused) == (before, paused)
            return Answer("That was already done." if in_vain else "")

    async def _do(self, tap: AnyTap, today: str | None = None) -> str | None:
        match tap:
            case SheetTap() | StartMatch() | Undo() | Redo():
                return await self._change_match(tap, today)
            case PauseThrow():
                self._table.pause(Pause.ASKED)
            case RemovePast() | RestorePast():
                self._set_removed(tap.number, isinstance(tap, RemovePast))
            case ChooseOdds():
                await self._choose_odds(tap.odds)
            case SetGauge():
                await self._set_gauge(tap.count)
            case SeenTo():
                await self._seen_to(tap.trouble)
            case WorkSimulator():
                await self._work_simulator(tap)
            case _:
                assert_never(tap)
        return None

    async def _change_match(self, tap: SheetTap | StartMatch | HistoryTap, today: str | None) -> str | None:
        """Then tell the launcher what follows from it. Keeping score needs no launcher, so that may fail."""
        table = self._table
        async with table.telling:
            count, before = table.account.hopper.count, self._for_the_button()
            label = self._move(tap, today) if isinstance(tap, HistoryTap) else self._say(tap, today)
            with suppress(LauncherError):
                if self._connection.owed and self._for_the_button().overrules(before):
                    await self._connection.ask(lambda launcher: launcher.stop())
                    await self._connection.refresh()
                if table.account.hopper.count != count or isinstance(tap, StartDeal):
                    # Telling it would wipe out the only sign of a lid that was opened unheard.
                    await self._connection.refresh()
                    await tell_count(table, fill=True)
        return label

    def _for_the_button(self) -> ForTheButton:
        account = self._table.account
        due = account.last_of_the_button
        dealing = account.stage is RoundStage.DEAL and not account.by_button
        return ForTheButton(due.short if due else 0, self._table.sheet.opening.at, dealing)

    def _say(self, tap: SheetTap | StartMatch, today: str | None) -> str | None:
        table, match = self._table, self._table.match
        label: str | None
        if isinstance(tap, StartMatch):
            sheet, label = tap.new_sheet(match.sheet, match.account, match.next_serial), "New match"
        else:
            if tap.needs_a_match and not match.sheet.players:
                raise TapRefused("Enter the names first.")
            sheet = match.sheet.draft()
            label = tap.apply(sheet, match.account, match.next_serial)
        if isinstance(tap, StartDeal | ResumeThrow):
            if not self._connection.status and (isinstance(tap, StartDeal) or tap.count):
                raise TapRefused(f"{NO_ANSWER} Or take the cards by hand.")
            table.resume()
        if sheet == match.sheet:
            return None
        match.say(label, sheet)
        table.changed(today)
        if isinstance(tap, Force):  # whoever presses now means it
            table.drumming.end()
        return label

    def _move(self, tap: HistoryTap, today: str | None) -> str:
        match, back = self._table.match, isinstance(tap, Undo)
        step = match.to_undo if back else match.to_redo
        if step is None or step.serial != tap.step:
            raise TapRefused("Something else has just happened. Read the button again.")
        (match.undo if back else match.redo)()
        self._table.changed(today)
        return f"{'Undo' if back else 'Redo'} of “{step.label}”"

    def _set_removed(self, number: int, removed: bool) -> None:
        if number not in self._table.past.entries:
            raise TapRefused("There is no such past match. Look at the list again.")
        self._table.past.set_removed(number, removed)
        self._table.changed()

    async def _choose_odds(self, odds: str) -> None:
        status = self._connection.status
        if status and odds not in status.profiles:
            raise TapRefused(f"Choose from {', '.join(status.profiles)}.")
        saved = await self._connection.ask(lambda launcher: launcher.set_odds(odds, save=True))
        await self._connection.refresh()
        if not saved:
            raise TapRefused("Those odds are set, but not saved, so switching off may undo them.")

    async def _set_gauge(self, cards: int) -> None:
        if not 0 <= cards <= MAX_HOPPER:
            raise TapRefused(f"The hopper holds 0 to {MAX_HOPPER} cards.")
        await self._take_count(cards, fill=self._connection.trouble is Alarm.EMPTY)

    async def _seen_to(self, trouble: str) -> None:
        table, connection = self._table, self._connection
        if trouble != connection.trouble:
            raise TapRefused("That has already been seen to.")
        if connection.simulated and trouble in (Alarm.JAM, Alarm.EMPTY):
            left = table.account.hopper.count if trouble == Alarm.JAM else None
            await self._take_count(left or DECK_SIZE, fill=True)
        elif trouble == Alarm.EMPTY:
            table.record(HopperCounted(table.match.next_serial, None))
        connection.seen_to()

    async def _work_simulator(self, tap: WorkSimulator) -> None:
        if self._connection.status and not self._connection.simulated:
            raise TapRefused("This launcher is real. Use its own button.")
        if tap.action == "reload":
            await self._take_count(DECK_SIZE, fill=True)
        else:
            await self._connection.ask(lambda launcher: launcher.sim(tap.action))

    async def _take_count(self, cards: int, *, fill: bool) -> None:
        async with self._table.telling:
            await take_count(self._table, cards, fill=fill)
