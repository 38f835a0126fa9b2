"""Finds the daemon that a command talks to, at `--url` or else on this computer, and connects to it."""

import argparse
import os
from typing import TYPE_CHECKING
from urllib.parse import quote

from launcher.commands.shared.arguments import load_config
from launcher.common.errors import UsageError
from launcher.common.system import is_unix
from launcher.config import Config
from launcher.config.paths import listening_socket, socket_candidates

if TYPE_CHECKING:
    from launcher.client import Launcher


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
