"""Sets a table going: the tasks that listen to the launcher, own its button, and keep the match saved."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from launcher.client import LauncherError, Unreachable
from launcher.table.match.button_owner import ButtonOwner, ButtonUser
from launcher.table.match.gauge import keep_launcher_told
from launcher.table.match.launcher_connection import RETRY_SECONDS
from launcher.table.match.listener import Listener
from launcher.table.match.table import Table


@asynccontextmanager
async def running(table: Table, borrowers: Sequence[ButtonUser] = ()) -> AsyncIterator[None]:
    listener = Listener(table)
    owner = ButtonOwner(table, listener, borrowers)
    parts = (table.connection.run(listener), owner.run(), table.keep_saved(), keep_launcher_told(table))
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(part) for part in (*parts, _hand_over_odds(table))]
            yield
            await owner.finish()
            for task in tasks:
                task.cancel()
    finally:
        await table.on_disk()


async def _hand_over_odds(table: Table) -> None:
    """An older match file may hold odds that the launcher, which keeps them now, has never been told."""
    while odds := table.notes.odds:
        await table.until(lambda: table.connection.status)
        try:
            await table.connection.ask(lambda launcher: launcher.set_odds(odds, save=True))
        except Unreachable:
            await asyncio.sleep(RETRY_SECONDS)
            continue
        except LauncherError:
            pass  # it no longer has those odds, and the page shows the ones that it uses
        table.notes.odds = None
        table.changed()
