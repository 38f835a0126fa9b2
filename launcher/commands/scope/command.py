"""Feeds the daemon's events to the picture, and keeps it on the screen."""

import argparse
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from math import inf

from rich.console import Console
from rich.live import Live
from rich.text import Text

from launcher.client import Launcher, Unreachable
from launcher.commands.scope.picture import Scope
from launcher.commands.shared.connection import add_url, connect
from launcher.common.interrupts import interrupt_on_signals
from launcher.common.text import escaped

FRAME = 0.1
STATUS_EVERY = 0.5
PRINT_EVERY = 1.0  # where nothing can be redrawn, as in a pipe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument(
        "--seconds", type=_span, default=2.0, metavar="S", help="the picture's width (default 2)"
    )


def run(args: argparse.Namespace) -> int:
    interrupt_on_signals()
    console = Console()
    with connect(args) as launcher, suppress(KeyboardInterrupt):
        frames = _frames(launcher, args.seconds)
        if console.file.isatty() and not console.is_dumb_terminal:
            with Live(console=console, auto_refresh=False) as live:
                for frame in _changed(frames, 0):
                    live.update(Text(f"{frame}\n\nCtrl-C ends this.", no_wrap=True), refresh=True)
        else:
            for frame in _changed(frames, PRINT_EVERY):
                print(frame, end="\n\n", flush=True)
    return 0


def _frames(launcher: Launcher, seconds: float) -> Iterator[str]:
    events = launcher.events(timeout=FRAME / 2, pins=True)
    scope, asked_at = Scope(launcher.status(), seconds), time.monotonic()
    trouble: list[str] = []
    while True:
        due = time.monotonic() + FRAME
        while time.monotonic() < due:
            if event := next(events, None):
                scope.take(event)
        if time.monotonic() > asked_at + STATUS_EVERY:
            try:
                status, trouble = launcher.status(), []
                if status.boot_id != scope.status.boot_id:
                    scope = Scope(status, seconds)
                scope.status, asked_at = status, time.monotonic()
            except Unreachable:
                trouble = ["The daemon does not answer, so this picture is old.", ""]
        now = scope.status.clock + time.monotonic() - asked_at
        lines = trouble + scope.frame(now, shutil.get_terminal_size().columns)
        yield "\n".join(map(escaped, lines))


def _changed(frames: Iterator[str], pause: float) -> Iterator[str]:
    shown, shown_at = "", -inf
    for frame in frames:
        if frame != shown and time.monotonic() >= shown_at + pause:
            shown, shown_at = frame, time.monotonic()
            yield frame


def _span(text: str) -> float:
    with suppress(ValueError):
        if 0.05 <= float(text) <= 60:
            return float(text)
    raise argparse.ArgumentTypeError(f"must be from 0.05 to 60, not {text!r}")
