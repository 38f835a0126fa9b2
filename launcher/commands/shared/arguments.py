"""Arguments that many commands take: whole numbers, and the config that `--config` or `--sim` means."""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

from launcher import config as configs
from launcher.config import Config
from launcher.config.paths import sim_config


def whole_number(low: int, high: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        if not (text.isascii() and text.isdecimal() and len(text) < 20 and low <= int(text) <= high):
            raise argparse.ArgumentTypeError(f"must be a whole number from {low} to {high}, not {text!r}")
        return int(text)

    return read


def load_config(args: argparse.Namespace) -> Config:
    return configs.load(configs.find(args.config))


def rehearsed_config(args: argparse.Namespace) -> Path | None:
    """What `setup --sim` saved, for a command that has --sim and was told of no other file."""
    named = args.config or os.environ.get("LAUNCHER_CONFIG")
    return sim_config() if args.sim and not named and os.path.lexists(sim_config()) else None
