"""What is wrong with the launcher, in a parent's words, each with something that they can do about it."""

from dataclasses import dataclass
from enum import StrEnum

from launcher.protocol.codes import WarningKind
from launcher.protocol.cures import ASK_THE_MAKER, WARNINGS
from launcher.table.box.computer import Voltage
from launcher.table.match.launcher_connection import Alarm, LauncherConnection
from launcher.table.match.table import Table


class Remedy(StrEnum):
    """The sheet that a problem's button opens."""

    LAMPS = "lamps"
    TEST_THROW = "test_throw"
    SPEED = "speed"
    REPORT = "report"
    SWITCH_OFF = "switch_off"


@dataclass(frozen=True)
class Problem:
    title: str
    steps: tuple[str, ...]
    remedy: Remedy


OF_STATE: dict[str, Remedy] = {Alarm.OFFLINE: Remedy.SWITCH_OFF, Alarm.LID_OPEN: Remedy.LAMPS}
OF_VOLTAGE = {
    Voltage.LOW: Problem(
        "The power supply is too weak",
        ("Switch off.", "Try a stronger USB supply or a shorter cable."),
        Remedy.SWITCH_OFF,
    ),
    Voltage.WAS_LOW: Problem(
        "The power supply dipped earlier",
        ("It is good now.", "If that happens often, try a stronger USB supply or a shorter cable."),
        Remedy.SWITCH_OFF,
    ),
}
OF_WARNING: dict[str, Remedy] = {
    WarningKind.SLOW_FEED: Remedy.TEST_THROW,
    WarningKind.STICKING_CARDS: Remedy.TEST_THROW,
    WarningKind.EXTRA_CARDS: Remedy.TEST_THROW,
    WarningKind.STALLED: Remedy.SPEED,
    WarningKind.RESTLESS_BEAM: Remedy.LAMPS,
    WarningKind.INVERTED_BEAM: Remedy.LAMPS,
    WarningKind.NOISY_BUTTON: Remedy.LAMPS,
}
OTHER_WARNING = Problem("The launcher has a warning for its maker", (ASK_THE_MAKER,), Remedy.REPORT)
MATCH_UNSAVED = Problem(
    "The scores are not being saved", ("You can play on, but write them down.", ASK_THE_MAKER), Remedy.REPORT
)


def problems(table: Table, voltage: Voltage) -> list[Problem]:
    """What stops play comes first."""
    status = table.connection.status
    found = [
        _of_state(table.connection),
        OF_VOLTAGE.get(voltage),
        *map(_of_warning, status.warning_kinds if status else []),
        MATCH_UNSAVED if table.file.failing else None,
    ]
    return list(dict.fromkeys(problem for problem in found if problem))


def _of_state(connection: LauncherConnection) -> Problem | None:
    if not (cure := connection.cure):
        return None
    return Problem(cure.title, cure.steps, OF_STATE.get(connection.state, Remedy.TEST_THROW))


def _of_warning(kind: str) -> Problem:
    if not (cure := WARNINGS.get(kind)):
        return OTHER_WARNING
    return Problem(cure.title, cure.steps, OF_WARNING.get(kind, Remedy.REPORT))
