"""The protocol's fixed words: states, error codes, sources, modes and kinds."""

from collections.abc import Iterable
from enum import StrEnum


class State(StrEnum):
    READY = "ready"
    LAUNCHING = "launching"
    WAITING = "waiting"
    LID_OPEN = "lid_open"
    COOLING = "cooling"
    JAM = "jam"
    EMPTY = "empty"


class Code(StrEnum):
    BAD_REQUEST = "bad_request"
    BUSY = "busy"
    LID_OPEN = "lid_open"
    JAM = "jam"
    EMPTY = "empty"
    STOPPED = "stopped"
    TIMEOUT = "timeout"
    INTERRUPTED = "interrupted"
    ID_REUSED = "id_reused"
    COOLING = "cooling"


class Source(StrEnum):
    BUTTON = "button"
    SERIAL = "serial"
    MQTT = "mqtt"
    SOCKET = "socket"


class Mode(StrEnum):
    """What the button does with a press of its own."""

    PLAIN = "plain"
    GAME = "game"


class LaunchKind(StrEnum):
    """What a launch was for, in game mode."""

    DRAW = "draw"
    OWED = "owed"
    HAND = "hand"


class Doubt(StrEnum):
    """Why a count may be wrong."""

    PAIR = "pair"  # two cards may have left as one, or one been taken for two
    UNSEEN = "unseen"  # cards may have passed while the beam did not change
    NOISE = "noise"  # the beam changed in a way that no card explains
    TIMED = "timed"  # the count is an estimate from the motor's time
    INTERRUPTED = "interrupted"  # the daemon was not counting all the way through


def in_order(reasons: Iterable[Doubt]) -> tuple[Doubt, ...]:
    """Each reason once, so that equal doubts compare equal."""
    given = set(reasons)
    return tuple(reason for reason in Doubt if reason in given) if given else ()


class WarningKind(StrEnum):
    """What a warning is about. Its text may be reworded, but its kind stays."""

    RESTLESS_BEAM = "restless_beam"
    INVERTED_BEAM = "inverted_beam"
    EXTRA_CARDS = "extra_cards"
    STALLED = "stalled"
    SLOW_FEED = "slow_feed"
    STICKING_CARDS = "sticking_cards"
    NOISY_BUTTON = "noisy_button"
    CONFIG = "config"
    JOURNAL = "journal"
    SLOW_DISK = "slow_disk"
    MQTT = "mqtt"
    SERIAL = "serial"


DOUBT_WORDS: dict[str, str] = {
    Doubt.PAIR: "Two cards may have stuck together.",
    Doubt.UNSEEN: "Some cards may have slipped past the sensor.",
    Doubt.NOISE: "A hand or a bright light may have fooled the sensor.",
    Doubt.TIMED: "The cards were timed, not counted.",
    Doubt.INTERRUPTED: "The counting was interrupted.",
}


def what_to_check(doubt: Iterable[str]) -> str:
    """What to tell a player about a count with these reasons for doubt."""
    return " ".join(["Count the cards.", *(DOUBT_WORDS[reason] for reason in doubt if reason in DOUBT_WORDS)])


ADVICE = {
    Code.BAD_REQUEST: "That is no request. Send help for the list.",
    Code.BUSY: "Another job is running. Wait for it to end, or send stop.",
    Code.LID_OPEN: "The lid is open. Close it and try again.",
    Code.JAM: "A card is stuck in the beam. Pull it out; if there is none, check the sensor's aim.",
    Code.EMPTY: "Out of cards. Reload the hopper; if it has cards, check for a slipping roller or a dead sensor.",
    Code.STOPPED: "Stopped on request.",
    Code.TIMEOUT: "Nobody pressed the button in time. Ask again, or raise timeout.",
    Code.INTERRUPTED: "The launcher was shut down or stalled. Count the cards, then ask again with a new id.",
    Code.ID_REUSED: "That id belongs to a different request. Use a new one.",
    Code.COOLING: "The motor has reached its time limit. Let it cool for a minute.",
}
NO_POWER = "Is the motor's switch on, and are its batteries good?"
UNMOVED_ADVICE = {  # to the beam, a dead motor looks the same as these faults
    Code.EMPTY: f"No card came. {NO_POWER} If the roller did turn, reload the hopper, or check for a slipping "
    "roller or a dead sensor.",
    Code.JAM: f"The beam stayed blocked. {NO_POWER} If the roller did turn, pull out the stuck card. If cards "
    "came out, they overlap or the sensor is dead: run launcher calibrate to find out which.",
}
JAM_UNSEEN = (
    "The beam stayed blocked, and no card was seen to pass. Pull out a stuck card. If cards did come out, they "
    "overlap or the sensor is dead: run launcher calibrate to find out which."
)
