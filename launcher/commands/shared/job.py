"""A request that launches cards, as `hit` and `deal` send it: its options, and its result in words."""

import argparse
from collections.abc import Callable

from launcher.client import Launcher, Result, what_to_check
from launcher.commands.shared.request import add_request_arguments, send_request
from launcher.common.text import count
from launcher.protocol import ID, Fields


def add_job_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", choices=["button"], help="wait for a person to press the button")
    parser.add_argument(
        "--timeout", type=float, metavar="S", help="for each such press (default 120; 0 is never)"
    )
    parser.add_argument("--id", type=job_id, help="a request with this id launches at most once")
    add_request_arguments(parser)


def job_id(text: str) -> str:
    if not ID.fullmatch(text):
        raise argparse.ArgumentTypeError("must be 1 to 64 of A-Z a-z 0-9 _ . : -")
    return text


def run_job(args: argparse.Namespace, job: Callable[[Launcher], Result]) -> int:
    def ask(launcher: Launcher) -> tuple[Fields, str]:
        result = job(launcher)
        return result.fields, _describe(result)

    return send_request(args, ask)


def _describe(result: Result) -> str:
    text = count(result.cards) if result.cards else "No cards"
    if len(result.presses) > 1:
        text += f" ({' + '.join(map(str, result.presses))})"
    if result.cards != result.wanted:
        text += f", {result.wanted} wanted"
    notes = {
        f" {what_to_check(result.doubt)}": result.uncertain,
        " That id was used before: nothing was launched now.": result.replayed,
        " The id is not on disk: see launcher status.": not result.durable,
    }
    return f"{text}.{''.join(note for note, applies in notes.items() if applies)}"
