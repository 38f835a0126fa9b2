"""Stands in for RPi.GPIO, on the simulated header.

On Raspberry Pi OS that module is rpi-lgpio. The constants, the arguments' names, the order of the checks and the
texts of the errors are those of its version 0.6, as scripts meet them.
"""

import sys
import threading
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import index
from types import ModuleType
from typing import Any

from gpiozero import PinInvalidPin

from launcher.sim.header import HEADER, check_frequency
from launcher.sim.pins import REVISION
from launcher.sim.real_time import RealTime

VERSION = "0.7.2"
RPI_REVISION = 3
RPI_INFO = {
    "P1_REVISION": RPI_REVISION,
    "REVISION": REVISION,
    "TYPE": "Pi 3 Model B",
    "MANUFACTURER": "Sony UK",
    "PROCESSOR": "BCM2837",
    "RAM": "1GB",
}
LOW, HIGH = 0, 1
OUT, IN, UNKNOWN = 0, 1, -1
BOARD, BCM = 10, 11
PUD_OFF, PUD_DOWN, PUD_UP = 20, 21, 22
RISING, FALLING, BOTH = 31, 32, 33
SERIAL, SPI, I2C, HARD_PWM = 40, 41, 42, 43

_MODULES = ["RPi", "RPi.GPIO"]
_PULLS = {PUD_OFF: "floating", PUD_DOWN: "down", PUD_UP: "up"}
_CONFLICT = "Conflicting edge detection already enabled for this GPIO channel"
_NO_BOUNCE = -666  # gpiozero passes this very number

_Channels = int | Iterable[int]
_Callback = Callable[[int], object]


@dataclass
class _Detection:
    """The edges that one pin is watched for."""

    channel: int
    edge: int
    bouncetime: int | None
    level: bool  # the last one that outlasted the bounce time
    callbacks: tuple[_Callback, ...] = ()
    occurred: bool = False
    changes: int = 0


@dataclass(frozen=True)
class _Pulses:
    owner: int  # the id of its PWM object
    frequency: float = 1000.0
    duty: float = 0.0
    running: bool = False


@dataclass
class _Library:
    """All that RPi.GPIO remembers. The keys are BCM numbers."""

    mode: int | None = None
    warns: bool = True
    directions: dict[int, int] = field(default_factory=dict)
    detections: dict[int, _Detection] = field(default_factory=dict)
    pulses: dict[int, _Pulses] = field(default_factory=dict)


_library = _Library()


def install() -> None:
    """Have `import RPi.GPIO` give this module."""
    package = ModuleType("RPi")
    vars(package).update(__path__=[], GPIO=sys.modules[__name__])
    sys.modules.update({"RPi": package, "RPi.GPIO": package.GPIO})


@contextmanager
def standing_in() -> Iterator[None]:
    """`install` for a while. What was set up before still holds, and what is set up meanwhile is forgotten."""
    global _library
    before = _library
    modules = {name: sys.modules[name] for name in _MODULES if name in sys.modules}
    detections = {gpio: replace(detection) for gpio, detection in before.detections.items()}
    _library = replace(
        before, directions=dict(before.directions), detections=detections, pulses=dict(before.pulses)
    )
    install()
    try:
        yield
    finally:
        _library = before
        for name in _MODULES:
            sys.modules.pop(name, None)
        sys.modules.update(modules)


# Pins


def setmode(new_mode: int) -> None:
    if _library.mode not in (None, new_mode):
        raise ValueError("A different mode has already been set!")
    if new_mode not in (BOARD, BCM):
        raise ValueError("An invalid mode was passed to setmode()")
    _library.mode = new_mode


def getmode() -> int | None:
    return _library.mode


def setwarnings(value: bool) -> None:
    _library.warns = bool(value)


def setup(
    chanlist: _Channels, direction: int, pull_up_down: int = PUD_OFF, initial: int | None = None
) -> None:
    if direction not in (IN, OUT):
        raise ValueError("An invalid direction was passed to setup()")
    if direction == OUT and pull_up_down != PUD_OFF:
        raise ValueError("pull_up_down parameter is not valid for outputs")
    if direction == IN and initial is not None:
        raise ValueError("initial parameter is not valid for inputs")
    if pull_up_down not in _PULLS:
        raise ValueError("Invalid value for pull_up_down - should be either PUD_OFF, PUD_UP or PUD_DOWN")
    for gpio in _gpios(chanlist):
        pin = HEADER.pin(gpio)
        if pin.info.pull and pull_up_down != PUD_OFF:
            _warn("A physical pull up resistor is fitted on this channel!")
        _library.directions[gpio] = direction
        _library.detections.pop(gpio, None)
        if direction == IN:
            _make_input(gpio, pull_up_down)
            HEADER.inputs.add(gpio)
            continue
        if initial is None:  # the first pin's level then goes for the rest of the list too
            initial = pin.state
        pin.output_with_state(bool(initial))
        _show_pulses(gpio)


