"""The client for asyncio. Its calls, results and errors are those of `Launcher`.

Tasks wake in no fixed order, so a call lets waiting readers take the events that came before its reply.
"""

import asyncio
from collections.abc import Callable, Coroutine, Generator, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from typing import Any, Literal, Self

from launcher.client.call import Call, Steps, T
from launcher.client.claim_block import AsyncClaimBlock
from launcher.client.driver import Driver, ThreadDriver
from launcher.client.results import Event, ModeName, Result, Status
from launcher.client.session import Subscription
from launcher.protocol import Id
from launcher.protocol.requests import DealCards, Hit, Load, Sim, Stop


class AsyncLauncher:
    """Make one with `connect`. Cancelling a `hit` or a `deal` stops its job before the task goes on."""

    def __init__(self, driver: Driver) -> None:
        self._driver, self._session = driver, driver.session
        self._readers = WaitingReaders()

    @classmethod
    def connect(cls, url: str, *, timeout: float = 5.0) -> "Connecting":
        """Use it with `async with`, or await it. `timeout` is how long the launcher may stay silent."""

        async def connect() -> AsyncLauncher:
            launcher = cls(await _open(url, timeout))
            try:
                await launcher._call(launcher._session.greet())
            except BaseException:
                await launcher.close()
                raise
            return launcher

        return Connecting(connect())

    async def hit(
        self,
        times: int = 1,
        *,
        until: Literal["cards"] | None = None,
        by: Literal["button"] | None = None,
        timeout: float | None = None,
        id: Id | None = None,
    ) -> Result:
        """Press `times` times, or `until="cards"` come. See `Launcher.hit`."""
        steps = self._session.launch(Hit, id, times=times, until=until, by=by, timeout=timeout)
        return await self._call(steps)

    async def deal(
        self,
        count: int,
        *,
        by: Literal["button"] | None = None,
        timeout: float | None = None,
        id: Id | None = None,
    ) -> Result:
        """Launch exactly `count` cards. The other arguments are those of `hit`."""
        return await self._call(self._session.launch(DealCards, id, count=count, by=by, timeout=timeout))

    async def stop(self, job: Id | None = None) -> None:
        """Stop whatever runs, or only the job with this id, which then can't start later either."""
        await self._call(self._session.ask(Stop, job=job))

    async def load(self, count: int) -> int:
        """Say how many cards the hopper now holds."""
        return int((await self._call(self._session.ask(Load, count=count)))["remaining"])

    async def set(
        self,
        *,
        odds: str | None = None,
        volume: int | None = None,
        mode: ModeName | None = None,
        speed: float | None = None,
        save: bool = False,
    ) -> bool:
        """Change the values that are given. See `Launcher.set`."""
        return await self._call(
            self._session.change_settings(odds=odds, volume=volume, mode=mode, speed=speed, save=save)
        )

    async def set_odds(self, name: str, *, save: bool = False) -> bool:
        return await self.set(odds=name, save=save)

    async def status(self) -> Status:
        return await self._call(self._session.status())

    async def sim(
        self, action: Literal["press", "hold", "open", "close", "jam", "reload"], count: int | None = None
    ) -> None:
        """Work the mechanism of a daemon that runs with `--sim`. `count` is the cards for a reload."""
        await self._call(self._session.ask(Sim, action=action, count=count))

    def claim(self, seconds: float = 10) -> AbstractAsyncContextManager[None]:
        """Own the button until the block ends, even while the event loop is blocked. See `Launcher.claim`."""
        return AsyncClaimBlock(self._session, seconds, self._call)

    def events(self, timeout: float | None = None, *, pins: bool = False) -> "AsyncEvents":
        """Events from now on, for `async for`. See `Launcher.events`."""
        return AsyncEvents(self._driver, Subscription(pins, timeout), self._readers)

    async def close(self) -> None:
        """Also ends a claim, and stops a job that another task is still waiting for."""
        self._driver.close()
        await _until(self._driver, self._driver.closed)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def _call(self, steps: Steps[T]) -> T:
        call, driver = Call(steps), self._driver
        try:
            driver.do(lambda: self._session.start(call))
            await _until(driver, lambda: call.done)
        except asyncio.CancelledError:
            driver.do(lambda: self._session.cancel(call))
            await _until(driver, lambda: call.done)  # a second cancel ends this wait, but not the stop
            raise
        except BaseException:  # such as the loop's end
            driver.do(lambda: self._session.cancel(call))
            raise
        await self._readers.catch_up()
        return call.result()


