"""The table's connection to the launcher, and what the launcher last said."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from launcher.client import AsyncLauncher, Event, LauncherError, Status, Unreachable
from launcher.protocol.cures import NOT_ANSWERING, Cure, cure_for

T = TypeVar("T")

RETRY_SECONDS = 0.5
CHECK_SECONDS = 2.0
TIMEOUT_SECONDS = 2.0
CLAIM_SECONDS = 3  # the client renews it; if the table dies, the button is free again this soon
NO_ANSWER = f"{NOT_ANSWERING.title}. {NOT_ANSWERING.advice}"
BY_THE_GAUGE = Cure("Out of cards?", ("By its count, the hopper has run out.", "Load more cards."))


class Alarm(StrEnum):
    """What stops play until people see to it. All but OFFLINE are states of the launcher."""

    JAM = "jam"
    EMPTY = "empty"
    LID_OPEN = "lid_open"
    COOLING = "cooling"
    OFFLINE = "offline"


class LauncherConnection:
    def __init__(
        self, find: Callable[[], str], on_event: Callable[[Event], None], on_status: Callable[[], None]
    ) -> None:
        """`find` gives the launcher's URL. It is asked at each try: the daemon may start after the table."""
        self.status: Status | None = None  # None while the launcher is not answering
        self.last_launch: Event | None = None
        self._find, self._on_event, self._on_status = find, on_event, on_status
        self._client: AsyncLauncher | None = None
        self._outdated = asyncio.Event()
        self._seen_to: str | None = None
        self._silence = NOT_ANSWERING  # why there is no status
        self._empty = False  # the launcher does not say so while a job waits, or if it has no sensor
        self._gauge: int | None = None  # before the next launch

    @property
    def state(self) -> str:
        if not self.status:
            return Alarm.OFFLINE
        return Alarm.EMPTY if self._empty and self.status.state in ("ready", "waiting") else self.status.state

    @property
    def fresh_status(self) -> Status | None:
        """The status, unless an event may have overtaken it."""
        return None if self._outdated.is_set() else self.status

    @property
    def remaining(self) -> int | None:
        if not self.status:
            return None
        return 0 if self._empty and not self.has_sensor else self.status.remaining

    @property
    def moved(self) -> bool:
        """False if the last launch failed with no sign that the motor turned."""
        return not self.last_launch or self.last_launch.moved is not False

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
        return Alarm(self.state) if self.state in list(Alarm) and self.state != self._seen_to else None

    @property
    def cure(self) -> Cure | None:
        """For the state, if it is a fault."""
        if self.state == Alarm.OFFLINE:
            return self._silence
        if self.state == Alarm.EMPTY and not self.has_sensor:
            return BY_THE_GAUGE
        return cure_for(self.state, moved=self.moved) if self.state in list(Alarm) else None

    def seen_to(self) -> None:
        """The launcher may learn of a cure only at its next launch. Until then, take people's word."""
        self._empty &= self.has_sensor
        self._seen_to = self.state
        self._on_status()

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
        """Within the block, a press throws only what the table has asked for. Raises Unreachable."""
        async with AsyncExitStack() as stack:
            stack.callback(self._outdated.set)  # no event tells that a claim has ended
            await stack.enter_async_context(self._connected().claim(CLAIM_SECONDS))
            yield

    def _connected(self) -> AsyncLauncher:
        if self._client is None or self.status is None:
            raise Unreachable({"code": "unreachable", "message": NO_ANSWER})
        return self._client

    async def run(self) -> None:
        """Once connected, the client mends its own connection."""
        while True:
            with suppress(Unreachable):
                async with AsyncLauncher.connect(self._find(), timeout=TIMEOUT_SECONDS) as self._client:
                    await self._listen(self._client)
            self.status = None
            await asyncio.sleep(RETRY_SECONDS)

    async def _listen(self, client: AsyncLauncher) -> None:
        events = client.events()
        polling = asyncio.create_task(self._keep_status())
        try:
            async for event in events:
                self._outdated.set()
                self._on_event(self._follow(event))
        finally:
            polling.cancel()

    def _follow(self, event: Event) -> Event:
        """Returns the event as the table believes it: with no sensor, no more cards fly than the gauge had."""
        if event.name == "hopper" or event.state == "lid_open":
            self._gauge = event.remaining
            self._empty &= event.remaining == 0
        elif event.name == "launched" and (event.wanted or event.code):
            if not self.has_sensor and self._gauge is not None:
                left = self._gauge - (event.cards or 0)
                if left < 0:
                    event = replace(event, cards=self._gauge, code=Alarm.EMPTY.value)
                self._gauge = left if left >= 0 else None
            self.last_launch, self._empty = event, event.code == Alarm.EMPTY
            if event.code:
                self._seen_to = None
        elif event.name == "owed" and self.status:
            self.status = replace(self.status, owed=event.cards or 0)
        return event

    async def refresh(self) -> None:
        """Ask for the status now."""
        try:
            self.status = status = await self._client.status() if self._client else None
        except LauncherError as error:
            self.status = status = None
            too_old = error.code == "too_old"
            self._silence = (
                Cure("The launcher needs an upgrade", (error.message,)) if too_old else NOT_ANSWERING
            )
        if status and status.remaining is not None:
            self._gauge = status.remaining
        if status and status.counted and status.state in ("ready", "empty"):
            self._empty = status.state == "empty"
        if self.state != self._seen_to:
            self._seen_to = None
        self._on_status()

    async def _keep_status(self) -> None:
        while True:
            self._outdated.clear()
            await self.refresh()
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_SECONDS if self.status else RETRY_SECONDS):
                    await self._outdated.wait()
