"""Reads what the daemon keeps: its settings, history and traces. It is the one that other commands would talk to."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import quote

from launcher.client import Launcher, LauncherError, Status
from launcher.common.errors import CurableError
from launcher.common.system import is_unix
from launcher.config import Config
from launcher.config.paths import (
    SYSTEM_STATE,
    listening_socket,
    simulator_state,
    socket_candidates,
    state_dir,
)
from launcher.daemon.core.messages import Memory, Totals
from launcher.daemon.core.preferences import Preferences, Values
from launcher.daemon.journal import database as journal_file
from launcher.daemon.journal.rows import launch_row
from launcher.daemon.journal.writer import TROUBLE
from launcher.daemon.trace.folder import KeptFault, TraceFolder
from launcher.daemon.trace.reader import BadTrace, Trace
from launcher.protocol.codes import Mode
from launcher.protocol.events import Launched
from launcher.protocol.render import Fields
from launcher.protocol.requests import Set

JOIN_THE_GROUP = "If it is the service's, run: sudo usermod -aG gpio $USER, then log in again."
SAME_MOMENT = 2.0  # the journal and the recorder each read the wall clock for themselves


@dataclass(frozen=True)
class PastLaunch:
    """A launch in the journal, with its Unix time and any trace that was kept of it."""

    time: float
    launch: Launched
    trace: Path | None = None


def find_state(config: Config, *, simulated: bool | None = None) -> Path:
    """The folder of the real launcher or of the simulator. Unless told which, that of the one that runs.

    With neither running, a real launcher that has ever run comes first.
    """
    if simulated is None:
        own = state_dir(config)
        if _in_use(simulator_state(own)) and not _in_use(own):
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
    return own if _in_use(own) else SYSTEM_STATE


def _has_journal(state: Path) -> bool:
    return os.path.exists(state / journal_file.NAME)


def _in_use(state: Path) -> bool:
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


def saved_values(config: Config, *, simulated: bool | None = None) -> Fields:
    """What `set` has saved and the config has not overruled since, by the keys of `set`."""
    return {key: each.value for key, each in (_preferences(config, simulated).saved or {}).items()}


def values_in_effect(config: Config, *, simulated: bool | None = None) -> Values:
    """The odds, volume, mode and speed of the daemon that runs, or else those that it would start with.

    `simulated` is as for `find_state`.
    """
    preferences = _preferences(config, simulated)
    if _in_use(find_state(config, simulated=simulated)) and (status := _status(config)):
        running: Fields = {key: status.fields[key] for key in Set.lasting} | {"mode": Mode(status.mode)}
        # The config may have changed since the daemon started, and rule out some of them.
        allowed = {key: value for key, value in running.items() if not preferences.refusal(**{key: value})}
        return replace(preferences.values, **allowed)
    return preferences.values


def _preferences(config: Config, simulated: bool | None) -> Preferences:
    path = find_state(config, simulated=simulated) / journal_file.NAME
    try:
        return Preferences(config.settings(), journal_file.read_memory(path).preferences)
    except TROUBLE as problem:
        raise CurableError(f"Can't read the saved values in {path}: {problem}. {JOIN_THE_GROUP}") from None


def _status(config: Config) -> Status | None:
    if socket := listening_socket(config):
        with suppress(LauncherError), Launcher.connect(f"unix://{quote(str(socket.absolute()))}") as launcher:
            return launcher.status()
    return None


def kept_faults(state: Path) -> list[KeptFault]:
    folder = TraceFolder(state)
    try:
        return folder.faults()
    except OSError as problem:
        raise CurableError(f"Can't read {folder.path}: {problem.strerror}. {JOIN_THE_GROUP}") from None


def last_launches(config: Config, *, simulated: bool | None = None) -> Trace | None:
    """From the running daemon's memory, or else as it last saved them on stopping."""
    state = find_state(config, simulated=simulated)
    for socket in socket_candidates(config) if state == find_state(config) else ():
        with suppress(OSError):
            if trace := Trace.fetch(socket):
                return trace
            break
    kept_faults(state)  # explains a folder that we may not read
    path = TraceFolder(state).at_shutdown
    return Trace.open(path) if os.path.exists(path) else None


def read_history(state: Path, limit: int) -> tuple[Memory, list[PastLaunch]]:
    path = state / journal_file.NAME
    try:
        memory = journal_file.read_memory(path)
        entries = (
            [PastLaunch(*row) for row in journal_file.read_history(path, limit)] if path.exists() else []
        )
    except TROUBLE as problem:
        cure = "See launcher status and its permissions."
        if journal_file.is_damage(problem):
            cure = "It is damaged. For a new one, stop the daemon and move its files away."
        raise CurableError(f"Can't read the journal {path}: {problem}. {cure}") from None
    with suppress(CurableError):  # the history stands without them
        for fault in kept_faults(state):
            with suppress(BadTrace):
                _point_to(fault, entries)
    return memory, entries


def history_fields(totals: Totals, entries: list[PastLaunch]) -> Fields:
    rows = [
        {"time": entry.time} | launch_row(entry.launch) | ({"trace": str(entry.trace)} if entry.trace else {})
        for entry in entries
    ]
    return {"total_cards": totals.cards, "total_launches": totals.launches, "launches": rows}


def _point_to(fault: KeptFault, entries: list[PastLaunch]) -> None:
    if not (kept := Trace.open(fault.path).fault):
        return
    when, launch = kept
    near = [(abs(entry.time - when), index) for index, entry in enumerate(entries) if entry.launch == launch]
    distance, index = min(near, default=(SAME_MOMENT, 0))
    if distance < SAME_MOMENT:
        entries[index] = replace(entries[index], trace=fault.path)
