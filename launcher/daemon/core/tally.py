"""What the launches leave behind: the totals, the hopper's count, and a jam or an empty hopper."""

from dataclasses import replace

from launcher.daemon.core.counting.doubt import doubts
from launcher.daemon.core.counting.launch import Launch
from launcher.daemon.core.messages import Totals
from launcher.protocol.codes import Code, Doubt, State
from launcher.protocol.cures import UNSEEN_JAM
from launcher.protocol.replies import Error

LASTING_FAULTS = {Code.JAM: State.JAM, Code.EMPTY: State.EMPTY}


class Tally:
    """The cards that have left, and those that should be left. It judges each launch against them."""

    def __init__(self, totals: Totals) -> None:
        self.totals = totals
        self.state = State.READY  # between jobs; or the jam or empty hopper that the last launch left
        self.presses_without_cards = 0  # in a row, by what the players saw: blanks and jams alike
        self._before_load = 0  # cards of this launch that had left when the hopper's count was set
        self._known_empty = False

    def beam_cleared(self) -> None:
        if self.state is State.JAM:
            self.state = State.READY

    def lid_opened(self) -> None:
        self.totals = replace(self.totals, remaining=None)
        if self.state is State.EMPTY:
            self.state = State.READY

    def loaded(self, count: int, cards_out: int) -> None:
        """`cards_out` is how many the running launch has thrown so far."""
        self.totals, self._before_load = replace(self.totals, remaining=count), cards_out
        if self.state is State.EMPTY and count:
            self.state = State.READY

    def motor_starts(self, *, trust_empty: bool) -> None:
        """With `trust_empty`, a hopper that ran out and has not been opened is taken to hold nothing."""
        self._known_empty = trust_empty and self.state is State.EMPTY
        self.state, self._before_load = State.READY, 0

    def roller_rests(self, launch: Launch) -> tuple[Error | None, tuple[Doubt, ...]]:
        """Take its cards from the hopper. Return its error, and why its count is in doubt."""
        taken, remaining = max(0, launch.cards - self._before_load), self.totals.remaining
        remaining = None if remaining is None or taken > remaining else remaining - taken
        self.totals = replace(self.totals, remaining=remaining)
        if launch.fault in LASTING_FAULTS:
            self.state = LASTING_FAULTS[launch.fault]
        return _error(launch), doubts(launch, 0 if self._known_empty and not remaining else remaining)

    def add_launch(self, cards: int, *, is_press: bool) -> None:
        totals = self.totals
        self.totals = replace(totals, cards=totals.cards + cards, launches=totals.launches + 1)
        if cards:
            self.presses_without_cards = 0
        elif is_press:
            self.presses_without_cards += 1


def _error(launch: Launch) -> Error | None:
    if launch.fault is Code.JAM and launch.saw_change and not launch.cards:
        return Error(Code.JAM, UNSEEN_JAM.message)
    if launch.fault in LASTING_FAULTS:
        return Error(launch.fault, moved=launch.saw_change)
    return Error(launch.fault) if launch.fault else None
