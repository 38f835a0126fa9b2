"""Reads a launcher's line in either form and judges its shape. It shares no code with the side that wrote it."""

import json
import re
from collections.abc import Callable
from typing import Any

STATES = ("ready", "launching", "waiting", "lid_open", "cooling", "jam", "empty")
ENDINGS = ("jam", "empty", "stopped", "timeout", "interrupted")  # only ever the end of a job
CODES = ("bad_request", "busy", "lid_open", "id_reused", "cooling", *ENDINGS)
DOUBTS = ("pair", "unseen", "noise", "timed", "interrupted")
COUNTS = (
    "cards",
    "wanted",
    "n",
    "remaining",
    "presses_left",
    "total_cards",
    "protocol",
    "blanks",
    "owed",
    "volume",
)
NUMBERS = ("seconds", "held", "at", "clock", "speed", "max_speed", "strength")
FLAGS = (
    "durable",
    "replayed",
    "uncertain",
    "moved",
    "simulated",
    "claimed",
    "counted",
    "dealing",
    "has_lid",
    "finishing",
)
STATUS_KEYS = (
    "state presses_left total_cards odds warnings durable boot_id id_prefix protocol version simulated profiles "
    "claimed counted clock active volume mode speed max_speed owed dealing has_lid shares warning_kinds"
)
NEEDS = {
    ("ok", "hit"): "cards wanted presses",
    ("ok", "deal"): "cards wanted",
    ("ok", "load"): "remaining",
    ("ok", "status"): STATUS_KEYS,
    ("ok", "claim"): "seconds",
    ("event", "release"): "held",
    ("event", "pin"): "pin value at",
    ("event", "card"): "n",
    ("event", "launched"): "cards wanted source",
    ("event", "owed"): "cards",
    ("event", "settings"): "volume mode speed dealing",
    ("event", "state"): "state presses_left",
}
PAIR = re.compile(r' +(\w+)=("(?:[^"\\]|\\.)*"|[^ "]*)')
WORDS = re.compile(rf"(ok|error|event)(?:{PAIR.pattern})* *")


def _is_count(value: object) -> bool:
    return type(value) is int and value >= 0


FITS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(COUNTS, _is_count),
    **dict.fromkeys(FLAGS, lambda value: isinstance(value, bool)),
    **dict.fromkeys(("cmd", "name", "odds", "boot_id", "id_prefix"), lambda value: isinstance(value, str)),
    **dict.fromkeys(NUMBERS, lambda value: type(value) in (int, float) and value >= 0),
    "pin": lambda value: value in ("button", "beam", "lid", "motor"),
    "message": lambda value: isinstance(value, str) and bool(value),
    "presses": lambda value: isinstance(value, list) and all(map(_is_count, value)),
    "doubt": lambda value: isinstance(value, list) and bool(value) and all(each in DOUBTS for each in value),
    "mode": lambda value: value in ("plain", "game"),
    "kind": lambda value: value in ("draw", "owed", "hand"),
    "state": lambda value: value in STATES,
    "code": lambda value: value in CODES,
    "source": lambda value: value in ("button", "serial", "mqtt", "socket"),
}


class Message(dict[str, Any]):
    """A field that is absent reads as None. So does `type`, if the line is no message at all."""

    def __init__(self, line: bytes) -> None:
        self._text = line.decode(errors="replace").strip()
        self.json = self._text.startswith("{")
        try:
            fields = json.loads(self._text) if self.json else _from_words(self._text)
        except (ValueError, RecursionError):
            fields = {}
        super().__init__({key: value for key, value in fields.items() if value is not None})

    def __missing__(self, key: str) -> None:
        return None

    def __str__(self) -> str:
        return ascii(self._text[:300])  # safe for a terminal and for XML

    @property
    def flaw(self) -> str | None:
        kind = self["type"]
        if kind not in ("ok", "error", "event"):
            return f"This is no reply or event: {self}"
        if wrong := [key for key, fits in FITS.items() if key in self and not fits(self[key])]:
            return f"{wrong[0]} has a wrong value in {self}"
        if kind == "error":
            needs = "code message" + " cards wanted" * (self["code"] in ENDINGS)
            needs += " presses" * (self["cmd"] == "hit" and "cards" in self)
        else:
            key = "cmd" if kind == "ok" else "name"
            needs = NEEDS.get((kind, self[key]), key)
        needs += " doubt" * bool(self["uncertain"]) + " uncertain" * ("doubt" in self)
        missing = [key for key in needs.split() if key not in self]
        return f"{missing[0]} is missing from {self}" if missing else None


def _from_words(text: str) -> dict[str, Any]:
    if not (whole := WORDS.fullmatch(text)):
        raise ValueError(text)
    return {"type": whole[1]} | {key: _typed(key, word) for key, word in PAIR.findall(text)}


def _typed(key: str, word: str) -> object:
    text = json.loads(word) if word.startswith('"') else word
    if key == "presses":
        return [_typed("cards", part) for part in text.split(",") if part]
    if key == "doubt":
        return text.split(",")
    if key in NUMBERS:
        return float(text)
    if key in (*FLAGS, "value"):
        return {"true": True, "false": False}.get(text, text)
    return int(text) if key in COUNTS and text.isdecimal() else text
