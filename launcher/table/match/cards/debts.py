"""The presses that cards force, and everybody's luck with them."""

from dataclasses import dataclass, field

from launcher.table.match.cards.said import Hit, Seats, Whom
from launcher.table.match.deck import Penalty


@dataclass
class Debt:
    """Presses that one card forces on one player."""

    hit: int  # the serial of its tap, shared by everyone whom the card hits
    penalty: Penalty
    under: int  # the player under whose name it was tapped
    player: int
    left: int  # a debt that is paid stays until everyone has pressed for that card
    drawn: list[int] = field(default_factory=list)
    whom: Whom = Whom.ONE
    rightwards: bool = False
    stack: int = 0  # where hits stack: of how many cards


@dataclass
class Luck:
    """Of the whole match. A player's is of forced presses only: the page can't tell whose turn it is."""

    presses: int = 0
    cards: int = 0
    biggest: int = 0
    presses_of: dict[int, int] = field(default_factory=dict)
    cards_of: dict[int, int] = field(default_factory=dict)

    def luckiest(self, players: list[int]) -> list[int]:
        """Those with the fewest cards per forced press, once there is somebody unluckier."""
        rates = {
            one: self.cards_of[one] / self.presses_of[one] for one in players if self.presses_of.get(one)
        }
        best = [player for player, rate in rates.items() if rate == min(rates.values())]
        return best if len(best) < len(rates) else []


@dataclass
class Debts:
    all: list[Debt] = field(default_factory=list)
    luck: Luck = field(default_factory=Luck)

    def to_pay(self, seats: Seats) -> list[Debt]:
        """In order. Who goes out on a card that hits everyone does not press for it."""
        return [
            debt
            for debt in self.all
            if debt.left and not (debt.whom is Whom.EVERYONE and debt.player == debt.under == seats.went_out)
        ]

    def of(self, hit: int) -> list[Debt]:
        return [debt for debt in self.all if debt.hit == hit]

    def open_stack(self) -> Debt | None:
        """The stack of hits that can still be passed on, as nobody has pressed for it."""
        return next((debt for debt in self.all if debt.stack and not debt.drawn), None)

    def add(self, hit: Hit) -> None:
        """A card that stacks takes the open stack's place. Any other is pressed for while that stack waits."""
        stack = self.open_stack()
        place = self.all.index(stack) if stack else len(self.all)
        self.all[place : place + bool(stack and hit.stack)] = [
            Debt(hit.at, hit.penalty, hit.under, one, hit.presses, whom=hit.whom, stack=hit.stack)
            for one in hit.players
        ]

    def pressed(self, seats: Seats, cards: int, wanted: int) -> Debt | None:
        """A press counts as made, even if it was cut short. Returns the debt that it paid."""
        luck, drawn = self.luck, max(cards, wanted)
        luck.presses, luck.cards, luck.biggest = (
            luck.presses + 1,
            luck.cards + cards,
            max(luck.biggest, cards),
        )
        debt = next(iter(self.to_pay(seats)), None)
        if debt:
            self._credit(debt, -1)
            debt.drawn.append(drawn)
            self._credit(debt, 1)
            debt.left = 0 if drawn and debt.penalty.effect.until_cards else debt.left - 1
            self.drop([])
        return debt

    def drop(self, debts: list[Debt]) -> None:
        """Also those of every card that is then paid for."""
        rest = [debt for debt in self.all if debt not in debts]
        unpaid = {debt.hit for debt in rest if debt.left}
        self.all = [debt for debt in rest if debt.hit in unpaid]

    def cancel(self, hit: int) -> None:
        """It leaves no mark on the luck of those who still owed it."""
        for debt in self.of(hit):
            if debt.left:
                self._credit(debt, -1)
        self.drop(self.of(hit))

    def turn_round(self, hit: int) -> dict[int, int]:
        """The presses so far keep their order, so they were those of the players on the other side.

        Returns who takes whose place.
        """
        others = [debt.player for debt in self.of(hit) if debt.player != debt.under]
        opposite = dict(zip(others, reversed(others), strict=True))
        for debt in self.of(hit):
            self._credit(debt, -1)
            debt.player, debt.rightwards = opposite.get(debt.player, debt.player), not debt.rightwards
            self._credit(debt, 1)
        return opposite

    def _credit(self, debt: Debt, sign: int) -> None:
        luck, player = self.luck, debt.player
        luck.presses_of[player] = luck.presses_of.get(player, 0) + sign * len(debt.drawn)
        luck.cards_of[player] = luck.cards_of.get(player, 0) + sign * sum(debt.drawn)
