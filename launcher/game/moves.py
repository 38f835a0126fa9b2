"""What goes into a round, and what comes out. Players are seat numbers, counted to the left from 0."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from launcher.game.cards import Card, Colour


class IllegalMove(ValueError):
    """The move was refused and nothing changed. The message tells a player why."""


@dataclass(frozen=True, slots=True)
class Play:
    player: int
    card: Card
    colour: Colour | None = None  # for a wild card
    target: int | None = None  # for a card that is aimed
    uno: bool = False  # call it in the same breath


@dataclass(frozen=True, slots=True)
class Draw:
    """Press the launcher instead of playing: once, or for the whole of `Round.stack`."""

    player: int


@dataclass(frozen=True, slots=True)
class Pass:
    """Decline the one more card after a Skip or Reverse."""

    player: int


@dataclass(frozen=True, slots=True)
class NameColour:
    """Answer a wild first card."""

    player: int
    colour: Colour
    target: int | None = None


@dataclass(frozen=True, slots=True)
class CallUno:
    player: int


@dataclass(frozen=True, slots=True)
class Catch:
    player: int
    target: int


Move = Play | Draw | Pass | NameColour | CallUno | Catch


@dataclass(frozen=True, slots=True)
class Press:
    """The round asks for one press."""

    player: int
    left: int = 1  # this one included
    until_cards: bool = False  # the first press that fires is the last


@dataclass(frozen=True, slots=True)
class Deal:
    """The round asks for the cards that a press cut short still owes."""

    player: int
    count: int


class Event(NamedTuple):
    """One line of a round's log. docs/game.md lists the fields of each."""

    name: Literal[
        "turned_up", "loaded", "played", "named", "discarded", "skipped", "reversed", "traded", "text",
        "owes", "under_fire", "pressed", "dealt", "nothing_left", "passed", "uno", "caught", "won",
        "may_stack", "stacked",
    ]  # fmt: skip
    player: int
    cards: tuple[Card, ...] = ()
    number: int = 0
    target: int | None = None
    colour: Colour | None = None
