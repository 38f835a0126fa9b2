"""What people said about a round's cards. Undo takes it back. `at` is the serial of the tap."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum

from launcher.table.match.deck import Penalty


class Whom(StrEnum):
    ONE = "one"
    OTHERS = "others"
    EVERYONE = "everyone"


@dataclass(frozen=True)
class Seats:
    """Who is at the table from now on, and whether they are playing."""

    at: int
    order: tuple[int, ...] = ()  # going left, with the dealer last
    counting: bool = False
    went_out: int | None = None
    match_is_on: bool = False  # it has begun, and nobody has won


@dataclass(frozen=True)
class Deal:
    """The whole deck is loaded, and the table is to deal it."""

    at: int


@dataclass(frozen=True)
class ByHand:
    """Everybody has a whole hand, and the first card is up."""

    at: int


@dataclass(frozen=True)
class StillDue:
    """Somebody has counted, and lacks this many."""

    at: int
    due: str
    cards: int


@dataclass(frozen=True)
class Hit:
    """A card makes these players press, in this order."""

    at: int
    penalty: Penalty
    under: int  # the player under whose name it was tapped
    players: tuple[int, ...]
    presses: int
    whom: Whom
    stack: int = 0  # where hits stack: how many cards it makes with those under it. `presses` is their sum.


@dataclass(frozen=True)
class LetOff:
    """A player has already pressed for a hit. With no player, the hit was tapped by mistake."""

    at: int
    hit: int
    player: int | None = None


@dataclass(frozen=True)
class TurnedRound:
    """A hit on the whole table has been going round the other way."""

    at: int
    hit: int


@dataclass(frozen=True)
class Taken:
    """The cards that were nobody's go towards those that are due under a key. With none, they stay in play."""

    at: int
    due: str | None = None


@dataclass(frozen=True)
class PutBack:
    """The cards that were nobody's are in the hopper again."""

    at: int
    only_the_test: bool = False  # those of test throws, as others may be in somebody's hand
    brought_forward: bool = False  # then some may be the last round's, which this one has not counted


Statement = Seats | Deal | ByHand | StillDue | Hit | LetOff | TurnedRound | Taken | PutBack


def brought_forward(statements: Iterable[Statement], since: int) -> Iterator[Statement]:
    """For a round whose hands flew early. It reads what has happened since, so it must hear where those cards went."""
    for one in statements:
        if one.at > since and isinstance(one, Taken):
            yield Taken(one.at)
        elif one.at > since and isinstance(one, PutBack):
            yield replace(one, brought_forward=True)
