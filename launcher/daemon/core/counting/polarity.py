"""Finds out whether the sensor reads the right way round, if the beam was blocked at the very first start."""

from launcher.daemon.core.counting.beam import Change
from launcher.daemon.core.counting.motion import Run


class Polarity:
    """Such a beam may hold a card, or `counter.blocked` may be wrong. Any one of these shows that it was a card:

    - a hand has moved the cards, and left the beam clear;
    - the reversing roller clears the beam;
    - the beam stays clear for long, which takes an empty hopper or a missed pick-up;
    - the first shadow is too short to be the wait for a stack's first card.
    """

    def __init__(self, blocked: bool, remembered: bool | None) -> None:
        """`remembered` is `maybe_inverted` as it was saved, or None at the very first start."""
        self.maybe_inverted = blocked if remembered is None else remembered
        self.first_shadow: tuple[Run, Change] | None = None  # the first run ever, and its first change
        self._untouched = remembered is None  # no run has ended, and the beam has never changed
        self._handled = False  # since the last launch
        self._began_blocked = False
        self._tried_reverse = False

    def reloaded(self) -> None:
        self._handled = True

    def moved_by_hand(self) -> None:
        self._handled, self._untouched = True, False

    def moved_forward(self, run: Run, change: Change) -> None:
        if self._untouched:
            self.first_shadow, self._untouched = (run, change), False

    def moved_back(self, change: Change) -> None:
        if not change.blocked:
            self.maybe_inverted = False

    def begin_launch(self, blocked: bool) -> None:
        if self._handled and not blocked:
            self.maybe_inverted = False
        self._began_blocked, self._handled = blocked, False

    def run_ended(self) -> None:
        self._untouched = False

    def try_reverse(self) -> bool:
        """Whether to pull a card back to see what the beam does. That is worth one try."""
        if self._tried_reverse or not self.maybe_inverted:
            return False
        self._tried_reverse = True
        return True

    def maybe_one_off(self, blocked: bool) -> bool:
        """The wrong way round, it counts cards as they come. That differs only if one more came than left."""
        return self.maybe_inverted and self._began_blocked != blocked
