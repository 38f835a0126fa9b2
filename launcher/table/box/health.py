"""What is wrong with the launcher, in a parent's words, each with something that they can do about it."""

from dataclasses import dataclass
from enum import StrEnum

from launcher.table.box.power import Voltage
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
    advice: str
    remedy: Remedy


ASK_THE_MAKER = "Send a report to whoever built it."
NEW_BATTERIES = "Switch the motor off, change its batteries and wipe the roller. Then test it."

OF_STATE: dict[str, Problem] = {
    Alarm.OFFLINE: Problem(
        "The launcher is not answering",
        "Give it a minute. If this stays, switch off, and plug it in again.",
        Remedy.SWITCH_OFF,
    ),
    Alarm.JAM: Problem(
        "A card is stuck", "Switch the motor off, and take the card out. Then test it.", Remedy.TEST_THROW
    ),
    Alarm.EMPTY: Problem("Out of cards", "Load the cards, or straighten the stack.", Remedy.TEST_THROW),
    Alarm.LID_OPEN: Problem("The lid is open", "Close it. If it is closed, watch its lamp.", Remedy.LAMPS),
    Alarm.COOLING: Problem("The motor is resting", "Leave the button alone for a minute.", Remedy.TEST_THROW),
}
NOTHING_MOVED = Problem(
    "Nothing came out",
    "Is the motor's switch on, and are the batteries good? If so, look for an empty hopper or a stuck card.",
    Remedy.TEST_THROW,
)
OF_VOLTAGE = {
    Voltage.LOW: Problem(
        "The power supply is too weak",
        "Switch off, and try a stronger USB supply or a shorter cable.",
        Remedy.SWITCH_OFF,
    ),
    Voltage.WAS_LOW: Problem(
        "The power supply has dipped",
        "Switch off after the game, and try a stronger USB supply or a shorter cable.",
        Remedy.SWITCH_OFF,
    ),
}
# By the kind that the launcher gives each warning. Its own words are for a maker with a terminal.
OF_WARNING = {
    "slow_feed": Problem("The batteries are low", NEW_BATTERIES, Remedy.TEST_THROW),
    "sticking_cards": Problem(
        "Cards stick together",
        "You can play on. Fan and shuffle the deck, and take out bent or sticky cards. "
        "Switch the motor off, and wipe the roller.",
        Remedy.TEST_THROW,
    ),
    "stalled": Problem(
        "The roller stalled",
        "It now runs harder than you chose. Change the batteries, or choose a higher speed.",
        Remedy.SPEED,
    ),
    "extra_cards": Problem(
        "Extra cards came out",
        "The launcher is learning when to stop. A few test throws teach it.",
        Remedy.TEST_THROW,
    ),
    "restless_beam": Problem(
        "The card sensor flickers",
        "Move away from lamps and sunlight, and watch the beam. If cards fly by themselves, switch the motor off.",
        Remedy.LAMPS,
    ),
    "inverted_beam": Problem(
        "The card sensor seems blocked",
        "Take any card out of the slot. If the beam's lamp stays lit, tell whoever built it.",
        Remedy.LAMPS,
    ),
    "noisy_button": Problem(
        "The button flickers", "A wire may be loose. Watch its lamp as you move the launcher.", Remedy.LAMPS
    ),
    "journal": Problem(
        "The launcher has trouble saving",
        f"You can play on, but it may forget its settings. {ASK_THE_MAKER}",
        Remedy.REPORT,
    ),
    "mqtt": Problem(
        "The link to your smart home has a fault",
        "You can play on. Check the Wi-Fi and the hub, or send a report to whoever built it.",
        Remedy.REPORT,
    ),
    "serial": Problem(
        "The gadget on its cable has a fault",
        "You can play on. Plug the cable in again, or send a report to whoever built it.",
        Remedy.REPORT,
    ),
    "slow_disk": Problem(
        "The memory card is slow",
        f"You can play on. If this stays, it may be worn. {ASK_THE_MAKER}",
        Remedy.REPORT,
    ),
    "config": Problem(
        "Its setup needs another look",
        f"It may miscount, or run its motor as it starts. {ASK_THE_MAKER}",
        Remedy.REPORT,
    ),
}
OTHER_WARNING = Problem("The launcher has a warning for its maker", ASK_THE_MAKER, Remedy.REPORT)
MATCH_UNSAVED = Problem(
    "The scores are not being saved", f"You can play on, but write them down. {ASK_THE_MAKER}", Remedy.REPORT
)


def problems(table: Table, voltage: Voltage) -> list[Problem]:
    """What stops play comes first."""
    status = table.connection.status
    found = [
        _of_state(table.connection),
        OF_VOLTAGE.get(voltage),
        *(OF_WARNING.get(kind, OTHER_WARNING) for kind in (status.warning_kinds if status else [])),
        MATCH_UNSAVED if table.file.failing else None,
    ]
    return list(dict.fromkeys(problem for problem in found if problem))


def _of_state(connection: LauncherConnection) -> Problem | None:
    """A dead motor looks the same as an empty hopper or a stuck card."""
    if connection.state in (Alarm.JAM, Alarm.EMPTY) and not connection.moved:
        return NOTHING_MOVED
    return OF_STATE.get(connection.state)
