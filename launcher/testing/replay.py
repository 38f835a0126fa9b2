"""Plays a trace to the rig. The sensors follow the recording, whatever the motor does meanwhile."""

import warnings
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Protocol

from launcher.daemon.core.messages import Lapse, Memory, Saved, Shutdown, Tick
from launcher.daemon.core.pin_changes import Driven, Edge
from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.trace.reader import BadTrace, Step, Trace
from launcher.protocol import Fields
from launcher.protocol.codes import Code, LaunchKind, Source
from launcher.protocol.events import Launched, Pressed, StateChanged, WindupBegan
from launcher.protocol.requests import BaseRequest, Claim, DealCards, Hit, Origin
from launcher.sim.simulator import Simulator
from launcher.testing.recorded_presses import RecordedPresses
from launcher.testing.virtual_time import VirtualTime


class ReplayRig(VirtualTime, Protocol):
    """What a replay needs of the rig."""

    events: list[Fields]

    def wait(self, seconds: float) -> None: ...

    def settle(self) -> None: ...


def open_trace(path: Path) -> Trace:
    """Raises ValueError for a file that can't be played, and warns of one that is incomplete."""
    try:
        trace = Trace.open(path)
        missing = what_is_missing(trace)
    except BadTrace as problem:
        raise ValueError(str(problem)) from None
    if missing:
        warnings.warn(f"{path} {missing}, so the replay may differ from what happened.", stacklevel=3)
    return trace


def what_is_missing(trace: Trace) -> str | None:
    """Why a restarted controller can't follow this trace, if it can't."""
    if gap := next((step for step in trace.steps if step.after_gap), None):
        return f"lacks steps before line {gap.line}"
    # Formats 1 and 2 have no `mid_job`.
    unasked = takewhile(lambda step: not isinstance(step.given, Hit | DealCards), trace.steps)
    if trace.start.mid_job or any(each.source != Source.BUTTON for step in unasked for each in step.launches):
        return "begins in the middle of a job"
    return None


