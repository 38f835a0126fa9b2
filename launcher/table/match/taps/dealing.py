"""Taps that begin a round, and that see to cards which are due or nobody's."""

from dataclasses import dataclass

from launcher.common import text
from launcher.table.match.cards import said
from launcher.table.match.cards.account import Account
from launcher.table.match.cards.dues import Due
from launcher.table.match.cards.opening import RoundStage
from launcher.table.match.scoresheet import Scoresheet
from launcher.table.match.taps.base import SheetTap, TapRefused, seated


@dataclass(frozen=True)
class ChooseDealer(SheetTap):
    player: int

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        name = seated(sheet, self.player)
        _check_undealt(cards)
        sheet.dealer = self.player
        return f"{name} deals"


@dataclass(frozen=True)
class StartDeal(SheetTap):
    """It also takes over a deal that the button has begun."""

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        if not (cards.stage is RoundStage.DEAL and cards.to_hold()):
            _check_undealt(cards)
        sheet.said.append(said.Deal(at))
        return "The deal"


@dataclass(frozen=True)
class DealtByHand(SheetTap):
    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        if cards.stage is RoundStage.PLAY and cards.by_button:
            return None
        if cards.stage is not RoundStage.DEAL:
            _check_undealt(cards)
        sheet.said.append(said.ByHand(at))
        return "Dealt by hand"


@dataclass(frozen=True)
class Redeal(SheetTap):
    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        sheet.begin_round(cards.gathered(at))
        return "Deal again"


@dataclass(frozen=True)
class ResumeThrow(SheetTap):
    """Throw `count` more, at the next press. With 0, the player has them all."""

    id: str
    count: int
    due: int  # as the phone showed it

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        due = _still_due(cards, self.id)
        if self.due != due.short:
            raise TapRefused(f"It is now {text.count(due.short, 'card')} due, so that tap did not count.")
        if not 0 <= self.count <= (most := due.count + due.earlier):
            raise TapRefused(f"Choose 0 to {most} cards.")
        if self.count == due.short and not due.in_doubt:
            return None
        sheet.said.append(said.StillDue(at, due.key, self.count))
        return (
            f"Throw {self.count}{_for_whom(sheet, due)}"
            if self.count
            else f"No more cards{_for_whom(sheet, due)}"
        )


@dataclass(frozen=True)
class NobodysTap(SheetTap):
    count: int  # of the cards that are nobody's, as the phone showed it
    needs_a_match = False

    def _counted(self, cards: Account) -> str:
        if not self.count or self.count != cards.nobodys():
            raise TapRefused("That number of cards has just changed, so that tap did not count. Look again.")
        return text.count(self.count, "card")


@dataclass(frozen=True)
class TakeCards(NobodysTap):
    id: str | None  # of the cards that they go towards. With None, whoever has them keeps them.

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        counted = self._counted(cards)
        due = None if self.id is None else _still_due(cards, self.id)
        sheet.said.append(said.Taken(at, self.id))
        if due:
            return f"Keep {text.count(min(self.count, due.short), 'card')}{_for_whom(sheet, due)}"
        return f"Keep {counted}"


@dataclass(frozen=True)
class PutCardsBack(NobodysTap):
    only_the_test: bool = False

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str:
        counted = self._counted(cards)
        if self.only_the_test:
            counted = text.count(cards.test_cards, "card")
        sheet.said.append(said.PutBack(at, self.only_the_test))
        return f"Put back {counted}"


def _still_due(cards: Account, key: str) -> Due:
    due = next((due for due in (*cards.due(), *cards.to_hold()) if due.key == key), None)
    if due is None:
        raise TapRefused("Those cards are no longer due, so that tap did not count.")
    return due


def _for_whom(sheet: Scoresheet, due: Due) -> str:
    return "" if due.player is None else f" for {sheet.name(due.player)}"


def _check_undealt(cards: Account) -> None:
    if cards.stage is not RoundStage.SHUFFLE:
        raise TapRefused("This round is already dealt.")
    if not cards.seats.match_is_on:
        raise TapRefused("The match is over.")
