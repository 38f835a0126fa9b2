"""The controller on its pins: back ends, sensors, the motor and its guard, the LED and the buzzer. Internal."""

from launcher.common.errors import CurableError


class PinError(CurableError):
    """A pin or a back end can't be used."""


class PinPermissionError(PinError):
    """This user may not open the GPIO chip."""
