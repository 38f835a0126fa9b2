"""`launcher watch` prints the daemon's events as they happen."""

import argparse
import sys
from contextlib import suppress
from datetime import datetime

from launcher.commands.shared.connection import connect
from launcher.commands.shared.request import add_request_arguments
from launcher.protocol.render import to_json, to_words


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_request_arguments(parser)


def run(args: argparse.Namespace) -> int:
    stamped = sys.stdout.isatty() and not args.json  # a program that reads us gets the bare events
    with connect(args) as launcher, suppress(KeyboardInterrupt):
        for event in launcher.events():
            line = (to_json if args.json else to_words)(event.fields)
            stamp = datetime.now().time().isoformat("milliseconds")
            print(f"{stamp}  {line}" if stamped else line, flush=True)
    return 0
