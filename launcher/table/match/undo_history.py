"""Undo and Redo.

Each tap leaves a copy of the scoresheet. Going to another copy then applies every press made since that
copy, so a press counts for whoever owes it once the slip is taken back. The cards that were thrown to each
player are in no copy: there is one record of them, which only grows.
"""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field, replace
from typing import Self

from launcher.table.match.launches import ButtonPress, account_of
from launcher.table.match.scoresheet import Scoresheet, Thrown

MAX_STEPS = 200
MAX_PRESSES = 500
SPARE_ACCOUNTS = 50  # kept beside those that a step needs, for a deal that is undone and then made afresh


@dataclass(frozen=True, eq=False)
class HistoryStep:
    serial: int
    label: str  # what the tap did, as in "Undo: Hit 2 for Ben"
    sheet: Scoresheet | None


@dataclass(frozen=True)
class UndoHistory:
    """Nothing in it is ever changed in place, so another thread can save it."""

    sheet: Scoresheet | None = None
    serial: int = 0  # only grows: it orders steps and launches, and gives debts and throws their ids
    steps: tuple[HistoryStep, ...] = (HistoryStep(0, "", None),)
    undone: int = 0  # how many of the newest steps
    presses: tuple[ButtonPress, ...] = ()
    thrown: Mapping[str, Thrown] = field(default_factory=dict)  # by account
    first_odds: str | None = None  # for wherever the sheet has none: before a match, or before a choice
    odds_unsent: bool = False  # the launcher has yet to hear of the odds that are chosen now

    @property
    def odds(self) -> str | None:
        """The odds that people chose on the page."""
        return (self.sheet and self.sheet.odds) or self.first_odds

    @property
    def to_undo(self) -> HistoryStep | None:
        return self._done[-1] if len(self._done) > 1 else None

    @property
    def to_redo(self) -> HistoryStep | None:
        return self.steps[-self.undone] if self.undone else None

    def draft(self) -> Scoresheet | None:
        """A copy of the sheet, to change."""
        return self._copy(self.sheet)

    def after_tap(self, label: str | None, sheet: Scoresheet, serial: int) -> Self:
        """With no label it is no step, and what was undone can still be redone."""
        sheet.thrown = self.thrown
        sheet.settle()
        if not label:
            return replace(self, sheet=sheet, serial=serial)
        steps = (*self._done, HistoryStep(serial, label, sheet))[-MAX_STEPS - 1 :]
        presses = tuple(one for one in self.presses if one.serial > steps[0].serial)
        return replace(self, sheet=sheet, serial=serial, steps=steps, undone=0, presses=presses)

    def after_press(self, cards: int, wanted: int, *, doubt: bool = False) -> Self:
        press = ButtonPress(self.serial + 1, cards, wanted, doubt)
        if sheet := self.draft():
            press.apply(sheet)
            sheet.settle()
        steps, presses, undone = self.steps, (*self.presses, press), self.undone
        if len(presses) > MAX_PRESSES:  # a step that old can no longer be brought up to date
            steps = tuple(step for step in steps if step.serial > presses[0].serial)
            presses = presses[1:]
        if len(steps) <= undone:
            steps, presses, undone = (HistoryStep(press.serial, "", sheet),), (), 0
        return replace(self, sheet=sheet, serial=press.serial, steps=steps, undone=undone, presses=presses)

    def after_throw(self, account: str, cards: int, *, doubt: bool = False) -> Self:
        """Cards flew on this account, whatever has become of the throw that asked for them."""
        serial, old = self.serial + 1, self.thrown.get(account, Thrown())
        new = Thrown(old.cards + cards, old.doubts + doubt, serial if cards else old.serial)
        history = replace(self, serial=serial, thrown=self._accounts_in_use() | {account: new})
        if sheet := history.draft():
            self._take_in_throws(sheet, since=self.serial)
        return replace(history, sheet=sheet)

    def undo(self) -> Self:
        return self._go(self.undone + 1)

    def redo(self) -> Self:
        return self._go(self.undone - 1)

    def makes_sense(self) -> bool:
        sheets = [self.sheet, *(step.sheet for step in self.steps)]
        return 0 <= self.undone < len(self.steps) and all(one.makes_sense() for one in sheets if one)

    @property
    def _done(self) -> tuple[HistoryStep, ...]:
        return self.steps[: len(self.steps) - self.undone]

    def _copy(self, sheet: Scoresheet | None) -> Scoresheet | None:
        return sheet and replace(deepcopy(replace(sheet, thrown={})), thrown=self.thrown)

    def _go(self, undone: int) -> Self:
        step, now = self.steps[-1 - undone], self.sheet
        if sheet := self._copy(step.sheet):
            for press in self.presses:
                if press.serial > step.serial:
                    press.apply(sheet)
            if now:  # no step made these, so none takes them back
                sheet.paused, sheet.notice, sheet.strays = now.paused, now.notice, now.strays
            self._take_in_throws(sheet, since=step.serial)
        moved = replace(self, sheet=sheet, serial=self.serial + 1, undone=undone)
        return replace(moved, odds_unsent=self.odds_unsent or moved.odds != self.odds)

    def _take_in_throws(self, sheet: Scoresheet, since: int) -> None:
        """Bring a sheet up to date with the cards that flew after `since`. It is to replace `self.sheet`."""
        known = {one.account: self.sheet.got(one) for one in self.sheet.throws} if self.sheet else {}
        for throw in sheet.throws:
            if sheet.flown(throw.account).serial > since:
                sheet.count_again(throw.player)
                if sheet.got(throw) > max(throw.count, known.get(throw.account, 0)):
                    got, meant = throw.earlier + sheet.got(throw), throw.earlier + throw.count
                    whose = sheet.whose_cards(throw)
                    sheet.point_out(f"{got} came out, not {meant}. Count {whose} and put the rest back.")
        sheet.settle()

    def _accounts_in_use(self) -> dict[str, Thrown]:
        sheets = [self.sheet, *(step.sheet for step in self.steps)]
        used = {throw.account for sheet in sheets if sheet for throw in sheet.throws}
        used |= {account_of(press.serial) for press in self.presses}
        used |= set(list(self.thrown)[-SPARE_ACCOUNTS:])
        return {account: thrown for account, thrown in self.thrown.items() if account in used}
