"""The simulated mechanism for a maker's own gpiozero or RPi.GPIO code, in real time and with no daemon."""

import atexit
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

from gpiozero import Device
from gpiozero.pins.mock import MockFactory

from launcher.config import read_document, values
from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.header import HEADER, Header
from launcher.sim.mechanism import Mechanism, check_number
from launcher.sim.real_time import RealTime
from launcher.testing import pin_factories, rpi_gpio
from launcher.testing.controls import ConfigSource, Controls, T

PRESS = 0.25  # seconds, as a person holds a big button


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
            stack.enter_context(pin_factories.standing_in(pin_factory))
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

    def press(self, *, hold: float = PRESS, chatter: float = 0.0) -> None:
        """Press the button and let go. Its contacts chatter for `chatter` seconds each way."""
        super().press(hold=hold, chatter=chatter)

    def press_in(self, seconds: float, *, hold: float = PRESS, chatter: float = 0.0) -> None:
        """Have the button pressed that much later, while the test is busy in another call."""
        super().press_in(seconds, hold=hold, chatter=chatter)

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
    """What the maker may have overlooked. The likeliest cause comes last."""
    config = pins._config
    writes = HEADER.writes.get(config.motor.forward)
    if writes and writes.rests_high and not pins._sim.runs_on_low:
        return [
            f"GPIO {config.motor.forward} is high at rest, as for an active-low relay. "
            "But this motor runs while that pin is high: swap on and off."
        ]
    if pins.cards_out:
        return []
    if not pins.motor_history:
        if isinstance(Device.pin_factory, MockFactory) and Device.pin_factory is not HEADER:
            return ["Device.pin_factory was set to mock pins, which have no mechanism. Leave that line out."]
        bounce, changes = HEADER.bounce_times.get(config.button.pin, 0), pins.pin_history.get("button", [])
        presses = [up - down for (down, pressed), (up, _) in pairwise(changes) if pressed]
        if presses and max(presses) <= bounce:
            return [
                f"The press lasted {max(presses):.2f} s, and the button's bounce time of {bounce:g} s hid it, "
                "as it would on a Pi. Try 0.05 s."
            ]
    wiring = ", ".join(f"{key} {number}" for key, number in config.pins().items())
    lines = [f"The wiring, in BCM numbers: {wiring}."]
    if (motors := {motor for _, motor in pins.motor_history}) >= {MotorState.FORWARD.value}:
        lines.append("A card needs time, and a PWM duty over about 0.5.")
    else:
        lines.append(f"The motor {'never ran forward' if motors else 'got no signal'}.")
        lines += _unheard_button(pins)
    return lines


def _unheard_button(pins: LivePins) -> list[str]:
    button, place = pins._config.button.pin, values.HEADER[pins._config.button.pin]
    strays = sorted(HEADER.inputs - {*pins._config.pins().values(), *HEADER.writes})
    was_pressed = any(down for _, down in pins.pin_history.get("button", []))
    if button in HEADER.inputs or not (strays or was_pressed):
        return []
    hint = f"Nothing listened to the button, which is on GPIO {button}."
    if place in strays:
        hint += f" {place} is its place on the header, but the script read GPIO {place}. Use {button}."
    elif strays:
        hint += f" The script read GPIO {strays[0]}, where nothing is wired."
    return [hint]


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


def _explain_end(pins: LivePins) -> list[str]:
    """A script that crashed never got as far as its wiring."""
    if (problem := getattr(sys, "last_value", None)) is None or isinstance(problem, KeyboardInterrupt):
        return explain(pins)
    if isinstance(problem, ModuleNotFoundError) and problem.name in ("lgpio", "pigpio"):
        return [f"Only gpiozero and RPi.GPIO reach the simulated launcher. {problem.name} needs real pins."]
    return ["The script ended with the error above."]


def _tell_count(pins: LivePins) -> None:
    if pins.motor_history or "pytest" not in sys.modules:  # there, it may only have served the imports
        running = " The motor was still running." if MotorState(pins.motor).driving else ""
        count = f"Cards that left the simulated launcher: {pins.cards_out}.{running}"
        print(count, *_explain_end(pins), sep="\n", file=sys.stderr)
