"""What the client returns and raises. Each keeps the message that it came from in `fields`."""

import dataclasses
from dataclasses import field
from typing import Literal, TypeVar

from launcher.common.record import Record
from launcher.protocol import Fields, Id
from launcher.protocol.versions import upgrade_advice

# For type checkers only, which then catch a misspelt name. A newer launcher's names pass at run time.
StateName = Literal["ready", "launching", "waiting", "lid_open", "cooling", "jam", "empty"]
ModeName = Literal["plain", "game"]
EventName = Literal[
    "press",
    "release",
    "card",
    "launched",
    "state",
    "hopper",
    "odds",
    "pin",
    "windup",
    "settings",
    "hold",
    "owed",
]


class _Message(Record, kw_only=True):
    fields: Fields = field(default_factory=dict, repr=False, compare=False)


class Result(_Message, kw_only=True):
    """A finished `hit` or `deal`. `cards` is what the counter saw leave; `presses` splits it by press."""

    cards: int
    wanted: int
    presses: list[int] = field(default_factory=list)
    id: Id | None = None
    uncertain: bool = False
    doubt: list[str] = field(default_factory=list)
    replayed: bool = False
    durable: bool = True


class Status(_Message, kw_only=True):
    state: StateName
    remaining: int | None
    presses_left: int
    total_cards: int
    odds: str
    warnings: list[str]
    durable: bool
    boot_id: str
    id_prefix: str
    protocol: int
    version: str
    job: Id | None
    simulated: bool
    profiles: list[str]
    claimed: bool
    counted: bool
    clock: float
    active: list[str]
    volume: int
    mode: ModeName
    speed: float
    max_speed: float
    owed: int
    dealing: bool
    has_lid: bool
    strength: float | None
    shares: list[float]
    warning_kinds: list[str]


class Event(_Message, kw_only=True):
    """A field that this kind of event doesn't have is None."""

    name: EventName
    id: Id | None = None
    n: int | None = None
    cards: int | None = None
    wanted: int | None = None
    code: str | None = None
    source: str | None = None
    state: StateName | None = None
    presses_left: int | None = None
    remaining: int | None = None
    odds: str | None = None
    uncertain: bool | None = None
    doubt: list[str] | None = None
    moved: bool | None = None
    blanks: int | None = None
    held: float | None = None
    pin: str | None = None
    value: bool | str | None = None
    at: float | None = None
    skipped: int | None = None
    kind: Literal["draw", "owed", "hand"] | None = None
    volume: int | None = None
    mode: ModeName | None = None
    speed: float | None = None
    dealing: bool | None = None


M = TypeVar("M", bound=_Message)


def read_message(kind: type[M], body: Fields) -> M:
    """Fields that a later daemon adds are left to `fields`."""
    known = {spec.name: body[spec.name] for spec in dataclasses.fields(kind) if spec.name in body}
    return kind(**known | {"fields": body})


class LauncherError(Exception):
    """An `error` reply. `cards` left all the same. To finish its job, deal `owed` and hit `presses_left`."""

    def __init__(self, fields: Fields) -> None:
        super().__init__(fields)
        self.fields = fields
        self.code: str = fields["code"]
        self.message: str = fields["message"]
        self.cards: int = fields.get("cards", 0)
        self.wanted: int = fields.get("wanted", 0)
        self.presses: list[int] = fields.get("presses", [])
        self.owed: int = fields.get("owed", 0)
        self.presses_left: int = fields.get("presses_left", 0)
        self.uncertain: bool = fields.get("uncertain", False)
        self.doubt: list[str] = fields.get("doubt", [])
        self.moved: bool = fields.get("moved", True)
        self.replayed: bool = fields.get("replayed", False)

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


class Unreachable(LauncherError):
    """No reply came. With code `unreachable` nothing was launched; with `unknown`, cards may have been."""


def unreachable(message: str) -> Unreachable:
    return Unreachable({"type": "error", "code": "unreachable", "message": message})


def too_old(version: str) -> LauncherError:
    message = upgrade_advice(version)
    return LauncherError({"type": "error", "code": "too_old", "version": version, "message": message})


def unknown(job: Id, cause: str) -> Unreachable:
    message = f"{cause}, so the outcome is unknown. Count the cards before you ask again."
    in_doubt = {"uncertain": True, "doubt": ["interrupted"]}
    return Unreachable({"type": "error", "id": job, "code": "unknown", **in_doubt, "message": message})
