"""`launcher load` tells the daemon how many cards the hopper holds."""

import argparse

from launcher.client.blocking import whole_reply
from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.request import add_request_arguments, send_request
from launcher.common.text import count
from launcher.protocol import MAX_HOPPER
from launcher.protocol.requests import Load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("count", type=whole_number(0, MAX_HOPPER), metavar="COUNT")
    add_request_arguments(parser)


def run(args: argparse.Namespace) -> int:
    text = f"The hopper holds {count(args.count)}."
    return send_request(args, lambda launcher: (whole_reply(launcher, Load, count=args.count), text))
