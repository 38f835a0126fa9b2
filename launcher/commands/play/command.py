"""`launcher play`: the card game in the terminal, for people and bots."""

import argparse
import io
import json
import secrets
import sys
from contextlib import ExitStack
from dataclasses import replace

from launcher.commands.play.draws import Draws
from launcher.commands.play.host import Host, WhoPresses
from launcher.commands.play.people import STACK_HELP
from launcher.commands.play.screen import CannotGoOn, GameScreen, Quit
from launcher.commands.play.wording import YOU
from launcher.commands.shared.connection import connect_to, require_local_daemon
from launcher.common.errors import CurableError, UsageError
from launcher.common.interrupts import interrupt_on_signals
from launcher.common.text import count
from launcher.game import DEFAULT_EDITION, EDITIONS, Bot, Custom, Match, Rules
from launcher.game.cards import EDITION_SIGNS

BOT_NAMES = ("Axle", "Bolt", "Cog", "Dynamo", "Flywheel", "Gear", "Hopper", "Lever", "Piston", "Roller")
PACE = 0.7
MAX_PACE = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "names",
        nargs="*",
        metavar="NAME",
        help="people at this keyboard (default: you, unless --bots is given)",
    )
    add("--bots", type=int, metavar="N", help="computer players (default: 3 against one person, else none)")
    add(
        "--url",
        help="draw on this launcher: unix://, serial:// or mqtt:// (default: a built-in simulated one)",
    )
    add("--button", action="store_true", help="people press the launcher's own button (needs --url)")
    add("--seed", type=int, help="repeat a match: seeds the shuffles, the bots and the built-in launcher")
    add("--pace", type=float, metavar="SECONDS", help=f"pause between moves (default: {PACE} on a terminal)")
    add("--json", action="store_true", help="print only the result on stdout, as JSON")

    add = parser.add_argument_group("rules").add_argument
    signs = "; ".join(f"{name} {signs.note}" for name, signs in EDITION_SIGNS.items())
    add(
        "--edition",
        choices=EDITIONS,
        default=DEFAULT_EDITION,
        help=f"the deck (default: %(default)s): {signs}. In mega (Mega Hit), hits stack.",
    )
    add(
        "--target",
        type=int,
        default=Rules.target,
        metavar="POINTS",
        help="score that wins (default: %(default)s)",
    )
    add(
        "--custom",
        action="append",
        default=[],
        metavar="RULE",
        help="write on a customizable card, up to 3 times: "
        "next:N, chosen:N or everyone:N presses, skip, reverse, trade, blank, or text:ANYTHING",
    )
    add(
        "--rules",
        choices=("default", "printed"),
        default="default",
        help="printed means --again two-players --all-hit others",
    )
    add(
        "--again",
        choices=("always", "two-players"),
        help="one more card after Skip or Reverse (default: always)",
    )
    add("--all-hit", choices=("everyone", "others"), help="who presses for All Hit (default: everyone)")
    add(
        "--after-attack",
        choices=("victim", "attacker"),
        default="victim",
        help="after Attack-Attack, play goes on from the player after this one (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    seed = secrets.randbelow(1_000_000) if args.seed is None else args.seed
    try:
        people, bots = _players(args)
        match = Match([*people, *bots], _rules(args), seed=seed)
        screen = _screen(args, watched=bool(people) or not args.json)
        if args.button and args.url is None:
            raise ValueError("The built-in launcher has no button. Add --url, or leave out --button.")
    except ValueError as error:
        raise UsageError(str(error)) from None

    interrupt_on_signals()
    with ExitStack() as stack:
        if args.url is None:
            require_local_daemon()
            from launcher.commands.shared.built_in_simulator import built_in

            args.url = stack.enter_context(built_in(seed=seed, fast=True))
        launcher = stack.enter_context(connect_to(args.url))
        if args.button:
            stack.enter_context(launcher.claim())
        draws = Draws(launcher, screen)
        screen.tell(f"{', '.join(match.names)}: first to {count(match.rules.target, 'point')}. Seed {seed}.")
        screen.tell(
            "The launcher is simulated."
            if draws.simulated
            else "Cards will fly: aim away from faces. Load any stack of cards; only their number counts."
        )
        screen.tell(
            "Type help at your turn. Don't forget to add uno to your last card but one."
            if people
            else "Only bots are playing. Add your name to join in."
        )
        if match.rules.hits_stack and people:
            screen.tell(STACK_HELP)
        if args.button and people:
            screen.tell("To draw, press the launcher's button at your prompt.")
        try:
            Host(match, range(len(people)), Bot(seed), draws, screen, presses=_presses(args)).play()
        except Quit:
            screen.tell(f"Match ended early. {_standings(match)}")
        except EOFError:
            raise CurableError(
                "The input ended before the match. For a match without people, use --bots 4."
            ) from None
        except CannotGoOn as error:
            raise CurableError(f"{error}\n{_standings(match)}") from None

    if args.json:
        rounds = sum(table.winner is not None for table in match.rounds)
        result = {"winner": match.winner, "scores": match.scores, "rounds": rounds}
        print(json.dumps(result | {"edition": match.rules.edition, "seed": seed}))
    return 0


def _presses(args: argparse.Namespace) -> WhoPresses:
    if args.button:
        return WhoPresses.BUTTON
    return WhoPresses.ENTER if sys.stdin and sys.stdin.isatty() and not args.json else WhoPresses.GAME


def _standings(match: Match) -> str:
    return f"Scores: {', '.join(f'{name} {score}' for name, score in match.scores.items())}."


def _players(args: argparse.Namespace) -> tuple[list[str], list[str]]:
    people = args.names or ([YOU] if args.bots is None else [])
    bots = args.bots if args.bots is not None else 3 if len(people) == 1 else 0
    if bots < 0 or not 2 <= len(people) + bots <= 10:
        raise ValueError(
            f"The game is for 2 to 10 players, not {len(people)} named and {bots} by --bots. "
            "For one against one: launcher play YOURNAME --bots 1"
        )
    taken = {name.strip().casefold() for name in people}
    return people, [name for name in BOT_NAMES if name.casefold() not in taken][:bots]


def _rules(args: argparse.Namespace) -> Rules:
    rules = Rules.printed(args.edition) if args.rules == "printed" else Rules(args.edition)
    if args.again:
        rules = replace(rules, again_with_two_only=args.again == "two-players")
    if args.all_hit:
        rules = replace(rules, all_hit_spares_player=args.all_hit == "others")
    return replace(
        rules,
        customs=tuple(map(Custom.parse, args.custom)),
        resume_after_attacker=args.after_attack == "attacker",
        target=args.target,
    )


def _screen(args: argparse.Namespace, *, watched: bool) -> GameScreen:
    output = sys.stderr if args.json else sys.stdout
    keyboard = sys.stdin or io.StringIO()  # None when started with stdin closed
    for stream in (output, keyboard):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # a stray byte or an odd name must not end the match
    pace = args.pace if args.pace is not None else PACE if watched and output.isatty() else 0
    if not 0 <= pace <= MAX_PACE:
        raise ValueError(f"--pace takes 0 to {MAX_PACE} seconds.")
    return GameScreen(output, keyboard, pace=pace, quiet=not watched)
