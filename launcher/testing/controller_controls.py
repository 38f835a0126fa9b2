"""The controls that need our controller, and so are not on `launcher_pins`."""

from functools import partial

from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.pins.hardware import LEASE
from launcher.protocol.codes import Source
from launcher.protocol.requests import Load, Origin
from launcher.sim.mechanism import check_number
from launcher.testing.controls import Controls


class ControllerControls(Controls):
    _dispatcher: Dispatcher

    def fix_odds(self, *cards: int) -> None:
        """The next presses draw these counts. After them the odds apply again."""
        for count in cards:
            if not isinstance(count, int) or count < 0:
                raise ValueError(f"A draw is {count!r}, but must be a count of cards, as in fix_odds(0, 3).")
        self._do(partial(self._dispatcher.machine.controller.dice.fixed.extend, cards))

    def drop_link(self, seconds: float) -> None:
        """For this long, all that clients and the launcher send each other is lost. It returns at once."""
        raise NotImplementedError

    def restart(self) -> None:
        """Stop the daemon as its service would, and start it again. A running job ends with `interrupted`."""
        raise NotImplementedError

    def stall_guard(self, seconds: float) -> None:
        """The motor's pins stay as they are for this long. Orders given meanwhile reach them afterwards."""
        check_number("seconds", seconds, 0, LEASE)  # the daemon ends a guard that stalls for longer
        self._do(partial(self._sim.stall_guard, seconds))

    def _tell_loaded(self, cards: int) -> None:
        self._do(partial(self._dispatcher.handle, Load(origin=Origin(Source.SOCKET), count=cards)))
