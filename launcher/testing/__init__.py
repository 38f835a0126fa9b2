"""Test a front end, or your own pin code, with no hardware. Public: the names in `__all__`.

There are three ways to run the simulated mechanism, and `controls.py` has what a test can do to it in all of them.
Read `rig.py` first: the real controller in virtual time, which can also replay a trace (`replay.py`). `live.py` is the
whole daemon in real time, on real transports. `pins.py` has no daemon, and is for a maker's own gpiozero or RPi.GPIO
code. The package `pytest_card_launcher` offers each as a fixture.
"""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from launcher.sim.mechanism import Mechanism
    from launcher.testing.live import LiveDaemon
    from launcher.testing.pins import LivePins
    from launcher.testing.rig import Rig

__all__ = ["LiveDaemon", "LivePins", "Mechanism", "Rig"]

_HOMES = {
    "LiveDaemon": "launcher.testing.live",
    "LivePins": "launcher.testing.pins",
    "Mechanism": "launcher.sim.mechanism",
    "Rig": "launcher.testing.rig",
}


def __getattr__(name: str) -> Any:
    # A test that uses the rig need not load the daemon, which Windows lacks.
    if name not in _HOMES:
        raise AttributeError(name)
    from importlib import import_module

    return getattr(import_module(_HOMES[name]), name)
