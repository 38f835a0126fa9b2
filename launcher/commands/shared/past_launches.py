"""Reads what the daemon has kept of its launches: the journal's history, and the traces."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from launcher.commands.shared.state_folder import JOIN_THE_GROUP, find_state
from launcher.common.errors import CurableError
from launcher.common.record import Record
from launcher.config import Config
from launcher.config.paths import (
    socket_candidates,
)
from launcher.daemon.core.messages import Memory, Totals
from launcher.daemon.journal import database
from launcher.daemon.journal.rows import launch_row
from launcher.daemon.journal.writer import TROUBLE
from launcher.daemon.trace.folder import KeptFault, TraceFolder
from launcher.daemon.trace.reader import BadTrace, Trace
from launcher.protocol import Fields
from launcher.protocol.events import Launched

SAME_MOMENT = 2.0  # the journal and the recorder each read the wall clock for themselves


class PastLaunch(Record):
    """A launch in the journal, with its Unix time and any trace that was kept of it."""

    time: float
    launch: Launched
    trace: Path | None = None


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
    path = state / database.NAME
    try:
        memory = database.read_memory(path, with_ids=False)
        entries = [PastLaunch(*row) for row in database.read_history(path, limit)] if path.exists() else []
    except TROUBLE as problem:
        cure = "See launcher status and its permissions."
        if database.is_damage(problem):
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
    near = [
        (distance, index)
        for index, entry in enumerate(entries)
        if (distance := abs(entry.time - when)) < SAME_MOMENT and entry.launch == launch
    ]
    if near:
        _, index = min(near)
        entries[index] = replace(entries[index], trace=fault.path)
