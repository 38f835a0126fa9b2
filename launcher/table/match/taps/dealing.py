"""Taps that begin a round, and that see to cards which are due."""

from dataclasses import dataclass

from launcher.common import text
from launcher.table.match.scoresheet import Ids, RoundStage, Scoresheet
from launcher.table.match.taps.base import SheetTap, TapRefused, seated


@dataclass(frozen=True)
class ChooseDealer(SheetTap):
    player: int

    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        name = seated(sheet, self.player)
        _check_undealt(sheet)
        sheet.dealer = self.player
        return f"{name} deals"


@dataclass(frozen=True)
class StartDeal(SheetTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        _check_undealt(sheet)
        _deal(sheet, ids)
        return "The deal"


@dataclass(frozen=True)
class DealtByHand(SheetTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        if sheet.stage is not RoundStage.DEAL:
            _check_undealt(sheet)
            _deal(sheet, ids)
        for throw in sheet.due():
            throw.waived = True
        sheet.notice, sheet.strays = "", 0
        return "Dealt by hand"


@dataclass(frozen=True)
class Redeal(SheetTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> str:
        sheet.clear_round(shuffle=next(ids))
        return "Deal again"


@dataclass(frozen=True)
class PauseThrow(SheetTap):
    def apply(self, sheet: Scoresheet, ids: Ids) -> None:
        sheet.paused = bool(sheet.due())


@dataclass(frozen=True)
class ResumeThrow(SheetTap):
    """Throw `count` more, at the next press. With 0, the player has them all."""

    id: int
    count: int
    due: int  # as the phone showed it

    def apply(self, sheet: Scoresheet, ids: Ids) -> str | None:
        throw = next((throw for throw in sheet.due() if throw.id == self.id), None)
        if throw is None:
            raise TapRefused("Those cards are no longer due, so that tap did not count.")
        short, most = sheet.short(throw), throw.count + throw.earlier
        if self.due != short:
            raise TapRefused(f"It is now {text.count(short, 'card')} due, so that tap did not count.")
        if not 0 <= self.count <= most:
            raise TapRefused(f"Choose 0 to {most} cards.")
        sheet.paused = False
        whom = "" if throw.player is None else f" for {sheet.name(throw.player)}"
        if not self.count:
            throw.waived = True
            return f"No more cards{whom}"
        if self.count == short and not sheet.in_doubt(throw):
            return None
        throw.correction += short - self.count
        throw.doubts_settled = sheet.flown(throw.account).doubts
        return f"Throw {self.count}{whom}"


@dataclass(frozen=True)
class DismissNotice(SheetTap):
    notice: str

    def apply(self, sheet: Scoresheet, ids: Ids) -> None:
        if sheet.to_read() and sheet.to_read() != self.notice:
            raise TapRefused("There is more to read now. Look again.")
        sheet.notice, sheet.strays = "", 0


def _deal(sheet: Scoresheet, ids: Ids) -> None:
    sheet.stage, sheet.paused = RoundStage.DEAL, False
    for player in (*sheet.left_of(sheet.dealer), None):
        sheet.deal_in(player, ids)


def _check_undealt(sheet: Scoresheet) -> None:
    if sheet.stage is not RoundStage.SHUFFLE:
        raise TapRefused("This round is already dealt.")
    if sheet.winner() is not None:
        raise TapRefused("The match is over.")
