"""The controller on its pins. The daemon, the test rig and `launcher setup` all run exactly this."""

import time
from collections import deque
from collections.abc import Callable
from math import inf
from random import Random

from launcher.config import Config
from launcher.config.settings import Settings
from launcher.daemon.core.controller import Controller
from launcher.daemon.core.messages import Drive, Input, Lapse, Memory, Output, Save, Saved, Shutdown, Tick
from launcher.daemon.pins.hardware import RENEW, Hardware
from launcher.daemon.pins.indicators import Indicators
from launcher.daemon.pins.sensors import Sensors
from launcher.protocol import Fields
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.render import event_fields
from launcher.protocol.replies import Reply

LAST_REPLIES = 2.0  # seconds at shutdown for the roller to rest, and for its reply

Observer = Callable[[float, Input, list[Output]], None]


class Machine:
    """The controller, with its sensors, motor and indicators.

    `send` gets the replies and events. `save` must `post` a `Saved` in time; without it, nothing is kept.
    """

    def __init__(
        self,
        config: Config,
        hardware: Hardware,
        send: Callable[[Reply | ProtocolEvent], None],
        *,
        save: Callable[[Save], None] | None = None,
        memory: Memory | None = None,
        settings: Settings | None = None,
        wake: Callable[[], None] = lambda: None,
    ) -> None:
        self.config = config
        self.hardware = hardware
        self.now = hardware.clock.now
        self.sensors = Sensors(hardware.factory, config, self.now, wake)
        self.controller = Controller(
            settings or config.settings(), Random(config.odds.seed), self.sensors.levels, memory or Memory()
        )
        self.indicators = Indicators(hardware.factory, config, self._status(), self.now())
        self.observers: list[Observer] = []  # each sees every step, after its outputs have gone out
        self._motor = hardware.motor
        self._send = send
        self._save = save or (lambda save: self.post(Saved(save.serial)))
        self._wake = wake
        self._posted: deque[Input] = deque()
        self._driving = False
        self._controller_due = self.controller.deadline
        self._ticked_at = time.monotonic()

    @property
    def running_job(self) -> int | None:
        """The number of a job that would move the motor with no further press."""
        job = self.controller.job
        return job.number if job and not job.waiting else None

    @property
    def waiting_for_edge(self) -> bool:
        """A pin's level shows that an edge is late or lost. Only a running motor can't wait for it."""
        return not self._driving and self.sensors.deadline < inf

    @property
    def brake_may_be_due(self) -> bool:
        """The power is cut by a timer, once a gap has lasted long enough or ahead of the last card."""
        return self._driving and self.now() >= self._controller_due

    @property
    def deadline(self) -> float:
        """When `tick` is next due, unless `wake` is called first."""
        return min(self.next_work, self.next_read)

    @property
    def next_work(self) -> float:
        """The same, for a loop that calls `stays_quiet` at `next_read`."""
        sensors = self.sensors
        if sensors.has_edges or self._motor.changes:
            return -inf
        controller = -inf if self._posted or sensors.has_button_edges else self._controller_due
        timers = (sensors.deadline, self.indicators.deadline, self._motor.deadline)
        return min(inf if self.waiting_for_edge else controller, *timers)

    @property
    def next_read(self) -> float:
        """In a launch, the lid and the beam are read again and again, in case an edge is lost.

        These reads also keep the loop from sleeping so long that it would seem to have been frozen.
        """
        return self.sensors.next_read if self.running_job else inf

    def stays_quiet(self) -> bool:
        """Make the read that is due in a launch. Return whether that leaves nothing for a `tick` to do."""
        now, sensors = time.monotonic(), self.sensors
        # A simulator may have done something that no pin shows, such as answer a request.
        if not self.running_job or self.hardware.simulate or self._was_frozen(now):
            return False
        self._ticked_at = now
        sensors.read_again(self.now())
        return sensors.deadline == inf and not sensors.has_edges

    def tick(self) -> None:
        """Do all that is due: first whatever can stop the motor, then whatever can start it."""
        job = self.running_job
        self._end_job_if_frozen(job)
        self._run_motor_timer()

        self.sensors.tick(self.now())
        now = self._take_edges()
        if job:
            self.sensors.read_again(now)  # in case an edge of the lid or the beam was lost

        if now >= self._controller_due and self.may_start():
            self._step(Tick(), now)
        while self._posted and self.may_start():
            self.step(self._posted.popleft())

        self._take_motor_changes()
        self.indicators.tick(now)

    def may_start(self) -> bool:
        """The gate for every input that could start the motor: a request, the button, a timer or a finished write.

        It is open when the controller knows the true levels of the lid and the beam. If not, `tick` will tell it.
        """
        self.sensors.read_again(self.now(), at_once=not self._driving)
        # A late event may come between the two tests. It ends the wait by queueing an edge, so edges go last.
        return not (self.waiting_for_edge or self.sensors.has_edges)

    def step(self, given: Input) -> None:
        self._step(given, self.now())

    def post(self, given: Input) -> None:
        """Have the next tick take this input. Safe from any thread."""
        self._posted.append(given)
        self._wake()

    def tick_motor(self) -> None:
        lapse = self._motor.tick()
        self._take_motor_changes()
        if lapse:
            self.step(lapse)
            if not self._motor.alive:
                self.step(Shutdown())

    def _end_job_if_frozen(self, job: int | None) -> None:
        """After a pause that outlasted the motor's lease, nobody expects the job to go on."""
        now = time.monotonic()
        frozen, self._ticked_at = self._was_frozen(now), now
        if job and frozen:
            self.step(Lapse(job))

    def _was_frozen(self, now: float) -> bool:
        return now - self._ticked_at > RENEW + self.hardware.max_stall

    def _run_motor_timer(self) -> None:
        """It renews the lease, and pulses a slowed motor. Unless it is due, an edge that may brake goes first."""
        if self._motor.deadline == inf:
            return
        if self._ticked_at < self._motor.deadline:
            self._take_edges()
        self.tick_motor()

    def _status(self) -> Fields:
        """As much of it as the indicators need."""
        controller = self.controller
        return event_fields(controller.settings_event) | {
            "state": controller.state,
            "odds": controller.preferences.values.odds,
            "owed": controller.owed,
        }

    def _take_edges(self) -> float:
        """Return a time by which all had come. A timer must never fire on a count that an edge would change."""
        sensors = self.sensors
        while True:
            self._take_motor_changes()
            now = self.now()
            due = sensors.has_edges or (sensors.has_button_edges and self.may_start())
            if due and (edge := sensors.take()):
                self._step(edge, self.now())
            elif not sensors.has_edges:
                return now

    def _take_motor_changes(self) -> None:
        while self._motor.changes:
            self.step(self._motor.changes.popleft())

    def _step(self, given: Input, now: float) -> None:
        outputs = self.controller.handle(given, now)
        for output in outputs:
            match output:
                case Drive():
                    self._motor.drive(output)
                    self._driving = output.motor.driving
                case Save():
                    self._save(output)
                case Reply():
                    self._send(output)
                case _:
                    self.indicators.show(output, self.controller.state, now)
                    self._send(output)
        self._controller_due = self.controller.deadline
        for observe in self.observers:
            observe(now, given, outputs)
