"""Every setting of a config, defaults included and the password hidden, as `check` and a report show it."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Table

from launcher.config import Config
from launcher.config.paths import socket_path, state_dir
from launcher.config.schema import FALSE_IF_NO_PIN, walk


def as_toml(settings: dict[str, Any]) -> str:
    document = tomlkit.document()
    _fill(document, settings)
    return tomlkit.dumps(document)


def all_settings(config: Config) -> dict[str, Any]:
    config = replace(
        config,
        state_dir=state_dir(config),
        socket=socket_path(config),
        mqtt=replace(config.mqtt, topic=config.topic, password=config.mqtt.password and "(hidden)"),
    )
    settings: dict[str, Any] = {}
    for name, _, value in walk(config):
        section, _, key = name.rpartition(".")
        if name in FALSE_IF_NO_PIN and value is None:
            value = False
        (settings.setdefault(section, {}) if section else settings)[key] = (
            str(value) if isinstance(value, Path) else value
        )
    return settings


def _fill(table: tomlkit.TOMLDocument | Table, settings: dict[str, Any]) -> None:
    for key, value in settings.items():
        if value is None:
            table.add(tomlkit.comment(f"{key} is not set"))
        elif key == "weights":
            weights = tomlkit.inline_table()
            weights.update(
                {str(cards): weight if weight % 1 else int(weight) for cards, weight in value.items()}
            )
            table.add(key, weights)
        elif isinstance(value, dict):
            section = tomlkit.table()
            _fill(section, value)
            table.add(key, section)
        else:
            table.add(key, value)
