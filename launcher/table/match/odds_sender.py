"""The launcher keeps the odds. This hands it those of an Undo, a Redo or an older match, once it answers."""

import asyncio
from dataclasses import replace

from launcher.client import LauncherError, Unreachable
from launcher.table.match.launcher_connection import RETRY_SECONDS, LauncherConnection
from launcher.table.match.table import Table


async def save_odds(connection: LauncherConnection, odds: str) -> None:
    """Raises LauncherError."""
    await connection.ask(lambda launcher: launcher.set_odds(odds, save=True))


async def send_unsent_odds(table: Table) -> None:
    while True:
        await table.until(lambda: table.history.odds_unsent and table.connection.status)
        odds, status = table.history.odds, table.connection.status
        if status and odds and not table.history.first_odds:  # what an Undo goes back to
            table.go_to(replace(table.history, first_odds=status.odds))
        try:
            if odds:
                await save_odds(table.connection, odds)
        except Unreachable:
            await asyncio.sleep(RETRY_SECONDS)
            continue
        except LauncherError:
            table.point_out(f"The launcher no longer has the {odds} odds. Choose others.")
        table.go_to(replace(table.history, odds_unsent=table.history.odds != odds))