class WaitingReaders:
    """The tasks that wait for an event. One that is busy elsewhere is not among them: it may wait for the caller."""

    def __init__(self) -> None:
        self._can_wake: dict[asyncio.Future[None], Callable[[], bool]] = {}

    @contextmanager
    def waiting(self, can_wake: Callable[[], bool]) -> Iterator[None]:
        woken = asyncio.get_running_loop().create_future()
        self._can_wake[woken] = can_wake
        try:
            yield
        finally:
            del self._can_wake[woken]
            woken.set_result(None)

    async def catch_up(self) -> None:
        """Wait for each reader that has an event to take. Once awake, it takes them all without a pause."""
        loop = asyncio.get_running_loop()
        readers = self._can_wake.copy().items()
        if due := [woken for woken, can_wake in readers if woken.get_loop() is loop and can_wake()]:
            await asyncio.wait(due)


class AsyncEvents:
    """It collects from the moment it is made. `await` and `async with` wait until the launcher has agreed."""

    def __init__(self, driver: Driver, subscription: Subscription, readers: WaitingReaders) -> None:
        self._driver = driver
        self._readers = readers
        self._subscription = subscription
        self._subscribing = Call(driver.session.subscribe(subscription))
        driver.do(lambda: driver.session.start(self._subscribing))

    def close(self) -> None:
        """End the stream once what has already come is read."""
        self._driver.do(lambda: self._driver.session.unsubscribe(self._subscription))

    async def aclose(self) -> None:
        self.close()

    def __await__(self) -> Generator[Any, None, Self]:
        return self.__aenter__().__await__()

    async def __aenter__(self) -> Self:
        await _until(self._driver, lambda: self._subscribing.done)
        self._subscribing.result()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        self._driver.session.check_usable()
        with self._readers.waiting(lambda: self._subscribing.done and self._subscription.ready()):
            await self
            with suppress(TimeoutError):
                async with asyncio.timeout(self._subscription.timeout):
                    await _until(self._driver, self._subscription.ready)
        if not self._subscription.unread:
            raise StopAsyncIteration
        return self._subscription.unread.popleft()


class Connecting(Coroutine[Any, Any, AsyncLauncher]):
    """What `connect` returns: a coroutine that also serves in `async with`."""

    def __init__(self, coroutine: Coroutine[Any, Any, AsyncLauncher]) -> None:
        self._coroutine = coroutine

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()

    def __await__(self) -> Generator[Any, None, AsyncLauncher]:
        return self._coroutine.__await__()

    async def __aenter__(self) -> AsyncLauncher:
        self._launcher = await self._coroutine
        return self._launcher

    async def __aexit__(self, *_: object) -> None:
        await self._launcher.close()


async def _open(url: str, timeout: float) -> Driver:
    driver = ThreadDriver(url, timeout)
    try:
        await asyncio.to_thread(driver.open)
    except asyncio.CancelledError:
        driver.close()  # takes effect if it does connect
        raise
    return driver


async def _until(driver: Driver, condition: Callable[[], bool]) -> None:
    loop, changed = asyncio.get_running_loop(), asyncio.Event()

    def watch() -> None:
        if condition():
            with suppress(RuntimeError):  # the loop has closed
                loop.call_soon_threadsafe(changed.set)

    with driver.watching(watch):
        while not condition():
            await changed.wait()
            changed.clear()
