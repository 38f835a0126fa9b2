"""The simulated mechanism for a maker's own gpiozero or RPi.GPIO code, in real time and with no daemon."""

import atexit
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Self

from gpiozero import Device

from launcher.config import read_document
from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.header import HEADER, Header
from launcher.sim.mechanism import Mechanism, check_number
from launcher.sim.real_time import RealTime
from launcher.testing import rpi_gpio
from launcher.testing.controls import ConfigSource, Controls, T


class LivePins(Controls):
    """A context manager. Inside it, gpiozero's default pin factory and `RPi.GPIO` lead to this mechanism."""

    def __init__(
        self, config: ConfigSource = None, mechanism: Mechanism | None = None, seed: int = 0
    ) -> None:
        super().__init__(config, mechanism, seed)

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self._live = RealTime(self._sim)
            stack.enter_context(_importing_afresh())
            stack.enter_context(rpi_gpio.standing_in())
            stack.callback(setattr, Device, "pin_factory", Device.pin_factory)
            stack.enter_context(HEADER.plugged_into(self._live))
            Device.pin_factory, self._motor_history = HEADER, HEADER.motor_history
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def motor(self) -> str:
        """What the motor pins say now. Under PWM it is "forward" or "reverse" between the pulses too."""
        return self._do(lambda: self._motor_history[-1][1] if self._motor_history else MotorState.COAST).value

    @property
    def motor_history(self) -> list[tuple[float, str]]:
        return self._do(lambda: [(at, motor.value) for at, motor in self._motor_history])

    def wait(self, seconds: float) -> None:
        check_number("seconds", seconds, 0)
        self._live.wait(seconds)

    def _do(self, action: Callable[[], T]) -> T:
        return self._live.do(action)


@contextmanager
def _importing_afresh() -> Iterator[None]:
    """A module that opens pins as it is imported meanwhile will lose them, so its next import must run it again."""
    before = set(sys.modules)
    try:
        yield
    finally:
        for name in (HEADER.opened_by - before) & sys.modules.keys():
            module = sys.modules.pop(name)
            package, _, child = name.rpartition(".")
            if getattr(sys.modules.get(package), child, None) is module:
                delattr(sys.modules[package], child)


def explain(pins: LivePins) -> list[str]:
    """What the maker may have overlooked, if no card left."""
    if pins.cards_out:
        return []
    wiring = ", ".join(f"{key} {number}" for key, number in pins._config.pins().items())
    lines = [f"The wiring, in BCM numbers: {wiring}."]
    if (motors := {motor for _, motor in pins.motor_history}) >= {MotorState.FORWARD.value}:
        lines.append("A card needs time, and a PWM duty over about 0.5.")
    else:
        lines.append(f"The motor {'never ran forward' if motors else 'got no signal'}.")
    return lines


@cache
def script_pins() -> LivePins:
    """The mechanism of a script outside pytest. It is wired as `LAUNCHER_CONFIG` says, and lasts until the exit."""
    config = os.environ.get("LAUNCHER_CONFIG")
    pins = LivePins(read_document(Path(config)) if config else None)
    pins.__enter__()
    atexit.register(_tell_count, pins)
    return pins


def pin_factory() -> Header:
    """What `GPIOZERO_PIN_FACTORY=card_launcher` calls."""
    if HEADER.live is None:
        script_pins()
    return HEADER


def _tell_count(pins: LivePins) -> None:
    if pins.motor_history or "pytest" not in sys.modules:  # there, it may only have served the imports
        running = " The motor was still running." if MotorState(pins.motor).driving else ""
        count = f"Cards that left the simulated launcher: {pins.cards_out}.{running}"
        print(count, *explain(pins), sep="\n", file=sys.stderr)
