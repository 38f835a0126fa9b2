"""A match with no server, no launcher and no disk."""

import pytest

from launcher.table.match.cards.happened import Cause, Launch
from launcher.table.match.match import Match
from launcher.table.match.tap_dispatcher import read_tap
from launcher.table.match.taps.base import TapRefused

ANN, BEN, CY, DEE = range(4)


class Game:
    def __init__(self, edition="2020", names=("Ann", "Ben", "Cy", "Dee"), dealt=True, match=None, **options):
        self.match = match or Match()
        if not match:
            self.tap("start", names=list(names), edition=edition, **options)
            if dealt:
                self.tap("dealt_by_hand")

    @property
    def sheet(self):
        return self.match.sheet

    @property
    def cards(self):
        return self.match.account

    def tap(self, name, /, **fields):
        tap, at = read_tap(name, fields)[0], self.match.next_serial
        if name == "start":
            self.match.say("New match", tap.new_sheet(self.sheet, self.cards, at))
        else:
            sheet = self.sheet.draft()
            self.match.say(tap.apply(sheet, self.cards, at), sheet)

    def refuses(self, why, name, /, **fields):
        with pytest.raises(TapRefused, match=why):
            self.tap(name, **fields)

    def launch(self, cause, cards, wanted=0, **fields):
        self.match.record(Launch(self.match.next_serial, cause, cards, wanted or cards, **fields))

    def press(self, *counts, wanted=0):
        """Returns who owed each press."""
        payers = []
        for cards in counts:
            payers.append(next((debt.player for debt in self.cards.owed()), None))
            self.launch(Cause.DRAW, cards, wanted)
        return payers

    def thrown(self, *counts, doubt=False):
        """Each count comes out for whoever is next due cards."""
        for cards in counts:
            due = self.cards.due()[0]
            round = None if due.purpose == "missing" else self.sheet.round_id
            self.launch(Cause.DUE, cards, due.short, round=round, due=due.key, doubt=("pair",) * doubt)

    def resume(self, cards):
        due = self.cards.due()[0]
        self.tap("resume", id=due.key, count=cards, due=due.short)

    def undo(self):
        self.match.undo()

    def redo(self):
        self.match.redo()

    def owed(self):
        return [(debt.player, debt.left) for debt in self.cards.owed()]

    def due(self):
        return [(due.player, due.short) for due in self.cards.due()]

    def forced_cards(self):
        return [self.cards.debts.luck.cards_of.get(player, 0) for player in range(len(self.sheet.players))]

    def count(self, winner):
        self.tap("end_round")
        self.tap("went_out", player=winner)

    def win(self, winner, points):
        self.count(winner)
        self.tap("type_points", player=self.sheet.left_of(winner)[0], points=points, was=0)
        self.tap("score")
