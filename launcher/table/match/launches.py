"""A draw of the real button, and what it means for the scoresheet. It can't be undone."""

from dataclasses import dataclass

from launcher.table.match.scoresheet import Debt, Purpose, RoundStage, Scoresheet, Throw


@dataclass(frozen=True)
class ButtonPress:
    """Somebody pressed the real button while a round was being played."""

    serial: int
    cards: int
    wanted: int
    doubt: bool = False

    def apply(self, sheet: Scoresheet) -> None:
        if sheet.stage is RoundStage.SHUFFLE:
            return
        sheet.presses += 1
        sheet.cards += self.cards
        sheet.biggest = max(sheet.biggest, self.cards)
        debt = next(iter(sheet.owed()), None)
        if debt:
            self._pay(sheet, debt)
        elif nameless := [
            one for one in sheet.due() if one.purpose is Purpose.MISSING and one.player is None
        ]:
            # The table gave the button back, as nobody was looking at the page.
            if not self.cards:
                return  # the same person has tried again
            for throw in nameless:
                throw.waived = True  # play has moved on
        if self.cards < self.wanted:
            self._cut_short(sheet, debt)

    def _pay(self, sheet: Scoresheet, debt: Debt) -> None:
        drawn = max(self.cards, self.wanted)
        sheet.credit(debt, -1)
        debt.drawn.append(drawn)
        sheet.credit(debt, 1)
        debt.left = 0 if drawn and debt.penalty.effect.until_cards else debt.left - 1
        if drawn:
            sheet.count_again(debt.player)

    def _cut_short(self, sheet: Scoresheet, debt: Debt | None) -> None:
        """The press counts as made, and its missing cards are due."""
        sheet.throws = [one for one in sheet.throws if one.purpose is not Purpose.MISSING or sheet.short(one)]
        sheet.throws.append(
            Throw(
                self.serial,
                Purpose.MISSING,
                debt.player if debt else None,
                self.wanted - self.cards,
                account_of(self.serial),
                card=debt.id if debt else None,
                earlier=self.cards,
                doubts_settled=-1 if self.doubt else 0,  # the press itself is one doubt
            )
        )


def account_of(throw: int) -> str:
    """The account of a throw that has one to itself."""
    return f"throw {throw}"
