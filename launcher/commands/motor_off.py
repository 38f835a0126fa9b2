"""`launcher motor-off` drives the outputs low, even if the daemon is dead or the config is broken."""

import argparse
import time
from contextlib import suppress

from launcher import config as configs
from launcher.client import Launcher, LauncherError
from launcher.commands.shared.broken_config import read_valid_keys
from launcher.commands.shared.connection import local_url
from launcher.commands.shared.wiring import output_pins
from launcher.common.errors import CurableError
from launcher.config import Config, ConfigError
from launcher.daemon.pins import PinError
from launcher.daemon.pins.backends import open_factory, open_output

HANDOVER = 0.5  # a dead daemon's guard lets go of the pins well within this


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    path = configs.find(args.config)
    try:
        config = read_valid_keys(path)
    except ConfigError:
        _stop_daemon(read_valid_keys(path, needs_motor=False))  # it knows its own pins
        raise
    # The motor first; a daemon that was killed may have left the buzzer on too.
    outputs = output_pins(config)
    troubles = _drive_low(config, outputs)
    stopped = _stop_daemon(config)
    if troubles and not stopped:
        time.sleep(HANDOVER)
        troubles = _drive_low(config, {key: outputs[key] for key in troubles})
    if not troubles:
        print(
            f"The motor is off: GPIO {', '.join(str(p) for key, p in outputs.items() if 'motor' in key)} low."
        )
    elif stopped:
        print("The motor is off: the running daemon has the pins, and has stopped it.")
    else:
        raise CurableError(f"{next(iter(troubles.values()))} If the motor runs, cut its power.")
    return 0


def _drive_low(config: Config, outputs: dict[str, int]) -> dict[str, PinError]:
    """Try every pin, whatever becomes of the others. Return what went wrong with the motor's."""
    motor = [key for key in outputs if key.startswith("motor.")]
    try:
        factory = open_factory(config.gpio)
    except PinError as problem:
        return dict.fromkeys(motor, problem)
    troubles = {}
    for key, pin in outputs.items():
        try:
            open_output(factory, key, pin)
        except PinError as problem:
            troubles[key] = problem
    return {key: problem for key, problem in troubles.items() if key in motor}


def _stop_daemon(config: Config) -> bool:
    with suppress(LauncherError), Launcher.connect(local_url(config), timeout=1) as launcher:
        launcher.stop()
        return not launcher.status().simulated
    return False
