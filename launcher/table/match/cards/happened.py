"""What happened at the launcher. No Undo takes it back. `at` is its serial in the match."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple


class RoundId(NamedTuple):
    """Later rounds, and the rounds of later matches, compare as greater."""

    match: int
    scored: int  # the rounds before it


class Cause(StrEnum):
    DRAW = "draw"  # a press of the button
    HOLD = "hold"  # in game mode: a hand that the button dealt
    OWED = "owed"  # in game mode: the button made up its last launch
    DUE = "due"  # the table asked for cards that were due
    TEST = "test"
    PROGRAM = "program"  # another client asked
    UNHEARD = "unheard"  # the launcher's total grew while the table was not listening


@dataclass(frozen=True)
class Launch:
    at: int
    cause: Cause
    cards: int
    wanted: int = 0
    round: RoundId | None = None  # for a hand: the round that it was dealt for
    due: str = ""  # the key of the cards that the table asked for
    doubt: tuple[str, ...] = ()  # the launcher's reasons
    fault: str = ""  # the code that cut it short
    no_sensor: bool = False  # then every count is an estimate, and people know it
    in_hopper: int | None = None  # for a hand that the table dealt: the count that the page showed before it


@dataclass(frozen=True)
class PulledOut:
    """A card that the button owed was pulled out of a jam. It is the player's."""

    at: int


@dataclass(frozen=True)
class LidOpened:
    at: int


@dataclass(frozen=True)
class HopperCounted:
    at: int
    cards: int | None  # None: somebody reloaded, and did not count
    typed: bool = True  # and not just found in the launcher's status


Happening = Launch | PulledOut | LidOpened | HopperCounted
