"""`launcher check` validates the config, and prints every setting."""

import argparse
import json
import sys
from pathlib import Path

from launcher import config as configs
from launcher.commands.shared.arguments import rehearsed_config
from launcher.commands.shared.config_listing import all_settings, as_toml
from launcher.common.errors import CurableError
from launcher.common.system import is_unix
from launcher.config.paths import sim_config
from launcher.daemon.pins.backends import check_backend
from launcher.protocol import Fields

CONFIG_KEYS = {"odds": "[odds]", "volume": "sound.volume", "mode": "button.mode", "speed": "motor.speed"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sim", action="store_true", help="check the config that setup --sim saved")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument(
        "--copy-to", type=Path, metavar="FILE", help="only write a copy of it that has no MQTT password"
    )


def run(args: argparse.Namespace) -> int:
    path = rehearsed_config(args) or configs.find(args.config)
    if args.copy_to:
        from launcher.commands.install.config_copy import write_copy

        if problem := write_copy(path, args.copy_to):
            print(f"The copy has only the folders, the socket and the sounds. {problem}", file=sys.stderr)
        return 0
    config = configs.load(path)
    if not args.sim:
        check_backend(config.gpio.backend)
    if config.mqtt.host:
        from launcher.daemon.transports.mqtt.link import Features, Login

        Login(config).new_client(Features())  # reads the password file and the certificates
    settings, (saved, trouble) = all_settings(config), _saved(config, args.sim or None)
    if args.json:
        print(json.dumps(settings | {"saved": saved} if saved else settings, indent=2))
        return 0
    print(f"# {path} is valid." if path else "# No config file: these are the defaults.")
    if not path and sim_config().exists():
        print(f"# For {sim_config()}, run: launcher check --sim")
    for warning in [*config.warnings(), *trouble]:
        print(f"# Warning: {warning}")
    for key, value in saved.items():
        print(f"# Saved: {key} = {value}. It is used instead of {CONFIG_KEYS[key]}, until you change that.")
    print(as_toml(settings), end="")
    return 0


def _saved(config: configs.Config, simulated: bool | None) -> tuple[Fields, list[str]]:
    """The saved values, and why they can't be read. The config is valid all the same."""
    if not is_unix():  # no daemon runs here
        return {}, []
    from launcher.commands.shared.settings_in_effect import saved_values

    try:
        return saved_values(config, simulated=simulated), []
    except CurableError as problem:
        return {}, [str(problem)]
