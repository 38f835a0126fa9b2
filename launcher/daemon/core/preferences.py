"""The values that `set` changes, and which of them are saved. The journal keeps those, and traces start with all."""

from dataclasses import replace
from typing import Any, NamedTuple

from launcher.common.record import Record
from launcher.config.settings import Settings
from launcher.protocol.codes import Mode, Source
from launcher.protocol.parse import build_request
from launcher.protocol.requests import Origin, Set

FORMAT = 1


class SavedValue(NamedTuple):
    value: Any
    basis: object  # what the config said when it was saved. Once the config differs, the config wins.


SavedValues = dict[str, SavedValue]  # by the keys of `set`


class Values(Record):
    odds: str
    volume: int
    mode: Mode
    speed: float


class Preferences:
    """The config's values, under those that were saved, under those that were set since the start."""

    def __init__(self, settings: Settings, saved: SavedValues | None) -> None:
        configured = Values(settings.profile, settings.volume, settings.mode, settings.speed)
        self._settings = settings
        self._bases = {key: getattr(configured, key) for key in Set.lasting} | {"odds": settings.odds_table}
        self.saved = saved and {key: each for key, each in saved.items() if self._still_holds(key, each)}
        self.values = replace(configured, **{key: each.value for key, each in (self.saved or {}).items()})

    @property
    def next_odds(self) -> str:
        names = list(self._settings.profiles)
        return names[(names.index(self.values.odds) + 1) % len(names)]

    def refusal(self, odds: str | None = None, speed: float | None = None, **_: object) -> str | None:
        """Why this launcher can't take these values."""
        profiles, fastest = self._settings.profiles, self._settings.speed
        if odds is not None and odds not in profiles:
            return f"odds must be one of {', '.join(profiles)}."
        if speed is not None and speed > fastest:
            return f"speed can't be above {fastest:g}, which is motor.speed in the config."
        return None

    def set(self, request: Set) -> None:
        self.values = replace(self.values, **request.values)
        if request.save:
            now_saved = {key: each for key, each in self.as_if_saved().items() if key in request.values}
            self.saved = (self.saved or {}) | now_saved

    def as_if_saved(self) -> SavedValues:
        """What makes a new controller start with the values in effect."""
        return {key: SavedValue(getattr(self.values, key), basis) for key, basis in self._bases.items()}

    def _still_holds(self, key: str, saved: SavedValue) -> bool:
        return saved.basis == self._bases[key] and not self.refusal(**{key: saved.value})


def saved_row(saved: SavedValues) -> dict[str, Any]:
    return {"format": FORMAT} | {key: each._asdict() for key, each in saved.items()}


def read_saved(row: dict[str, Any]) -> SavedValues:
    """Raises ValueError, KeyError or TypeError for a row that is damaged, or of a later format."""
    if row["format"] != FORMAT:
        raise ValueError(f"it has format {row['format']}, and this release reads {FORMAT}")
    return {
        key: SavedValue(_checked(key, row[key]["value"]), row[key]["basis"])
        for key in Set.lasting
        if key in row
    }


def _checked(key: str, value: object) -> object:
    return getattr(build_request([("cmd", Set.verb), (key, value)], Origin(Source.SOCKET)), key)
