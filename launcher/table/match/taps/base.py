"""What all taps have in common."""

from dataclasses import dataclass
from typing import ClassVar

from launcher.table.match.cards.account import Account
from launcher.table.match.scoresheet import Scoresheet


class TapRefused(Exception):
    """The tap can't be taken. The message is for the person who tapped."""


@dataclass(frozen=True)
class Tap:
    """Its fields are the keys of the request.

    They name what it was aimed at, and it is refused if that is gone.
    """

    # For a tap that would count twice if it were taken twice: for how long the same tap is taken
    # for a repeat, from the same phone and from another.
    double_tap_seconds: ClassVar[float] = 0
    together_seconds: ClassVar[float] = 0
    takes_back: ClassVar[bool] = False  # after it, to tap the same thing again is no repeat


@dataclass(frozen=True)
class SheetTap(Tap):
    needs_a_match: ClassVar[bool] = True

    def apply(self, sheet: Scoresheet, cards: Account, at: int) -> str | None:
        """Change the draft, or raise TapRefused. `cards` is only to read. `at` is the tap's serial.

        Returns the words for Undo, or None if it is no step.
        """
        raise NotImplementedError


def seated(sheet: Scoresheet, player: int) -> str:
    """The name of a player who must be at the table."""
    if player not in sheet.seating:
        raise TapRefused("That player is not at the table.")
    return sheet.name(player)
