"""How cards, hands and moves read. Colour only ever repeats what the words say."""

from collections.abc import Iterable
from itertools import groupby

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from launcher.common.text import count
from launcher.game import Card, Colour, Deal, Event, Kind, Match, Press, Round
from launcher.game.effects import describe, times

YOU = "You"  # every sentence is in the past tense or has "must", so it fits this name and any other

_STYLES = {
    Colour.BLUE: "bold bright_white on blue",
    Colour.GREEN: "black on green",
    Colour.RED: "bold bright_white on red",
    Colour.YELLOW: "black on bright_yellow",
    None: "bold bright_white on magenta",
}


def _whom(name: str) -> str:
    return "you" if name == YOU else name


def face(card: Card) -> Text:
    return Text.assemble((f"[{card}]", _STYLES[card.colour]))


def _swatch(colour: Colour) -> Text:
    return Text.assemble((colour, _STYLES[colour]))


def in_order(cards: Iterable[Card]) -> list[Card]:
    """By colour, numbers before symbols, wild cards last."""
    return sorted(cards, key=lambda card: (card.colour or "~", list(Kind).index(card.kind), card.number))


def _faces(cards: Iterable[Card]) -> Text:
    return Text(" ").join(map(face, in_order(cards)))


def story(table: Round, event: Event, viewer: int | None) -> Text | None:
    """An event as a sentence. Only `viewer` has the cards they draw shown."""
    who = Text.assemble((table.names[event.player], "bold"))
    target = "" if event.target is None else _whom(table.names[event.target])
    parts: list[str | Text | tuple[str, str]]
    match event.name:
        case "turned_up":
            parts = [who, " dealt, and turned up ", face(event.cards[0])]
        case "loaded" if event is table.log[1]:
            return None  # part of every deal
        case "loaded":
            parts = [f"Out of cards: shuffled and loaded {count(event.number, 'discard')}"]
        case "played" | "named":
            parts = [who, " played ", face(event.cards[0])] if event.cards else [who]
            if event.colour:
                parts += [" and chose " if event.cards else " chose ", _swatch(event.colour)]
        case "discarded":
            parts = ["  and shed ", _faces(event.cards)]
        case "skipped":
            parts = ["  ", who, " must miss a turn"]
        case "reversed":
            parts = [f"  Play now goes {'left' if event.number > 0 else 'right'}"]
        case "traded":
            parts = ["  ", who, f" traded hands with {target}"]
        case "text":
            parts = ["  The card says: ", (table.effect(event.cards[0]).text, "bold")]
        case "owes":
            parts = ["  ", who, f" must press {times(event.number)}"]
        case "may_stack":
            parts = ["  ", who, f" must press {times(event.number)}, or pass it on"]
        case "stacked":
            parts = ["  ", ("Mega Hit!", "bold reverse"), " The presses add up"]
        case "under_fire":
            parts = ["  ", who, " must press until cards come"]
        case "dealt" if not event.cards:
            return None
        case "pressed" | "dealt":
            came = (count(len(event.cards)), "bold") if event.cards else "nothing"
            parts = [who, " pressed: " if event.name == "pressed" else " got what was missing: ", came]
            if event.number > len(event.cards):
                parts += [", all that was left"]
            if event.cards and event.player == viewer:
                parts += [" ", _faces(event.cards)]
        case "nothing_left":
            parts = [f"No cards are left for {_whom(who.plain)}"]
        case "passed":
            return None
        case "uno":
            parts = [who, " called ", ("UNO!", "bold reverse")]
        case "caught":
            parts = [("Caught!", "bold reverse"), f" No UNO from {target}"]
        case "won":
            parts = ["\n", who, f" went out and scored {count(event.number, 'point')}"]
    return Text.assemble(*parts)


def how_often(launch: Press | Deal) -> str:
    """To follow "press the button". One press needs no word."""
    if isinstance(launch, Deal) or launch.left == 1:
        return ""
    return " until cards come" if launch.until_cards else f" {times(launch.left)}"


def view(table: Round, choices: list[Card]) -> Group:
    """What the turn's player sees: the others, the top card, their hand and their choices."""
    seats = len(table.names)
    others = [(table.turn + step * table.direction) % seats for step in range(1, seats)]
    held = ", ".join(
        f"{table.names[seat]} {len(table.hands[seat])}{' (skipped)' if seat in table.skipped else ''}"
        for seat in others
    )
    top = face(table.top)
    if table.colour and not table.top.colour:
        top = Text.assemble(top, " as ", _swatch(table.colour))
    facts = Table.grid(padding=(0, 2))
    facts.add_column(style="dim", no_wrap=True)
    facts.add_row("Cards", Text(f"{held}; {len(table.pile)} in the launcher"))
    facts.add_row("Top", top)
    suits = groupby(in_order(table.hands[table.turn]), key=lambda card: card.colour)
    facts.add_row("Hand", Text("\n").join(_faces(suit) for _, suit in suits))
    if table.colour is None:
        return Group("", facts)
    menu = Table.grid(padding=(0, 2))
    menu.add_column(justify="right", style="bold", min_width=4)
    for number, card in enumerate(choices, 1):
        does = describe(card, table.rules, table.stack)
        menu.add_row(str(number), Text.assemble(face(card), (f"  {does}".rstrip(), "dim")))
    press = f"press the launcher {times(table.stack)}" if table.stack else "press the launcher"
    menu.add_row("p", "pass: no more cards this turn" if table.one_more else press)
    return Group("", facts, menu)


def scoreboard(match: Match) -> Table:
    board = Table(box=box.SIMPLE_HEAD)
    board.add_column("Player")
    board.add_column(f"Points of {match.rules.target}", justify="right")
    for name, score in sorted(match.scores.items(), key=lambda entry: -entry[1]):
        board.add_row(Text(name), str(score))
    return board
