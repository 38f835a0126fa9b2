"""`launcher set` changes a setting of the running daemon, and may save it."""

import argparse

from launcher.client import Launcher
from launcher.client.blocking import whole_reply
from launcher.commands.shared.request import add_request_arguments, send_request
from launcher.common.errors import CurableError, UsageError
from launcher.protocol import Fields
from launcher.protocol.requests import Set

LONGEST_VALUE = 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    keys = "odds=NAME, volume=0 to 100, mode=plain or game, speed=0.2 up to the config's"
    parser.add_argument("values", nargs="+", type=_setting, metavar="KEY=VALUE", help=keys)
    parser.add_argument("--save", action="store_true", help="keep them after a restart")
    add_request_arguments(parser)


def run(args: argparse.Namespace) -> int:
    values = dict(args.values)
    if len(values) < len(args.values):
        raise UsageError("A key is given twice.", "Give it once.")
    if args.save:
        values["save"] = "true"

    def ask(launcher: Launcher) -> tuple[Fields, str]:
        reply = whole_reply(launcher, Set, **values)
        done = ", ".join(f"{key}={reply[key]}" for key in Set.lasting if key in reply)
        if reply.get("durable") is False:
            raise CurableError(f"Set {done}, but could not save it.", "launcher status says why.")
        saved = values.get("save") == "true"
        return reply, f"Saved {done}." if saved else f"Set {done}, until a restart. To keep it, add --save."

    return send_request(args, ask)


def _setting(text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.lower().partition("="))
    if key not in (*Set.lasting, "save") or not 0 < len(value) <= LONGEST_VALUE:
        raise argparse.ArgumentTypeError(f"must be like volume=50, with a key of {', '.join(Set.lasting)}")
    return key, value
