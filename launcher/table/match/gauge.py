"""The hopper's count is the table's to work out. The launcher is told it, for its other clients and its doubts."""

import asyncio
from dataclasses import replace

from launcher.client import LauncherError
from launcher.table.match.launcher_connection import RETRY_SECONDS
from launcher.table.match.table import Table


async def tell_count(table: Table, *, fill: bool = False) -> None:
    """Hold `table.telling`. Nobody fills a simulated hopper, so with `fill` do that too. Raises LauncherError."""
    connection, count, mark = table.connection, table.account.hopper.count, table.notes.bookmark
    if count is None or mark is None or not connection.status:
        return
    table.notes.bookmark = replace(mark, told=count)  # so that it is not taken for somebody's count
    table.changed()
    if fill and connection.simulated:
        await connection.ask(lambda launcher: launcher.sim("reload", count))
    await connection.ask(lambda launcher: launcher.load(count))
    await connection.refresh()


async def take_count(table: Table, cards: int, *, fill: bool = False) -> None:
    """A person's count goes by way of the launcher, as any other client's does. Raises LauncherError."""
    connection = table.connection
    if mark := table.notes.bookmark:
        table.notes.bookmark = replace(mark, told=None)
    if fill and connection.simulated:
        await connection.ask(lambda launcher: launcher.sim("reload", cards))
    await connection.ask(lambda launcher: launcher.load(cards))
    await connection.refresh()


async def keep_launcher_told(table: Table) -> None:
    """For a count that changed while the launcher was away."""
    connection = table.connection

    def differs() -> bool:
        status, count, mark = connection.status, table.account.hopper.count, table.notes.bookmark
        if not (status and mark and connection.is_fresh) or status.state == "launching":
            return False
        return (
            mark.total_cards == status.total_cards
            and mark.remaining == status.remaining != count
            and count is not None
        )

    while True:
        await table.until(differs)
        try:
            async with table.telling:
                if differs():
                    await tell_count(table)
        except LauncherError:
            await asyncio.sleep(RETRY_SECONDS)
