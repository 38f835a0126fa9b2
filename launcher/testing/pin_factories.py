"""Leads a script that names one of gpiozero's pin factories to the simulated header, as it does one that names none."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from types import ModuleType
from unittest.mock import patch

import gpiozero.pins.local

from launcher.sim.pins import REVISION

FACTORIES = {"lgpio": "LGPIOFactory", "native": "NativeFactory", "pigpio": "PiGPIOFactory"}


@contextmanager
def standing_in(header: Callable[[], object]) -> Iterator[None]:
    """Meanwhile, each of FACTORIES gives what `header` returns."""
    with ExitStack() as stack:
        # RPiGPIOFactory works as it is, on the stand-in for RPi.GPIO, once it believes that this is a Pi.
        stack.enter_context(patch.object(gpiozero.pins.local, "get_pi_revision", lambda: int(REVISION, 16)))
        for short, factory in FACTORIES.items():
            module = ModuleType(name := f"gpiozero.pins.{short}")
            setattr(module, factory, lambda *_, **__: header())
            stack.enter_context(patch.object(gpiozero.pins, short, module, create=True))
            if name in sys.modules:
                stack.callback(sys.modules.__setitem__, name, sys.modules[name])
            stack.callback(sys.modules.pop, name, None)
            sys.modules[name] = module
        yield
