"""Taps about the presses that cards force."""

from dataclasses import dataclass

from launcher.game.effects import spares_player
from launcher.game.rules import Action
from launcher.protocol import MAX_PRESSES
from launcher.table.match.cards import said
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.debts import Debt
from launcher.table.match.cards.opening import RoundStage
from launcher.table.match.cards.said import Whom
from launcher.table.match.deck import Penalty, penalties
from launcher.table.match.scoresheet import HouseCard, Scoresheet
from launcher.table.match.taps.base import SheetTap, TapRefused, seated

MAX_DEBTS = 40
MAX_HOUSE_CARDS = 3


@dataclass(frozen=True)
class Force(SheetTap):
    """A card hits `player`. One that hits the whole table was played by `player`.

    Where hits stack, it also brings the stack that somebody has yet to press for.
    """

    card: Penalty
    player: int
    house: HouseCard | None = None
    double_tap_seconds = 2
    together_seconds = 2

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        name = seated(sheet, self.player)
        if cards.stage is not RoundStage.PLAY:
            raise TapRefused("Deal the cards first.")
        presses, whom = self._demand(sheet)
        everyone = sheet.left_of(self.player)
        hit = {Whom.ONE: [self.player], Whom.OTHERS: everyone[:-1], Whom.EVERYONE: everyone}[whom]
        if len(cards.debts.all) + len(hit) > MAX_DEBTS:
            raise TapRefused("Too many presses are owed. Make some, or cancel some.")
        stack = int(sheet.rules.hits_stack and self.card.can_stack)
        if stack and (passed_on := cards.debts.open_stack()):
            presses, stack = presses + passed_on.left, stack + passed_on.stack
        sheet.said.append(said.Hit(at, self.card, self.player, tuple(hit), presses, whom, stack))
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
    tap: int  # the serial of the tap that played the card

    def _debts(self, cards: Account) -> list[Debt]:
        debts = cards.debts.of(self.tap)
        if not debts:
            raise TapRefused("Nothing is owed for that card any more, so that tap did not count.")
        return debts


@dataclass(frozen=True)
class AlreadyPressed(DebtTap):
    player: int

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        name = seated(sheet, self.player)
        debt = next((debt for debt in self._debts(cards) if debt.player == self.player and debt.left), None)
        if debt is None:
            raise TapRefused(f"{name} no longer owes that, so that tap did not count.")
        sheet.said.append(said.LetOff(at, self.tap, self.player))
        return f"{name} already pressed"


@dataclass(frozen=True)
class CancelDebt(DebtTap):
    """The card was tapped by mistake. It leaves no cards due, and no mark on the luck of those who still owed it."""

    takes_back = True

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        cancelled = self._debts(cards)
        sheet.said.append(said.LetOff(at, self.tap))
        return f"Cancel {'the stack' if cancelled[0].stack > 1 else cancelled[0].penalty.caption}"


@dataclass(frozen=True)
class OtherWay(DebtTap):
    """A card that hits the whole table has been going round the other way. Whoever played it presses last."""

    rightwards: bool

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        hit = self._debts(cards)
        if self.rightwards == hit[0].rightwards:
            return None
        sheet.said.append(said.TurnedRound(at, self.tap))
        return f"Going {'right' if self.rightwards else 'left'}"