def output(channel: _Channels, value: int | Iterable[int]) -> None:
    gpios = _gpios(channel)
    levels = list(value) if isinstance(value, Iterable) else [value]
    if len(levels) == 1 and gpios:
        levels *= len(gpios)
    if len(levels) != len(gpios):
        raise RuntimeError("Number of channels != number of values")
    for gpio, level in zip(gpios, levels, strict=True):
        if _library.directions.get(gpio) != OUT:
            raise RuntimeError("The GPIO channel has not been set up as an OUTPUT")
        if not (pin := HEADER.pin(gpio)).frequency:  # PWM would overwrite it at once
            pin.state = bool(level)


def input(channel: int) -> int:
    if (gpio := _gpio(channel)) not in _library.directions:
        raise RuntimeError("You must setup() the GPIO channel first")
    return HIGH if HEADER.pin(gpio).state else LOW


def gpio_function(channel: int) -> int:
    return OUT if HEADER.pin(_gpio(channel)).function == "output" else IN


def cleanup(chanlist: _Channels | None = None) -> None:
    if _library.mode is None:
        return
    gpios = list(_library.directions) if chanlist is None else _gpios(chanlist)
    if not gpios:
        _warn(
            "No channels have been set up yet - nothing to clean up!  "
            "Try cleaning up at the end of your program instead!"
        )
    for gpio in gpios:
        _library.detections.pop(gpio, None)
        if _library.directions.pop(gpio, None) is not None:
            _make_input(gpio, PUD_OFF)
    if chanlist is None:
        _library.mode = None


def _make_input(gpio: int, pull: int) -> None:
    pin = HEADER.pin(gpio)
    pin.frequency = None
    pin.input_with_pull(pin.info.pull or _PULLS[pull])


def _gpios(channels: _Channels) -> list[int]:
    try:
        numbers = [int(each) for each in (channels if isinstance(channels, Iterable) else [channels])]
    except TypeError:
        raise ValueError("Channel must be an integer or list/tuple of integers") from None
    return [_gpio(number) for number in numbers]


def _gpio(channel: int) -> int:
    """The BCM number of a channel."""
    if _library.mode is None:
        raise RuntimeError(
            "Please set pin numbering mode using GPIO.setmode(GPIO.BOARD) or GPIO.setmode(GPIO.BCM)"
        )
    board = _library.mode == BOARD
    if not (board and channel in (27, 28)):  # those belong to a HAT's memory chip
        with suppress(PinInvalidPin):
            return int(HEADER.pin(f"{'BOARD' if board else 'GPIO'}{index(channel)}")._number)
    raise ValueError("The channel sent is invalid on a Raspberry Pi")


def _warn(message: str) -> None:
    if _library.warns:
        warnings.warn(message, Warning, stacklevel=3)


# Edges


def add_event_detect(
    channel: int, edge: int, callback: _Callback | None = None, bouncetime: int | None = None
) -> None:
    callbacks = () if callback is None else (_callable(callback),)
    _detect(channel, edge, _check_edges(channel, edge, bouncetime)).callbacks += callbacks


def add_event_callback(channel: int, callback: _Callback) -> None:
    _callable(callback)
    if not (detection := _library.detections.get(_input_gpio(channel))):
        raise RuntimeError("Add event detection using add_event_detect first before adding a callback")
    detection.callbacks += (callback,)


def remove_event_detect(channel: int) -> None:
    _library.detections.pop(_gpio(channel), None)


def event_detected(channel: int) -> bool:
    detection = _library.detections.get(_gpio(channel))
    if not (detection and detection.occurred):
        return False
    detection.occurred = False
    return True


def wait_for_edge(
    channel: int, edge: int, bouncetime: int | None = None, timeout: float | None = None
) -> int | None:
    """The edge comes through the callbacks' one thread. So inside a callback, it never comes."""
    bouncetime = _check_edges(channel, edge, bouncetime)
    if timeout is not None and timeout <= 0:
        raise ValueError("Timeout must be greater than 0")
    was_watched = _gpio(channel) in _library.detections
    detection, came = _detect(channel, edge, bouncetime), threading.Event()
    if detection.callbacks:
        raise RuntimeError(_CONFLICT)
    detection.callbacks = (lambda _: came.set(),)
    in_time = came.wait(None if timeout is None else timeout / 1000)
    if not was_watched:
        remove_event_detect(channel)
    return channel if in_time else None


