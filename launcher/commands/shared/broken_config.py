"""Gets the motor's pins out of a config file whose other parts may be broken."""

import re
import tomllib
from contextlib import suppress
from dataclasses import fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from launcher.config.reader import plain_key, read_section
from launcher.config.schema import Config, walk
from launcher.config.toml_file import parse_toml, read_text
from launcher.config.values import ConfigError

SECTION = re.compile(r"\s*\[\s*([\w-]*)")
ESSENTIAL = ("gpio", "motor")
KEY = re.compile(r"\s*[\"']?([\w.-]*)")
SECTIONS = [spec.name for spec in fields(Config) if not spec.metadata]
KEYS = [dotted for dotted, _, _ in walk(Config())]
WHERE_THE_MOTOR_IS = ("backend", "chip", "forward", "backward", "enable", "standby")


def read_valid_keys(path: Path | None, *, needs_motor: bool = True) -> Config:
    """Keep every setting that reads. With `needs_motor`, refuse if one that says where the motor is does not."""
    config = Config()
    if path is None:
        return config
    for section, key, value in _settings(path, needs_motor):
        try:
            if section and section not in SECTIONS:
                raise ConfigError(f"unknown section [{section:.40}].", "Mend its name.")
            if section:
                part = read_section(getattr(config, section), {key: value}, f"{section}.")
                config = replace(config, **{section: part})
            else:
                config = read_section(config, {key: value}, "", path.absolute().parent)
        except ConfigError as problem:
            if needs_motor and _may_place_the_motor(section, key):
                raise ConfigError(f"{path}: {problem} If the motor runs, cut its power.") from None
    return config


def _may_place_the_motor(section: str, key: str) -> bool:
    """Whether a setting that does not read may have been meant to say where the motor is."""
    *sections, name = plain_key(f"{section}.{key}").strip(".").split(".")
    if f"{section}.{name}".strip(".") in KEYS:
        return name in WHERE_THE_MOTOR_IS
    meant = [next(iter(get_close_matches(each, SECTIONS)), None) for each in sections]
    return any(each in (None, *ESSENTIAL) for each in meant) or bool(
        get_close_matches(name, (*ESSENTIAL, *WHERE_THE_MOTOR_IS), cutoff=0.75)
    )


def _settings(path: Path, needs_motor: bool) -> list[tuple[str, str, Any]]:
    text = read_text(path)
    try:
        documents = [parse_toml(text)]
    except (ValueError, RecursionError):
        documents = _line_by_line(path, text, needs_motor)
    found = []
    for document in documents:
        for name, value in document.items():
            if isinstance(value, dict):
                found += [(name.lower(), key, item) for key, item in value.items()]
            else:
                found.append(("", name, value))
    return found


def _line_by_line(path: Path, text: str, needs_motor: bool) -> list[dict[str, Any]]:
    documents, header, name = [], "", ""
    for number, line in enumerate(text.split("\n"), 1):
        if section := SECTION.match(line):
            name = section[1].lower() or "unknown"
            header = f"[{name}]\n"
            continue
        with suppress(tomllib.TOMLDecodeError, RecursionError):
            documents.append(parse_toml(header + line))
            continue
        if needs_motor and (key := KEY.match(line)) and key[1] and _may_place_the_motor(name, key[1]):
            raise ConfigError(
                f"{path}: line {number} is not valid TOML. Mend it; if the motor runs, cut its power."
            )
    return documents
