"""Writes replies and events, as words or as JSON."""

import dataclasses
import json
import re
from enum import Enum
from typing import assert_never

from launcher.protocol import Fields
from launcher.protocol.events import Launched, PinChanged, ProtocolEvent, Released
from launcher.protocol.replies import Answer, Error, Ok, Outcome, Reply, StatusReport, Usage

PLAIN = re.compile(r"[\w.:,+-]+", re.ASCII)
to_json = json.JSONEncoder().encode


def to_fields(message: Reply | ProtocolEvent) -> Fields:
    if not isinstance(message, Reply):
        return {"type": "event", "name": message.name} | event_fields(message)
    fields = answer_fields(message.answer)
    return _given(type="error" if "code" in fields else "ok", id=message.id, cmd=message.verb) | fields


def answer_fields(answer: Answer) -> Fields:
    match answer:
        case Ok():
            return _given(**_as_they_are(answer) | {"durable": None if answer.durable else False})
        case Error():
            return {"code": answer.code.value, "message": answer.message}
        case Outcome(cards, wanted, presses, error):
            return _given(
                code=error and error.code.value,
                cards=cards,
                wanted=wanted,
                presses=None if presses is None else list(presses),
                owed=answer.owed,
                presses_left=answer.presses_left,
                uncertain=answer.uncertain or None,
                doubt=_plain(answer.doubt) or None,
                moved=None if error is None or error.moved else False,
                durable=None if answer.durable else False,
                message=error and error.message,
                replayed=answer.replayed or None,
            )
        case StatusReport():
            return _as_they_are(answer)
        case Usage(verbs, usage):
            return {"verbs": list(verbs), "usage": list(usage)}
        case _:
            assert_never(answer)


def event_fields(event: ProtocolEvent) -> Fields:
    match event:
        case Released(held):
            return _given(id=event.id, held=round(held, 3))
        case Launched(source, cards, wanted, code, doubt, blanks, moved, kind):
            counts = _given(id=event.id, source=source.value, cards=cards, wanted=wanted)
            return counts | _given(
                code=code and code.value,
                uncertain=event.uncertain or None,
                doubt=_plain(doubt) or None,
                moved=None if moved else False,
                blanks=blanks,
                kind=kind and kind.value,
            )
        case PinChanged(pin, value, at, skipped):
            return _given(pin=pin, value=value, at=round(at, 6), skipped=skipped or None)
        case _:
            return _given(**_as_they_are(event))


def _as_they_are(message: Ok | StatusReport | ProtocolEvent) -> Fields:
    return {spec.name: _plain(getattr(message, spec.name)) for spec in dataclasses.fields(message)}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    return value.value if isinstance(value, Enum) else value


def _given(**fields: object) -> Fields:
    return {key: value for key, value in fields.items() if value is not None}


def to_words(body: Fields) -> str:
    pairs = (f"{key}={_word(value)}" for key, value in body.items() if key != "type" and value is not None)
    return " ".join([body["type"], *pairs])


def _word(value: object) -> str:
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, list):
        items = [str(item) for item in value]
        value = ("," if all(map(PLAIN.fullmatch, items)) else " | ").join(items)
    text = str(value)
    # JSON's quoting leaves no line end or control character in the text.
    return text if PLAIN.fullmatch(text) else to_json(text)
