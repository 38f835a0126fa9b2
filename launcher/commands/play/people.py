"""People's moves, from what they type."""

import re
from collections.abc import Callable, Collection, Mapping
from typing import TypeVar

from launcher.commands.play import wording
from launcher.commands.play.screen import GameScreen
from launcher.game import (
    CallUno,
    Card,
    Catch,
    Colour,
    Draw,
    IllegalMove,
    Move,
    NameColour,
    Pass,
    Play,
    Round,
    deck,
)

T = TypeVar("T")

HELP = """\
Match the top card's colour, number or symbol, or play a wild card.
  2           play choice 2; a card's name works too: red 5, r5, green skip
  wild blue   a colour, and a player to aim at, may follow the card
  2 uno       call UNO with the card that leaves you one, or risk two presses
  p           press the launcher; after a Skip or Reverse, pass
  catch       catch a player who has one card and did not call UNO
  back        take back a card while it asks for a colour or a player
  quit        end the match"""

STACK_HELP = "When you are hit, play any Hit or Attack-Attack, of any colour, to pass all the presses on."

_COLOURS = {colour.lower(): colour for colour in Colour}


class People:
    """Everyone who shares the keyboard."""

    def __init__(
        self,
        screen: GameScreen,
        seats: Collection[int],
        ask_or_press: Callable[[Round, str], str] | None = None,
    ) -> None:
        self._screen = screen
        self._ask_or_press = ask_or_press
        self.seats = seats
        self._looking: int | None = None  # who may see the screen now
        self._uno = False  # said at any prompt of the move being typed

    def take_turn(self, table: Round) -> Move:
        """Ask until the turn's player makes a legal move, and make it."""
        name, shared = table.names[table.turn], len(self.seats) > 1
        choices = wording.in_order(set(table.playable()))
        if table.one_more and not choices:
            table.make(move := Pass(table.turn))
            return move
        if shared and self._looking != table.turn:
            self._screen.ask(f"Pass the keyboard to {name}, then Enter")
        self._looking = table.turn
        self._screen.show(wording.view(table, choices))
        while True:
            try:
                chosen = self._first_colour(table) if table.colour is None else self._choose(table, choices)
                table.make(chosen)
            except IllegalMove as refusal:
                self._screen.warn(str(refusal))
            else:
                if shared:
                    self._screen.hide()
                return chosen

    def react(self, table: Round, play: Play) -> None:
        """Give people the first chance to call or catch, before the next turn ends it."""
        for seat in sorted(table.exposed):
            # A lone player who forgot has had their chance. Among several, it is a race to the keyboard.
            may_call = seat in self.seats and (seat != play.player or len(self.seats) > 1)
            catcher = next((person for person in self.seats if person != seat), None)
            moves: dict[str, Move] = {"uno": CallUno(seat)} if may_call else {}
            if catcher is not None:
                moves["catch"] = Catch(catcher, seat)
            while moves:
                words = " or ".join(moves)
                answer = self._screen.ask(f"{table.names[seat]}: one card left. Type {words}, or just Enter")
                if move := _pick(answer.strip("!"), moves):
                    table.make(move)
                if move or not answer:
                    break

    def _choose(self, table: Round, choices: list[Card]) -> Move:
        me, self._uno = table.turn, False
        name = table.names[me]
        question = "Your move" if name == wording.YOU else name
        if table.one_more:
            question = f"{name}, one more card?"
        elif table.stack:
            question += ": pass it on, or press"
        while True:
            if self._ask_or_press and not table.one_more:
                typed = self._ask_or_press(table, question)
            else:
                typed = self._screen.ask(question)
            match words := self._without_uno(typed).replace(",", " ").split():
                case [] if self._uno and len(table.hands[me]) == 1:
                    return CallUno(me)
                case [] if self._uno:
                    self._screen.show("UNO it is. With which card?")
                case []:
                    self._screen.show("Type a choice from the list, or help.")
                case ["help" | "h" | "?"]:
                    self._screen.show(f"{HELP}\n{STACK_HELP}" if table.rules.hits_stack else HELP)
                case ["p"]:
                    return Pass(me) if table.one_more else Draw(me)
                case ["press" | "draw" | "hit"]:
                    return Draw(me)
                case ["pass"]:
                    return Pass(me)
                case ["catch" | "c", *_]:
                    return _catch(table)
                case _:
                    card, rest = _read_card(words, table, choices)
                    table.check_card(card)
                    colour, target = self._aim(table, card, rest)
                    return Play(me, card, colour, target, self._uno)

    def _without_uno(self, answer: str) -> str:
        typed = answer.split()
        words = [word for word in typed if word.strip("!,") != "uno"]
        self._uno |= words != typed
        return " ".join(words)

    def _first_colour(self, table: Round) -> Move:
        colour, target = self._aim(table, table.top, [])
        assert colour  # the top card is wild
        return NameColour(table.turn, colour, target)

    def _aim(self, table: Round, card: Card, words: list[str]) -> tuple[Colour | None, int | None]:
        """The colour and the player that a card needs: from `words`, or else by asking."""
        colour, target = None, None
        others = {name.casefold(): seat for seat, name in enumerate(table.names) if seat != table.turn}
        if not card.colour and words and (colour := _pick(words[0], _COLOURS)):
            words = words[1:]
        if table.needs_target(card) and (target := _pick(" ".join(words), others)) is not None:
            words = []
        if words:
            raise IllegalMove(f"{' '.join(words)[:40]!r} is no colour or player that {card} can take.")
        if not card.colour and not colour:
            colour = self._ask_for("Which colour: blue, green, red or yellow?", _COLOURS)
        if table.needs_target(card) and target is None:
            listed = ", ".join(table.names[seat] for seat in others.values())
            target = self._ask_for(f"Which player: {listed}?", others) if len(others) > 1 else 1 - table.turn
        return colour, target

    def _ask_for(self, question: str, options: Mapping[str, T]) -> T:
        while (choice := _pick(answer := self._without_uno(self._screen.ask(question)), options)) is None:
            if answer == "back":
                raise IllegalMove("Taken back.")
            if answer:
                self._screen.warn("Type one of these, or its first letters, or back.")
        return choice


