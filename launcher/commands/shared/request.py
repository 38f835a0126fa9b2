"""The commands that are one request to a running daemon. `COMMANDS`, at the end, lists them."""

import argparse
import json
import sys
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime

from launcher.client import Launcher, LauncherError, Result, Unreachable, what_to_check
from launcher.client.blocking import whole_reply
from launcher.commands.shared.connection import Command, add_url, connect, whole_number, wrapped
from launcher.common.errors import CurableError, UsageError
from launcher.common.interrupts import interrupt_on_signals
from launcher.common.text import count
from launcher.protocol import ID, MAX_CARDS, MAX_HOPPER, MAX_PRESSES
from launcher.protocol.render import Fields, to_json, to_words
from launcher.protocol.requests import Load, Set, Stop

LONGEST_VALUE = 64


def add_remote(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_job(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--by", choices=["button"], help="wait for a person to press the button")
    parser.add_argument(
        "--timeout", type=float, metavar="S", help="for each such press (default 120; 0 is never)"
    )
    parser.add_argument("--id", type=job_id, help="a request with this id launches at most once")
    add_remote(parser)


def job_id(text: str) -> str:
    if not ID.fullmatch(text):
        raise argparse.ArgumentTypeError("must be 1 to 64 of A-Z a-z 0-9 _ . : -")
    return text


def describe(result: Result) -> str:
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


def talk(args: argparse.Namespace, ask: Callable[[Launcher], tuple[Fields, str]]) -> int:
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


def launch(args: argparse.Namespace, job: Callable[[Launcher], Result]) -> int:
    def ask(launcher: Launcher) -> tuple[Fields, str]:
        result = job(launcher)
        return result.fields, describe(result)

    return talk(args, ask)


def add_hit(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("times", nargs="?", type=whole_number(1, MAX_PRESSES), default=1, metavar="TIMES")
    parser.add_argument("--until", choices=["cards"], help="press until cards come")
    add_job(parser)


def hit(args: argparse.Namespace) -> int:
    return launch(
        args, lambda at: at.hit(args.times, until=args.until, by=args.by, timeout=args.timeout, id=args.id)
    )


def add_deal(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("count", type=whole_number(1, MAX_CARDS), metavar="COUNT")
    add_job(parser)


def deal(args: argparse.Namespace) -> int:
    return launch(args, lambda at: at.deal(args.count, by=args.by, timeout=args.timeout, id=args.id))


def add_stop(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--job", type=job_id, metavar="ID", help="only this job, which then can't start later"
    )
    add_remote(parser)


def stop(args: argparse.Namespace) -> int:
    return talk(args, lambda at: (whole_reply(at, Stop, job=args.job), "Stopped."))


def add_load(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("count", type=whole_number(0, MAX_HOPPER), metavar="COUNT")
    add_remote(parser)


def load(args: argparse.Namespace) -> int:
    text = f"The hopper holds {count(args.count)}."
    return talk(args, lambda at: (whole_reply(at, Load, count=args.count), text))


def add_set(parser: argparse.ArgumentParser) -> None:
    keys = "odds=NAME, volume=0 to 100, mode=plain or game, speed=0.2 up to the config's"
    parser.add_argument("values", nargs="+", type=setting, metavar="KEY=VALUE", help=keys)
    parser.add_argument("--save", action="store_true", help="keep them after a restart")
    add_remote(parser)


def setting(text: str) -> tuple[str, str]:
    key, _, value = (part.strip() for part in text.lower().partition("="))
    if key not in (*Set.lasting, "save") or not 0 < len(value) <= LONGEST_VALUE:
        raise argparse.ArgumentTypeError(f"must be like volume=50, with a key of {', '.join(Set.lasting)}")
    return key, value


def set_values(args: argparse.Namespace) -> int:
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

    return talk(args, ask)


def status(args: argparse.Namespace) -> int:
    return talk(args, _status)


def _status(launcher: Launcher) -> tuple[Fields, str]:
    status = launcher.status()
    rows = [
        ("state", status.state + f" (presses left: {status.presses_left})" * bool(status.presses_left)),
        ("hopper", "unknown" if status.remaining is None else count(status.remaining)),
        ("odds", status.odds),
        (
            "mode",
            status.mode
            + ", fresh deck" * status.dealing
            + f", owes {count(status.owed)}" * bool(status.owed),
        ),
        *[("volume", str(status.volume))] * (status.volume is not None),
        *[("speed", str(status.speed))] * (status.speed is not None),
        ("total", count(status.total_cards)),
        *[("counter", "none: launches are timed, and counts are estimates")] * (not status.counted),
        *[("button", "claimed by a program")] * status.claimed,
        ("version", status.version + ", simulated" * status.simulated),
        *(("warning", warning) for warning in status.warnings),
    ]
    return status.fields, "\n".join(wrapped(value, f"{name:8} ") for name, value in rows)


def watch(args: argparse.Namespace) -> int:
    stamped = sys.stdout.isatty() and not args.json  # a program that reads us gets the bare events
    with connect(args) as launcher, suppress(KeyboardInterrupt):
        for event in launcher.events():
            line = (to_json if args.json else to_words)(event.fields)
            stamp = datetime.now().time().isoformat("milliseconds")
            print(f"{stamp}  {line}" if stamped else line, flush=True)
    return 0


COMMANDS = {
    "hit": Command(add_hit, hit),
    "deal": Command(add_deal, deal),
    "stop": Command(add_stop, stop),
    "load": Command(add_load, load),
    "set": Command(add_set, set_values),
    "status": Command(add_remote, status),
    "watch": Command(add_remote, watch),
}
