"""Lets a module import RPi.GPIO, and open its pins, at its top, before any fixture exists.

That holds only in a project whose tests name `launcher_pins`. Any other gets its own RPi.GPIO, or its own error.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

import pytest

FACTORY = "GPIOZERO_PIN_FACTORY"
NAMED_FACTORIES = ("gpiozero.pins.lgpio", "gpiozero.pins.native", "gpiozero.pins.pigpio")
FINDER = pytest.StashKey["EarlyImports"]()


class EarlyImports(Loader):
    """A finder of modules, which looks at the tests only when RPi or gpiozero is imported."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._importing = False
        self._environment = pytest.MonkeyPatch()
        self._factories = ExitStack()

    @classmethod
    def of(cls, config: pytest.Config) -> "EarlyImports":
        if FINDER not in config.stash:
            finder = config.stash[FINDER] = cls(config.rootpath)
            sys.meta_path.insert(0, finder)
            config.add_cleanup(lambda: sys.meta_path.remove(finder) if finder in sys.meta_path else None)
        return config.stash[FINDER]

    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        if name == "gpiozero" and self._importing:
            self._choose_factory()
        if name in NAMED_FACTORIES and self._importing and self.wanted:
            return ModuleSpec(name, self)
        return ModuleSpec(name, self) if name == "RPi" and self.wanted else None

    def exec_module(self, module: ModuleType) -> None:
        from launcher.testing import pin_factories, pins, rpi_gpio

        if module.__name__ == "RPi":
            rpi_gpio.install()
        else:
            del sys.modules[module.__name__]
            self._factories.enter_context(pin_factories.standing_in(pins.pin_factory))

    @contextmanager
    def importing(self) -> Iterator[None]:
        """While pytest imports conftests or tests, or sets up a lasting fixture, gpiozero's default factory is ours."""
        self._importing = True
        if "gpiozero" in sys.modules:
            self._choose_factory()
        yield
        self._importing = False
        self._environment.undo()
        self._factories.close()

    def _choose_factory(self) -> None:
        if FACTORY not in os.environ and self.wanted:
            self._environment.setenv(FACTORY, "card_launcher")

    @cached_property
    def wanted(self) -> bool:
        for folder, folders, names in os.walk(self._root):
            if "pyvenv.cfg" in names:
                folders.clear()
            folders[:] = [name for name in folders if name[0] != "." and name != "site-packages"]
            for name in names:
                path = Path(folder, name)
                is_test = path.suffix == ".py" and "test" in name and os.access(path, os.R_OK)
                if is_test and b"launcher_pins" in path.read_bytes():
                    return True
        return False
