"""Gets the pins from the service for as long as a command needs them."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from launcher.commands.shared import service
from launcher.commands.shared.prompter import Prompter
from launcher.common.errors import CurableError, UsageError
from launcher.config import Config
from launcher.config.paths import is_listening, socket_path
from launcher.daemon.pins.backends import check_backend


def check_pins_exist(config: Config) -> None:
    """Call it before any question that would be in vain."""
    if config.gpio.backend == "mock":
        raise UsageError('gpio.backend is "mock", which has no mechanism. Remove that key, or add --sim.')
    if check_backend(config.gpio.backend) is None:
        from launcher.daemon.pins.chips import find_chip

        find_chip(config.gpio.chip)


@contextmanager
def borrowed_pins(args: argparse.Namespace, config: Config, prompter: Prompter) -> Iterator[None]:
    if args.sim:
        yield
        return
    check_pins_exist(config)
    with service.paused(partial(prompter.confirm, default=True)):
        if is_listening(socket := socket_path(config)):
            raise CurableError(f"A launcher daemon is running on {socket}. Stop it, and run this again.")
        yield