def _pick(typed: str, options: Mapping[str, T]) -> T | None:
    """The option that was typed in full, or the only one that starts so."""
    if typed in options:
        return options[typed]
    fitting = [value for name, value in options.items() if typed and name.startswith(typed)]
    return fitting[0] if len(fitting) == 1 else None


def _catch(table: Round) -> Catch:
    short = [seat for seat, hand in enumerate(table.hands) if len(hand) == 1 and seat != table.turn]
    if not short:
        raise IllegalMove("Nobody else is down to one card.")
    return Catch(table.turn, max(short, key=lambda seat: seat in table.exposed))


def _squash(text: str) -> str:
    return re.sub(r"[\s\[\]-]", "", text.lower())


def _read_card(words: list[str], table: Round, choices: list[Card]) -> tuple[Card, list[str]]:
    """The card that the first words name, and the words after it."""
    names = {str(number): card for number, card in enumerate(choices, 1)}
    # The hand comes last, so that a bare "customizable" means one that is held.
    for card in (*deck(table.rules.edition), *table.hands[table.turn]):
        full = _squash(str(card))
        if card.colour:
            short = [full[0] + full[len(card.colour) :]]
        else:
            kind = _squash(card.kind)
            short = [kind, kind.removeprefix("wild"), full.removeprefix("wild")]
        names |= dict.fromkeys(filter(None, [full, *short]), card)
    for length in range(min(len(words), 4), 0, -1):
        if found := names.get(_squash("".join(words[:length]))):
            return found, words[length:]
    raise IllegalMove(f"{' '.join(words)[:40]!r} is not a choice or a card. Type help for examples.")