class Playback:
    """One replay of a trace, whose replies go to `channel`.

    `boot` restarts the rig's machine with that memory. `hold_saves` makes its disk busy, or frees it.
    """

    def __init__(
        self,
        rig: ReplayRig,
        sim: Simulator,
        channel: int,
        boot: Callable[[Memory], Dispatcher],
        hold_saves: Callable[[bool], None],
    ) -> None:
        self._rig = rig
        self._sim = sim
        self._channel = channel
        self._boot = boot
        self._hold_saves = hold_saves
        self._shift = 0.0  # from the recording's time to the rig's
        self._launches = self._events_read = 0
        self._shut_down = False

    def run(self, trace: Trace) -> None:
        rig, sim = self._rig, self._sim
        hopper = sim.roller.hopper
        sim.roller.refill(0)  # the recorded cards are not the mechanism's, which must not count any
        levels = dict(trace.start.levels)
        for sensor, wire in sim.wires.items():
            wire.force(levels[sensor])
        dispatcher = self._boot(trace.start.memory)
        controller = dispatcher.machine.controller
        controller.dice.fixed.extend(_draws(trace.steps))
        controller.dice.fixed_windups.extend(_windups(trace))
        if trace.claim:
            dispatcher.handle(Claim(origin=Origin(Source.SOCKET), seconds=trace.claim))

        self._shift = rig.now - (trace.steps[0].now if trace.steps else 0.0)
        deck, undecided = trace.start.deck, trace.start.undecided
        controller.deck = replace(deck, used_at=deck.used_at + self._shift)
        controller.button.undecided = undecided and replace(
            undecided, down_at=undecided.down_at + self._shift
        )
        dispatcher.machine.step(Tick())  # which announces them
        self._events_read = len(rig.events)
        # The recorded beam followed the recorded motor, so the controller hears of that one, and not of the rig's.
        motor = dispatcher.machine.hardware.motor
        own_changes = motor.changes
        if any(isinstance(step.given, Driven) for step in trace.steps):
            motor.changes = deque()
        launches = written = confirmed = 0
        presses = RecordedPresses(trace, dispatcher.machine)
        for step in trace.steps:
            launches += len(step.launches)
            written = max([written, *(save.serial for save in step.saves)])
            if isinstance(step.given, Saved):
                confirmed = step.given.serial
            elif isinstance(step.given, Edge):
                levels[step.given.sensor] = step.given.active
            played = replace(step, given=Tick()) if presses.replaces(step) else step
            self._play(played, dispatcher, disk_busy=written > confirmed)
            self._catch_up(launches, dispatcher)
            presses.play(step)
        while len(own_changes) > 1:  # all that it needs now is how the rig's motor stands
            own_changes.popleft()
        motor.changes = own_changes
        self._hold_saves(False)
        rig.settle()

        # Hand the sensors back to the mechanism, as the recording left them.
        controller.dice.fixed.clear()
        controller.dice.fixed_windups.clear()
        sim.roller.refill(hopper, in_beam=levels["beam"])
        sim.set("button", levels["button"])
        sim.set("lid", levels["lid"])
        for wire in sim.wires.values():
            wire.force(None)
        if self._shut_down:
            self._boot(Memory(controller.totals, preferences=controller.preferences.saved))

    def _play(self, step: Step, dispatcher: Dispatcher, disk_busy: bool) -> None:
        rig, machine = self._rig, dispatcher.machine
        rig.wait(step.now + self._shift - rig.now)
        if disk_busy:
            self._hold_saves(True)
        match step.given:
            case Driven(motor, at):
                machine.step(Driven(motor, at + self._shift))
            case Tick() | Saved():
                pass  # the rig makes its own
            case Edge(sensor, active, at, missed=missed):
                self._sim.wires[sensor].replay(active, at + self._shift)
                if missed and (edge := machine.sensors.take()):  # it was found by a read, with no event
                    machine.step(replace(edge, missed=True))
            case Lapse():
                if job := machine.running_job:
                    machine.step(Lapse(job))
            case Shutdown():
                if machine.controller.job:  # every whole recording ends with one
                    self._shut_down = True
                    machine.step(Shutdown())
            case BaseRequest() as request:
                request = replace(request, origin=Origin(request.origin.source, self._channel))
                if isinstance(request, Hit | DealCards) and request.expires is not None:
                    request = replace(request, expires=request.expires + self._shift)
                dispatcher.handle(request)
            case other:
                machine.step(other)
        self._hold_saves(disk_busy)

    def _catch_up(self, launches: int, dispatcher: Dispatcher) -> None:
        """This controller may take longer over a launch than the recorded one. Then the recording waits for it."""
        rig, controller = self._rig, dispatcher.machine.controller
        began = rig.now
        rig.wait_until(lambda: self._count_launches() >= launches or not controller.motor_in_use)
        self._shift += rig.now - began

    def _count_launches(self) -> int:
        events = self._rig.events
        self._launches += sum(event["name"] == Launched.name for event in events[self._events_read :])
        self._events_read = len(events)
        return self._launches


def _windups(trace: Trace) -> list[float]:
    """How long each took, as the recorded beam follows that. One that was cut short must outlast its cause."""
    lengths: list[float] = []
    began = None
    for step in trace.steps:
        names = [message["type"] for message in step.said]
        if began is not None and (step.drive or step.launches):
            if Pressed.name not in names or trace.format < 4:  # since then, a press ends it
                lengths[-1] = step.now - began - 1e-6
            began = None
        if WindupBegan.name in names:
            lengths, began = [*lengths, trace.start.settings.suspense + 1], step.now
        elif StateChanged.name in names:
            began = None
    return lengths


def _draws(steps: list[Step]) -> list[int]:
    """The cards that each press was to throw, so that no change to the odds spoils a test."""
    draws = []
    dealing = False  # the latest job that a request began is a deal
    unfinished: Launched | None = None

    def is_press(launch: Launched) -> bool:
        return (
            launch.kind is LaunchKind.DRAW if launch.kind else launch.source == Source.BUTTON or not dealing
        )

    for step in steps:
        answered = any("cmd" in message for message in step.said)
        repeat_or_refusal = (answered and not step.launches) or not (step.said or step.saves)
        if isinstance(step.given, Hit | DealCards) and not repeat_or_refusal:
            dealing = isinstance(step.given, DealCards)
        for launch in step.launches:
            if is_press(launch) and (launch.wanted or launch.code is not Code.COOLING):
                draws.append(launch.wanted)
        if step.saves:
            unfinished = step.saves[-1].underway
    return [*draws, unfinished.wanted] if unfinished and is_press(unfinished) else draws
