"""Has the launcher throw some cards at the next press, at most once, whatever goes down meanwhile."""

import asyncio
import secrets
from collections.abc import Callable

from launcher.client import LauncherError, Result, Unreachable
from launcher.protocol.codes import Code, Doubt
from launcher.table.match.cards.happened import RoundId
from launcher.table.match.launcher_connection import RETRY_SECONDS
from launcher.table.match.listener import Listener
from launcher.table.match.store.rows import PendingThrow
from launcher.table.match.table import Table


class Thrower:
    def __init__(self, table: Table, listener: Listener) -> None:
        self._table, self._connection, self._listener = table, table.connection, listener
        self._withdrawn = False

    async def catch_up(self) -> bool:
        """Whether the table now knows all that has flown, and so what to throw."""
        async with self._table.telling:
            await self._connection.refresh()
        return self._connection.is_fresh

    async def throw(
        self, count: int, is_wanted: Callable[[], bool], due: str = "", round: RoundId | None = None
    ) -> Result | LauncherError | None:
        """Call it under a claim. It withdraws the throw once that is not wanted, and returns the launcher's reply."""
        table, status = self._table, self._connection.status
        if not status:
            return None
        pending = table.notes.pending = PendingThrow(
            f"table-{secrets.token_hex(8)}", status.boot_id, count, due, round
        )
        table.changed()
        await table.on_disk()
        if is_wanted():
            return await self._ask(pending, is_wanted)
        self._listener.throw_ended(pending, 0, [], "")
        return None

    async def ask_after(self, pending: PendingThrow) -> None:
        """Learn how a throw ended unheard. Once it is stopped, a repeat of its id can only report."""
        if await self._stop(pending):
            await self._ask(pending, lambda: False)

    async def _ask(self, pending: PendingThrow, is_wanted: Callable[[], bool]) -> Result | LauncherError:
        table, self._withdrawn = self._table, False
        stopper = asyncio.create_task(self._stop_when_unwanted(pending, is_wanted))
        reply: Result | LauncherError
        try:
            reply = await self._connection.ask(
                lambda launcher: launcher.deal(pending.count, by="button", timeout=0, id=pending.job)
            )
        except LauncherError as error:
            reply = error
        finally:
            stopper.cancel()
        code = reply.code if isinstance(reply, LauncherError) else ""
        if table.notes.pending is pending and not isinstance(reply, Unreachable):
            status = self._connection.status
            # A launcher that has restarted may have forgotten the id, and then reports no cards.
            forgotten = status and status.boot_id != pending.boot_id and code == Code.STOPPED
            self._listener.throw_ended(
                pending, reply.cards, [Doubt.INTERRUPTED] if forgotten else reply.doubt, code
            )
        if code == Code.STOPPED and not (self._withdrawn or table.telling.locked()):
            table.pause()  # somebody has sent `stop`, and must have a reason
        if isinstance(reply, Unreachable) or code in (Code.BUSY, "too_old"):
            await asyncio.sleep(RETRY_SECONDS)
        return reply

    async def _stop_when_unwanted(self, pending: PendingThrow, is_wanted: Callable[[], bool]) -> None:
        await self._table.until(lambda: self._table.notes.pending is pending and not is_wanted())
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
