"""The hopper's count: the last one that anybody gave, less the cards that have left since."""

from dataclasses import dataclass

from launcher.protocol import MAX_HOPPER
from launcher.protocol.codes import Doubt
from launcher.table.match.cards.happened import Cause, Launch
from launcher.table.match.deck import DECK_SIZE

NEARLY_A_DECK = 100


@dataclass
class Hopper:
    count: int | None = None
    about: bool = False  # the count is a best guess
    ran_out: bool = False  # with no sensor: the last launch wanted more than the count
    typed: bool = False  # a person gave the count in this round
    just_typed: bool = False  # and no card has flown since
    before_lid: int | None = None  # the count until the lid was opened, if no card has flown since
    out: int | None = 0  # of this round's deck, if it is known

    def for_next_round(self) -> "Hopper":
        return Hopper(self.count, self.about, self.ran_out)

    def counted(self, cards: int | None, *, typed: bool) -> None:
        self.count, self.before_lid = cards, None
        self.typed = self.just_typed = typed and cards is not None
        self.about = self.ran_out = False

    def lid_opened(self) -> None:
        before = self.before_lid if self.count is None else self.count
        self.counted(None, typed=False)
        self.before_lid = before

    def launched(self, launch: Launch) -> int:
        """Returns the cards that flew. With no sensor, that is no more than the hopper held."""
        cards = launch.cards
        if not (cards or launch.wanted):
            return 0
        self.ran_out = launch.no_sensor and self.count is not None and cards > self.count
        if self.count is not None:
            cards, self.count = self.count if self.ran_out else cards, _possible(self.count - cards)
        if launch.fault and launch.doubt == (Doubt.UNSEEN,):  # any jam could have hidden cards. Few do.
            self.about = True
        elif launch.doubt:
            self.count = self.out = None
        if cards:
            self.just_typed, self.before_lid = False, None
            self.out = None if self.out is None or launch.cause is Cause.UNHEARD else self.out + cards
        return cards

    def put_back(self, cards: int | None) -> None:
        """None if nobody knows how many."""
        if cards is None:
            self.counted(None, typed=False)
            self.out = None
            return
        self.out = None if self.out is None else max(0, self.out - cards)
        if self.just_typed:  # whoever counted may have put them back first
            self.about = True
        elif self.count is not None:
            self.count = _possible(self.count + cards)
        elif self.before_lid is not None:  # that is probably all that the lid was opened for
            self.count, self.about = _possible(self.before_lid + cards), True

    def holds_the_deck(self, but_for: int) -> None:
        """People say that all the cards went in. If they have counted them, they may know that a few are lost."""
        self.typed &= (self.count or 0) >= NEARLY_A_DECK
        self.out = but_for
        self.dealt_from_by_hand(0)

    def dealt_from_by_hand(self, less: int) -> None:
        """People say that they took `less` from a whole deck. A typed count knows better."""
        left = None if self.out is None else _possible(DECK_SIZE - self.out - less)
        if not (self.typed and self.count is not None):
            self.count, self.ran_out = left, False
            self.about &= bool(self.out)
        elif left is None or self.count > left:  # so it was typed before they took them
            self.count = _possible(self.count - less)
        if self.out is not None:
            self.out += less

    def dealt_from_by_the_button(self) -> None:
        """With no lid switch, nothing has told of the reload, and the count is the last round's."""
        if not self.typed and (self.count or 0) < DECK_SIZE - 1:
            self.count, self.ran_out = None, False


def _possible(count: int) -> int | None:
    return count if 0 <= count <= MAX_HOPPER else None
