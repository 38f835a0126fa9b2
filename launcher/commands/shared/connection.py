"""What the commands share."""

import argparse
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TextIO
from urllib.parse import quote

from launcher import config as configs
from launcher.common.errors import CurableError, UsageError
from launcher.common.system import is_unix
from launcher.config import Config
from launcher.config.paths import listening_socket, sim_config, socket_candidates

if TYPE_CHECKING:
    from launcher.client import Launcher
    from launcher.daemon.core.preferences import Values

NARROWEST = 20
SHELL_COMMAND = re.compile(r"\bsudo [^,\n]*|(?<=[Rr]un: )[^,\n]*")


class Command(NamedTuple):
    """A command's arguments, and its work, which returns the exit status."""

    add_arguments: Callable[[argparse.ArgumentParser], None]
    run: Callable[[argparse.Namespace], int]


def wrapped(text: str, label: str = "", stream: TextIO | None = None) -> str:
    """`label`, then `text` broken between words to fit the terminal. A pipe gets whole lines."""
    try:
        width = os.get_terminal_size((stream or sys.stdout).fileno()).columns
    except (OSError, ValueError, AttributeError):
        width = 0
    if width < len(label) + NARROWEST:
        return label + text
    import textwrap

    wrapper = textwrap.TextWrapper(width - 1 - len(label), break_long_words=False, break_on_hyphens=False)
    # A command stays on one line, to be copied.
    text = SHELL_COMMAND.sub(lambda command: command[0].replace(" ", "\0"), text)
    lines = [line.replace("\0", " ") for part in text.split("\n") for line in wrapper.wrap(part)]
    return label + f"\n{' ' * len(label)}".join(lines)


def owns_terminal() -> bool:
    """False in the background, where reading a key would suspend the process."""
    try:
        return os.isatty(1) and os.tcgetpgrp(0) == os.getpgrp()
    except OSError:
        return False


def load_config(args: argparse.Namespace) -> Config:
    return configs.load(configs.find(args.config))


def in_effect(config: Config) -> "Values":
    """The settings in effect, for a command that can do with the config's where those can't be read."""
    from launcher.commands.shared.state_folder import values_in_effect
    from launcher.daemon.core.preferences import Preferences

    try:
        return values_in_effect(config)
    except CurableError as problem:
        print(f"This goes by the config alone. {problem}", file=sys.stderr)
        return Preferences(config.settings(), None).values


def rehearsed_config(args: argparse.Namespace) -> Path | None:
    """What `setup --sim` saved, for a command that has --sim and was told of no other file."""
    named = args.config or os.environ.get("LAUNCHER_CONFIG")
    return sim_config() if args.sim and not named and os.path.lexists(sim_config()) else None


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return read


def add_url(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--url", help="a launcher at unix:///path, serial:///dev/... or mqtt://host/launcher/NAME"
    )


def require_local_daemon() -> None:
    if not is_unix():
        raise UsageError(
            "A launcher on this computer needs Linux or macOS. Give --url mqtt://... or serial://COM3."
        )


def local_url(config: Config) -> str:
    require_local_daemon()
    paths = socket_candidates(config)
    # With none that answers, take the service's if its folder is there: we may only lack permission.
    path = listening_socket(config) or (paths[-1] if os.path.isdir(paths[-1].parent) else paths[0])
    return f"unix://{quote(str(path.absolute()))}"


def launcher_url(args: argparse.Namespace) -> str:
    return args.url or local_url(load_config(args))


def connect(args: argparse.Namespace) -> "Launcher":
    return connect_to(launcher_url(args))


def connect_to(url: str) -> "Launcher":
    from launcher.client import Launcher

    try:
        return Launcher.connect(url)
    except ValueError as problem:
        raise UsageError(f"--url: {problem}") from None
