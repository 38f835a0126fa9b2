"""What people said, what happened, and the account that follows from the two. Pure: no I/O, no clock.

Each tap leaves a scoresheet, and Undo and Redo move among them. What happened is in none of them, so after a move the
round's account is simply worked out again. Every tap and every happening takes the next serial, which puts them in
one order.
"""

import heapq
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from launcher.table.match.cards.account import Account
from launcher.table.match.cards.happened import Happening
from launcher.table.match.scoresheet import Scoresheet

MAX_STEPS = 200
MAX_HAPPENINGS = 3000  # that an Undo or a start may have to read. Beyond it, the oldest steps are given up.

_at = attrgetter("at")


@dataclass(frozen=True, eq=False)
class Step:
    serial: int
    label: str  # what the tap did, as in "Undo: Hit 2 for Ben"
    sheet: Scoresheet


class Match:
    def __init__(
        self,
        steps: Sequence[Step] = (),
        undone: int = 0,
        sheet: Scoresheet | None = None,
        happened: Sequence[Happening] = (),
        serial: int = 0,
    ) -> None:
        self.steps = list(steps) or [Step(0, "", Scoresheet())]  # the first one can't be undone
        self.undone = undone  # how many of the newest steps
        self.sheet = sheet or self.step.sheet  # the step's, or one after it from taps that are no step
        self.happened = list(happened)  # as far back as any step needs
        self.serial = serial
        self.account = self._work_out()

    @property
    def step(self) -> Step:
        return self.steps[-1 - self.undone]

    @property
    def to_undo(self) -> Step | None:
        return None if self.step is self.steps[0] else self.step

    @property
    def to_redo(self) -> Step | None:
        return self.steps[-self.undone] if self.undone else None

    @property
    def next_serial(self) -> int:
        return self.serial + 1

    def record(self, happening: Happening) -> None:
        """Its `at` is `next_serial`."""
        self.serial = happening.at
        self.happened.append(happening)
        self.account.read(happening)
        if len(self.happened) > MAX_HAPPENINGS:
            self._let_go(self.happened[MAX_HAPPENINGS // 3].at)

    def say(self, label: str | None, sheet: Scoresheet) -> None:
        """Take a draft that a tap has changed. With no label it is no step, and Redo is still on offer."""
        old, self.sheet, self.serial = self.sheet, sheet, self.next_serial
        same_round = sheet.opening is old.opening
        if same_round and (seats := sheet.seats(self.serial)) != replace(self.account.seats, at=self.serial):
            sheet.said.append(seats)
        if label:
            done = self.steps[: len(self.steps) - self.undone]
            self.steps, self.undone = [*done[-MAX_STEPS:], Step(self.serial, label, sheet)], 0
        if same_round:
            for statement in sheet.said[len(old.said) :]:
                self.account.read(statement)
        else:
            self.account = self._work_out()

    def undo(self) -> None:
        self._move(1)

    def redo(self) -> None:
        self._move(-1)

    def _move(self, back: int) -> None:
        self.undone, self.serial = self.undone + back, self.next_serial
        self.sheet = self.step.sheet
        self.account = self._work_out()

    def _work_out(self) -> Account:
        sheet = self.sheet
        account = Account(sheet.opening, sheet.round_id, lambda player: self.sheet.players[player].identity)
        for entry in heapq.merge(sheet.said, self.since(sheet.opening.at), key=_at):
            account.read(entry)
        return account

    def since(self, serial: int) -> list[Happening]:
        return self.happened[bisect_right(self.happened, serial, key=_at) :]

    def _let_go(self, serial: int) -> None:
        """Do without what happened up to `serial`, and so without the steps whose rounds began before it."""
        if self.sheet.opening.at >= serial:
            self.steps = [step for step in self.steps if step.sheet.opening.at >= serial]
        else:
            self.serial = self.next_serial
            opening, seats = self.account.so_far(self.serial), self.sheet.seats(self.serial)
            self.sheet = replace(self.sheet, opening=opening, said=[seats])
            self.steps, self.undone = [Step(self.serial, "", self.sheet)], 0
            self.account = self._work_out()
        self.happened = self.since(serial)
