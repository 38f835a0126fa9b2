"""The odds, volume, mode and speed that hold now. `launcher set` may have overruled the config's."""

import sys
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from launcher.client import Launcher, LauncherError, Status
from launcher.commands.shared.state_folder import JOIN_THE_GROUP, find_state, in_use
from launcher.common.errors import CurableError
from launcher.config import Config
from launcher.config.paths import (
    listening_socket,
)
from launcher.daemon.core.preferences import Preferences, Values
from launcher.daemon.journal import database
from launcher.daemon.journal.writer import TROUBLE
from launcher.protocol import Fields
from launcher.protocol.codes import Mode
from launcher.protocol.requests import Set


def saved_values(config: Config, *, simulated: bool | None = None) -> Fields:
    """What `set` has saved and the config has not overruled since, by the keys of `set`."""
    return {key: each.value for key, each in (_preferences(config, simulated).saved or {}).items()}


def values_in_effect(config: Config, *, simulated: bool | None = None) -> Values:
    """The odds, volume, mode and speed of the daemon that runs, or else those that it would start with.

    `simulated` is as for `find_state`.
    """
    preferences = _preferences(config, simulated)
    if in_use(find_state(config, simulated=simulated)) and (status := _status(config)):
        running: Fields = {key: status.fields[key] for key in Set.lasting} | {"mode": Mode(status.mode)}
        # The config may have changed since the daemon started, and rule out some of them.
        allowed = {key: value for key, value in running.items() if not preferences.refusal(**{key: value})}
        return replace(preferences.values, **allowed)
    return preferences.values


def values_or_configured(config: Config) -> Values:
    """The values in effect, for a command that can do with the config's where those can't be read."""
    try:
        return values_in_effect(config)
    except CurableError as problem:
        print(f"This goes by the config alone. {problem}", file=sys.stderr)
        return Preferences(config.settings(), None).values


def _preferences(config: Config, simulated: bool | None) -> Preferences:
    path = find_state(config, simulated=simulated) / database.NAME
    try:
        return Preferences(config.settings(), database.read_memory(path, with_ids=False).preferences)
    except TROUBLE as problem:
        raise CurableError(f"Can't read the saved values in {path}: {problem}. {JOIN_THE_GROUP}") from None


def _status(config: Config) -> Status | None:
    if socket := listening_socket(config):
        with suppress(LauncherError), Launcher.connect(f"unix://{quote(str(socket.absolute()))}") as launcher:
            return launcher.status()
    return None
