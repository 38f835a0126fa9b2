"""Reads a request, as words or as JSON, and says what is wrong with a bad one."""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from launcher.protocol import (
    ID,
    MAX_CARDS,
    MAX_CLAIM,
    MAX_HOPPER,
    MAX_PRESSES,
    MAX_REQUEST,
    MAX_TIMEOUT,
    MAX_VOLUME,
    MIN_SPEED,
    Fields,
)
from launcher.protocol.codes import Code, Mode, Source
from launcher.protocol.lines import as_meant
from launcher.protocol.replies import Error, Reply
from launcher.protocol.requests import (
    Claim,
    DealCards,
    EventLevel,
    GetStatus,
    Help,
    Hit,
    Load,
    Origin,
    Request,
    Set,
    Sim,
    SimAction,
    Stop,
)

NUMBER = re.compile(r" *-?[0-9]+(\.[0-9]+)? *")
SPACES = re.compile(r"[ \t]+")
EQUALS = re.compile(r"[ \t]*=[ \t]*")
# Our own output coming back: from an echoing tty, or behind a login prompt.
ECHO = re.compile(rb'\s*(?:(?:ok|error|event)(?:\s|$)|\{\s*"type"\s*:)|.* code=bad_request ', re.IGNORECASE)

Pairs = list[tuple[str, Any]]
ValueCheck = Callable[[str, Any], Any]


class BadRequest(ValueError):
    pass


