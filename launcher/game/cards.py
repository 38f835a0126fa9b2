"""The cards: their kinds, their points, and the deck of each edition."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

__all__ = ["DEFAULT_EDITION", "EDITIONS", "EDITION_SIGNS", "POINTS", "Card", "Colour", "Kind", "deck"]


class Colour(StrEnum):
    BLUE = "Blue"
    GREEN = "Green"
    RED = "Red"
    YELLOW = "Yellow"


class Kind(StrEnum):
    """What a card is. The value is its name at the table."""

    NUMBER = "Number"
    SKIP = "Skip"
    REVERSE = "Reverse"
    HIT_1 = "Hit 1"
    HIT_2 = "Hit 2"
    DISCARD_ALL = "Discard All"
    TRADE_HANDS = "Trade Hands"
    WILD = "Wild"
    ATTACK = "Wild Attack-Attack"
    CUSTOM = "Wild Customizable"
    HIT_4 = "Wild Hit 4"
    HIT_FIRE = "Wild Hit-Fire"
    ALL_HIT = "Wild All Hit"

    @property
    def wild(self) -> bool:
        return self.startswith("Wild")


# A number card is worth its face.
POINTS: Mapping[Kind, int] = {
    Kind.SKIP: 20,
    Kind.REVERSE: 20,
    Kind.HIT_1: 20,  # no source gives its points, so it has those of Hit 2
    Kind.HIT_2: 20,
    Kind.DISCARD_ALL: 30,
    Kind.TRADE_HANDS: 30,
    Kind.WILD: 50,
    Kind.ATTACK: 50,
    Kind.CUSTOM: 50,
    Kind.HIT_4: 40,
    Kind.HIT_FIRE: 50,
    Kind.ALL_HIT: 50,
}

_SHARED = {Kind.NUMBER: 72, Kind.SKIP: 8, Kind.HIT_2: 8, Kind.WILD: 4}

# How many cards of each kind an edition has, all colours together.
EDITIONS: Mapping[str, Mapping[Kind, int]] = {
    "2020": _SHARED | {Kind.REVERSE: 4, Kind.DISCARD_ALL: 8, Kind.ATTACK: 4, Kind.CUSTOM: 3, Kind.HIT_4: 1},
    "2010": _SHARED | {Kind.REVERSE: 8, Kind.DISCARD_ALL: 8, Kind.ATTACK: 4},
    "1999": _SHARED
    | {Kind.REVERSE: 8, Kind.DISCARD_ALL: 4, Kind.TRADE_HANDS: 4, Kind.ALL_HIT: 2, Kind.HIT_FIRE: 2},
    "mega": _SHARED | {Kind.REVERSE: 4, Kind.DISCARD_ALL: 8, Kind.ATTACK: 4, Kind.HIT_1: 4},
}
DEFAULT_EDITION = "2020"


class EditionSigns(NamedTuple):
    """How people can tell their edition by looking through its cards."""

    title: str
    has: tuple[Kind, ...]
    lacks: tuple[Kind, ...] = ()  # for an edition with no card of its own

    @property
    def note(self) -> str:
        has, lacks = ([kind.removeprefix("Wild ") for kind in kinds] for kinds in (self.has, self.lacks))
        return f"has {', '.join(has)}" + (f", but no {' or '.join(lacks)}" if lacks else "")


EDITION_SIGNS: Mapping[str, EditionSigns] = {
    "2020": EditionSigns("2020", (Kind.CUSTOM, Kind.HIT_4)),
    "2010": EditionSigns("2010", (Kind.ATTACK,), lacks=(Kind.HIT_1, Kind.HIT_4)),
    "1999": EditionSigns("1999", (Kind.TRADE_HANDS, Kind.ALL_HIT, Kind.HIT_FIRE)),
    "mega": EditionSigns("Mega Hit", (Kind.HIT_1,)),
}


class Card(NamedTuple):
    kind: Kind
    colour: Colour | None = None  # None on a wild card
    number: int = 0  # the face of a number card, or which Customizable this is, from 1

    @property
    def points(self) -> int:
        return POINTS.get(self.kind, self.number)

    def __str__(self) -> str:
        if self.colour:
            return f"{self.colour} {self.number or self.kind}"
        return f"{self.kind} {self.number}" if self.number else str(self.kind)


def deck(edition: str = DEFAULT_EDITION) -> list[Card]:
    """The 112 cards of an edition, unshuffled."""
    if edition not in EDITIONS:
        raise ValueError(f"There is no edition {edition!r}. Choose from {', '.join(EDITIONS)}.")
    cards: list[Card] = []
    for kind, count in EDITIONS[edition].items():
        if kind is Kind.NUMBER:
            cards += [Card(kind, colour, face) for colour in Colour for face in range(1, 10)] * (count // 36)
        elif kind is Kind.CUSTOM:
            cards += [Card(kind, None, which) for which in range(1, count + 1)]
        elif kind.wild:
            cards += [Card(kind)] * count
        else:
            cards += [Card(kind, colour) for colour in Colour] * (count // 4)
    return cards
