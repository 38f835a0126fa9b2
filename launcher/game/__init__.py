"""The card game as pure, seeded logic. Public: the names in `__all__`.

Read `round.py` first. A `Round` takes players' moves (`moves.py`). When somebody must draw, it asks for a press or a
deal, and is told how many cards came: it never talks to a launcher. `effects.py` says what each card does, `rules.py`
what the players have agreed on, and a `Match` adds up the rounds.
"""

from launcher.game.bots import Bot
from launcher.game.cards import DEFAULT_EDITION, EDITIONS, POINTS, Card, Colour, Kind, deck
from launcher.game.match import Match
from launcher.game.moves import (
    CallUno,
    Catch,
    Deal,
    Draw,
    Event,
    IllegalMove,
    Move,
    NameColour,
    Pass,
    Play,
    Press,
)
from launcher.game.round import Round
from launcher.game.rules import Action, Custom, Rules

__all__ = [
    "DEFAULT_EDITION", "EDITIONS", "POINTS", "Action", "Bot", "CallUno", "Card", "Catch", "Colour", "Custom",
    "Deal", "Draw", "Event", "IllegalMove", "Kind", "Match", "Move", "NameColour", "Pass", "Play", "Press",
    "Round", "Rules", "deck",
]  # fmt: skip
