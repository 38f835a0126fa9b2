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
