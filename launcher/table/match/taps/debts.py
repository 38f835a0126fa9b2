"""Taps about the presses that cards force."""

from dataclasses import dataclass

from launcher.game.effects import spares_player
from launcher.game.rules import MAX_PRESSES, Action
from launcher.table.match.deck import Penalty, penalties
from launcher.table.match.scoresheet import Debt, HouseCard, Ids, RoundStage, Scoresheet, Whom
from launcher.table.match.taps.base import SheetTap, TapRefused, seated

MAX_DEBTS = 40
MAX_HOUSE_CARDS = 3


@dataclass(frozen=True)
class Force(SheetTap):
    """A card hits `player`. One that hits the whole table was played by `player`."""

    card: Penalty
    player: int
    house: HouseCard | None = None
    double_tap_seconds = 2
    together_seconds = 2

    def apply(self, sheet: Scoresheet, ids: Ids) -> str | None:
        name = seated(sheet, self.player)
        if sheet.stage is not RoundStage.PLAY:
            raise TapRefused("Deal the cards first.")
        presses, whom = self._demand(sheet)
        everyone = sheet.left_of(self.player)
        hit = {Whom.ONE: [self.player], Whom.OTHERS: everyone[:-1], Whom.EVERYONE: everyone}[whom]
        if len(sheet.debts) + len(hit) > MAX_DEBTS:
            raise TapRefused("Too many presses are owed. Make some, or cancel some.")
        id = next(ids)
        sheet.debts += [Debt(id, self.card, self.player, player, presses, whom=whom) for player in hit]
        if self.card is Penalty.CUSTOM and self.house and self.house not in sheet.house_cards:
            sheet.house_cards = [*sheet.house_cards, self.house][-MAX_HOUSE_CARDS:]
        return f"{self.card.caption} {'for' if whom is Whom.ONE else 'by'} {name}"

    def _demand(self, sheet: Scoresheet) -> tuple[int, Whom]:
        if self.card not in penalties(sheet.edition):
            raise TapRefused(f"The {sheet.edition} edition has no such card.")
        if self.card is Penalty.CUSTOM:
            if not self.house or not 1 <= self.house.presses <= MAX_PRESSES:
                raise TapRefused(f"Choose 1 to {MAX_PRESSES} presses.")
            return self.house.presses, self.house.whom
        effect = self.card.effect
        if effect.action is not Action.EVERYONE:
            return effect.presses, Whom.ONE
        return effect.presses, Whom.OTHERS if spares_player(sheet.rules, went_out=False) else Whom.EVERYONE


@dataclass(frozen=True)
class DebtTap(SheetTap):
    tap: int  # the id of the card's debts

    def _debts(self, sheet: Scoresheet) -> list[Debt]:
        debts = [debt for debt in sheet.debts if debt.id == self.tap]
        if not debts:
            raise TapRefused("Nothing is owed for that card any more, so that tap did not count.")
        return debts


@dataclass(frozen=True)
class AlreadyPressed(DebtTap):
    player: int

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        name = seated(sheet, self.player)
        debt = next((debt for debt in self._debts(sheet) if debt.player == self.player and debt.left), None)
        if debt is None:
            raise TapRefused(f"{name} no longer owes that, so that tap did not count.")
        sheet.debts.remove(debt)
        return f"{name} already pressed"


@dataclass(frozen=True)
class CancelDebt(DebtTap):
    """The card was tapped by mistake. It leaves no cards due, and no mark on the luck of those who still owed it."""

    takes_back = True

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        cancelled = self._debts(sheet)
        for debt in cancelled:
            if debt.left:
                sheet.credit(debt, -1)
            sheet.debts.remove(debt)
        sheet.throws = [throw for throw in sheet.throws if throw.card != self.tap]
        return f"Cancel {cancelled[0].penalty.caption}"


@dataclass(frozen=True)
class OtherWay(DebtTap):
    """A card that hits the whole table has been going round the other way. Whoever played it presses last.

    The presses made so far keep their order, so they were those of the players on the other side.
    """

    rightwards: bool

    def apply(self, sheet: Scoresheet, ids: Ids) -> str | None:
        hit = self._debts(sheet)
        if self.rightwards == hit[0].rightwards:
            return None
        others = [debt.player for debt in hit if debt.player != debt.under]
        opposite = dict(zip(others, reversed(others), strict=True))
        for debt in hit:
            sheet.credit(debt, -1)
            debt.player, debt.rightwards = opposite.get(debt.player, debt.player), not debt.rightwards
            sheet.credit(debt, 1)
        for throw in sheet.throws:
            if throw.card == self.tap and throw.player in opposite:
                throw.player = opposite[throw.player]
        return f"Going {'right' if hit[0].rightwards else 'left'}"
