"""The JSON in the store's rows.

Its keys are the names of the classes' fields, and a field at its default is left out. So a new field with a default
needs no migration, but to rename or remove one, or to change its default, is a new format.
"""

import json
from dataclasses import dataclass, fields
from typing import Any, get_args, get_type_hints

from launcher.table.match.cards import happened, said
from launcher.table.match.scoresheet import Scoresheet
from launcher.table.strict_json import Json, read, strict_converter

KINDS: dict[str, type] = {
    "launch": happened.Launch,
    "pulled_out": happened.PulledOut,
    "lid_opened": happened.LidOpened,
    "hopper_counted": happened.HopperCounted,
    "seats": said.Seats,
    "deal": said.Deal,
    "by_hand": said.ByHand,
    "still_due": said.StillDue,
    "hit": said.Hit,
    "let_off": said.LetOff,
    "turned_round": said.TurnedRound,
    "taken": said.Taken,
    "put_back": said.PutBack,
}
LONG_LISTS = ("rounds", "said")  # each item of these is a part by itself, such as "rounds/17"

_NAMES = {kind: name for name, kind in KINDS.items()}
_TYPES = get_type_hints(Scoresheet)
_converter = strict_converter(omit_if_default=True)
# JSON has only text for keys.
_converter.register_structure_hook_func(
    lambda kind: kind == dict[int, int], lambda value, _: {int(key): int(n) for key, n in value.items()}
)


@dataclass(frozen=True)
class PendingThrow:
    """A throw that the launcher may have been asked for. It is saved first, so a restart can ask after it."""

    job: str
    boot_id: str
    count: int
    due: str = ""  # its key; none for a test throw
    round: happened.RoundId | None = None  # for a hand or the first card


@dataclass(frozen=True)
class Bookmark:
    """What the launcher's status says, if the table has missed nothing."""

    boot_id: str
    total_cards: int
    remaining: int | None
    told: int | None = None  # a count that the table has sent it, and not yet heard back

    def after(self, cards: int) -> "Bookmark":
        left = None if self.remaining is None or cards > self.remaining else self.remaining - cards
        return Bookmark(self.boot_id, self.total_cards + cards, left, self.told)


@dataclass
class LauncherNotes:
    """What the table must remember of the launcher, to pick up where it left off."""

    bookmark: Bookmark | None = None
    pending: PendingThrow | None = None
    odds: str | None = None  # from an older file, until they are handed to the launcher


def to_text(value: object) -> str:
    return json.dumps(value, separators=(",", ":"))


def to_json(value: object) -> Any:
    data = _converter.unstructure(value)
    return {"is": _NAMES[type(value)], **data} if type(value) in _NAMES else data


def from_json(data: Any, kind: Any) -> Any:
    """Raises ValueError, LookupError or TypeError if it does not fit."""
    if kind in (said.Statement, happened.Happening):
        data = dict(data)
        if (named := KINDS[data.pop("is")]) not in get_args(kind):
            raise ValueError(f"{named.__name__} is out of place")
        kind = named
    return read(_converter, data, kind)


def changes(old: Scoresheet, new: Scoresheet) -> Json:
    """The parts in which two sheets differ, by name. None stands for a part that is gone."""
    parts: Json = {}
    for name in (field.name for field in fields(Scoresheet)):
        before, after = getattr(old, name), getattr(new, name)
        if before is after or before == after:
            continue
        if name in LONG_LISTS:
            for place, item in enumerate(after):
                if place >= len(before) or (item is not before[place] and item != before[place]):
                    parts[f"{name}/{place}"] = to_json(item)
            parts |= {f"{name}/{place}": None for place in range(len(after), len(before))}
        else:
            parts[name] = _converter.unstructure(after, _TYPES[name])
    return parts


def changed(old: Scoresheet, parts: Json) -> Scoresheet:
    """The inverse of `changes`."""
    sheet = old.draft()
    items = sorted(
        (name, int(place), parts[key]) for key in parts for name, _, place in [key.partition("/")] if place
    )
    for name, place, data in items:
        whole = getattr(sheet, LONG_LISTS[LONG_LISTS.index(name)])
        if data is None:
            del whole[place:]
        elif place > len(whole):
            raise ValueError(f"{name} has a gap")
        else:
            whole[place : place + 1] = [from_json(data, get_args(_TYPES[name])[0])]
    for name, data in parts.items():
        if "/" not in name:
            setattr(sheet, name, from_json(data, _TYPES[name]))
    return sheet
