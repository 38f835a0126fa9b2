"""Decides what the next press does. No other part of the table claims the button.

The first of these that wants the button has it, and the rest wait:

1. The borrowers, in their order: the lamps and the test throw. Each lasts only while a phone keeps asking for it.
2. Cards that are due. Each press throws the next of them. In a pause or a jam a press does nothing, but only while a
   page is open to say why.
3. Nobody, for a moment after a deal or a debt, so that whoever is still drumming throws no more.

Otherwise the button is the launcher's own, and the table only listens. That goes for forced presses too, and for the
cards that the launcher owes in game mode. The claim and any waiting throw end within seconds if the table dies.
"""

import asyncio
from collections.abc import Callable, Sequence
from typing import Protocol

from launcher.client import LauncherError
from launcher.table.match.cards.dues import Purpose
from launcher.table.match.cards.happened import RoundId
from launcher.table.match.launcher_connection import RETRY_SECONDS
from launcher.table.match.listener import Listener
from launcher.table.match.table import Table
from launcher.table.match.thrower import Thrower

GIVE_BACK_SECONDS = 3  # for the launcher to answer, as the table goes away


class ButtonUser(Protocol):
    @property
    def wants_button(self) -> bool: ...

    async def use_button(self, thrower: Thrower, is_mine: Callable[[], bool]) -> None:
        """The button is claimed. Return soon after `is_mine` turns false, or sooner. May raise LauncherError."""


class ButtonOwner:
    def __init__(self, table: Table, listener: Listener, borrowers: Sequence[ButtonUser] = ()) -> None:
        self._table, self._connection, self._thrower = table, table.connection, Thrower(table, listener)
        self._users = [*borrowers, CardsDue(table), UntilStill(table, listener)]
        self._closing = self._claiming = False

    def _user(self) -> ButtonUser | None:
        return None if self._closing else next((user for user in self._users if user.wants_button), None)

    async def run(self) -> None:
        table, connection = self._table, self._connection
        while True:
            await table.until(lambda: connection.status and (table.notes.pending or self._user()))
            self._claiming = True
            try:
                async with connection.claim():
                    while connection.status and (table.notes.pending or self._user()):
                        await self._serve()
            except LauncherError:
                await asyncio.sleep(RETRY_SECONDS)
            self._claiming = False
            table.wake()

    async def _serve(self) -> None:
        if pending := self._table.notes.pending:
            await self._thrower.ask_after(pending)
        elif user := self._user():
            await user.use_button(self._thrower, lambda: self._user() is user)

    async def finish(self) -> None:
        """Give the button back before the table goes away. `run` must still be running."""
        self._closing = True
        self._table.wake()
        await self._table.until(lambda: not (self._claiming and self._connection.status), GIVE_BACK_SECONDS)


class CardsDue:
    def __init__(self, table: Table) -> None:
        self._table, self._connection = table, table.connection

    @property
    def wants_button(self) -> bool:
        table = self._table
        if not table.account.due() or table.left_to_the_button:
            return False
        return table.watched.running or not table.paused

    async def use_button(self, thrower: Thrower, is_mine: Callable[[], bool]) -> None:
        await self._table.until(lambda: not (is_mine() and self._connection.status) or self._can_throw())
        if is_mine() and await thrower.catch_up() and self._can_throw() and (wanted := self._wanted()):
            count, due, round = wanted
            await thrower.throw(count, lambda: is_mine() and self._wanted() == wanted, due, round)

    def _wanted(self) -> tuple[int, str, RoundId | None] | None:
        if not (due := self._table.next_due):
            return None
        return due.short, due.key, None if due.purpose is Purpose.MISSING else self._table.sheet.round_id

    def _can_throw(self) -> bool:
        """An empty hopper is no bar, as a launcher may learn of a reload only by trying.

        Nor is a jam that people have seen to, or that no page is open to tell them of.
        """
        table, status = self._table, self._connection.status
        if not (status and table.next_due):
            return False
        if status.state == "jam":
            return not (self._connection.trouble and table.watched.running)
        return status.state in ("ready", "empty")


class UntilStill:
    def __init__(self, table: Table, listener: Listener) -> None:
        self._table, self._listener = table, listener

    @property
    def wants_button(self) -> bool:
        """A claim drops the presses that have queued, so it begins while the last forced press is in flight."""
        return self._listener.is_last_forced_press or self._table.drumming.running

    async def use_button(self, thrower: Thrower, is_mine: Callable[[], bool]) -> None:
        await self._table.until(lambda: not is_mine())
