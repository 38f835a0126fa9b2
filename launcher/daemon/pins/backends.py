"""Opens the pin factory that the config names. There is no falling back to another."""

import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from functools import cache
from typing import Any

from launcher.config import ConfigError
from launcher.config.schema import Gpio
from launcher.daemon.pins import PinError

Factory = Any  # gpiozero has no type annotations
Pin = Any

EXTRAS = {"lgpio": "lgpio", "rpigpio": "RPi.GPIO"}  # and the package behind each
FOR_SCRIPTS = "card_launcher"  # each process gets its own mechanism, so the guard's would move no card


@cache  # it reads the list of every installed package
def check_backend(name: str) -> Any:
    """Return the factory's entry point, or None for our own. Opens nothing."""
    if name in ("auto", "gpiod"):
        return None
    if name == FOR_SCRIPTS:
        raise ConfigError(
            f"gpio.backend {name!r} is only for your own scripts.", "Remove that key, and add --sim."
        )
    from importlib.metadata import entry_points

    known = {entry.name: entry for entry in entry_points(group="gpiozero_pin_factories")}
    if name not in known:
        names = ", ".join(["auto", "gpiod", *sorted(known.keys() - {FOR_SCRIPTS})])
        raise ConfigError(f"gpio.backend {name!r} is not installed.", f"Use one of {names}.")
    return known[name]


def open_factory(gpio: Gpio) -> Factory:
    entry = check_backend(gpio.backend)
    try:
        if entry is None:
            from launcher.daemon.pins.gpiod_factory import GpiodFactory

            return GpiodFactory(gpio.chip)
        if gpio.backend == "lgpio":
            return _open_lgpio(entry, gpio.chip)
        return entry.load()()
    except PinError:
        raise
    except Exception as problem:
        if isinstance(problem, ImportError) and gpio.backend in EXTRAS:
            name = EXTRAS[gpio.backend]
            cure = f"Install it with: {sys.executable} -m pip install {name}"
            if sys.prefix == sys.base_prefix == "/usr":  # Debian's own Python takes nothing from pip
                cure = f"Run: sudo apt install python3-{name.lower()}"
        elif gpio.backend == "rpigpio":
            cure = 'RPi.GPIO needs a Pi 4 or older; set gpio.backend = "auto", or add --sim.'
        else:
            cure = "Check gpio.backend, or add --sim."
        cause = str(problem).rstrip(".!")
        raise PinError(f"The {gpio.backend} back end can't start: {cause}.", cure) from None


def _open_lgpio(entry: Any, number: int | None) -> Factory:
    from tempfile import TemporaryDirectory

    from launcher.daemon.pins.chips import find_chip

    # Importing lgpio opens a pipe of a fixed name in the working directory, and reads edges from it.
    # In a shared directory, the guard would read some of the daemon's.
    with TemporaryDirectory() as own, chdir(own):
        factory_class = entry.load()
    chip = int(find_chip(number).name.removeprefix("gpiochip"))
    factory = factory_class(chip)
    if factory.chip != chip:  # gpiozero 2.0.1 ignores the argument
        raise PinError(
            f"gpiozero opened gpiochip{factory.chip}, not {chip}.", 'Upgrade it, or use backend "auto".'
        )
    return factory


@contextmanager
def opening_pin(key: str, number: int) -> Iterator[None]:
    """Turn whatever a factory raises while a pin is being set up into a PinError that names the config key."""
    try:
        yield
    except PinError as problem:
        raise PinError(f"{key}: {problem.cause}", problem.cure) from None
    except Exception as problem:
        cure = "Run launcher doctor."
        if "edge detection" in str(problem):
            cure = 'RPi.GPIO can\'t watch pins on Linux 6.6 and later; set gpio.backend = "auto".'
        raise PinError(f"{key}: can't use GPIO {number}: {problem}.", cure) from None


def open_output(factory: Factory, key: str, number: int) -> Pin:
    with opening_pin(key, number):
        pin = factory.pin(number)
        pin.output_with_state(False)
    return pin
