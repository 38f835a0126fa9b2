"""The Pi's header as somebody else's code sees it: a gpiozero pin factory that a mechanism is plugged into.

The header outlasts each mechanism, so a device that a module made when it was imported works in every test.
"""

import inspect
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from gpiozero import Device, PinFixedPull, PinInvalidBounce, PinInvalidPull, PinPWMError
from gpiozero.pins import PinInfo
from gpiozero.pins.mock import MockFactory, MockPWMPin
from gpiozero.pins.pi import PiPin
from gpiozero.threads import _THREADS

from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.pins.sensors import sensor_pins
from launcher.sim.pins import KEPT_CHANGES, REVISION
from launcher.sim.real_time import RealTime


@dataclass
class Writes:
    """What a program has done with an output, as far as that tells which level it takes for off."""

    opened_high: bool
    first: bool | None = None
    last: bool | None = None
    went_low: bool = False

    def add(self, high: bool) -> None:
        self.first = high if self.first is None else self.first
        self.last, self.went_low = high, self.went_low or not high

    @property
    def rests_high(self) -> bool:
        began_and_ended_high = (self.opened_high or self.first) and self.last is not False
        return bool(began_and_ended_high and (self.opened_high or self.went_low))


def check_frequency(hertz: float | None) -> None:
    """On a Pi, both gpiozero and RPi.GPIO get their PWM from lgpio, which has these limits."""
    if hertz and not 0.1 <= hertz <= 10_000:
        raise PinPWMError(f"bad PWM frequency: a Pi refuses {hertz:g} Hz. Choose 0.1 to 10000.")


class HeaderPin(MockPWMPin):  # type: ignore[misc]
    """An input reads its sensor if it has one, and otherwise its pull, or what `drive_low` made it."""

    def __init__(self, factory: "Header", info: PinInfo) -> None:
        super().__init__(factory, info)
        self._edges_seen = 0

    def drive_high(self) -> None:
        self.factory.drive_input(self._number, True)

    def drive_low(self) -> None:
        self.factory.drive_input(self._number, False)

    def hear(self, level: bool, live: RealTime) -> None:
        """As on lgpio, gpiozero's default: with a bounce time, an edge counts once it has lasted that long."""
        self._edges_seen = edge = self._edges_seen + 1

        def report() -> None:
            if edge == self._edges_seen and self._edges in ("both", "rising" if level else "falling"):
                live.call_soon(partial(self._report, live.clock.real(live.sim.now), level))

        if self._bounce:
            live.sim.later(self._bounce, report)
        else:
            report()

    def _report(self, at: float, level: bool) -> None:
        if self._when_changed is not None:
            PiPin._call_when_changed(self, at, level)

    def _get_state(self) -> float:
        level: bool | None = None
        if self._function == "input":
            self.factory.inputs.add(self._number)
            level = self.factory.read_sensor(self._number)
        return self._state if level is None else level

    def output_with_state(self, state: float) -> None:
        super().output_with_state(state)
        self.factory.writes[self._number] = Writes(opened_high=bool(state))

    def _set_state(self, value: float) -> None:
        super()._set_state(value)
        if writes := self.factory.writes.get(self._number):
            writes.add(bool(value))

    def _change_state(self, value: float) -> bool:
        changed: bool = super()._change_state(value)
        self.factory.show(self)
        return changed

    def _set_function(self, value: str) -> None:
        super()._set_function(value)
        frame = inspect.currentframe()
        while frame := frame and frame.f_back:
            if frame.f_code.co_name == "<module>":
                self.factory.opened_by.add(frame.f_globals.get("__name__"))

    def _set_frequency(self, value: float | None) -> None:
        check_frequency(value)
        super()._set_frequency(value)
        self.factory.show(self)

    def _set_pull(self, value: str) -> None:
        if self._function != "input" or self.info.pull not in ("", value):
            raise PinFixedPull(
                f"The pull of {self!r} can't be set: it is an output, or has a fixed resistor."
            )
        if value not in ("floating", "up", "down"):
            raise PinInvalidPull("pull must be floating, up or down.")
        self._pull = value
        self._change_state(value == "up")

    def _set_bounce(self, value: float | None) -> None:
        if value is not None and value < 0:
            raise PinInvalidBounce("bounce must be 0 or more.")
        self._bounce = value
        if value:
            self.factory.bounce_times[self._number] = value


