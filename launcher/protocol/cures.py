"""What to do about each fault and warning. Replies, the page, the commands and the printed card all read it here."""

from dataclasses import replace

from launcher.common.record import Record
from launcher.protocol.codes import Code, WarningKind


class Cure(Record):
    """The title and the steps are in a family's words. The hint is for a maker with a terminal."""

    title: str  # with no full stop
    steps: tuple[str, ...]
    hint: str = ""

    @property
    def advice(self) -> str:
        """What a page shows under the title."""
        return " ".join(self.steps)

    @property
    def message(self) -> str:
        """All of it on one line, for a reply or a terminal."""
        return " ".join([f"{self.title}.", *self.steps, self.hint]).rstrip()


# The motor is off before fingers go near the roller, and nothing flies until it is on again.
MOTOR_OFF = "Switch the motor off."
MOTOR_ON = "Switch the motor on again."
CHECK_POWER = "Is the motor's switch on, and are the batteries good?"
PLAY_ON = "You can play on."
ASK_THE_MAKER = "Send a report to whoever built it."  # the report has the log, and the log has the cause

FAULTS: dict[str, Cure] = {
    Code.JAM: Cure(
        "A card is stuck",
        (MOTOR_OFF, "Pull out the card.", MOTOR_ON),
        "If there is none, check the sensor's aim.",
    ),
    Code.EMPTY: Cure(
        "Out of cards",
        ("Load more cards.", "Not empty? Straighten the stack."),
        "If that does not help, check for a slipping roller or a dead sensor.",
    ),
    Code.LID_OPEN: Cure(
        "The lid is open", ("Close the lid.",), "If it is closed, check the switch's wires and lid.closed."
    ),
    Code.COOLING: Cure("The motor is resting", ("Let it cool for a minute.",)),
    Code.BUSY: Cure("Another job is running", ("Wait for it to end.",), "To end it now, send stop."),
    Code.STOPPED: Cure("Stopped on request", ()),
    Code.TIMEOUT: Cure("Nobody pressed the button in time", ("Try again.",), "For longer, raise timeout."),
    Code.INTERRUPTED: Cure(
        "The launcher was shut down or stalled", ("Count the cards.",), "Then ask again with a new id."
    ),
    Code.BAD_REQUEST: Cure("That is no request", (), "Send help for the list."),
    Code.ID_REUSED: Cure("That id belongs to a different request", (), "Use a new one."),
}
# A jam in which no card was seen to pass.
UNSEEN_JAM = replace(
    FAULTS[Code.JAM],
    title="The beam stayed blocked",
    hint="If cards came out, they overlap or the sensor is dead: run launcher calibrate to find out which.",
)
# To the beam, a motor with no power looks the same as these two faults.
NOTHING_MOVED: dict[str, Cure] = {
    code: Cure(title, (CHECK_POWER, "If they are, try this.", *usual.steps), usual.hint)
    for code, title, usual in [
        (Code.JAM, "Jammed, or no power", UNSEEN_JAM),
        (Code.EMPTY, "Out of cards, or no power", FAULTS[Code.EMPTY]),
    ]
}
NOT_ANSWERING = Cure(
    "The launcher is not answering",
    ("Give it a minute.", "If this stays, switch off, and plug it in again."),
    "Check that its daemon runs.",
)

WARNINGS: dict[str, Cure] = {
    WarningKind.SLOW_FEED: Cure(
        "The batteries are low",
        (MOTOR_OFF, "Change the batteries and wipe the roller.", MOTOR_ON),
        "If the motor is new, run launcher calibrate.",
    ),
    WarningKind.STICKING_CARDS: Cure(
        "Cards often stick together",
        (
            PLAY_ON,
            "Fan the deck, and take out bent or sticky cards.",
            MOTOR_OFF,
            "Wipe the roller with a damp cloth.",
            MOTOR_ON,
        ),
        "Until then, counts are often in doubt.",
    ),
    WarningKind.STALLED: Cure(
        "The roller stalled",
        ("It now runs harder than you chose.", "Change the batteries, or choose a higher speed."),
        "In the config, that is motor.speed.",
    ),
    WarningKind.EXTRA_CARDS: Cure(
        "Extra cards came out",
        ("They were counted.", "The launcher is learning when to stop, and a few test throws teach it."),
    ),
    WarningKind.RESTLESS_BEAM: Cure(
        "The card sensor flickers",
        ("Move away from lamps and sunlight.", "If cards fly by themselves, switch the motor off."),
        "While the beam is restless, counts are in doubt. Check its wires; launcher scope shows it. "
        "Cards that fly by themselves mean that the motor's driver is on while its pin is low.",
    ),
    WarningKind.INVERTED_BEAM: Cure(
        "The card sensor seems blocked",
        ("A count may be one off.", "Take any card out of the slot."),
        "If there is none, counter.blocked in the config is the wrong way round.",
    ),
    WarningKind.NOISY_BUTTON: Cure(
        "The button flickers",
        ("Look for a loose wire.",),
        "Its line is noisy: keep it away from the motor's wires.",
    ),
    # For the rest, `status` gives the maker the cause in the words of the part that failed.
    WarningKind.JOURNAL: Cure(
        "The launcher has trouble saving", (PLAY_ON, "It may forget its settings.", ASK_THE_MAKER)
    ),
    WarningKind.SLOW_DISK: Cure(
        "The memory card is slow", (PLAY_ON, "If this stays, it may be worn.", ASK_THE_MAKER)
    ),
    WarningKind.MQTT: Cure(
        "The link to your smart home has a fault",
        (PLAY_ON, "Check the Wi-Fi and the hub, or send a report to whoever built it."),
    ),
    WarningKind.SERIAL: Cure(
        "The gadget on its cable has a fault",
        (PLAY_ON, "Plug the cable in again, or send a report to whoever built it."),
    ),
    WarningKind.CONFIG: Cure(
        "Its setup needs another look", ("It may miscount, or run its motor as it starts.", ASK_THE_MAKER)
    ),
}


def cure_for(code: str, *, moved: bool = True) -> Cure:
    """For an error's code, or a state of the same name. `moved` is the field of the reply or the event."""
    return FAULTS[code] if moved else NOTHING_MOVED.get(code, FAULTS[code])
