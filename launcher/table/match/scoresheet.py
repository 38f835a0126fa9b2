"""All that people have said: who is playing, the scores, and what they said of this round's cards. Pure.

A player's number is their place in `players`, and never changes. `seating` says who sits where now.
"""

from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Self

from launcher.game.rules import Rules
from launcher.table.match.cards.happened import RoundId
from launcher.table.match.cards.opening import Opening
from launcher.table.match.cards.said import Seats, Statement, Whom, brought_forward
from launcher.table.match.deck import faces
from launcher.table.names import isolated


class Progress(StrEnum):
    UNCOUNTED = "uncounted"
    COUNTING = "counting"
    COUNTED = "counted"


@dataclass(frozen=True)
class Player:
    name: str
    identity: str  # from the name that they joined under: an Undo may give their number to somebody else


@dataclass(frozen=True)
class HouseCard:
    """What the table wrote on a Customizable card."""

    presses: int
    whom: Whom


@dataclass
class Hand:
    """What one player holds at the end of a round."""

    player: int
    cards: list[str] = field(default_factory=list)
    typed: int = 0  # points on top of those of `cards`
    progress: Progress = Progress.UNCOUNTED
    counted_at: int = 0

    def progress_given(self, grew_at: dict[int, int]) -> Progress:
        """A hand that has grown since it was counted must be looked at again."""
        grew = grew_at.get(self.player, 0) > self.counted_at
        return Progress.COUNTING if grew and self.progress is Progress.COUNTED else self.progress


@dataclass
class RoundCount:
    dealer: int
    hands: list[Hand]
    winner: int | None = None
    points: int = 0  # of the losing hands. `Scoresheet.add_up` keeps it.

    def losing(self) -> list[Hand]:
        return [hand for hand in self.hands if hand.player != self.winner]

    def hand_of(self, player: int | None) -> Hand | None:
        return next((hand for hand in self.hands if hand.player == player), None)


@dataclass
class Scoresheet:
    """With no players, no match has begun. Change only a `draft`.

    Sheets share their scored rounds, so that a tap costs the same however many there are. Before you change one,
    call `unshare_round`.
    """

    id: int = 0
    players: list[Player] = field(default_factory=list)  # also those who have left: their scores are kept
    seating: list[int] = field(default_factory=list)  # each on the left of the one before
    edition: str = ""
    all_hit_spares_player: bool = False
    dealer: int = 0
    rounds: list[RoundCount] = field(default_factory=list)
    count: RoundCount | None = None  # of the round in play; it outlasts a return to the game
    counting: bool = False
    counted_for: int | None = None  # who had gone out when that count was left
    house_cards: list[HouseCard] = field(default_factory=list)
    opening: Opening = field(default_factory=Opening)  # of the round in play
    said: list[Statement] = field(default_factory=list)  # since then

    def draft(self) -> Self:
        lists = {name: list(value) for name, value in vars(self).items() if isinstance(value, list)}
        return replace(self, count=deepcopy(self.count), **lists)  # type: ignore[arg-type]

    @property
    def rules(self) -> Rules:
        return Rules(self.edition, all_hit_spares_player=self.all_hit_spares_player)

    @property
    def round_id(self) -> RoundId:
        return RoundId(self.id, len(self.rounds))

    def name(self, player: int) -> str:
        """For a sentence."""
        return isolated(self.players[player].name)

    def left_of(self, player: int) -> list[int]:
        """Everyone at the table, going left from `player`, who comes last."""
        place = self.seating.index(player) + 1
        return self.seating[place:] + self.seating[:place]

    def seats(self, at: int) -> Seats:
        """What the account of cards needs to know of this sheet."""
        if not self.players:
            return Seats(at)
        went_out = self.count.winner if self.count and self.counting else None
        return Seats(at, tuple(self.left_of(self.dealer)), self.counting, went_out, self.winner() is None)

    def begin_round(self, opening: Opening) -> None:
        self.count, self.counting, self.counted_for = None, False, None
        self.opening = opening
        self.said = [self.seats(opening.at), *brought_forward(self.said, opening.at)]

    # Scores

    def hand_points(self, hand: Hand) -> int:
        return hand.typed + sum(faces(self.edition)[card].points for card in hand.cards)

    def add_up(self, count: RoundCount) -> None:
        count.points = sum(map(self.hand_points, count.losing()))

    def unshare_round(self, number: int) -> None:
        self.rounds[number - 1] = deepcopy(self.rounds[number - 1])

    def scores(self) -> list[int]:
        scores = [0] * len(self.players)
        for count in self.rounds:
            scores[count.winner or 0] += count.points
        return scores

    def winning_round(self) -> int | None:
        """The number of the round in which somebody first reached the target. A correction can move it."""
        if max(self.scores(), default=0) < Rules.target:
            return None
        totals: Counter[int | None] = Counter()
        for number, count in enumerate(self.rounds, 1):
            totals[count.winner] += count.points
            if totals[count.winner] >= Rules.target:
                return number
        return None

    def winner(self) -> int | None:
        number = self.winning_round()
        return self.rounds[number - 1].winner if number else None
