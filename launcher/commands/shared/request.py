"""Sends one request to a running daemon, and prints the reply for a person or as JSON."""

import argparse
import json
from collections.abc import Callable

from launcher.client import Launcher, LauncherError, Unreachable, what_to_check
from launcher.commands.shared.connection import add_url, connect
from launcher.common.errors import CurableError
from launcher.common.interrupts import interrupt_on_signals
from launcher.common.text import count
from launcher.protocol import Fields


def add_request_arguments(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def send_request(args: argparse.Namespace, ask: Callable[[Launcher], tuple[Fields, str]]) -> int:
    """`ask` returns the reply, and the same for a person."""
    interrupt_on_signals()
    try:
        with connect(args) as launcher:
            reply, text = ask(launcher)
    except LauncherError as error:
        if args.json:
            print(json.dumps(error.fields))
        if error.wanted and not isinstance(error, Unreachable):
            check = f" {what_to_check(error.doubt)}" * error.uncertain
            raise CurableError(f"{error} {error.cards} of {count(error.wanted)} came out.{check}") from None
        raise
    print(json.dumps(reply) if args.json else text)
    return 0
