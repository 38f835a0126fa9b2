"""Where an account begins."""

from dataclasses import dataclass, field
from enum import StrEnum

from launcher.table.match.cards.debts import Debts
from launcher.table.match.cards.dues import Due
from launcher.table.match.cards.hopper import Hopper


class RoundStage(StrEnum):
    SHUFFLE = "shuffle"
    DEAL = "deal"
    PLAY = "play"


@dataclass(frozen=True)
class Opening:
    """What is brought forward from all that came up to the serial `at`, so that none of it is read again.

    When the cards are gathered in, that is only the hopper and the luck. The rest is for an account that begins in
    mid-round: one from an older file, or one that has grown too long.
    """

    at: int = 0
    hopper: Hopper = field(default_factory=Hopper)
    debts: Debts = field(default_factory=Debts)
    stage: RoundStage = RoundStage.SHUFFLE
    dues: tuple[Due, ...] = ()
    strays: int = 0
