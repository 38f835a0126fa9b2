"""The Pi's power: whether its voltage holds, and switching it off."""

import asyncio
import time
from math import inf

from launcher.common.errors import CurableError
from launcher.table.box.computer import Computer, Voltage
from launcher.table.match.table import Table

LOOK_EVERY = 2  # seconds, which is all that the kernel's alarm remembers
LONGEST_SHUTDOWN = 120  # seconds; a page that is still served after that was not switched off


class Power:
    def __init__(self, table: Table, computer: Computer) -> None:
        self.voltage = Voltage.UNKNOWN
        self._table, self._computer = table, computer
        self._switched_off_at = -inf

    @property
    def switching_off(self) -> bool:
        return time.monotonic() < self._switched_off_at + LONGEST_SHUTDOWN

    async def run(self) -> None:
        """A dip lasts a moment, so it is remembered. A computer that can't tell is asked only once."""
        while True:
            voltage = await asyncio.to_thread(self._computer.voltage)
            if voltage is self.voltage is Voltage.UNKNOWN:
                return
            if voltage is not Voltage.LOW and self.voltage in (Voltage.LOW, Voltage.WAS_LOW):
                voltage = Voltage.WAS_LOW
            elif voltage is Voltage.UNKNOWN:  # for this once
                voltage = self.voltage
            if voltage is not self.voltage:
                self.voltage = voltage
                self._table.wake()
            await asyncio.sleep(LOOK_EVERY)

    async def check_switch_off(self) -> None:
        """Raises CurableError, with the reason, if it can't be done."""
        if self._table.connection.simulated:
            raise CurableError("This launcher is simulated, so there is nothing to switch off.")
        await asyncio.to_thread(self._computer.check_switch_off)

    async def switch_off(self) -> None:
        """The phones are told first, as the shutdown may end this process before it can answer."""
        await self.check_switch_off()
        if self.switching_off:
            return
        self._switched_off_at = time.monotonic()
        self._table.pause()
        await self._table.on_disk()
        try:
            await asyncio.to_thread(self._computer.switch_off)
        except CurableError:
            self._switched_off_at = -inf
            self._table.wake()
            raise
