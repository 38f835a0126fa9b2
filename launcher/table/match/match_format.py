"""Format 3 of match.json.

Every stored key is spelt out here, so that a rename elsewhere breaks no file.
"""

from dataclasses import dataclass, fields, replace
from functools import lru_cache
from typing import Any, NamedTuple

from cattrs.gen import make_dict_structure_fn, make_dict_unstructure_fn, override

from launcher.table.match.launches import ButtonPress
from launcher.table.match.match_migration import from_format_1, from_format_2
from launcher.table.match.scoresheet import (
    Debt,
    Hand,
    HouseCard,
    PlayerRecord,
    RoundCount,
    Scoresheet,
    Throw,
    Thrown,
)
from launcher.table.match.strict_json import Json, exactly, read, strict_converter
from launcher.table.match.undo_history import MAX_STEPS, HistoryStep, UndoHistory

FORMAT = 3


@dataclass(frozen=True)
class PendingThrow:
    """A throw that the launcher may have been asked for. It is saved first, so a restart can ask after it."""

    job: str
    throw: int
    count: int
    boot_id: str
    account: str


class SavedMatch(NamedTuple):
    history: UndoHistory
    pending: PendingThrow | None = None


_converter = strict_converter()


def _stored(kind: type[Any], **keys: str | None) -> None:
    """Store each attribute of a class under the key given, or with None leave it out."""
    assert set(keys) == {field.name for field in fields(kind)}, f"Give each field of {kind} a key."
    renamed: dict[str, Any] = {name: override(rename=key, omit=not key) for name, key in keys.items()}
    _converter.register_unstructure_hook(kind, make_dict_unstructure_fn(kind, _converter, **renamed))
    _converter.register_structure_hook(kind, make_dict_structure_fn(kind, _converter, **renamed))


# fmt: off
_stored(PlayerRecord, name="name", identity="identity", presses="presses", cards="cards")
_stored(Debt, id="tap", penalty="card", under="by", player="player", left="left", drawn="drawn", whom="whom",
        rightwards="rightwards")
_stored(Throw, id="id", purpose="what", player="player", count="count", account="account", card="tap",
        earlier="earlier", correction="correction", doubts_settled="doubts_settled", waived="waived")
_stored(Thrown, cards="cards", doubts="doubts", serial="serial")
_stored(HouseCard, presses="presses", whom="whom")
_stored(Hand, player="player", cards="cards", typed="typed", progress="progress")
_stored(RoundCount, dealer="dealer", hands="hands", winner="winner")
_stored(Scoresheet, id="id", players="players", seating="seating", edition="edition",
        all_hit_spares_player="all_hit_spares_player", odds="odds", dealer="dealer", stage="stage",
        rounds="rounds", count="tally", counting="counting", debts="owed", throws="throws",
        paused="paused", notice="notice", strays="strays", house_cards="house_cards", presses="presses",
        cards="cards", biggest="biggest", shuffle="shuffle", counted_for="counted_for", thrown=None)
_stored(ButtonPress, serial="serial", cards="cards", wanted="wanted", doubt="doubt")
_stored(PendingThrow, job="id", throw="throw", count="count", boot_id="boot_id", account="account")
# fmt: on


def to_json(value: object) -> Any:
    return _converter.unstructure(value)


def encode(saved: SavedMatch) -> Json:
    history = saved.history
    return {
        "format": FORMAT,
        "match": to_json(history.sheet),
        "job": to_json(saved.pending),
        "serial": history.serial,
        "steps": list(map(_encode_step, (None, *history.steps), history.steps)),
        "undone": history.undone,
        "presses": [to_json(press) for press in history.presses],
        "thrown": {account: to_json(thrown) for account, thrown in history.thrown.items()},
        "first_odds": history.first_odds,
        "odds_unsent": history.odds_unsent,
    }


@lru_cache(maxsize=MAX_STEPS + 10)  # the file is written at each press, and steps never change
def _encode_step(before: HistoryStep | None, step: HistoryStep) -> Json:
    """A step holds only the keys of the match that differ from the step before."""
    old, new = to_json(before.sheet if before else None) or {}, to_json(step.sheet)
    changes = new and {key: value for key, value in new.items() if key not in old or old[key] != value}
    return {"serial": step.serial, "label": step.label, "changes": changes}


def decode(data: Json) -> SavedMatch:
    """Raises ValueError, LookupError or TypeError for a damaged file."""
    if data["format"] == 1:
        data = from_format_1(data)
    if data["format"] == 2:
        data = from_format_2(data)
    if data["format"] != FORMAT:
        raise ValueError("no such format")
    steps, match = [], None
    for step in data["steps"]:
        match = None if step["changes"] is None else (match or {}) | step["changes"]
        steps.append(HistoryStep(exactly(step["serial"], int), exactly(step["label"], str), _sheet(match)))
    sheet = _sheet(data["match"])
    thrown = {
        account: read(_converter, one, Thrown) for account, one in exactly(data["thrown"], dict).items()
    }
    history = UndoHistory(
        sheet=sheet and replace(sheet, thrown=thrown),
        serial=exactly(data["serial"], int),
        steps=tuple(steps),
        undone=exactly(data["undone"], int),
        presses=tuple(read(_converter, press, ButtonPress) for press in data["presses"]),
        thrown=thrown,
        first_odds=None if data["first_odds"] is None else exactly(data["first_odds"], str),
        odds_unsent=exactly(data["odds_unsent"], bool),
    )
    if not history.makes_sense():
        raise ValueError("the match can't be played on")
    return SavedMatch(history, None if data["job"] is None else read(_converter, data["job"], PendingThrow))


def _sheet(data: Json | None) -> Scoresheet | None:
    """A round that was `reopened` is among the scored ones, where it can be corrected like any other."""
    if data is None:
        return None
    return read(_converter, {key: value for key, value in data.items() if key != "reopened"}, Scoresheet)