def _detect(channel: int, edge: int, bouncetime: int | None) -> _Detection:
    gpio = _gpio(channel)
    new = _Detection(channel, edge, bouncetime, bool(input(channel)))
    detection = _library.detections.setdefault(gpio, new)
    if (detection.edge, detection.bouncetime) != (edge, bouncetime):
        raise RuntimeError(_CONFLICT)
    HEADER.bounce_times[gpio] = (bouncetime or 0) / 1000
    return detection


def _callable(callback: _Callback) -> _Callback:
    if not callable(callback):
        raise TypeError("Parameter must be callable")
    return callback


def _input_gpio(channel: int) -> int:
    if _library.directions.get(gpio := _gpio(channel)) != IN:
        raise RuntimeError("You must setup() the GPIO channel as an input first")
    return gpio


def _check_edges(channel: int, edge: int, bouncetime: int | None) -> int | None:
    """Return the bounce time, or None if there is none."""
    _input_gpio(channel)
    if edge not in (RISING, FALLING, BOTH):
        raise ValueError("The edge must be set to RISING, FALLING or BOTH")
    if bouncetime is None or bouncetime == _NO_BOUNCE:
        return None
    if bouncetime <= 0:
        raise ValueError("Bouncetime must be greater than 0")
    return index(bouncetime)


def _hear(gpio: int, level: bool, live: RealTime) -> None:
    """With a bounce time, a level counts once it has lasted that long."""
    if not (detection := _library.detections.get(gpio)):
        return
    detection.changes = change = detection.changes + 1

    def report() -> None:
        if change == detection.changes and level != detection.level:
            detection.level = level
            if detection.edge in (BOTH, RISING if level else FALLING):
                live.call_soon(partial(_deliver, live, gpio, detection))

    if detection.bouncetime:
        live.sim.later(detection.bouncetime / 1000, report)
    else:
        detection.level = not level  # an input may have changed with no event
        report()


def _deliver(live: RealTime, gpio: int, detection: _Detection) -> None:
    if _library.detections.get(gpio) is detection:
        detection.occurred = True
        for callback in detection.callbacks:
            live.call(partial(callback, detection.channel))


HEADER.listeners.append(_hear)


# PWM


class PWM:
    """Pulses on one output. They end when this object is no longer referred to."""

    _gpio = -1

    def __init__(self, channel: int, frequency: float) -> None:
        gpio = _gpio(channel)
        if gpio in _library.pulses:
            raise RuntimeError("A PWM object already exists for this GPIO channel")
        if _library.directions.get(gpio) != OUT:
            raise RuntimeError("You must setup() the GPIO channel as an output first")
        self._gpio = gpio
        self.ChangeFrequency(frequency)

    def start(self, dc: float) -> None:
        self.ChangeDutyCycle(dc)
        self._change(running=True)

    def ChangeDutyCycle(self, dc: float) -> None:
        if not 0 <= float(dc) <= 100:
            raise ValueError("dutycycle must have a value from 0.0 to 100.0")
        self._change(duty=float(dc) / 100)

    def ChangeFrequency(self, frequency: float) -> None:
        if float(frequency) <= 0:
            raise ValueError("frequency must be greater than 0.0")
        self._change(frequency=float(frequency))

    def stop(self) -> None:
        """The pin goes low, and stays this object's."""
        self._change(running=False)
        if _library.directions.get(self._gpio) == OUT:
            pin = HEADER.pin(self._gpio)
            pin.frequency = None
            pin.state = False

    def __del__(self) -> None:
        pulses = _library.pulses.get(self._gpio)
        if pulses and pulses.owner == id(self):  # one from an earlier test must not stop this test's
            self.stop()
            del _library.pulses[self._gpio]

    def _change(self, **changes: Any) -> None:
        pulses = replace(_library.pulses.get(self._gpio, _Pulses(id(self))), **changes)
        if pulses.running:
            check_frequency(pulses.frequency)
        _library.pulses[self._gpio] = pulses
        _show_pulses(self._gpio)


def _show_pulses(gpio: int) -> None:
    pulses = _library.pulses.get(gpio)
    if pulses and pulses.running and _library.directions.get(gpio) == OUT:
        pin = HEADER.pin(gpio)
        pin.frequency, pin.state = pulses.frequency, pulses.duty
