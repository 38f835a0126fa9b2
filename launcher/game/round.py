"""One round, from the deal to the first empty hand."""

from collections import deque
from collections.abc import Sequence
from random import Random

from launcher.game.cards import Card, Colour, Kind
from launcher.game.effects import EFFECTS, MISSED_UNO, STACKING, spares_player, times
from launcher.game.moves import (
    CallUno,
    Catch,
    Deal,
    Draw,
    Event,
    IllegalMove,
    Move,
    NameColour,
    Pass,
    Play,
    Press,
)
from launcher.game.rules import Action, Custom, Rules

HAND = 7

_AS_WRITTEN = {
    kind: Custom() if effect.until_cards else Custom(effect.action, effect.presses)
    for kind, effect in EFFECTS.items()
}


class Round:
    """Answer `launch` with `launched()` while there is one; otherwise `make()` a move. Only read the rest."""

    def __init__(
        self, names: Sequence[str], rules: Rules, cards: Sequence[Card], dealer: int, shuffler: Random
    ) -> None:
        """Deal `cards` in their order: seven to each seat, one face up, and the rest into the launcher."""
        self.names = tuple(names)
        self.rules = rules
        self.dealer = dealer
        dealt = HAND * len(names)
        self.hands = [list(cards[start : start + HAND]) for start in range(0, dealt, HAND)]
        self.discards = [cards[dealt]]
        self.pile = deque(cards[dealt + 1 :])
        self.colour = self.top.colour  # None until a wild first card is answered
        self.direction = 1  # to the left
        self.turn = (dealer + 1) % len(names)
        self.one_more = False  # the turn's player may add a card, or pass
        self.stack = 0  # presses that the turn's player may pass on with a hit card, or make with a Draw
        self.skipped: set[int] = set()  # they lose their turn when play reaches them
        self.exposed: set[int] = set()  # down to one card without a call
        self.winner: int | None = None
        self.points = 0
        self.log = [Event("turned_up", dealer, (self.top,)), Event("loaded", dealer, number=len(self.pile))]
        self._shuffler = shuffler
        self._owed: deque[Press | Deal] = deque()
        self._resume_after = self.turn  # where play goes on from, once the stack has been pressed for
        self._out: int | None = None  # wins once the presses owed are made
        if self.colour:
            self._first_card(None)

    # What a player may ask

    @property
    def top(self) -> Card:
        return self.discards[-1]

    @property
    def launch(self) -> Press | Deal | None:
        """What the launcher must do before play goes on."""
        return self._owed[0] if self._owed else None

    def playable(self) -> list[Card]:
        """The cards that the turn's player may play."""
        hand = self.hands[self.turn]
        if len(hand) == 1 and hand[0].kind is Kind.TRADE_HANDS:
            return []
        return self._matching(hand)

    def effect(self, card: Card) -> Custom:
        """What a card does, as a table would write it on a blank one. Hit-Fire can't be written so."""
        return self.rules.written_on(card) or _AS_WRITTEN[card.kind]

    def needs_target(self, card: Card) -> bool:
        """Whether the turn's player must aim this card, or this wild first card, at somebody."""
        if self.colour is None:
            return card.kind is Kind.ATTACK
        action = self.effect(card).action
        return action is Action.CHOSEN or (action is Action.TRADE and len(self.hands[self.turn]) > 1)

    def left_after(self, card: Card, target: int | None = None) -> int:
        """How many cards the turn's player would hold after playing this one."""
        hand = self.hands[self.turn]
        if card.kind is Kind.DISCARD_ALL:
            return sum(other.colour != card.colour for other in hand)
        if target is not None and self.effect(card).action is Action.TRADE:
            return len(self.hands[target])
        return len(hand) - 1

    def next_player(self) -> int:
        """Whose turn follows, as things stand."""
        seat = self._beside(self.turn)
        while seat in self.skipped:
            seat = self._beside(seat)
        return seat

    def check_card(self, card: Card) -> None:
        """Raise IllegalMove unless the turn's player may play this card."""
        hand = self.hands[self.turn]
        if card not in hand:
            raise IllegalMove(f"There is no {card} in that hand.")
        if self.stack and card.kind not in STACKING:
            raise IllegalMove(f"{card} can't go on a hit. {self._ways_out()}")
        if not self._matching([card]):
            wanted = [str(self.colour), *([str(self.top.number or self.top.kind)] if self.top.colour else [])]
            raise IllegalMove(f"{card} does not match. Play {', '.join(wanted)} or a wild card.")
        if len(hand) == 1 and card.kind is Kind.TRADE_HANDS:
            raise IllegalMove("Trade Hands can't be your last card.")

    # What changes the round

    def make(self, move: Move) -> None:
        """Make a move, or raise IllegalMove and change nothing."""
        self._check_player(move.player)
        if self.winner is not None:
            raise IllegalMove("The round is over.")
        match move:
            case Play():
                self._check_turn(move)
                self._play(move)
            case Draw():
                self._check_turn(move)
                if self.one_more:
                    raise IllegalMove("You have played already. Add one more card, or pass.")
                self._draw()
            case Pass():
                self._check_turn(move)
                if not self.one_more:
                    raise IllegalMove(f"You can't pass. {self._ways_out()}")
                self.log.append(Event("passed", move.player))
                self._end_turn()
            case NameColour():
                self._check_turn(move)
                if self.colour:
                    raise IllegalMove(f"The colour is {self.colour} already.")
                self._check_choices(self.top, move.colour, move.target)
                self.colour = move.colour
                self.log.append(Event("named", move.player, colour=move.colour, target=move.target))
                self._first_card(move.target)
            case CallUno():
                self._call_uno(move.player)
            case Catch():
                self._catch(move)
        self._settle()

    def launched(self, cards: int, wanted: int = 0) -> None:
        """Report how many cards came for `launch`; for a press cut short, also how many it `wanted`."""
        if not self._owed:
            raise IllegalMove("No press is owed.")
        if cards < 0 or wanted < 0:
            raise IllegalMove("A count of cards can't be negative.")
        launch = self._owed.popleft()
        taken = self._take(launch.player, cards)
        if isinstance(launch, Deal):
            wanted = launch.count
        elif launch.left > 1 and not (launch.until_cards and (cards or wanted)):
            self._owed.appendleft(Press(launch.player, launch.left - 1, launch.until_cards))
        self.log.append(
            Event("dealt" if isinstance(launch, Deal) else "pressed", launch.player, taken, cards)
        )
        if wanted > cards:
            self._owed.appendleft(Deal(launch.player, wanted - cards))
        self._settle()

    # Refusals

    def _matching(self, cards: list[Card]) -> list[Card]:
        if self.stack:
            return [card for card in cards if card.kind in STACKING]
        colour, (kind, _, number) = self.colour, self.top
        return [c for c in cards if c.colour in (colour, None) or (c.kind is kind and c.number == number)]

    def _ways_out(self) -> str:
        if self.stack:
            return f"Play any Hit or Attack-Attack, or press the launcher {times(self.stack)}."
        return "Play a card, or press the launcher."

    def _check_player(self, seat: int) -> None:
        if not 0 <= seat < len(self.names):
            raise IllegalMove(f"Nobody sits in seat {seat}.")

    def _check_turn(self, move: Move) -> None:
        if self._owed:
            raise IllegalMove(f"{self.names[self._owed[0].player]} must press the launcher first.")
        if move.player != self.turn:
            raise IllegalMove(f"The turn is with {self.names[self.turn]}.")
        if self.colour is None and not isinstance(move, NameColour):
            raise IllegalMove("The first card is wild. Name a colour first.")

    def _check_choices(self, card: Card, colour: Colour | None, target: int | None) -> None:
        if card.colour is None and not isinstance(colour, Colour):
            raise IllegalMove(f"Name a colour for {card}.")
        if card.colour and colour:
            raise IllegalMove("Only a wild card lets you name a colour.")
        if not self.needs_target(card):
            if target is not None:
                raise IllegalMove(f"{card} is not aimed at anybody.")
        elif target is None or target == self.turn:
            raise IllegalMove(f"Choose another player for {card}.")
        else:
            self._check_player(target)

    # Cards and their effects

    def _first_card(self, target: int | None) -> None:
        kind = self.top.kind
        if kind is Kind.REVERSE:
            self.turn = self.dealer
            self._reverse()
        elif kind is Kind.SKIP:
            self.log.append(Event("skipped", self.turn))
            self._end_turn()
        elif kind in (Kind.HIT_1, Kind.HIT_2, Kind.HIT_4):
            self.turn = self.dealer
            self._hit_next(EFFECTS[kind].presses)
            self._end_turn()
        elif target is not None:
            self._attack(target, EFFECTS[kind].presses)
            self._end_turn()

    def _draw(self) -> None:
        if self.stack:  # forced presses, which leave time to catch a missed UNO
            self._owe(self.turn, self.stack)
            self.stack, self.turn = 0, self._resume_after
        else:
            self.exposed.clear()
            self._owed.append(Press(self.turn))
        self._end_turn()

    def _play(self, move: Play) -> None:
        player, card, target = move.player, move.card, move.target
        self.check_card(card)
        self._check_choices(card, move.colour, target)
        if move.uno and (left := self.left_after(card, target)) != 1:
            raise IllegalMove(f"UNO is for one card, and that would leave you {left}.")

        self.exposed.clear()  # too late to catch anybody now
        hand = self.hands[player]
        played = hand.pop(hand.index(card))
        self.log.append(Event("played", player, (card,), 0, target, move.colour))
        if self.stack:
            self.log.append(Event("stacked", player, number=self.stack))
        if card.kind is Kind.DISCARD_ALL and (rest := tuple(c for c in hand if c.colour == card.colour)):
            hand[:] = [c for c in hand if c.colour != card.colour]
            self.discards += rest
            self.log.append(Event("discarded", player, rest))
        self.discards.append(played)
        self.colour = card.colour or move.colour
        if not hand:
            self._out = player

        again = card.kind is not Kind.NUMBER and self._take_effect(card, target)
        if len(self.hands[player]) == 1:
            self.exposed.add(player)
            if move.uno:
                self._call_uno(player)
        if again and hand and (len(self.names) == 2 or not self.rules.again_with_two_only):
            # Once everyone else is skipped, the one more card is simply the player's next turn.
            self.one_more = self.next_player() != player
            if self.one_more:
                return
        self._end_turn()

    def _take_effect(self, card: Card, target: int | None) -> bool:
        """Do what the card says. True if it is one that can earn one more card."""
        player, effect = self.turn, self.effect(card)
        if EFFECTS[card.kind].until_cards:
            self._hit_next(EFFECTS[card.kind].presses, until_cards=True)
        elif effect.action is Action.NEXT:
            self._hit_next(effect.presses)
        elif effect.action is Action.CHOSEN and target is not None:
            self._attack(target, effect.presses)
        elif effect.action is Action.EVERYONE:
            first, spared = self.next_player(), spares_player(self.rules, went_out=self._out == player)
            for step in range(len(self.names)):
                seat = (first + step * self.direction) % len(self.names)
                if seat != player or not spared:
                    self._owe(seat, effect.presses)
        elif effect.action is Action.TEXT:
            self.log.append(Event("text", player, (card,)))
        elif self._out is not None:
            return False  # only presses outlast the round
        elif effect.action is Action.TRADE and target is not None:
            self.hands[player], self.hands[target] = self.hands[target], self.hands[player]
            self.log.append(Event("traded", player, target=target))
            if len(self.hands[target]) == 1:
                self.exposed.add(target)
        elif effect.action is Action.SKIP:
            self.log.append(Event("skipped", self.next_player()))
            self.skipped.add(self.next_player())
        elif effect.action is Action.REVERSE:
            self._reverse()
        return effect.action in (Action.SKIP, Action.REVERSE)

    def _reverse(self) -> None:
        self.direction = -self.direction
        self.log.append(Event("reversed", self.turn, number=self.direction))

    def _hit_next(self, presses: int, until_cards: bool = False) -> None:
        self._move_to(self.next_player())
        self._hit(self.turn, presses, until_cards)
        if self._out is None and not self.stack:
            self.log.append(Event("skipped", self.turn))

    def _attack(self, victim: int, presses: int) -> None:
        if not self.rules.resume_after_attacker:
            self._move_to(victim)
        self._hit(victim, presses)

    def _hit(self, victim: int, presses: int, until_cards: bool = False) -> None:
        """A victim who could pass the presses on gets the turn, to choose. No card follows a last card."""
        presses, self.stack = presses + self.stack, 0
        in_play = self.rules.hits_stack and self._out is None
        if in_play and any(card.kind in STACKING for card in self.hands[victim]):
            self.stack, self._resume_after, self.turn = presses, self.turn, victim
            self.log.append(Event("may_stack", victim, number=presses))
        else:
            self._owe(victim, presses, until_cards)

    def _owe(self, player: int, presses: int, until_cards: bool = False) -> None:
        self._owed.append(Press(player, presses, until_cards))
        self.log.append(Event("under_fire", player) if until_cards else Event("owes", player, number=presses))

    # UNO

    def _call_uno(self, player: int) -> None:
        if len(self.hands[player]) != 1:
            raise IllegalMove(f"UNO is for one card, and you hold {len(self.hands[player])}.")
        self.exposed.discard(player)
        self.log.append(Event("uno", player))

    def _catch(self, move: Catch) -> None:
        self._check_player(move.target)
        name = self.names[move.target]
        if move.target == move.player:
            raise IllegalMove("You can't catch yourself. Call UNO instead.")
        if len(self.hands[move.target]) != 1:
            raise IllegalMove(f"{name} can't be caught with {len(self.hands[move.target])} cards.")
        if move.target not in self.exposed:
            raise IllegalMove(f"Too late: {name} called UNO, was caught already, or the next turn began.")
        self.exposed.remove(move.target)
        self.log.append(Event("caught", move.player, target=move.target))
        self._owe(move.target, MISSED_UNO.presses)

    # The turn

    def _beside(self, seat: int) -> int:
        return (seat + self.direction) % len(self.names)

    def _move_to(self, seat: int) -> None:
        """Walk the turn round to a seat. Whoever it passes has served their Skip."""
        while True:
            self.turn = self._beside(self.turn)
            self.skipped.discard(self.turn)
            if self.turn == seat:
                return

    def _end_turn(self) -> None:
        self.one_more = False
        if not self.stack:  # its victim has the turn already
            self._move_to(self.next_player())

    # The launcher

    def _take(self, player: int, count: int) -> tuple[Card, ...]:
        taken: list[Card] = []
        while len(taken) < count and (self.pile or self._reload()):
            taken.append(self.pile.popleft())
        if taken:
            self.hands[player] += taken
            self.exposed.discard(player)
        return tuple(taken)

    def _reload(self) -> bool:
        cards = self.discards[:-1]
        if cards:
            del self.discards[:-1]
            self._shuffler.shuffle(cards)
            self.pile += cards
            self.log.append(Event("loaded", self.dealer, number=len(cards)))
        return bool(cards)

    def _settle(self) -> None:
        while self._owed and not self.pile and not self._reload():
            self.log.append(Event("nothing_left", self._owed.popleft().player))
        if self._out is not None and not self._owed:
            self.winner = self._out
            self.points = sum(card.points for hand in self.hands for card in hand)
            self.log.append(Event("won", self.winner, number=self.points))
