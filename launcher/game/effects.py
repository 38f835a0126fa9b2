"""What each card does. The rules, the terminal game and the table page all read this one table."""

from collections.abc import Mapping
from typing import NamedTuple

from launcher.game.cards import Card, Kind
from launcher.game.rules import Action, Rules
from launcher.protocol import MAX_PRESSES


class Effect(NamedTuple):
    action: Action = Action.BLANK
    presses: int = 0
    until_cards: bool = False  # the first press that fires is the last


EFFECTS: Mapping[Kind, Effect] = {
    Kind.NUMBER: Effect(),
    Kind.SKIP: Effect(Action.SKIP),
    Kind.REVERSE: Effect(Action.REVERSE),
    Kind.HIT_1: Effect(Action.NEXT, 1),
    Kind.HIT_2: Effect(Action.NEXT, 2),
    Kind.DISCARD_ALL: Effect(),  # it acts on its player's own hand, as it is played
    Kind.TRADE_HANDS: Effect(Action.TRADE),
    Kind.WILD: Effect(),
    Kind.ATTACK: Effect(Action.CHOSEN, 2),
    Kind.CUSTOM: Effect(),  # until the table writes on it
    Kind.HIT_4: Effect(Action.NEXT, 4),
    Kind.HIT_FIRE: Effect(Action.NEXT, MAX_PRESSES, until_cards=True),
    Kind.ALL_HIT: Effect(Action.EVERYONE, 1),
}
MISSED_UNO = Effect(Action.CHOSEN, 2)
STACKING = frozenset({Kind.HIT_1, Kind.HIT_2, Kind.ATTACK})  # where hits stack, any goes on any other


def spares_player(rules: Rules, *, went_out: bool) -> bool:
    """Whether a card that hits everyone leaves out the player who played it."""
    return rules.all_hit_spares_player or went_out


def times(presses: int) -> str:
    return {1: "once", 2: "twice"}.get(presses, f"{presses} times")


def describe(card: Card, rules: Rules, stack: int = 0) -> str:
    """What a card does, in a few words, when played on a `stack` of presses. Empty for a number card."""
    if card.kind is Kind.DISCARD_ALL:
        return "sheds every card of its colour"
    written = rules.written_on(card)
    effect = Effect(written.action, written.presses) if written else EFFECTS[card.kind]
    presses = effect.presses + stack
    often = f"until cards come ({presses} times at most)" if effect.until_cards else times(presses)
    return {
        Action.BLANK: "names the colour" if card.kind.wild else "",
        Action.NEXT: f"the next player presses {often} and loses the turn",
        Action.CHOSEN: f"a player of your choice presses {often}",
        Action.EVERYONE: f"everyone {'else ' if rules.all_hit_spares_player else ''}presses {often}",
        Action.SKIP: "the next player loses a turn",
        Action.REVERSE: "changes the direction",
        Action.TRADE: "swaps hands with a player of your choice",
        Action.TEXT: f'says "{written and written.text}"',
    }[effect.action]
