"""Finds the config file, holds its keys to the schema, and refuses what can't work."""

import os
import re
from dataclasses import fields, is_dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

from launcher.config.paths import SYSTEM_CONFIG, user_config
from launcher.config.schema import FORMAT, Config, walk
from launcher.config.toml_file import read_document, read_text
from launcher.config.values import ConfigError

SECRET_KEYS = ("mqtt.host", "mqtt.username", "mqtt.password", "mqtt.password_file")
# Said in place of its path, where the password may have been typed.
PASSWORD_FILE = "the file that mqtt.password_file names"
IGNORED_KEYS = ("timing.settle",)  # calibration once wrote it, and such a file must still open
BARE_KEY = re.compile(r"[\w .]*")

Section = TypeVar("Section")


def find(given: Path | None = None) -> Path | None:
    """The file to use, or None for the built-in defaults. A file that was named need not exist."""
    if given:
        return given
    if named := os.environ.get("LAUNCHER_CONFIG"):
        return Path(named)
    if os.path.lexists(own := user_config()):
        return own
    if not os.path.lexists(SYSTEM_CONFIG):
        return None
    # The service's is empty until setup has run, and then holds nothing for those who may not read it.
    return SYSTEM_CONFIG if os.access(SYSTEM_CONFIG, os.R_OK) or SYSTEM_CONFIG.lstat().st_size else None


def load(path: Path | None) -> Config:
    if path is None:
        return Config()
    document = read_document(path)
    try:
        return from_document(document, path.absolute().parent)
    except ConfigError as problem:
        raise ConfigError(f"{path}: {problem.cause}", problem.cure) from None


def from_document(document: dict[str, Any], folder: Path = Path()) -> Config:
    """Relative paths start at `folder`, so that the daemon and the commands agree wherever they run."""
    version = document.get("version")
    if isinstance(version, int) and version > FORMAT:
        raise ConfigError(
            f"version {version} is newer than this release reads ({FORMAT}).", "Upgrade card-launcher."
        )
    config = read_section(Config(), document, "", folder)
    if config.mqtt.ca_file and not config.mqtt.tls:
        if any(key.lower() == "tls" for key in _lowered(document, "")["mqtt"]):
            raise ConfigError("mqtt.ca_file is set but mqtt.tls is false.", "Remove one of them.")
        config = replace(config, mqtt=replace(config.mqtt, tls=True))
    _check_together(config)
    return config


def read_section(defaults: Section, given: Any, prefix: str, folder: Path = Path()) -> Section:
    assert is_dataclass(defaults)
    assert not isinstance(defaults, type)
    specs = {spec.name: spec for spec in fields(defaults)}
    found = {}
    for name, value in _lowered(given, prefix).items():
        if prefix + name in IGNORED_KEYS:
            continue
        if name not in specs:
            shown = (
                repr(prefix + name) if BARE_KEY.fullmatch(name) else f"in [{prefix[:-1] or 'the top level'}]"
            )
            raise ConfigError(f"unknown key {shown}.", _cure_for_key(prefix, name))
        if is_dataclass(getattr(defaults, name)):
            found[name] = read_section(getattr(defaults, name), value, f"{name}.", folder)
            continue
        try:
            read = specs[name].metadata["read"](value)
        except ValueError as expected:
            shown = "" if _may_be_secret(prefix + name, value) else f" is {value!r:.60}, but"
            raise ConfigError(f"{prefix}{name}{shown} must be {expected}.") from None
        found[name] = folder / read if isinstance(read, Path) else read
    return replace(defaults, **found)


def mqtt_password(config: Config) -> str | None:
    if not (path := config.mqtt.password_file):
        return config.mqtt.password
    try:
        return read_text(path).rstrip("\n")
    except ConfigError as problem:
        raise ConfigError(problem.cause.replace(str(path), PASSWORD_FILE), problem.cure) from None


def _may_be_secret(key: str, value: Any) -> bool:
    """A password can be in a URL, or in a table that was put under the wrong key."""
    nested = isinstance(value, dict | list) and key != "odds.weights"
    return key in SECRET_KEYS or nested or bool(re.search("@|pass", repr(value), re.IGNORECASE))


def plain_key(name: str) -> str:
    """A key may be written in any case, and with - for _."""
    return name.lower().replace("-", "_")


def _lowered(table: Any, prefix: str) -> dict[str, Any]:
    if not isinstance(table, dict):
        raise ConfigError(f"{prefix[:-1]} must be a section: write [{prefix[:-1]}] above its keys.")
    lowered = {plain_key(name): value for name, value in table.items()}
    if len(lowered) < len(table):
        raise ConfigError(
            f"a key in [{prefix[:-1] or 'the top level'}] is there in two spellings.", "Keep one."
        )
    return lowered


def _cure_for_key(prefix: str, name: str) -> str:
    if prefix and is_dataclass(getattr(Config(), name, None)):  # as `motor.speed = 0.7` at the file's end
        return f'Move that line under [{name}], and leave out "{name}.".'
    return f"Did you mean {_nearest(prefix, name)}?"


def _nearest(prefix: str, name: str) -> str:
    from difflib import SequenceMatcher

    keys = [dotted for dotted, _, _ in walk(Config())]
    known = keys + [spec.name for spec in fields(Config) if spec.name not in keys]

    def likeness(dotted: str) -> float:
        section, _, last = dotted.rpartition(".")
        return SequenceMatcher(None, name, last).ratio() + 0.2 * (section == prefix[:-1])

    return max(known, key=likeness)


def _check_together(config: Config) -> None:
    users: dict[int, str] = {}
    for name, pin in config.pins().items():
        if users.setdefault(pin, name) != name:
            raise ConfigError(f"{users[pin]} and {name} are both GPIO {pin}.", "Give each a pin of its own.")
    odds, mqtt, timing = config.odds, config.mqtt, config.timing
    if odds.weights and odds.max_blanks is not None and not any(w for n, w in odds.weights.items() if n):
        raise ConfigError(
            "odds.max_blanks forces cards, but odds.weights has only blanks.", "Add a count above 0."
        )
    if mqtt.password is not None and mqtt.password_file:
        raise ConfigError("mqtt.password and mqtt.password_file are both set.", "Keep one.")
    if (mqtt.password is not None or mqtt.password_file) and not mqtt.username:
        raise ConfigError("an MQTT password needs mqtt.username.", "Add it.")
    if timing.card_time and timing.break_time and timing.break_time >= timing.card_time:
        raise ConfigError(
            "timing.break_time must be below timing.card_time.", "Run launcher calibrate again."
        )
    if config.safety.duty_run >= config.safety.duty_window:
        raise ConfigError("safety.duty_run must be below safety.duty_window, or the motor never rests.")
    if config.socket and len(os.fsencode(config.socket)) > 107:
        raise ConfigError("socket is a path of over 107 bytes, which Linux refuses.", "Choose a shorter one.")
