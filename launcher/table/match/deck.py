"""The cards as the scoresheet sees them: colours don't matter."""

from collections import Counter
from collections.abc import Mapping
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from launcher.game.cards import Kind, deck
from launcher.game.effects import EFFECTS, MISSED_UNO, STACKING, Effect

DECK_SIZE = len(deck())

# These names are in the saved match and in the page. A number card goes by its number.
NAMES = {
    Kind.SKIP: "skip",
    Kind.REVERSE: "reverse",
    Kind.HIT_1: "hit1",
    Kind.HIT_2: "hit2",
    Kind.DISCARD_ALL: "discard",
    Kind.TRADE_HANDS: "trade",
    Kind.WILD: "wild",
    Kind.ATTACK: "attack",
    Kind.CUSTOM: "custom",
    Kind.HIT_4: "hit4",
    Kind.HIT_FIRE: "hitfire",
    Kind.ALL_HIT: "allhit",
}


class Face(NamedTuple):
    """All the cards of a deck that look alike but for their colour."""

    kind: Kind
    title: str
    points: int
    copies: int


@cache
def faces(edition: str) -> Mapping[str, Face]:
    """Each face of an edition by name, the cheapest first."""
    copies = Counter(
        (card.points, NAMES.get(card.kind, str(card.number)), card.kind) for card in deck(edition)
    )
    return {
        name: Face(kind, name if kind is Kind.NUMBER else _title(kind), points, count)
        for (points, name, kind), count in sorted(copies.items())
    }


def _title(kind: Kind) -> str:
    return "Custom" if kind is Kind.CUSTOM else kind.removeprefix("Wild ")


class Penalty(StrEnum):
    """What can make a player press."""

    HIT_1 = NAMES[Kind.HIT_1]
    HIT_2 = NAMES[Kind.HIT_2]
    HIT_4 = NAMES[Kind.HIT_4]
    ATTACK = NAMES[Kind.ATTACK]
    HIT_FIRE = NAMES[Kind.HIT_FIRE]
    ALL_HIT = NAMES[Kind.ALL_HIT]
    MISSED_UNO = "uno"
    CUSTOM = NAMES[Kind.CUSTOM]

    @property
    def effect(self) -> Effect:
        return MISSED_UNO if self is Penalty.MISSED_UNO else EFFECTS[Kind[self.name]]

    @property
    def can_stack(self) -> bool:
        return self is not Penalty.MISSED_UNO and Kind[self.name] in STACKING

    @property
    def caption(self) -> str:
        return "Missed UNO" if self is Penalty.MISSED_UNO else _title(Kind[self.name])


def penalties(edition: str) -> list[Penalty]:
    """Those of an edition. A table may make up a card of its own with any deck."""
    return [one for one in Penalty if one in faces(edition) or one in (Penalty.MISSED_UNO, Penalty.CUSTOM)]
