"""The roller and its stack of cards. Distances are in seconds at full speed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import exp, inf
from random import Random

from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.mechanism import Mechanism
from launcher.sim.trajectory import Trajectory

DECK = 112  # a stack this high presses on the roller fully
PAIR_SHADOWS = (1.05, 1.9)  # times the usual


@dataclass
class FedCard:
    """It starts at 0, reaches the beam at `gap`, and is gone for good at `pitch`."""

    gap: float
    pitch: float
    longer: float = 0.0  # of a pair: its shadow, times that of one card
    snag: float = inf  # where it stops following the roller
    slack: float = inf  # how far the roller turns before it follows again
    holds: float = 0  # how many reversals it takes to free it

    @property
    def sheets(self) -> int:
        return 2 if self.longer else 1

    @property
    def shadow(self) -> float:
        return self.pitch - self.gap


class Roller:
    """Nothing is computed between events: `next_at` is when the roller rests or a card reaches a mark."""

    def __init__(
        self, mechanism: Mechanism, rng: Random, cards: int, on_beam: Callable[[bool], None]
    ) -> None:
        self.mechanism = mechanism
        self.hopper = cards
        self.cards_out = 0
        self.blocked = False
        self.fade = 0.0  # the share of the cells' strength that is lost with each card
        self.now = 0.0
        self.next_at = inf
        self.last_card_at = self.rested_at = -inf
        self._rng = rng
        self._on_beam = on_beam
        self._motor = MotorState.COAST
        self._cells = 1.0
        self._picked_up_at = 0.0  # how late in its turn the last card was picked up
        self._overlapping = (0.0, 0.0)  # the cards between these two counts leave with no gap
        self._cards: list[FedCard] = []  # the next card, and as many behind it as a script has touched
        self._since = self._velocity = self._position = 0.0  # where the present motion began
        self._plan()

    @property
    def velocity(self) -> float:
        """As a share of full speed; negative in reverse."""
        return self._motion.velocity(self.now - self._since)

    def card(self, after: int = 0) -> FedCard:
        while len(self._cards) <= after:
            self._cards.append(self._draw_card())
        return self._cards[after]

    def _draw_card(self) -> FedCard:
        """A figure that is 0 draws no number, so that it leaves a seeded run as it was."""
        m, rng = self.mechanism, self._rng
        speed = m.speed * rng.uniform(1 - m.spread, 1 + m.spread)
        shadow = min(1.0, m.shadow * rng.uniform(1 - m.spread, 1 + m.spread))
        gap = 1 - shadow
        speed *= 1 - m.light_stack * max(0.0, 1 - self.hopper / DECK)
        if m.slip:
            speed *= exp(rng.gauss(0, m.slip))
        if m.pickup:
            before, self._picked_up_at = self._picked_up_at, rng.uniform(0, m.pickup)
            gap = max(0.0, gap + self._picked_up_at - before)
        while m.misses and rng.random() < m.misses:
            gap += 1
        longer = rng.uniform(*PAIR_SHADOWS) if m.pairs and rng.random() < m.pairs else 0.0
        return FedCard(gap / speed, (gap + shadow * (longer or 1)) / speed, longer)

    def distance_to(self, cards: int) -> float:
        """From rest, until that many more cards have left."""
        return sum(self.card(index).pitch for index in range(cards)) - self._position

    def drive(self, motor: MotorState) -> None:
        self._catch_up()
        self._motor = motor
        self._plan()

    def advance(self, until: float) -> None:
        """`until` must not be past `next_at`."""
        self.now = until
        if until < self.next_at:
            return
        self._catch_up()
        if self._arrives:
            self._arrive()
        elif self._motion.ramp_lasts == inf:
            self._velocity, self.rested_at = 0.0, until
        self._plan()

    # What a script changes

    def refill(self, cards: int, *, in_beam: bool = False) -> None:
        """Take everything out, stuck or not, and put in a fresh stack."""
        with self._changing():
            self.hopper, self._cards = cards, []
            self._position = (self.card().gap + self.card().pitch) / 2 if in_beam else 0.0
            self._show(in_beam)

    def snag(self, after: int, *, in_beam: bool, slack: float = inf, holds: float = 0) -> None:
        with self._changing():
            card = self.card(after)
            place = (card.gap + card.pitch) / 2 if in_beam else card.gap / 2
            card.snag, card.slack, card.holds = max(place, 0 if after else self._position), slack, holds

    def double(self, after: int, longer: float) -> None:
        with self._changing():
            card = self.card(after)
            card.longer, card.pitch = longer, card.gap + card.shadow * longer

    def miss(self, after: int, turns: int) -> None:
        """The roller makes this many turns before it picks that card up."""
        with self._changing():
            card, travel = self.card(after if after or not self.blocked else 1), turns / self.mechanism.speed
            card.gap, card.pitch = card.gap + travel, card.pitch + travel

    def rebuild(self, mechanism: Mechanism) -> None:
        """Other figures, from now on. The next card stays as far along its way as it was."""
        with self._changing():
            old, self.mechanism, self._cards = self.card(), mechanism, []
            new = self.card()
            if self.blocked:
                self._position = new.gap + (self._position - old.gap) * new.shadow / old.shadow
            elif old.gap:
                self._position *= new.gap / old.gap

    def overlap(self, after: int = 0, cards: float = inf) -> None:
        """After `after` good ones, this many cards leave with no gap between them."""
        self._overlapping = (self.cards_out + after, self.cards_out + after + cards)

    def tire(self, slower: float) -> None:
        """The cells now drive the roller this share slower than fresh ones do."""
        with self._changing():
            self._cells = 1 - slower

    @contextmanager
    def _changing(self) -> Iterator[None]:
        self._catch_up()
        yield
        self._plan()

    # Motion

    def _catch_up(self) -> None:
        seconds, self._since = self.now - self._since, self.now
        self._velocity = self._motion.velocity(seconds)
        travel = self._motion.distance(seconds) * self._grip
        if self.hopper and travel > 0:
            self._move(travel if self._motion.forward else -travel)

    def _move(self, travel: float) -> None:
        card = self.card()
        if self._position < card.snag:
            self._position = min(max(0.0, self._position + travel), card.snag)
        elif travel > 0:
            card.slack -= travel
        elif card.holds < inf:
            card.holds -= 1
            self._position = max(0.0, min(self._position + travel, card.snag - 1e-9))
            if card.holds <= 0:
                card.snag = inf

    def _arrive(self) -> None:
        card = self.card()
        if self._mark is None:
            card.snag = inf  # the slip is over
        elif self._mark == card.pitch:
            self._throw(card)
        else:
            self._position = self._mark
            if self._mark == card.gap:
                self._show(self._motion.forward)

    def _throw(self, card: FedCard) -> None:
        sheets = min(card.sheets, self.hopper)
        self.hopper, self.cards_out = self.hopper - sheets, self.cards_out + sheets
        self.last_card_at = self.now
        self._cells *= 1 - self.fade
        del self._cards[0]
        first, last = self._overlapping
        if self.hopper and (first < self.cards_out < last or not self.card().gap):
            # The next card is in the beam already, and stays there for a whole pitch.
            self._position = self.card().gap
            self.card().pitch += self._position
        else:
            self._position = 0.0
            self._show(False)

    def _show(self, blocked: bool) -> None:
        if blocked != self.blocked:
            self.blocked = blocked
            self._on_beam(blocked)

    def _plan(self) -> None:
        motion = self._motion = Trajectory(self.mechanism, self._motor, self._cells, self._velocity)
        self._grip = 1.0 if motion.forward else self.mechanism.reverse_grip
        arrival = inf
        if self.hopper and motion.moving and self._grip:
            arrival = motion.time_to(self._distance_to_mark() / self._grip)
        self._arrives = arrival < motion.ramp_lasts
        self.next_at = self.now + min(arrival, motion.rests_after, motion.ramp_lasts)

    def _distance_to_mark(self) -> float:
        """Also sets `_mark`: the next place at which something happens to the card, or None in a slip."""
        card = self.card()
        self._mark: float | None = None
        stuck = self._position >= card.snag
        if self._motion.forward:
            if stuck:
                return card.slack
            self._mark = min(card.snag, card.pitch if self.blocked else card.gap)
            return self._mark - self._position
        if not self.blocked or (stuck and card.holds == inf):
            return inf
        self._mark = card.gap
        return self._position - card.gap
