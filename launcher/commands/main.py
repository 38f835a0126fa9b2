"""Picks the command, and turns what goes wrong into a line and an exit status."""

import argparse
import importlib
import io
import os
import re
import sys
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from launcher import __version__
from launcher.commands.shared.progress import progress
from launcher.commands.shared.terminal import columns, wrapped
from launcher.common.collector import lasting_objects
from launcher.common.errors import CurableError
from launcher.common.system import is_unix


class Command(NamedTuple):
    """A command's line in `launcher --help`. Its code is in the file or the folder of its name."""

    summary: str
    needs_unix: bool = False  # it works on this computer's own launcher, so no --url can help on Windows


COMMANDS = {
    "run": Command("start the daemon", needs_unix=True),
    "hit": Command("press the launcher"),
    "deal": Command("launch an exact number of cards"),
    "stop": Command("stop the motor and the running job"),
    "load": Command("say how many cards the hopper holds"),
    "set": Command("change the odds, the volume, the button's mode or the speed"),
    "status": Command("show the launcher's state"),
    "watch": Command("print events as they happen"),
    "scope": Command("draw the running daemon's pins, live"),
    "history": Command("list past launches and faults", needs_unix=True),
    "odds": Command("chart what a press throws"),
    "check": Command("validate the config and print the settings"),
    "motor-off": Command("drive the motor pins low", needs_unix=True),
    "setup": Command("find the pins and write the config, step by step", needs_unix=True),
    "doctor": Command("check the installation, moving nothing", needs_unix=True),
    "calibrate": Command("learn the mechanism now, instead of in the first game", needs_unix=True),
    "install": Command("set up the system service, or remove it", needs_unix=True),
    "trace": Command("show a recorded fault or launch, and replay it"),
    "report": Command("pack what a bug report needs, with no secret in it", needs_unix=True),
    "conform": Command("check a running launcher against the protocol"),
    "play": Command("play the card game in the terminal"),
    "sounds": Command("play the launcher's sounds on a speaker", needs_unix=True),
    "table": Command("serve the page for a game with real cards", needs_unix=True),
    "wifi": Command("work the Wi-Fi for the page; its service runs this", needs_unix=True),
}


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one line, with no login in it."""

    def __init__(self, **options: Any) -> None:
        # Left to find the width by itself, argparse imports shutil, and with it every kind of archive.
        formatter = partial(argparse.HelpFormatter, width=(columns(sys.stdout) or 80) - 2)
        super().__init__(formatter_class=formatter, **options)

    def error(self, message: str) -> NoReturn:
        message = re.sub(r"://.*@", "://***@", message, flags=re.DOTALL)  # it may quote a misplaced URL
        self.exit(2, wrapped(f"{self.prog}: {message}. See {self.prog} --help.", stream=sys.stderr) + "\n")


def make_parser(chosen: str | None) -> Parser:
    """A chosen command is the only one that is set up, so that only its imports are paid for."""
    parser = Parser(prog="launcher", description="Controller for a retrofitted card shooter.")
    parser.add_argument("--version", action="version", version=f"card-launcher {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        summary = COMMANDS[name].summary
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            with progress("Starting"):
                module = _import(name)
            module.add_arguments(command)
            command.add_argument("--config", type=Path, metavar="FILE", help="the config file")
            command.set_defaults(run=module.run)
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    parser = make_parser(words[0] if words else None)
    if words[:1] == ["help"]:
        return parse([*words[1:2], "--help"] if words[1:2] != ["help"] else [])
    if words and words[0] not in COMMANDS and (mistake := _mistake_in(words)):
        parser.error(mistake)
    return parser.parse_args(words or ["--help"])


def _import(name: str) -> ModuleType:
    """The module that has the command's `add_arguments` and `run`."""
    module = importlib.import_module(f"launcher.commands.{name.replace('-', '_')}")
    is_folder = hasattr(module, "__path__")
    return importlib.import_module(f"{module.__name__}.command") if is_folder else module


def _mistake_in(words: list[str]) -> str | None:
    """For words that don't begin with a command."""
    from difflib import get_close_matches

    first = words[0]
    if first.startswith("-"):
        command = next((word for word in words if word in COMMANDS), None)
        is_ours = first == "-h" or "--help".startswith(first) or "--version".startswith(first)
        return f"put the command first, as in launcher {command} {first}" if command and not is_ours else None
    near = get_close_matches(first.lower(), COMMANDS, n=1)
    return f"{first!r} is no command" + (f"; the nearest is {near[0]}" if near else "")


def main(words: list[str] | None = None) -> int:
    """With no `words` it is the program itself, and takes the command line's."""
    is_program = words is None
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):  # as stderr does with what the locale can't print
        sys.stdout.reconfigure(errors="backslashreplace")
    if words and words[0] in COMMANDS and COMMANDS[words[0]].needs_unix and not is_unix():
        return _fail(f"{words[0]} needs Linux or macOS. Run it on the launcher's Pi, or in WSL.", 2)
    with lasting_objects() if is_program else nullcontext():
        args = parse(words)
    try:
        status = int(args.run(args))
        sys.stdout.flush()
    except CurableError as problem:
        return _fail(problem, problem.exit_status)
    except KeyboardInterrupt:
        return _fail("Interrupted.", 130)
    except BrokenPipeError:  # as after `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except Exception as problem:
        from launcher.client import LauncherError, Unreachable
        from launcher.protocol.codes import Code

        if isinstance(problem, Unreachable):
            return _fail(problem.message, 3)
        if isinstance(problem, LauncherError):
            return _fail(problem, 2 if problem.code == Code.BAD_REQUEST else 1)
        raise
    return status


def _fail(problem: object, status: int) -> int:
    print(wrapped(f"launcher: {problem}", stream=sys.stderr), file=sys.stderr)
    return status
