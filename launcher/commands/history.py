"""`launcher history` lists the journal's launches, with the traces of their faults."""

import argparse
import json
import shlex
import time

from launcher.commands.shared.arguments import load_config, whole_number
from launcher.commands.shared.past_launches import PastLaunch, history_fields, read_history
from launcher.commands.shared.state_folder import find_state
from launcher.daemon.journal import database


def add_arguments(parser: argparse.ArgumentParser) -> None:
    most = whole_number(1, database.KEPT_LAUNCHES)
    parser.add_argument("-n", "--limit", type=most, default=20, metavar="N", help="how many (default 20)")
    parser.add_argument(
        "--sim", action="store_true", help="the simulator's, also where a real launcher has run"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: argparse.Namespace) -> int:
    state = find_state(load_config(args), simulated=args.sim or None)
    memory, entries = read_history(state, args.limit)
    totals = memory.totals
    if args.json:
        print(json.dumps(history_fields(totals, entries)))
        return 0
    for entry in entries:
        print(_line(entry))
        if entry.trace:
            print(f"    launcher trace {shlex.quote(str(entry.trace))}")
    print(f"In all: {totals.cards} cards in {totals.launches} launches ({state / database.NAME}).")
    return 0


def _line(entry: PastLaunch) -> str:
    launch, when = entry.launch, time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(entry.time))
    notes = [
        launch.code,
        launch.uncertain and "uncertain",
        not launch.moved and "unmoved",
        launch.id is not None and f"id={launch.id}",
    ]
    counts = f"{launch.cards:3} of {launch.wanted:<3}"
    return f"{when}  {launch.source:6} {counts} {' '.join(str(note) for note in notes if note)}".rstrip()