class Header(MockFactory):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(revision=REVISION, pin_class=HeaderPin)
        self.live: RealTime | None = None
        # Each hears a pin's number, its level and the mechanism, inside the mechanism's step.
        self.listeners: list[Callable[[int, bool, RealTime], None]] = []
        # By pin, for the hints at a script's end. They outlast the devices.
        self.writes: dict[int, Writes] = {}
        self.bounce_times: dict[int, float] = {}
        self.inputs: set[int] = set()  # that the program has read, or set up to read
        self.motor_history: deque[tuple[float, MotorState]] = deque()  # PWM's pulses are no change
        self.opened_by: set[str] = set()  # the modules whose top level has set up a pin
        self._hooks: dict[int, Callable[[float, bool], None]] = {}  # by each sensor's pin

    @contextmanager
    def plugged_into(self, live: RealTime) -> Iterator[None]:
        """Afterwards all that was opened meanwhile is closed, and each pin is as it was."""
        before = self.live, self.motor_history, self._hooks
        devices, threads = self._devices(), set(_THREADS)
        pins = {pin: (pin.function, pin.pull, pin.frequency, pin._state) for pin in self.pins.values()}
        self.live, self.motor_history, self._hooks = live, deque(maxlen=KEPT_CHANGES), {}
        self.writes, self.bounce_times, self.inputs = {}, {}, set()
        for _, number, _ in sensor_pins(live.sim.wiring).values():
            # gpiozero holds a callback only weakly.
            self._hooks[number] = hook = partial(self._sensor_changed, live, number)
            live.sim.factory.pin(number).when_changed = hook
        for pin in pins:
            self.show(pin)
        for device in devices:  # one that is already open has missed the change of mechanism
            if hasattr(device, "_pin_changed"):
                device._pin_changed(self.ticks(), device.pin.state)
        try:
            yield
        finally:
            live.stop()
            self.live = None
            for thread in _THREADS - threads:  # of blinks, holds and sources
                thread.stopping.set()
            for thread in _THREADS - threads:
                thread.join(1)
            for device in self._devices() - devices:
                device.close()
            for pin in list(self.pins.values()):
                if pin in pins:
                    pin._function, pin._pull, pin._frequency, pin._state = pins[pin]
                else:
                    del self.pins[pin.info]
            live.join()
            self.live, self.motor_history, self._hooks = before

    def read_sensor(self, number: int) -> bool | None:
        """None if no sensor is on that pin."""
        live = self.live
        if live is None or number not in self._hooks:
            return None
        return live.do(lambda: bool(live.sim.factory.pin(number).state))

    def show(self, pin: HeaderPin) -> None:
        """Let the mechanism see this pin's level, or its pulses."""
        if (live := self.live) and pin._number not in self._hooks:
            live.do(partial(self._drive, live, pin))

    def drive_input(self, number: int, level: bool) -> None:
        """gpiozero's way to work a mock input. On a sensor's pin, it works the sensor."""
        live, pin = self.live, self.pin(number)
        if live is None:
            pin._change_state(level)
            return
        for sensor, (_, wired_to, active) in sensor_pins(live.sim.wiring).items():
            if wired_to == number:
                live.do(partial(live.sim.set, sensor, level == active))
        if number not in self._hooks and pin._change_state(level):
            live.do(lambda: self._sensor_changed(live, number, live.sim.now, level))
        live.wait(0)

    def _drive(self, live: RealTime, pin: HeaderPin) -> None:
        sim = live.sim
        sim.factory.pin(pin._number).drive(pin._state, pin.frequency)
        duties = {each._number: each._state for each in list(self.pins.values())}
        motor = sim.motor_for({number: duty > 0 for number, duty in duties.items()})
        between_pulses = sim.motor_for({number: duty == 1 for number, duty in duties.items()})
        if between_pulses.driving:
            motor = between_pulses
        if motor is not (self.motor_history[-1][1] if self.motor_history else MotorState.COAST):
            self.motor_history.append((sim.now, motor))

    def _sensor_changed(self, live: RealTime, number: int, at: float, level: bool) -> None:
        for pin in list(self.pins.values()):
            if pin._number == number and pin.function == "input":
                pin.hear(level, live)
        for listener in list(self.listeners):
            listener(number, level, live)

    def _devices(self) -> set[Device]:
        with self._res_lock:
            held = [reference() for references in self._reservations.values() for reference in references]
        return {device for device in held if device is not None}


HEADER = Header()
