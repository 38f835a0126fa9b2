"""Everything that touches a GPIO pin. Internal.

`sensors` turns the button, the beam and the lid into a queue of edges, and `indicators` works the LED and the buzzer.
The motor's pins (`bridge`) are held by the `guard`, a process of its own. It runs the motor only while the daemon
renews a `lease`, so a daemon that freezes or dies can't leave it on. `backends` opens the pin library that the config
names. Read `hardware` first: it says what a machine needs, from real pins or from the simulator.
"""

from launcher.common.errors import CurableError


class PinError(CurableError):
    """A pin or a back end can't be used."""


class PinPermissionError(PinError):
    """This user may not open the GPIO chip."""
