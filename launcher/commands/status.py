"""`launcher status` shows the daemon's state, a row for each fact."""

import argparse

from launcher.client import Launcher
from launcher.commands.shared.request import add_request_arguments, send_request
from launcher.commands.shared.terminal import wrapped
from launcher.common.text import count
from launcher.protocol import Fields


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_request_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return send_request(args, _status)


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
        ("volume", str(status.volume)),
        ("speed", str(status.speed)),
        ("total", count(status.total_cards)),
        *[("counter", "none: launches are timed, and counts are estimates")] * (not status.counted),
        *[("button", "claimed by a program")] * status.claimed,
        ("version", status.version + ", simulated" * status.simulated),
        *(("warning", warning) for warning in status.warnings),
    ]
    return status.fields, "\n".join(wrapped(value, f"{name:8} ") for name, value in rows)
