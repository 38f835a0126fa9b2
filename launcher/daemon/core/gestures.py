"""Game mode: what a press or a hold of the launcher's own button throws.

A press is a draw, as on the toy. In a round it counts as the button goes down, and its length means nothing.

Hands are dealt from a fresh deck, which is one that nobody has drawn from since the cards went in. There a hold
deals a hand and a shorter press is a draw, so a press stays undecided until the button comes up. So does a press
with the lid open, where a hold changes the odds.

When the button's own launch is cut short, the cards that it lacks are owed, and the next press throws them. Opening
the lid while a draw's cards are owed is a reload in mid-round, so it doesn't make the deck fresh. A card that
somebody pulls out of a jam is theirs, and is no longer owed.

This file keeps those facts. `button.py` queues the presses, and the controller launches them.
"""

from dataclasses import dataclass
from math import inf

from launcher.protocol.codes import Code, LaunchKind
from launcher.protocol.events import Launched

HOLD = 2.0  # seconds
SURELY_HELD = HOLD + 0.05  # by now, a release from before HOLD would have been believed
FRESH_AFTER = 60.0  # seconds with no press, if there is no lid switch to show a reload


@dataclass(slots=True)
class Deck:
    """Whether the deck is fresh, and what it owes. A trace starts with these fields."""

    fresh: bool = True
    owed: int = 0
    owed_to_hand: bool = False  # and not to a draw
    card_stuck: bool = False  # an owed card is in the beam
    reloading: bool = False  # the lid was opened while a draw's cards were owed
    used_at: float = 0.0  # the last press, or the last card for a request

    @property
    def owes_a_draw(self) -> bool:
        return self.owed > 0 and not self.owed_to_hand

    @property
    def fresh_again_at(self) -> float:
        """When it counts as fresh again, if there is no lid switch."""
        return inf if self.fresh else self.used_at + FRESH_AFTER

    def take_press(self, *, held: bool) -> LaunchKind:
        """Decide what this press throws."""
        deals = held and self.fresh
        if deals and self.owes_a_draw:  # somebody pressed before the cards were in
            self.forget_owed()
        if self.owed:
            return LaunchKind.OWED
        return LaunchKind.HAND if deals else LaunchKind.DRAW

    def launch_ended(self, launch: Launched, *, hand: bool, lid_open: bool) -> None:
        """Take the result of the button's own launch."""
        self.owed = max(0, launch.wanted - launch.cards) if launch.code else 0
        self.owed_to_hand = hand
        self.card_stuck = self.owed > 0 and (self.card_stuck or launch.code is Code.JAM)
        self.reloading |= lid_open and self.owes_a_draw

    def beam_is_clear(self, *, roller_at_rest: bool) -> None:
        """If the roller moved the stuck card, its launch counts it."""
        if self.card_stuck and roller_at_rest:
            self.owed -= 1
        self.card_stuck = False

    def lid_opened(self) -> None:
        self.reloading = self.owes_a_draw

    def lid_closed(self) -> None:
        self.fresh |= not self.reloading

    def forget_owed(self) -> None:
        self.owed, self.card_stuck = 0, False


@dataclass(slots=True)
class UndecidedPress:
    """The button is down, and it is too early to tell a press from a hold. A trace starts with this too."""

    down_at: float
    hurried: bool = False  # it came during a wind-up or a launch
    announced: bool = False  # as a hold

    @property
    def deadline(self) -> float:
        return inf if self.announced else self.down_at + SURELY_HELD

    def is_hold(self, up_at: float) -> bool:
        return self.announced or round(up_at - self.down_at, 3) >= HOLD
