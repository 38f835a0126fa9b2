"""A number of cards that somebody is to have, and how many of them they have got."""

from dataclasses import dataclass
from enum import StrEnum

FIRST_CARD = "first card"
NEXT_ROUND = "next round"


class Purpose(StrEnum):
    HAND = "hand"
    FIRST_CARD = "first"
    MISSING = "missing"  # from a draw that was cut short
    NONE = "none"  # the cards flew for something that is not part of this round


def hand_key(identity: str) -> str:
    return f"hand of {identity}"


def draw_key(at: int) -> str:
    return f"draw {at}"


@dataclass
class Due:
    """A launch names it by its key, which stays the same through any Undo."""

    key: str
    purpose: Purpose = Purpose.NONE
    player: int | None = None
    count: int = 0
    flown: int = 0
    correction: int = 0  # what people say that they have, less what flew
    in_doubt: bool = False  # a launch was not sure of its count, and nobody has counted since
    by_hold: bool = False  # a hand that its player is to hold the button for
    played: bool = False  # the round has gone on since it flew, so it may be any size by now
    hit: int | None = None  # for missing cards: what the press was for
    earlier: int = 0  # for missing cards: those that the press did throw

    @property
    def got(self) -> int:
        return self.flown + self.correction

    @property
    def short(self) -> int:
        return max(0, self.count - self.got)

    def still_lacks(self, cards: int) -> None:
        self.correction += self.short - cards
        self.in_doubt = False
