"""The whole simulated launcher. It knows only pins: it never hears what was asked for."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random
from typing import Literal

from launcher.config import Config
from launcher.daemon.core.pin_changes import MotorState, Sensor
from launcher.sim.agenda import Agenda, Script
from launcher.sim.mechanism import Mechanism
from launcher.sim.pins import SimFactory
from launcher.sim.roller import Roller
from launcher.sim.wire import Wire

Flicker = Literal["opposite", "blocked", "clear"]  # what the beam reads during a lamp's pulse

FLICKER_PULSE = 0.002
BEAM_BOUNCE = 0.001
HOLD = 0.06  # a brisk press
BETWEEN_PRESSES = 0.06
BRIDGE = {
    (False, False): MotorState.COAST,
    (True, False): MotorState.FORWARD,
    (False, True): MotorState.REVERSE,
    (True, True): MotorState.BRAKE,
}


def with_lid(config: Config) -> Config:
    """The simulated launcher always has a lid switch: give it a free pin if the config has none."""
    if config.lid.pin is not None:
        return config
    free = next(pin for pin in (22, *range(9, 28)) if pin not in config.pins().values())
    return replace(config, lid=replace(config.lid, pin=free))


class Simulator:
    """`wiring` says how the mechanism is connected, which need not be what the daemon believes."""

    def __init__(self, wiring: Config, mechanism: Mechanism | None = None, seed: int | None = None) -> None:
        self.wiring = wiring
        self.motor = MotorState.COAST  # as the pins show it
        self.history: deque[tuple[float, MotorState]] = deque(maxlen=10000)
        self.bounce = False
        self._agenda = agenda = Agenda()
        self._rng = Random(seed)
        self.factory = SimFactory(agenda, self.output_changed)
        self.roller = Roller(
            mechanism or Mechanism.from_config(wiring.sim), self._rng, wiring.sim.cards, self._sense_card
        )
        self.wires: dict[Sensor, Wire] = {
            "button": self._wire(wiring.button.pin, wiring.button.pressed == "high"),
            "beam": self._wire(wiring.counter.pin, wiring.counter.blocked == "high"),
            "lid": self._wire(wiring.lid.pin, wiring.lid.closed == "low"),
        }
        self._outputs: dict[int, bool] = {}
        self._hand = self.runs_on_low = self._sees_card = False
        self._powered = True
        self._dead: bool | None = None
        self._spiky: tuple[Sensor, ...] = ()
        self._button_free = self._drive_delay = 0.0

    def _wire(self, pin: int | None, active_high: bool) -> Wire:
        return Wire(self._agenda, self._rng, None if pin is None else self.factory.pin(pin), active_high)

    # Time

    @property
    def now(self) -> float:
        return self._agenda.now

    @property
    def next_at(self) -> float:
        return min(self.roller.next_at, self._agenda.next_at)

    def later(self, seconds: float, action: Callable[[], None]) -> None:
        self._agenda.later(seconds, action)

    def advance(self, until: float) -> None:
        agenda = self._agenda
        while True:
            agenda.now = max(agenda.now, min(until, self.next_at))
            self.roller.advance(agenda.now)
            agenda.run_due()
            if agenda.now >= until:
                return

    # What a person does

    def press(self, hold: float = HOLD, chatter: float = 0.0) -> float:
        """Press once the last press is over. Return the seconds until the button is free again."""
        wait = max(0.0, self._button_free - self.now)
        self.later(wait, partial(self.set, "button", True, chatter))
        self.later(wait + hold, partial(self.set, "button", False, chatter))
        self._button_free = self.now + wait + hold + chatter + BETWEEN_PRESSES
        return self._button_free - self.now

    def hand(self, in_beam: bool) -> None:
        self._hand = in_beam
        self._show_beam()

    def switch_motor(self, on: bool) -> None:
        """With its supply off, the bridge neither drives nor brakes."""
        self._powered = on
        self._drive_roller()

    def set(self, sensor: Sensor, active: bool, chatter: float = 0.0) -> None:
        self.wires[sensor].set(active, bounce=chatter)

    # What goes wrong

    def lag(self, hearing: float, driving: float, jitter: bool) -> None:
        for wire in self.wires.values():
            wire.delay = (0.0 if jitter else hearing, hearing)
        self._drive_delay = driving

    def kill_sensor(self, reads_blocked: bool | None) -> None:
        """None mends it."""
        self._dead = reads_blocked
        self._show_beam()

    def stall_guard(self, seconds: float) -> None:
        self.factory.stalled_until = self.now + seconds

    def run_on_low(self) -> None:
        """The driver is a relay that runs the motor while the forward pin is low."""
        self.runs_on_low = True
        self._drive_roller()

    def spike(self, sensor: Sensor, length: float = 0.0002) -> None:
        self.wires[sensor].spike(length)

    def spikes(self, *sensors: Sensor) -> None:
        """From now on, the motor puts spikes of up to 0.2 ms on these lines while it is driven or braked."""
        self._spiky = sensors
        self._start_spikes()

    def flicker(self, hz: float, reads: Flicker = "opposite") -> None:
        """A lamp puts pulses on the beam, whether or not the motor runs. 0 Hz ends it."""

        def pulses() -> Script:
            yield self._rng.uniform(0, 1 / hz)
            while True:
                if reads == "opposite":
                    beam.spike(FLICKER_PULSE)
                else:
                    beam.force(reads == "blocked")
                    self.later(FLICKER_PULSE, partial(beam.force, None))
                yield 1 / hz

        beam = self.wires["beam"]
        self._agenda.play("flicker", pulses() if hz else None)

    def toggle_beam(self, hz: float) -> None:
        """The beam changes `hz` times a second, whatever passes. 0 ends it."""

        def changes() -> Script:
            while True:
                for blocked in (True, False):
                    beam.force(blocked)
                    yield 1 / hz

        beam = self.wires["beam"]
        beam.force(None)
        self._agenda.play("toggle", changes() if hz else None)

    def repeat_levels(self, *sensors: Sensor, hz: float) -> None:
        """These lines send events that only repeat their present level. 0 Hz ends it."""

        def repeats(wire: Wire) -> Script:
            while True:
                yield 1 / hz
                wire.send_event()

        for sensor in sensors:
            self._agenda.play(f"repeat {sensor}", repeats(self.wires[sensor]) if hz else None)

    def _start_spikes(self) -> None:
        if self._spiky and not self._agenda.playing("spikes"):
            self._agenda.play("spikes", self._motor_noise())

    def _motor_noise(self) -> Script:
        yield self._rng.uniform(0, 0.002)
        while True:
            for sensor in self._spiky:
                self.spike(sensor, self._rng.uniform(0.00002, 0.0002))
            yield self._rng.choice((0.002, self._rng.uniform(0.002, 0.01)))
            if not self._spiky or self.motor is MotorState.COAST:
                return

    # The pins

    def motor_for(self, levels: dict[int, bool]) -> MotorState:
        """What the driver makes of these output levels."""
        wired, high = self.wiring.motor, levels.get
        if not all(high(pin, False) for pin in (wired.enable, wired.standby) if pin is not None):
            return MotorState.COAST
        return BRIDGE[high(wired.forward, False), wired.backward is not None and high(wired.backward, False)]

    def output_changed(self, pin: int, level: bool) -> None:
        self._outputs[pin] = level
        motor = self.motor_for(self._outputs)
        if motor is self.motor:
            return
        if self.history and self.history[-1][0] == self.now:  # two pins can't change at once
            self.history.pop()
        self.history.append((self.now, motor))
        self.motor = motor
        self._start_spikes()
        self._drive_roller()

    def _drive_roller(self) -> None:
        motor = self.motor
        if self.runs_on_low:
            motor = MotorState.COAST if self._outputs.get(self.wiring.motor.forward) else MotorState.FORWARD
        if not self._powered:
            motor = MotorState.COAST
        if self._drive_delay:
            self.later(self._drive_delay, partial(self.roller.drive, motor))
        else:
            self.roller.drive(motor)

    def _sense_card(self, blocked: bool) -> None:
        def sense() -> None:
            self._sees_card = self.roller.blocked
            self._show_beam()

        mechanism = self.roller.mechanism
        if delay := mechanism.enter_delay if blocked else mechanism.leave_delay:
            self.later(delay, sense)
        else:
            sense()

    def _show_beam(self) -> None:
        self.wires["beam"].set(
            (self._sees_card or self._hand) if self._dead is None else self._dead,
            bounce=BEAM_BOUNCE if self.bounce else 0.0,
            chatter=self.roller.mechanism.chatter,
        )
