"""The copy of the config that the page's service sees. It has the settings, but no way to log in to the broker."""

import json
import os
from pathlib import Path
from typing import Any

from launcher import config as configs
from launcher.commands.shared.broken_config import read_valid_keys
from launcher.common.errors import CurableError, UsageError
from launcher.common.files import write_atomically
from launcher.config import Config, ConfigError
from launcher.config.schema import FORMAT, walk

LEFT_OUT = ("version", "mqtt.password", "mqtt.password_file", "mqtt.ca_file")


def write_copy(source: Path | None, copy: Path) -> ConfigError | None:
    """Return what is wrong with the config. The copy then has just what the page needs to keep score."""
    if source and os.path.realpath(source) == os.path.realpath(copy):
        raise UsageError(f"{copy} is the config itself.", "Name another file for the copy.")
    try:
        config, problem = configs.load(source), None
    except ConfigError as broken:
        config, problem = _salvaged(source), broken
    # A service's config is empty until setup has run, and the doctor goes by that.
    is_empty = not (source and os.path.isfile(source) and source.stat().st_size)
    try:
        write_atomically(copy, b"" if is_empty else _as_toml(config).encode(), mode=0o640)
    except OSError as error:
        raise CurableError(f"Can't write {copy}: {error.strerror}.", "Check its folder.") from None
    return problem


def _salvaged(source: Path | None) -> Config:
    """Keys that read one by one may still clash. Those that the page can't do without never do."""
    try:
        found = read_valid_keys(source, needs_motor=False)
    except ConfigError:
        return Config()
    return Config(state_dir=found.state_dir, socket=found.socket, sound=found.sound)


def _as_toml(config: Config) -> str:
    """It is written from the values, so that no comment or misspelt key can carry a password along."""
    lines = ["# A copy, without the MQTT password. Changes to it are lost.", f"version = {FORMAT}"]
    lines += [
        f"{name} = {_toml_value(value)}"
        for name, spec, value in walk(config)
        if name not in LEFT_OUT and value != spec.default
    ]
    return "\n".join(lines) + "\n"


def _toml_value(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{cards} = {weight}' for cards, weight in value.items())} }}"
    if value is None:  # a pin that has a default, and is not wired
        return "false"
    return json.dumps(str(value) if isinstance(value, Path) else value, ensure_ascii=False)
