"""Where every card of a round has gone.

Each card that flies is put down to one of three things: a draw in play, which is the presser's own; a `Due`, such as
somebody's hand; or the strays. Cards are nobody's if they are strays, or if their `Due` does not want them: there
were too many, or the tap that asked for them has been undone. They stay so until people say where they went, or
gather all the cards in.

Nothing here looks back or ahead. An account takes one entry at a time, and is thrown away at an Undo.
"""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from typing import assert_never

from launcher.game.round import HAND
from launcher.protocol.codes import Code
from launcher.table.match.cards import said
from launcher.table.match.cards.debts import Debt, Debts
from launcher.table.match.cards.dues import FIRST_CARD, NEXT_ROUND, Due, Purpose, draw_key, hand_key
from launcher.table.match.cards.happened import (
    Cause,
    Happening,
    HopperCounted,
    Launch,
    LidOpened,
    PulledOut,
    RoundId,
)
from launcher.table.match.cards.opening import Opening, RoundStage
from launcher.table.match.deck import DECK_SIZE


@dataclass
class EarlyDeal:
    """Hands have flown for a later round: before this one was scored, or before its score was undone."""

    opening: Opening  # as things stood just before the first of them
    played: bool = False  # somebody has drawn since


class Account:
    def __init__(self, opening: Opening, round: RoundId, identity: Callable[[int], str]) -> None:
        """`identity` gives the name under which a player's hand is kept."""
        opening = deepcopy(opening)
        self.stage, self.hopper, self.debts = opening.stage, opening.hopper, opening.debts
        self.seats = said.Seats(opening.at)
        self.by_button = False  # the round's deal began with a hold
        self.last_of_the_button: Due | None = None  # what its next `owed` launch is for
        self.early_deal: EarlyDeal | None = None
        self.doubted: tuple[Launch, int | None] | None = None  # and whose, until play has moved on
        self.test_cards = 0  # those of the strays that test throws threw
        self.grew_at: dict[int, int] = {}  # when each player last got cards
        self._round, self._identity = round, identity
        self._dues = {due.key: due for due in opening.dues}
        self._strays = opening.strays
        self._deck_is_in = self.stage is not RoundStage.SHUFFLE or bool(self._dues)
        self._strays_before_reload = 0
        self.spare_hands = 0  # that the button has dealt in a row, when everybody had one

    # What it tells

    def due(self) -> list[Due]:
        """The cards to throw, in order. A round that is being counted deals nobody in."""
        if not self.seats.match_is_on:
            return []
        missing = [
            due
            for due in reversed(self._dues.values())
            if due.purpose is Purpose.MISSING and due.player in (None, *self.seats.order)
        ]
        dealt = [] if self.seats.counting else [*self._hands(), self._dues.get(FIRST_CARD)]
        return [due for due in (*missing, *dealt) if due and due.short and not due.by_hold]

    def to_hold(self) -> list[Due]:
        """The hands that the button has yet to deal."""
        return [due for due in self._hands() if due.by_hold and due.short]

    def owed(self) -> list[Debt]:
        return self.debts.to_pay(self.seats)

    def holding(self) -> list[int]:
        """Those who have been thrown cards of this deal, even if it was then undone."""
        return [player for player in self.seats.order if (due := self._hand(player)) and due.flown]

    def nobodys(self) -> int:
        return min(DECK_SIZE, self._strays + sum(map(self._unwanted, self._dues.values())))

    def too_many(self) -> Due | None:
        """Somebody who was thrown more than they were due."""
        return next((due for due in self._dues.values() if 0 < due.count < due.got), None)

    def gathered(self, at: int) -> Opening:
        """For the next round, once all the cards have been gathered in."""
        return Opening(at, self.hopper.for_next_round(), Debts(luck=deepcopy(self.debts.luck)))

    def so_far(self, at: int) -> Opening:
        """For an account that goes on from here."""
        dues = tuple(self._dues.values())
        return deepcopy(Opening(at, self.hopper, self.debts, self.stage, dues, self._strays))

    def _hand(self, player: int) -> Due | None:
        return self._dues.get(hand_key(self._identity(player)))

    def _hands(self) -> list[Due]:
        return [due for due in map(self._hand, self.seats.order) if due]

    def _unwanted(self, due: Due) -> int:
        if due.key == NEXT_ROUND and (self.seats.counting or not self.seats.match_is_on):
            return 0
        if due.purpose is Purpose.HAND and due.player not in self.seats.order and not due.played:
            return due.flown  # its player left before the round went on
        if not due.count and (due.key == FIRST_CARD or due in self._hands()):
            return max(0, due.flown - (1 if due.key == FIRST_CARD else HAND))  # they wait for the deal
        return max(0, due.got - due.count)

    # What it reads

    def read(self, entry: said.Statement | Happening) -> None:
        match entry:
            case Launch():
                self._launch(entry)
            case PulledOut():
                if (due := self.last_of_the_button) and due.short:
                    due.flown += 1
                self.hopper.about = True
            case LidOpened():
                self.hopper.lid_opened()
                self._reloaded()
            case HopperCounted():
                self.hopper.counted(entry.cards, typed=entry.typed)
                if entry.typed:  # a daemon that crashed has lost its count too
                    self._reloaded()
            case _:
                self._statement(entry)
        dealing = any(due.purpose is not Purpose.MISSING for due in self.due()) if self._in_deal else True
        if not dealing and (self.seats.counting or (self.seats.match_is_on and not self.to_hold())):
            self.stage = RoundStage.PLAY

    @property
    def _in_deal(self) -> bool:
        return self.stage is RoundStage.DEAL

    def _statement(self, entry: said.Statement) -> None:
        match entry:
            case said.Seats():
                self.seats = entry
                self.debts.drop([debt for debt in self.debts.all if debt.player not in entry.order])
                if self.stage is not RoundStage.SHUFFLE:
                    self._deal_in(by_hold=self._in_deal and bool(self.to_hold()))
            case said.Deal():
                self._begin_deal()
                self._take_over_the_deal()
            case said.ByHand():
                self._by_hand()
            case said.StillDue():
                self._due(entry.due).still_lacks(entry.cards)
                self.doubted = None
            case said.Hit():
                self.debts.add(entry)
            case said.LetOff(player=None):
                self.debts.cancel(entry.hit)
                for due in self._missing_for(entry.hit):
                    due.still_lacks(0)
            case said.LetOff():
                self.debts.drop([debt for debt in self.debts.of(entry.hit) if debt.player == entry.player])
            case said.TurnedRound():
                opposite = self.debts.turn_round(entry.hit)
                for due in self._missing_for(entry.hit):
                    due.player = opposite.get(due.player, due.player) if due.player is not None else None
            case said.Taken():
                cards = self._sweep()
                if entry.due:
                    taken = min(cards, self._due(entry.due).short)
                    self._give(self._due(entry.due), taken, entry.at)
                    self._strays = cards - taken
            case said.PutBack():
                cards = self._sweep_the_test() if entry.only_the_test else self._sweep()
                self.hopper.put_back(None if entry.brought_forward else cards)
            case _:
                assert_never(entry)

    def _due(self, key: str) -> Due:
        return self._dues.setdefault(key, Due(key))

    def _missing_for(self, hit: int) -> list[Due]:
        return [due for due in self._dues.values() if due.hit == hit]

    def _give(self, due: Due, cards: int, at: int) -> None:
        due.flown += cards
        due.by_hold = False
        if cards and due.player is not None:
            self.grew_at[due.player] = at

    def _sweep(self) -> int:
        """Take the cards that are nobody's off the account, and return how many they are."""
        cards = self.nobodys()
        for due in self._dues.values():
            if unwanted := self._unwanted(due):
                due.flown -= unwanted
                if due.key == NEXT_ROUND:
                    self.early_deal = None
        self._strays = self._strays_before_reload = self.spare_hands = self.test_cards = 0
        return cards

    def _sweep_the_test(self) -> int:
        cards, self.test_cards = self.test_cards, 0
        self._strays -= cards
        self._strays_before_reload = min(self._strays, self._strays_before_reload)
        return cards

    # The deal

    def _reloaded(self) -> None:
        if not self._deck_is_in:
            self._strays_before_reload, self.hopper.out = self._strays, 0
        elif self.stage is RoundStage.SHUFFLE:  # the deal was undone, so its cards may have gone back in
            self.hopper.out = None

    def _put_the_deck_in(self) -> bool:
        """True the first time. The deck was whole as it went in, so it has any cards that strayed before that."""
        if self._deck_is_in:
            return False
        self._deck_is_in, self._strays = True, self._strays - self._strays_before_reload
        self.test_cards = min(self.test_cards, self._strays)
        return True

    def _begin_deal(self) -> None:
        if self.stage is RoundStage.SHUFFLE:
            if self._put_the_deck_in():
                self.hopper.holds_the_deck(but_for=self.nobodys())
            self.stage = RoundStage.DEAL
            self._deal_in()
            first = self._due(FIRST_CARD)
            first.purpose, first.count = Purpose.FIRST_CARD, 1

    def _deal_in(self, *, by_hold: bool = False) -> None:
        """Each player has one hand in a round, however often they come and go."""
        for player in self.seats.order:
            due = self._due(hand_key(self._identity(player)))
            if not due.count:
                due.purpose, due.player, due.count = Purpose.HAND, player, HAND
                due.by_hold = by_hold and not due.flown

    def _take_over_the_deal(self) -> None:
        if self._in_deal:
            for due in self._hands():
                due.by_hold = False

    def _by_hand(self) -> None:
        self._put_the_deck_in()
        self._begin_deal()
        self._take_over_the_deal()
        taken = sum(due.short for due in self.due())
        for due in self.due():
            due.still_lacks(0)
        if self.by_button:  # that deck lacked its first card, or more
            self.hopper.out = None
            self.hopper.typed = True
        self.hopper.dealt_from_by_hand(taken)

    # Launches

    def _launch(self, launch: Launch) -> None:
        cause = launch.cause
        if self._is_for_a_later_round(launch):
            due: Due | None = self._early_hand(launch)
        elif cause is Cause.HOLD:
            due = self._held_hand(launch)
        elif cause is Cause.DUE:
            if launch.round and not self._deck_is_in:
                # The deal was undone, but its cards show that it was meant.
                if launch.in_hopper is None:
                    # The lid was opened in that deal, and not to load the deck for it.
                    self._strays_before_reload = 0
                self._put_the_deck_in()
                self.hopper.count = launch.in_hopper
            due = self._due(launch.due)
        else:
            due = self.last_of_the_button if cause is Cause.OWED else None
        cards = self.hopper.launched(launch)
        in_doubt = bool(launch.doubt) or cards < launch.cards
        player = due.player if due else None
        if due:
            self._give(due, cards, launch.at)
            due.in_doubt |= in_doubt
        elif cause is Cause.DRAW:
            player = self._draw(launch, cards, in_doubt)
        elif self._is_stray(cause):
            self._strays += cards
            self.test_cards += cards * (cause is Cause.TEST)
        if cause is Cause.HOLD:
            self.last_of_the_button = due
        elif cards and cause in (Cause.DUE, Cause.TEST, Cause.PROGRAM):
            self._take_over_the_deal()  # the deck is no longer fresh, so a hold would not deal
        if (launch.doubt or launch.fault == Code.JAM) and cause is not Cause.TEST:
            self.doubted = launch, player
        elif cause is Cause.DRAW:
            self.doubted = None
        if self.spare_hands and self.spare_hands == len(self.seats.order) and not self.due():
            self._dealt_again()

    def _is_for_a_later_round(self, launch: Launch) -> bool:
        if launch.cause is Cause.HOLD and not self.seats.match_is_on:
            return True
        return launch.round is not None and launch.round > self._round

    def _early_hand(self, launch: Launch) -> Due:
        if not self.early_deal or self.early_deal.played:
            self.early_deal = EarlyDeal(self.gathered(launch.at - 1))
            self._dues.pop(NEXT_ROUND, None)
            if launch.cause is Cause.HOLD:
                self.hopper.dealt_from_by_the_button()
            else:  # people may have reloaded for it, or have tapped by mistake
                self.hopper.counted(None, typed=False)
        return self._due(NEXT_ROUND)

    def _held_hand(self, launch: Launch) -> Due:
        """It goes to the next player who has none."""
        if self.stage is RoundStage.SHUFFLE:
            if self._put_the_deck_in():
                self.hopper.dealt_from_by_the_button()
            self.stage, self.by_button = RoundStage.DEAL, True
            self._deal_in(by_hold=True)
        due = next((due for due in self._hands() if due.short and not due.got), None)
        if due is None:
            self.spare_hands += 1
            return self._due("spare hands")
        if due.by_hold:  # also after a draw, by somebody who tapped when they meant to hold
            self.stage = RoundStage.DEAL
        due.count = launch.wanted
        return due

    def _dealt_again(self) -> None:
        """Everybody has held for another hand, so they have begun a round without scoring the last one."""
        self._sweep()
        self.debts.drop(self.debts.all)
        self.last_of_the_button, self.hopper.typed = None, False
        self.hopper.count = None

    def _is_stray(self, cause: Cause) -> bool:
        """For cards that no `Due` asked for. Outside a match, and in free play, the button's are the presser's."""
        if cause is Cause.TEST:
            return True
        if not self.seats.match_is_on:
            return False
        if cause is Cause.PROGRAM or self.stage is not RoundStage.PLAY:
            return True
        if cause is Cause.DRAW:
            return not self.owed() and any(due.purpose is Purpose.HAND for due in self.due())
        return bool(self.owed() or self.due())

    def _draw(self, launch: Launch, cards: int, in_doubt: bool) -> int | None:
        """Returns who pressed, if that is known."""
        self.last_of_the_button = None
        if cards:
            self.spare_hands = 0
            if self.early_deal:
                self.early_deal.played = True
            if self._in_deal and self.to_hold():  # the deck is no longer fresh, so the rest are not playing
                self.stage = RoundStage.PLAY
        if self._is_stray(Cause.DRAW):
            self._strays += cards
            return None
        if not self.seats.match_is_on:
            return None
        debt = self.debts.pressed(self.seats, cards, launch.wanted)
        player = debt.player if debt else None
        if player is not None and (cards or launch.wanted):
            self.grew_at[player] = launch.at
        nameless = [due for due in self.due() if due.purpose is Purpose.MISSING and due.player is None]
        if nameless and not debt and not cards:  # the same person has tried again
            self.last_of_the_button = nameless[0]
            return None
        for due in nameless * (not debt):  # the table had given the button back, and play has moved on
            due.still_lacks(0)
        for due in list(self._dues.values()):
            due.played |= bool(due.got)
            if due.purpose is Purpose.MISSING and due.got == due.count:
                del self._dues[due.key]
        if cards < launch.wanted:
            due = Due(draw_key(launch.at), Purpose.MISSING, player, launch.wanted - cards, in_doubt=in_doubt)
            due.hit, due.earlier = debt.hit if debt else None, cards
            self._dues[due.key] = self.last_of_the_button = due
        return player
