"""Holds the controller's last steps in memory, and says when they are worth keeping. It does no I/O."""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from launcher.common.record import Record
from launcher.daemon.core.messages import Drive, Input, Output
from launcher.daemon.core.pin_changes import Driven, MotorState
from launcher.daemon.machine import Machine
from launcher.daemon.trace.format import HeldStep, Start
from launcher.protocol.codes import Code
from launcher.protocol.events import Launched
from launcher.protocol.requests import Claim

HELD_SEGMENTS = 5
HELD_STEPS = 6000  # a `deal 7` takes about 150
SEGMENT_STEPS = 2000  # then a new segment begins, as soon as the motor isn't driven
MOST_STEPS = 8000  # in one segment; only a storm of edges or requests in a launch gets there
DOUBTS_IN_A_ROW = 3  # under a lamp every launch is in doubt, and the first few tell as much as all

Entry = Start | HeldStep | None  # None is a gap: up to the next start, only the motor's steps are held


@dataclass
class Segment:
    """A place where a trace can begin, and the steps from there: as a rule, one job and the wait before it."""

    start: Start
    has_launch: bool
    steps: list[HeldStep | None] = field(default_factory=list)


class Fault(Record):
    """A launch that went wrong. Its `kind` is an error code, "uncertain" or "miscount"."""

    kind: str
    launch: Launched
    at: float


class StepBuffer:
    """A machine's last steps. `keep` gets each fault once its job is over, and `follow` gets every entry."""

    def __init__(
        self,
        machine: Machine,
        keep: Callable[[list[Segment], Fault], None],
        follow: Callable[[Entry], None] = lambda _: None,
        most_steps: int = MOST_STEPS,
    ) -> None:
        self.driving = False
        self._machine = machine
        self._keep = keep
        self._follow = follow
        self._most_steps = most_steps
        self._held: deque[Segment] = deque(maxlen=HELD_SEGMENTS)
        self._skipped = False  # idle steps were dropped between those and the open segment
        self._faults: deque[Fault] = deque(maxlen=HELD_SEGMENTS)
        self._pins = MotorState.COAST
        self._moved = False  # the motor, since the last launch ended
        self._doubts = 0
        self._claim_ends = 0.0
        self._open = self._begin_segment()
        machine.observers.append(self._observe)

    def last_launches(self) -> list[Segment]:
        """Segments that follow one another, and that no later step changes. There are none before a launch."""
        if not self._open.has_launch:
            return list(self._held)
        so_far = replace(self._open, steps=self._open.steps[:])
        return [*(() if self._skipped else self._held), so_far][-HELD_SEGMENTS:]

    def keep_faults(self) -> None:
        while self._faults:
            self._keep(self.last_launches(), self._faults.popleft())

    def _observe(self, now: float, given: Input, outputs: list[Output]) -> None:
        segment, vital = self._open, False
        if isinstance(given, Driven):
            self._pins, vital = given.motor, True
        elif isinstance(given, Claim):
            self._claim_ends = now + given.seconds
        for output in outputs:
            if isinstance(output, Launched):
                self._judge(output, now)
                vital = segment.has_launch = True
        if outputs and isinstance(drive := outputs[0], Drive):  # last, as it may begin the next launch
            self.driving = drive.motor.driving
            self._moved |= self.driving
            vital = segment.has_launch = True
        if len(segment.steps) == self._most_steps:
            self._add(None)
        if vital or len(segment.steps) < self._most_steps:
            self._add(HeldStep(now, given, outputs))
        job_is_over = segment.has_launch and self._pins is MotorState.COAST and self._can_restart_here()
        if job_is_over or (len(segment.steps) >= SEGMENT_STEPS and not self.driving):
            self._next_segment()

    def _can_restart_here(self) -> bool:
        """Not while the button's last edge is still in doubt, as a replay from there would miss that press."""
        controller = self._machine.controller
        return (
            controller.at_rest and controller.button.switch.active == self._machine.sensors.levels["button"]
        )

    def _add(self, step: HeldStep | None) -> None:
        self._open.steps.append(step)
        self._follow(step)

    def _judge(self, launch: Launched, now: float) -> None:
        moved, self._moved = self._moved, False
        if not moved:
            return
        self._doubts = self._doubts + 1 if launch.uncertain else 0
        if launch.code and launch.code is not Code.STOPPED:
            self._faults.append(Fault(launch.code.value, launch, now))
        elif launch.uncertain:
            if self._machine.controller.settings.counted and self._doubts <= DOUBTS_IN_A_ROW:
                self._faults.append(Fault("uncertain", launch, now))
        elif launch.cards > launch.wanted:
            self._faults.append(Fault("miscount", launch, now))

    def _next_segment(self) -> None:
        held, ended = self._held, self._open
        if ended.has_launch:
            if self._skipped:
                held.clear()
            held.append(ended)
            newest_launch = 2 if ended.start.mid_job else 1  # its segments, and they stay
            while len(held) > newest_launch and sum(len(each.steps) for each in held) > HELD_STEPS:
                held.popleft()
        self._skipped = not ended.has_launch  # so an idle storm pushes no launch out
        self._open = self._begin_segment()
        self.keep_faults()

    def _begin_segment(self) -> Segment:
        machine, controller = self._machine, self._machine.controller
        start = Start(
            replace(controller.settings, profile=controller.preferences.values.odds),
            replace(controller.memory(machine.now()), preferences=controller.preferences.as_if_saved()),
            dict(machine.sensors.levels),
            self._claim_ends,
            mid_job=not controller.at_rest,
            deck=replace(controller.deck),
            undecided=controller.button.undecided and replace(controller.button.undecided),
        )
        self._follow(start)
        return Segment(start, has_launch=controller.motor_in_use)
