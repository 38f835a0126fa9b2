"""Replays game mode from a trace of format 3, whose presses had other meanings than today's.

The button's edges can't be played as they are. So each press that the recorded controller acted on is queued at
the moment when it acted, with the deck set so that it throws the same.
"""

from collections import defaultdict
from dataclasses import replace

from launcher.daemon.core.button import Press
from launcher.daemon.core.job import BUTTON
from launcher.daemon.core.messages import Tick
from launcher.daemon.core.pin_changes import Edge
from launcher.daemon.machine import Machine
from launcher.daemon.trace.reader import Step, Trace
from launcher.protocol.codes import LaunchKind, Mode, Source
from launcher.protocol.events import Launched, OddsChanged, StateChanged, WindupBegan
from launcher.protocol.requests import Set


class RecordedPresses:
    """Does nothing for a trace of any other format."""

    def __init__(self, trace: Trace, machine: Machine) -> None:
        self._machine = machine
        self._applies = trace.format == 3
        self._begun = _beginnings(trace.steps) if self._applies else {}

    def replaces(self, step: Step) -> bool:
        game_mode = self._machine.controller.preferences.values.mode is Mode.GAME
        return self._applies and game_mode and isinstance(step.given, Edge) and step.given.sensor == "button"

    def play(self, step: Step) -> None:
        if not self._applies:
            return
        for launch in self._begun.get(step.line, ()):
            if launch is None:
                self._press(LaunchKind.DRAW, 0, winds_up=True)
            elif launch.kind and (launch.source == Source.BUTTON or self._machine.controller.waiting):
                self._press(launch.kind, launch.wanted, winds_up=False)
        for message in step.said:
            if message["type"] == OddsChanged.name and isinstance(step.given, Tick | Edge):
                self._machine.step(Set(origin=BUTTON, odds=message["odds"], save=True))

    def _press(self, kind: LaunchKind, cards: int, *, winds_up: bool) -> None:
        controller = self._machine.controller
        settings, deck = controller.settings, controller.deck
        if not controller.waiting:
            deck.owed = cards if kind is LaunchKind.OWED else 0
            deck.fresh |= kind is LaunchKind.HAND
        controller.settings = replace(settings, hand=cards)  # the discard pile's first card was a hand of one
        controller.button.queued.append(Press(hurried=not winds_up, held=kind is LaunchKind.HAND))
        self._machine.step(Tick())
        controller.settings = settings


def _beginnings(steps: list[Step]) -> dict[int, list[Launched | None]]:
    """What began at each line: a launch with no wind-up, or None for a wind-up."""
    begun: dict[int, list[Launched | None]] = defaultdict(list)
    winding = launching = False
    for step in steps:
        ended = iter(step.launches)
        for message in step.said:
            if message["type"] == WindupBegan.name:
                begun[step.line].append(None)
                winding = True
            elif message["type"] == Launched.name:
                launch = next(ended)
                if not (winding or launching):
                    begun[step.line].append(launch)
                winding = launching = False
            elif message["type"] == StateChanged.name and message["state"] != "launching":
                winding = False
        if step.saves and (underway := step.saves[-1].underway):
            if not (winding or launching):
                begun[step.line].append(underway)
            winding, launching = False, True
    return begun
