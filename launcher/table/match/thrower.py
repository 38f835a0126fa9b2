"""Owns the button while cards are due, and has each press throw the next of them, at most once."""

import asyncio
import secrets
from contextlib import suppress

from launcher.client import LauncherError, Unreachable
from launcher.table.match.launcher_connection import RETRY_SECONDS, Alarm
from launcher.table.match.match_format import PendingThrow
from launcher.table.match.table import Table


class Thrower:
    def __init__(self, table: Table) -> None:
        self._table, self._connection = table, table.connection
        self._closing = self._claiming = self._withdrawn = False

    async def run(self) -> None:
        while True:
            await self._table.until(lambda: self._connection.status and self._needs_button())
            self._claiming = True
            try:
                async with self._connection.claim():
                    while self._needs_button():
                        await self._next()
            except Unreachable:
                await asyncio.sleep(RETRY_SECONDS)
            self._claiming = False
            self._table.wake()

    async def finish(self) -> None:
        """Give the button back before the table goes away. `run` must still be running."""
        self._closing = True
        self._table.pause()
        with suppress(TimeoutError):
            async with asyncio.timeout(3):
                await self._table.until(lambda: not (self._claiming and self._connection.status))

    def _needs_button(self) -> bool:
        """While a press would throw nothing, the page must say why. With nobody to read it, let go."""
        table, sheet = self._table, self._table.sheet
        if table.pending:
            return True
        if self._closing or not sheet or sheet.winner() is not None:
            return False
        if not sheet.due() or table.left_to_the_button:
            return False
        return table.watched or bool(sheet.next_throw() and self._connection.trouble in (None, Alarm.EMPTY))

    def _can_throw(self) -> bool:
        """An empty hopper is no bar, as a launcher may learn of a reload only by trying."""
        sheet, status = self._table.sheet, self._connection.status
        if not (sheet and status and sheet.next_throw()) or self._table.left_to_the_button:
            return False
        return status.state in ("ready", "empty") or (status.state == "jam" and not self._connection.trouble)

    async def _next(self) -> None:
        table, connection = self._table, self._connection
        await table.until(
            lambda: connection.status if table.pending else self._can_throw() or not self._needs_button()
        )
        await connection.refresh()  # a launch that began before the claim must end, and be heard of, first
        sheet, status = table.sheet, connection.status
        if status and table.pending:
            await self._ask_after(table.pending, status.boot_id)
        elif status and sheet and (throw := sheet.next_throw()) and self._can_throw():
            job = f"table-{secrets.token_hex(8)}"
            pending = PendingThrow(job, throw.id, sheet.short(throw), status.boot_id, throw.account)
            table.set_pending(pending)
            await table.on_disk()
            if table.wants(pending):
                await self._throw(pending)
            else:
                table.set_pending(None)

    async def _ask_after(self, pending: PendingThrow, boot_id: str) -> None:
        """Learn how a throw ended unheard. Once it is stopped, a repeat of its id can only report.

        A launcher that has restarted may have forgotten the id, and then reports no cards.
        """
        if await self._stop(pending):
            await self._throw(pending, restarted=boot_id != pending.boot_id)

    async def _throw(self, pending: PendingThrow, *, restarted: bool = False) -> None:
        table, connection = self._table, self._connection
        self._withdrawn = False
        stopper = asyncio.create_task(self._stop_when_unwanted(pending))
        try:
            result = await connection.ask(
                lambda launcher: launcher.deal(pending.count, by="button", timeout=0, id=pending.job)
            )
        except Unreachable:
            table.unheard = True  # the throw stays pending, to be asked after
            table.pause()
            await asyncio.sleep(RETRY_SECONDS)
        except LauncherError as error:
            table.thrown(pending, error.cards, doubt=error.uncertain or restarted)
            if error.code == "busy":
                await asyncio.sleep(RETRY_SECONDS)
            elif not self._withdrawn:
                table.ended_by(error.code)
        else:
            launch = connection.last_launch
            if launch and launch.id == pending.job and launch.code:  # it outran the gauge
                table.thrown(pending, launch.cards or 0, doubt=True)
            else:  # with no sensor every count is an estimate, and people know it
                table.thrown(pending, result.cards, doubt=result.uncertain and connection.has_sensor)
        finally:
            stopper.cancel()

    async def _stop_when_unwanted(self, pending: PendingThrow) -> None:
        await self._table.until(lambda: not self._table.wants(pending))
        self._withdrawn = True
        while not await self._stop(pending):
            pass

    async def _stop(self, pending: PendingThrow) -> bool:
        try:
            await self._connection.ask(lambda launcher: launcher.stop(pending.job))
        except LauncherError:
            await asyncio.sleep(RETRY_SECONDS)
            return False
        return True
