"""What all taps have in common."""

from dataclasses import dataclass
from typing import ClassVar

from launcher.table.match.scoresheet import Ids, Scoresheet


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
    def apply(self, sheet: Scoresheet, ids: Ids) -> str | None:
        """Change the sheet, or raise TapRefused. Returns the words for Undo, or None if it is no step."""
        raise NotImplementedError


def seated(sheet: Scoresheet, player: int) -> str:
    """The name of a player who must be at the table."""
    if player not in sheet.seating:
        raise TapRefused("That player is not at the table.")
    return sheet.name(player)
