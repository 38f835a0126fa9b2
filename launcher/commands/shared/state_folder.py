"""Finds the folder in which the daemon keeps its files: the service's, the user's own, or the simulator's."""

import os
from contextlib import suppress
from pathlib import Path

from launcher.common.system import is_unix
from launcher.config import Config
from launcher.config.paths import (
    SYSTEM_STATE,
    simulator_state,
    state_dir,
)
from launcher.daemon.journal import database

JOIN_THE_GROUP = "If it is the service's, run: sudo usermod -aG gpio $USER, then log in again."


def find_state(config: Config, *, simulated: bool | None = None) -> Path:
    """The folder of the real launcher or of the simulator. Unless told which, that of the one that runs.

    With neither running, a real launcher that has ever run comes first.
    """
    if simulated is None:
        own = state_dir(config)
        if in_use(simulator_state(own)) and not in_use(own):
            return simulator_state(own)
        real = _real_state(config)
        simulated = real == own and not _has_journal(own) and os.path.isdir(simulator_state(own))
    return simulator_state(state_dir(config)) if simulated else _real_state(config)


def _real_state(config: Config) -> Path:
    """With no daemon running, the service's if it has ever run."""
    own = state_dir(config)
    shut_out = os.path.isdir(SYSTEM_STATE) and not os.access(SYSTEM_STATE, os.X_OK) and not own.exists()
    if config.state_dir or not (shut_out or _has_journal(SYSTEM_STATE)):
        return own
    return own if in_use(own) else SYSTEM_STATE


def _has_journal(state: Path) -> bool:
    return os.path.exists(state / database.NAME)


def in_use(state: Path) -> bool:
    """A daemon locks its folder. One that starts just now tries again, so this look can't keep it out."""
    if not is_unix():
        return False
    import fcntl

    with suppress(OSError):
        folder = os.open(state, os.O_RDONLY | os.O_DIRECTORY)
        try:
            fcntl.flock(folder, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(folder)
    return False
