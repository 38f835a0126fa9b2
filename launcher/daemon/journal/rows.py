"""The JSON in the journal's rows. A reader raises ValueError, KeyError or TypeError for a damaged row."""

import json
import zlib

from launcher.protocol import Fields
from launcher.protocol.codes import Code, Doubt, LaunchKind, Source
from launcher.protocol.events import Launched
from launcher.protocol.render import answer_fields, event_fields
from launcher.protocol.replies import Error, Outcome

# Rows are as on the wire, but with these keys only, so that a new field can't change the format by accident.
COUNT_KEYS = ("code", "cards", "wanted", "uncertain", "doubt", "moved")
OUTCOME_KEYS = (*COUNT_KEYS, "presses", "durable", "message", "owed", "presses_left")
LAUNCH_KEYS = (*COUNT_KEYS, "id", "source", "kind")
LAST_SECOND = 2**37  # later than any real date, and earlier than any that can't be printed
KINDS: dict[str, tuple[type, ...]] = {
    "type": (str,),
    "code": (str,),
    "message": (str,),
    "source": (str,),
    "id": (str, int),
    "cards": (int,),
    "wanted": (int,),
    "presses": (list,),
    "owed": (int,),
    "presses_left": (int,),
    "kind": (str,),
    "uncertain": (bool,),
    "doubt": (list,),
    "moved": (bool,),
    "durable": (bool,),
    "time": (int, float),
}


def to_text(row: Fields, *columns: str | None) -> str:
    """The row gains a checksum, which covers the `columns` that are stored beside it too."""
    return json.dumps(row | {"crc": _checksum(row, columns)})


def from_text(text: str, *columns: str | None) -> Fields:
    """The first release wrote no checksum, so a row without one passes if each value is of its kind."""
    row: Fields = {**json.loads(text)}
    if "crc" in row and row.pop("crc") != _checksum(row, columns):
        raise ValueError("its checksum is wrong")
    if any(type(value) not in KINDS[key] for key, value in row.items()):
        raise TypeError("a value is of the wrong kind")
    counts = [row["cards"], row["wanted"], *row.get("presses", ())]
    if any(type(count) is not int or count < 0 for count in counts):
        raise ValueError("a count is impossible")
    if not 0 <= row.get("time", 0) < LAST_SECOND:
        raise ValueError("its time is impossible")
    # Format 1 has some keys as JSON text in `type`.
    return row | json.loads(row["type"]) if row.get("type", "").startswith("{") else row


def _checksum(row: Fields, columns: tuple[str | None, ...]) -> int:
    return zlib.crc32(json.dumps([row, *columns]).encode())


def outcome_row(outcome: Outcome) -> Fields:
    return {"type": "error" if outcome.error else "ok"} | _only(OUTCOME_KEYS, answer_fields(outcome))


def read_outcome(row: Fields) -> Outcome:
    return Outcome(
        row["cards"],
        row["wanted"],
        tuple(row["presses"]) if "presses" in row else None,
        None if row["type"] == "ok" else Error(Code(row["code"]), row["message"], row.get("moved", True)),
        doubt=_read_doubt(row),
        durable=row.get("durable", True),
        owed=row.get("owed"),
        presses_left=row.get("presses_left"),
    )


def launch_row(launch: Launched) -> Fields:
    return _only(LAUNCH_KEYS, event_fields(launch))


def read_launch(row: Fields) -> Launched:
    source, code = Source(row["source"]), Code(row["code"]) if "code" in row else None
    return Launched(
        source,
        row["cards"],
        row["wanted"],
        code,
        _read_doubt(row),
        moved=row.get("moved", True),
        kind=LaunchKind(row["kind"]) if "kind" in row else None,
        id=row.get("id"),
    )


def _read_doubt(row: Fields) -> tuple[Doubt, ...]:
    """Up to 0.2.0 a doubt had no reason, so it gets the likeliest for how its launch ended."""
    if "doubt" in row or not row.get("uncertain"):
        return tuple(Doubt(reason) for reason in row.get("doubt", ()))
    if row.get("code") == Code.INTERRUPTED:
        return (Doubt.INTERRUPTED,)
    return (Doubt.UNSEEN if row.get("code") in (Code.JAM, Code.EMPTY) else Doubt.PAIR,)


def _only(keys: tuple[str, ...], fields: Fields) -> Fields:
    return {key: fields[key] for key in keys if key in fields}
