"""Reads the lines that a launcher sends."""

import json
import re

from launcher.protocol import Fields

SECONDS = re.compile(r"-?[0-9]+(\.[0-9]+)?(e-?[0-9]+)?")
NEEDS = {"ok": {"cmd"}, "error": {"code", "message"}, "event": {"name"}}


def from_line(line: bytes) -> Fields | None:
    """Any JSON message, or an event in words: those come until we have sent our first request."""
    if line.startswith(b"event name="):
        pairs = (word.partition("=") for word in line.decode(errors="replace").split()[1:])
        return {"type": "event"} | {key: _value(key, text) for key, _, text in pairs}
    try:
        body = json.loads(line)
    except (ValueError, RecursionError):
        return None
    if not isinstance(body, dict) or not isinstance(kind := body.get("type"), str) or kind not in NEEDS:
        return None
    return body if body.keys() >= NEEDS[kind] else None


def _value(key: str, text: str) -> object:
    if key == "id":
        return text
    if key in ("held", "at") and SECONDS.fullmatch(text):
        return float(text)
    return int(text) if text.isdecimal() else {"true": True, "false": False}.get(text, text)
