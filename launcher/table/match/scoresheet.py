"""A match with real cards, as far as the page can know it. Pure: no I/O, no clock.

A player's number is their place in `players`, and never changes. `seating` says who sits where now.

Cards are reckoned in two halves. A `Throw` is what the players meant somebody to have, and Undo can take it
back. `Thrown` is what flew, and nothing takes that back. Whoever has less than was meant is due the rest.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from launcher.game.cards import EDITIONS
from launcher.game.effects import spares_player
from launcher.game.match import MAX_PLAYERS, MIN_PLAYERS
from launcher.game.round import HAND
from launcher.game.rules import Rules
from launcher.table.match.deck import Penalty, faces

Ids = Iterator[int]  # fresh numbers, for new debts and throws
MAX_NOTICE = 200


class RoundStage(StrEnum):
    SHUFFLE = "shuffle"
    DEAL = "deal"
    PLAY = "play"


class Whom(StrEnum):
    ONE = "one"
    OTHERS = "others"
    EVERYONE = "everyone"


class Purpose(StrEnum):
    HAND = "hand"
    FIRST_CARD = "first"
    MISSING = "missing"  # from a press that was cut short


class Progress(StrEnum):
    UNCOUNTED = "uncounted"
    COUNTING = "counting"
    COUNTED = "counted"


@dataclass
class PlayerRecord:
    name: str
    identity: str  # from the name that they joined under: an Undo may give their number to somebody else
    presses: int = 0  # forced presses only: the page can't tell whose turn an ordinary one is
    cards: int = 0


@dataclass
class Debt:
    """Presses that one card forces on one player."""

    id: int  # shared by everyone whom the card hits
    penalty: Penalty
    under: int  # the player under whose name it was tapped
    player: int
    left: int  # a debt that is paid stays on the sheet until everyone has pressed for that card
    drawn: list[int] = field(default_factory=list)
    whom: Whom = Whom.ONE
    rightwards: bool = False


@dataclass
class Throw:
    """An exact number of cards that somebody is to have."""

    id: int
    purpose: Purpose
    player: int | None
    count: int
    account: str  # its key among the cards that flew
    card: int | None = None  # for missing cards: the id of the debt that the press paid
    earlier: int = 0  # for missing cards: those that the press did throw
    correction: int = 0  # what people counted, less what the launcher did
    doubts_settled: int = 0
    waived: bool = False  # people need no more


@dataclass(frozen=True)
class Thrown:
    """The cards that flew on one account."""

    cards: int = 0
    doubts: int = 0  # the launches that were not sure of their count
    serial: int = 0  # when it last gained a card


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


@dataclass
class RoundCount:
    dealer: int
    hands: list[Hand]
    winner: int | None = None

    def losing(self) -> list[Hand]:
        return [hand for hand in self.hands if hand.player != self.winner]

    def hand_of(self, player: int | None) -> Hand | None:
        return next((hand for hand in self.hands if hand.player == player), None)


@dataclass
class Scoresheet:
    id: int
    players: list[PlayerRecord]  # also those who have left: their scores are kept
    seating: list[int]  # each on the left of the one before
    edition: str
    all_hit_spares_player: bool = False
    odds: str | None = None  # None: the launcher's own
    dealer: int = 0
    stage: RoundStage = RoundStage.SHUFFLE
    shuffle: int = 0  # changes when the cards are gathered to deal a round again
    rounds: list[RoundCount] = field(default_factory=list)
    count: RoundCount | None = None  # of the round in play; it outlasts a return to the game
    counting: bool = False
    counted_for: int | None = None  # who had gone out when that count was left
    debts: list[Debt] = field(default_factory=list)
    throws: list[Throw] = field(default_factory=list)  # of this round, made or not
    paused: bool = False  # a press throws nothing until somebody says so
    notice: str = ""
    strays: int = 0  # cards that a press threw in the middle of a deal, until somebody has read of them
    house_cards: list[HouseCard] = field(default_factory=list)
    presses: int = 0
    cards: int = 0
    biggest: int = 0
    thrown: Mapping[str, Thrown] = field(default_factory=dict, compare=False)  # lent by the history

    @property
    def rules(self) -> Rules:
        return Rules(self.edition, all_hit_spares_player=self.all_hit_spares_player)

    def name(self, player: int) -> str:
        return self.players[player].name

    def left_of(self, player: int) -> list[int]:
        """Everyone at the table, going left from `player`, who comes last."""
        place = self.seating.index(player) + 1
        return self.seating[place:] + self.seating[:place]

    def owed(self) -> list[Debt]:
        """The debts to pay, in order. Who goes out on a card that hits everyone does not press for it."""
        out = self.count.winner if self.count and self.counting else None
        return [
            debt
            for debt in self.debts
            if debt.left
            and not (
                debt.whom is Whom.EVERYONE
                and debt.player == debt.under == out
                and spares_player(self.rules, went_out=True)
            )
        ]

    def credit(self, debt: Debt, sign: int) -> None:
        """Put a debt's presses down to its player's luck, or with -1 take them off."""
        self.players[debt.player].presses += sign * len(debt.drawn)
        self.players[debt.player].cards += sign * sum(debt.drawn)

    # Who is due cards

    def account(self, player: int | None) -> str:
        """Of a player's hand in this deal, or with None of the first card."""
        whose = "" if player is None else self.players[player].identity
        return f"{self.id}/{len(self.rounds)}/{self.shuffle}/{whose}"

    def deal_in(self, player: int | None, ids: Ids) -> None:
        """Each player has one hand in a round, however often they come and go."""
        purpose, count = (Purpose.FIRST_CARD, 1) if player is None else (Purpose.HAND, HAND)
        if not any((throw.purpose, throw.player) == (purpose, player) for throw in self.throws):
            self.throws.append(Throw(next(ids), purpose, player, count, self.account(player)))

    def flown(self, account: str) -> Thrown:
        return self.thrown.get(account, Thrown())

    def holding(self) -> list[int]:
        """Those who have been thrown cards of this deal, even if it was then undone."""
        return [player for player in self.seating if self.flown(self.account(player)).cards]

    def got(self, throw: Throw) -> int:
        return self.flown(throw.account).cards + throw.correction

    def short(self, throw: Throw) -> int:
        return 0 if throw.waived else max(0, throw.count - self.got(throw))

    def in_doubt(self, throw: Throw) -> bool:
        return self.flown(throw.account).doubts > throw.doubts_settled

    def due(self) -> list[Throw]:
        """The throws to make, in order. A round that is being counted deals nobody in."""
        due = [
            throw
            for throw in self.throws
            if self.short(throw)
            and throw.player in (None, *self.seating)
            and not (self.counting and throw.purpose is Purpose.HAND)
        ]
        return sorted(due, key=lambda throw: throw.purpose is Purpose.FIRST_CARD)

    def next_throw(self) -> Throw | None:
        """What a press is to throw now. After a pause, people have their say first."""
        due = self.due()
        if not due or self.paused or self.winner() is not None:
            return None
        return due[0]

    def whose_cards(self, throw: Throw) -> str:
        return "the cards" if throw.player is None else f"{self.name(throw.player)}'s cards"

    def point_out(self, notice: str) -> None:
        """Add to what people have yet to read, as far as there is room."""
        if notice not in self.notice:
            both = f"{self.notice} {notice}".strip()
            self.notice = both if len(both) <= MAX_NOTICE else notice

    def to_read(self) -> str:
        strays = f"Presses that were not part of the deal threw {self.strays}. Put them back."
        return f"{strays if self.strays else ''} {self.notice}".strip()

    def count_again(self, player: int | None) -> None:
        """A hand that has grown since it was counted must be looked at again."""
        hand = self.count.hand_of(player) if self.count else None
        if hand and hand.progress is Progress.COUNTED:
            hand.progress = Progress.COUNTING

    def settle(self) -> None:
        """Draw the consequences of any change."""
        unpaid = {debt.id for debt in self.debts if debt.left}
        self.debts = [debt for debt in self.debts if debt.id in unpaid]
        if not self.due():
            self.paused = False
            if self.stage is RoundStage.DEAL:
                self.stage = RoundStage.PLAY

    # Scores

    def hand_points(self, hand: Hand) -> int:
        return hand.typed + sum(faces(self.edition)[card].points for card in hand.cards)

    def round_points(self, count: RoundCount) -> int:
        return sum(map(self.hand_points, count.losing()))

    def scores(self) -> list[int]:
        return [
            sum(self.round_points(count) for count in self.rounds if count.winner == player)
            for player in range(len(self.players))
        ]

    def winning_round(self) -> int | None:
        """The number of the round in which somebody first reached the target. A correction can move it."""
        totals: Counter[int | None] = Counter()
        for number, count in enumerate(self.rounds, 1):
            totals[count.winner] += self.round_points(count)
            if totals[count.winner] >= Rules.target:
                return number
        return None

    def winner(self) -> int | None:
        number = self.winning_round()
        return self.rounds[number - 1].winner if number else None

    def luckiest(self) -> list[int]:
        """Those with the fewest cards per forced press, once there is somebody unluckier."""
        rates = {n: one.cards / one.presses for n in self.seating if (one := self.players[n]).presses}
        best = [player for player, rate in rates.items() if rate == min(rates.values())]
        return best if len(best) < len(rates) else []

    def clear_round(self, shuffle: int = 0) -> None:
        self.stage, self.shuffle = RoundStage.SHUFFLE, shuffle
        self.count, self.counting, self.counted_for = None, False, None
        self.debts, self.throws, self.notice, self.strays = [], [], "", 0

    def makes_sense(self) -> bool:
        """Whether a sheet read from a file can be played on."""
        counts = [*self.rounds, *([self.count] if self.count else [])]
        seated = {self.dealer, *(debt.player for debt in self.debts)}
        known = {*self.seating, *(debt.under for debt in self.debts), *(count.dealer for count in counts)}
        known |= {throw.player for throw in self.throws if throw.player is not None}
        known |= {hand.player for count in counts for hand in count.hands}
        return (
            self.edition in EDITIONS
            and MIN_PLAYERS <= len(set(self.seating)) == len(self.seating) <= MAX_PLAYERS
            and seated <= set(self.seating)
            and known <= set(range(len(self.players)))
            and all(debt.left >= 0 for debt in self.debts)
            and all(throw.count > 0 for throw in self.throws)
            and (bool(self.count) or not self.counting)
            and all(count.winner is not None for count in self.rounds)
            and all(count.winner is None or count.hand_of(count.winner) for count in counts)
            and all(set(hand.cards) <= set(faces(self.edition)) for one in counts for hand in one.hands)
        )
