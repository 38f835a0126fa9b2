"""Picks the command, and turns what goes wrong into a line and an exit status."""

import argparse
import importlib
import io
import os
import re
import sys
from pathlib import Path
from typing import NoReturn

from launcher import __version__
from launcher.commands.shared.connection import Command, wrapped
from launcher.common.errors import CurableError
from launcher.common.system import is_unix

COMMANDS = {
    "run": "start the daemon",
    "hit": "press the launcher",
    "deal": "launch an exact number of cards",
    "stop": "stop the motor and the running job",
    "load": "say how many cards the hopper holds",
    "set": "change the odds, the volume, the button's mode or the speed",
    "status": "show the launcher's state",
    "watch": "print events as they happen",
    "scope": "draw the running daemon's pins, live",
    "history": "list past launches and faults",
    "odds": "chart what a press throws",
    "check": "validate the config and print the settings",
    "motor-off": "drive the motor pins low",
    "setup": "find the pins and write the config, step by step",
    "doctor": "check the installation, moving nothing",
    "calibrate": "learn the mechanism now, instead of in the first game",
    "install": "set up the system service, or remove it",
    "trace": "show a recorded fault or launch, and replay it",
    "report": "pack what a bug report needs, with no secret in it",
    "conform": "check a running launcher against the protocol",
    "play": "play the card game in the terminal",
    "sounds": "play the launcher's sounds on a speaker",
    "table": "serve the page for a game with real cards",
}
# These are in `remote.py`. Each other command has a module of its name.
REMOTE = {"hit", "deal", "stop", "load", "set", "status", "watch"}
# These need no daemon on this computer, or else say that they need a --url.
ON_WINDOWS = REMOTE | {"scope", "play", "odds", "check", "trace", "conform"}


class Parser(argparse.ArgumentParser):
    """A parser whose errors are one line, with no login in it."""

    def error(self, message: str) -> NoReturn:
        message = re.sub(r"://.*@", "://***@", message, flags=re.DOTALL)  # it may quote a misplaced URL
        self.exit(2, wrapped(f"{self.prog}: {message}. See {self.prog} --help.", stream=sys.stderr) + "\n")


def make_parser(chosen: str | None) -> Parser:
    """Only the chosen command gets its arguments, so that only its imports are paid for."""
    parser = Parser(prog="launcher", description="Controller for a retrofitted card shooter.")
    parser.add_argument("--version", action="version", version=f"card-launcher {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if name == chosen:
            add_arguments, run = _import(name)
            add_arguments(command)
            command.add_argument("--config", type=Path, metavar="FILE", help="the config file")
            command.set_defaults(run=run)
    return parser


def parse(words: list[str]) -> argparse.Namespace:
    parser = make_parser(words[0] if words else None)
    if words[:1] == ["help"]:
        return parse([*words[1:2], "--help"] if words[1:2] != ["help"] else [])
    if words and words[0] not in COMMANDS and (mistake := _mistake_in(words)):
        parser.error(mistake)
    return parser.parse_args(words or ["--help"])


def _import(name: str) -> Command:
    if name in REMOTE:
        from launcher.commands.shared import request as remote

        return remote.COMMANDS[name]
    module = importlib.import_module(f"launcher.commands.{name.replace('-', '_')}")
    if hasattr(module, "__path__"):  # a command of several files has a folder
        module = importlib.import_module(f"{module.__name__}.command")
    return Command(module.add_arguments, module.run)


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
    words = sys.argv[1:] if words is None else words
    if isinstance(sys.stdout, io.TextIOWrapper):  # as stderr does with what the locale can't print
        sys.stdout.reconfigure(errors="backslashreplace")
    if words and words[0] in COMMANDS.keys() - ON_WINDOWS and not is_unix():
        return _fail(f"{words[0]} needs Linux or macOS. Run it on the launcher's Pi, or in WSL.", 2)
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