def _shown(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return repr(text if len(text) <= 24 else text[:24] + "...")


def _number(low: float, high: int, *, whole: bool = True) -> ValueCheck:
    def check(key: str, value: Any) -> Any:
        number = value
        if isinstance(value, str) and NUMBER.fullmatch(value):  # from words, or quoted by a template
            number = float(value) if "." in value else int(value)
        if whole and type(number) is float and number.is_integer():
            number = int(number)
        if type(number) not in ((int,) if whole else (int, float)) or not low <= number <= high:
            kind = "a whole number" if whole else "a number"
            raise BadRequest(f"{key} must be {kind} from {low} to {high}, not {_shown(value)}.")
        return number

    return check


def _one_of(*choices: str) -> ValueCheck:
    def check(key: str, value: Any) -> Any:
        if not isinstance(value, str) or value.lower() not in choices:
            raise BadRequest(f"{key} must be {' or '.join(choices)}, not {_shown(value)}.")
        return choices[choices.index(value.lower())]

    return check


def _flag(key: str, value: Any) -> Any:
    return value if isinstance(value, bool) else _one_of("true", "false")(key, value) == "true"


def _name(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        raise BadRequest(f"{key} must be a name, not {_shown(value)}.")
    return value.lower()


def _id(key: str, value: Any) -> Any:
    if not (type(value) is int or isinstance(value, str)) or not ID.fullmatch(str(value)):
        raise BadRequest(f"{key} must be 1 to 64 of A-Z a-z 0-9 _ . : - or an integer, not {_shown(value)}.")
    return value


@dataclass(frozen=True)
class Syntax:
    """How one verb's request is written."""

    request: type[Request]
    usage: str
    keys: dict[str, ValueCheck]
    bare: tuple[str, ...] = ()  # the keys that may be left out before their values
    needs: tuple[str, ...] = ()  # at least one of these


JOB_KEYS = {
    "by": _one_of("button"),
    "timeout": _number(0, MAX_TIMEOUT, whole=False),
    "expires": _number(0, 10**10, whole=False),
}
VERBS = {
    syntax.request.verb: syntax
    for syntax in (
        Syntax(
            Hit,
            "hit [TIMES] [until=cards] [by=button] [timeout=S]",
            {"times": _number(1, MAX_PRESSES), "until": _one_of("cards"), **JOB_KEYS},
            bare=("times",),
        ),
        Syntax(
            DealCards,
            "deal COUNT [by=button] [timeout=S]",
            {"count": _number(1, MAX_CARDS), **JOB_KEYS},
            bare=("count",),
            needs=("count",),
        ),
        Syntax(Stop, "stop [job=ID]", {"job": _id}, bare=("job",)),
        Syntax(Load, "load COUNT", {"count": _number(0, MAX_HOPPER)}, bare=("count",), needs=("count",)),
        Syntax(
            Set,
            "set [odds=NAME] [volume=N] [mode=plain|game] [speed=X] [save=true], or set events=on|off|pins",
            {
                "odds": _name,
                "volume": _number(0, MAX_VOLUME),
                "mode": _one_of(*Mode),
                "speed": _number(MIN_SPEED, 1, whole=False),
                "events": _one_of(*EventLevel),
                "save": _flag,
            },
            needs=(*Set.lasting, "events"),
        ),
        Syntax(GetStatus, "status", {}),
        Syntax(
            Sim,
            f"sim {'|'.join(SimAction)}",
            {"action": _one_of(*SimAction), "count": _number(0, MAX_HOPPER)},
            bare=("action", "count"),
            needs=("action",),
        ),
        Syntax(Help, "help", {}),
        Syntax(Claim, "claim [SECONDS]", {"seconds": _number(0, MAX_CLAIM, whole=False)}, bare=("seconds",)),
    )
}


def parse(raw: bytes, source: Source, channel: int = 0) -> Request | Reply | None:
    """Return the request, or the reply that refuses it, or None for a blank line or an echo."""
    size = len(raw.rstrip(b"\r\n"))
    raw = as_meant(raw[: MAX_REQUEST + 1])
    if ECHO.match(raw[:MAX_REQUEST]) or (not raw and size <= MAX_REQUEST):
        return None
    origin = Origin(source, channel, raw.startswith((b"{", b"[")))
    pairs: Pairs = []
    try:
        if size > MAX_REQUEST:
            raise BadRequest(f"The request is over {MAX_REQUEST} bytes. Send a shorter one.")
        try:
            text = raw.decode()
        except UnicodeDecodeError:
            raise BadRequest("The request is not UTF-8 text. Check the encoding and the baud rate.") from None
        pairs = _from_json(text) if origin.json else _from_words(text)
        if origin.json and any(key == "type" for key, _ in pairs):
            return None
        return build_request(pairs, origin)
    except BadRequest as problem:
        return _refusal(pairs, origin, str(problem))


def _from_json(text: str) -> Pairs:
    if text.count("[") + text.count("{") > 32:
        raise BadRequest("The JSON is nested too deep. Send one flat object.")
    try:
        # Pairs, because a dict would hide a key given twice. A tuple tells an object from an array.
        found = json.loads(text, object_pairs_hook=tuple)
    except ValueError as problem:
        raise BadRequest(f"The JSON is broken: {problem}.") from None
    if not isinstance(found, tuple):
        raise BadRequest('Send one JSON object, such as {"cmd": "hit"}.')
    return [(key.lower(), value) for key, value in found]


def _from_words(text: str) -> Pairs:
    if "\n" in text or "\r" in text:
        raise BadRequest("That is more than one line. Send each request by itself.")
    first, *words = SPACES.split(EQUALS.sub("=", text))
    verb = VERBS.get(first.lower())
    bare = list(verb.bare if verb else ())
    pairs: Pairs = [("cmd", first)]
    for word in words:
        key, equals, value = word.partition("=")
        if not equals:
            key, value = bare.pop(0) if bare else "", word
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = value[1:-1]
        pairs.append((key.lower(), value))
    return pairs


def build_request(pairs: Pairs, origin: Origin) -> Request:
    cmd = dict(pairs).get("cmd")
    if not isinstance(cmd, str) or cmd.lower() not in VERBS:
        cause = "The request has no cmd" if cmd is None else f"Unknown verb {_shown(cmd)}"
        raise BadRequest(f"{cause}. Use one of {', '.join(VERBS)}.")
    verb = VERBS[cmd.lower()]
    checks = {"cmd": _name, "id": _id, **verb.keys}
    values: dict[str, Any] = {}
    for key, value in pairs:
        if key not in checks:
            cause = f"Unknown key {_shown(key)}" if key else f"Unexpected {_shown(value)}"
            raise BadRequest(f"{cause}. Usage: {verb.usage}")
        if key in values:
            raise BadRequest(f"{key} is given twice. Give it once.")
        values[key] = checks[key](key, value)
    if verb.needs and values.keys().isdisjoint(verb.needs):
        raise BadRequest(f"{' or '.join(verb.needs)} is missing. Usage: {verb.usage}")
    if "until" in values and values.get("times", 1) != 1:
        raise BadRequest("Give times or until, not both.")
    if "count" in values and values.get("action", "reload") != "reload":
        raise BadRequest("Only sim reload takes a count.")
    if values.get("save") and values.keys().isdisjoint(Set.lasting):
        raise BadRequest(f"events can't be saved. Give save with {' or '.join(Set.lasting)}.")
    if 0 < values.get("seconds", 0) < 1:
        raise BadRequest(f"seconds must be from 1 to {MAX_CLAIM}, or 0 to end the claim.")
    del values["cmd"]
    return verb.request(origin=origin, **values)


def request_fields(request: Request) -> Fields:
    """The JSON form, which `build_request` reads back."""
    values = {key: getattr(request, key) for key in ("id", *VERBS[request.verb].keys)}
    return {"cmd": request.verb} | {key: value for key, value in values.items() if value is not None}


def _refusal(pairs: Pairs, origin: Origin, message: str) -> Reply:
    """It echoes as much of a bad request as its sender needs to recognise the reply."""
    found = dict(reversed(pairs))
    cmd = str(found.get("cmd")).lower()
    request_id = None
    with suppress(BadRequest):
        request_id = _id("id", found.get("id"))
    return Reply(origin, request_id, cmd if cmd in VERBS else None, Error(Code.BAD_REQUEST, message))
