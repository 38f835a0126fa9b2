"""Taps that work the history, the past matches or the launcher, and not the scoresheet."""

from dataclasses import dataclass
from typing import Literal

from launcher.table.match.taps.base import Tap


@dataclass(frozen=True)
class HistoryTap(Tap):
    step: int  # the serial of the step that the button named
    takes_back = True


class Undo(HistoryTap):
    pass


class Redo(HistoryTap):
    pass


@dataclass(frozen=True)
class PauseThrow(Tap):
    pass


@dataclass(frozen=True)
class SetGauge(Tap):
    count: int


@dataclass(frozen=True)
class ChooseOdds(Tap):
    odds: str


@dataclass(frozen=True)
class SeenTo(Tap):
    """People have seen to a jam or an empty hopper, or will play on without the launcher."""

    trouble: str


@dataclass(frozen=True)
class WorkSimulator(Tap):
    action: Literal["press", "hold", "open", "close", "jam", "reload"]


@dataclass(frozen=True)
class PastTap(Tap):
    number: int  # of a past match


class RemovePast(PastTap):
    pass


class RestorePast(PastTap):
    pass


ControlTap = (
    Undo | Redo | PauseThrow | SetGauge | ChooseOdds | SeenTo | WorkSimulator | RemovePast | RestorePast
)
