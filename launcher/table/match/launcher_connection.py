"""The table's connection to the launcher, and what the launcher last said."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from dataclasses import replace
from enum import StrEnum
from functools import partial
from typing import Protocol, TypeVar

from launcher.client import AsyncLauncher, Event, LauncherError, Status, Unreachable
from launcher.protocol.cures import NOT_ANSWERING, Cure, cure_for

T = TypeVar("T")

RETRY_SECONDS = 0.5
CHECK_SECONDS = 2.0
TIMEOUT_SECONDS = 2.0
CLAIM_SECONDS = 3  # the client renews it; if the table dies, the button is free again this soon
NO_ANSWER = f"{NOT_ANSWERING.title}. {NOT_ANSWERING.advice}"
BY_THE_GAUGE = Cure("Out of cards?", ("By its count, the hopper has run out.", "Load more cards."))
LEAVE_THE_STATUS_AS_IT_IS = ("press", "release", "hold", "windup", "card")  # events


class Alarm(StrEnum):
    """What stops play until people see to it. All but OFFLINE are states of the launcher."""

    JAM = "jam"
    EMPTY = "empty"
    LID_OPEN = "lid_open"
    COOLING = "cooling"
    OFFLINE = "offline"


ALARMS = frozenset(Alarm)


class Hearer(Protocol):
    def heard(self, event: Event) -> None: ...

    def heard_status(self, status: Status) -> None:
        """Only one that no event has overtaken."""


class LauncherConnection:
    def __init__(
        self, find: Callable[[], str], wake: Callable[[], None], ran_out: Callable[[], bool]
    ) -> None:
        """`find` gives the launcher's URL. It is asked at each try: the daemon may start after the table.

        `ran_out` says whether the hopper's count has, which is all that a launcher with no sensor can go by.
        """
        self.status: Status | None = None  # None while the launcher is not answering
        self.is_fresh = False  # no event has come since the status was asked for
        self.moved = True  # False if the last launch failed with no sign that the motor turned
        self.connect: Callable[[str], AbstractAsyncContextManager[AsyncLauncher]] = partial(
            AsyncLauncher.connect, timeout=TIMEOUT_SECONDS
        )
        self._find, self._wake, self._ran_out = find, wake, ran_out
        self._client: AsyncLauncher | None = None
        self._hearer: Hearer | None = None
        self._events = 0
        self._outdated = asyncio.Event()
        self._seen_to: str | None = None
        self._silence = NOT_ANSWERING  # why there is no status
        self._empty = False  # the launcher does not say so while a job waits

    @property
    def state(self) -> str:
        if not self.status:
            return Alarm.OFFLINE
        if self.status.state in ("ready", "waiting") and (self._empty or self._ran_out()):
            return Alarm.EMPTY
        return self.status.state

    @property
    def simulated(self) -> bool:
        return bool(self.status and self.status.simulated)

    @property
    def dealing(self) -> bool:
        """In game mode: the deck is fresh, so a hold of the button deals a hand."""
        return bool(self.status and self.status.dealing)

    @property
    def owed(self) -> int:
        """In game mode: the cards that the button throws by itself at the next press."""
        return self.status.owed if self.status else 0

    @property
    def has_sensor(self) -> bool:
        return not self.status or self.status.counted

    @property
    def trouble(self) -> Alarm | None:
        state = self.state
        return Alarm(state) if state in ALARMS and state != self._seen_to else None

    @property
    def cure(self) -> Cure | None:
        """For the state, if it is a fault."""
        if self.state == Alarm.OFFLINE:
            return self._silence
        if self.state == Alarm.EMPTY and not self.has_sensor:
            return BY_THE_GAUGE
        return cure_for(self.state, moved=self.moved) if self.state in ALARMS else None

    def seen_to(self) -> None:
        """The launcher may learn of a cure only at its next launch. Until then, take people's word."""
        self._seen_to = self.state
        self._wake()

    async def ask(self, question: Callable[[AsyncLauncher], Awaitable[T]]) -> T:
        """A refusal may be shown on a phone, so silence is told in a player's words."""
        try:
            return await question(self._connected())
        except Unreachable as error:
            raise Unreachable(error.fields | {"message": NO_ANSWER}) from None
        finally:
            self._outdated.set()

    @asynccontextmanager
    async def claim(self) -> AsyncIterator[None]:
        """Within the block, a press throws only what the table has asked for. Raises LauncherError."""
        try:
            async with self._connected().claim(CLAIM_SECONDS):
                self._outdated.set()  # no event tells that a claim has begun or ended
                yield
        finally:
            self._outdated.set()

    def _connected(self) -> AsyncLauncher:
        if self._client is None or self.status is None:
            raise Unreachable({"code": "unreachable", "message": NO_ANSWER})
        return self._client

    async def run(self, hearer: Hearer) -> None:
        """Once connected, the client mends its own connection."""
        self._hearer = hearer
        while True:
            try:
                async with self.connect(self._find()) as self._client:
                    await self._listen(self._client, hearer)
            except LauncherError as error:
                self._lost(error)
            await asyncio.sleep(RETRY_SECONDS)

    async def _listen(self, client: AsyncLauncher, hearer: Hearer) -> None:
        """It awaits nothing else, so each reply comes after the events that the launcher sent before it."""
        events = await client.events()
        polling = asyncio.create_task(self._keep_status())
        try:
            async for event in events:
                self._follow(event)
                hearer.heard(event)
                self._wake()
        finally:
            polling.cancel()

    def _follow(self, event: Event) -> None:
        if event.name not in LEAVE_THE_STATUS_AS_IT_IS:
            self._events, self.is_fresh = self._events + 1, False
            self._outdated.set()
        if event.name == "hopper" or event.state == "lid_open":
            self._empty &= event.remaining == 0
        elif event.name == "launched" and (event.wanted or event.code):
            self.moved, self._empty = event.moved is not False, event.code == Alarm.EMPTY
            self._seen_to = None
        if self.status and event.name == "owed":
            self.status = replace(self.status, owed=event.cards or 0)
        elif self.status and event.state:
            self.status = replace(self.status, state=event.state)

    async def refresh(self) -> None:
        """Ask for the status now."""
        if not (self._client and self._hearer):
            return
        events = self._events
        try:
            self.status = status = await self._client.status()
        except LauncherError as error:
            self._lost(error)
            return
        self.is_fresh = events == self._events
        if self.is_fresh:
            if status.state in ("ready", "empty"):
                self._empty = status.state == "empty"
            self._hearer.heard_status(status)
        if self.state != self._seen_to:
            self._seen_to = None
        self._wake()

    def _lost(self, error: LauncherError) -> None:
        too_old = error.code == "too_old"
        self._silence = Cure("The launcher needs an upgrade", (error.message,)) if too_old else NOT_ANSWERING
        self.status, self.is_fresh = None, False
        self._wake()

    async def _keep_status(self) -> None:
        while True:
            self._outdated.clear()
            await self.refresh()
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_SECONDS if self.status else RETRY_SECONDS):
                    await self._outdated.wait()
