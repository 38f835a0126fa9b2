"""The client whose calls block."""

from contextlib import AbstractContextManager, suppress
from math import inf
from typing import Literal, Self

from launcher.client.call import Call, Steps, T
from launcher.client.claim_block import ClaimBlock
from launcher.client.driver import Driver, ThreadDriver
from launcher.client.results import Event, ModeName, Result, Status
from launcher.client.session import LONGEST_CANCEL, Subscription
from launcher.protocol import Fields, Id
from launcher.protocol.requests import DealCards, Hit, Load, Request, Sim, Stop


class Launcher:
    """Make one with `connect`. Calls block, and any thread may make them: `stop` while another is in `hit`."""

    _driver: Driver

    def __init__(self, url: str, timeout: float) -> None:
        driver = ThreadDriver(url, timeout)
        driver.open()
        self._driver, self._session = driver, driver.session

    @classmethod
    def connect(cls, url: str, *, timeout: float = 5.0) -> Self:
        """`timeout` is how long the launcher may stay silent before a call gives up."""
        launcher = cls(url, timeout)
        try:
            launcher._call(launcher._session.greet())
        except BaseException:
            launcher.close()
            raise
        return launcher

    def hit(
        self,
        times: int = 1,
        *,
        until: Literal["cards"] | None = None,
        by: Literal["button"] | None = None,
        timeout: float | None = None,
        id: Id | None = None,
    ) -> Result:
        """Press `times` times, or `until="cards"` come.

        With `by="button"` a person makes each press, within `timeout` seconds (default 120; 0 is never).
        Give your own `id` to stop the job by name, or to ask again after your program has restarted.
        """
        return self._call(self._session.launch(Hit, id, times=times, until=until, by=by, timeout=timeout))

    def deal(
        self,
        count: int,
        *,
        by: Literal["button"] | None = None,
        timeout: float | None = None,
        id: Id | None = None,
    ) -> Result:
        """Launch exactly `count` cards. The other arguments are those of `hit`."""
        return self._call(self._session.launch(DealCards, id, count=count, by=by, timeout=timeout))

    def stop(self, job: Id | None = None) -> None:
        """Stop whatever runs, or only the job with this id, which then can't start later either."""
        self._ask(Stop, job=job)

    def load(self, count: int) -> int:
        """Say how many cards the hopper now holds."""
        return int(self._ask(Load, count=count)["remaining"])

    def set(
        self,
        *,
        odds: str | None = None,
        volume: int | None = None,
        mode: ModeName | None = None,
        speed: float | None = None,
        save: bool = False,
    ) -> bool:
        """Change the values that are given. With `save`, they outlast a restart.

        Returns False if they were to be saved and did not reach the disk. They apply all the same.
        """
        return self._call(
            self._session.change_settings(odds=odds, volume=volume, mode=mode, speed=speed, save=save)
        )

    def set_odds(self, name: str, *, save: bool = False) -> bool:
        return self.set(odds=name, save=save)

    def status(self) -> Status:
        return self._call(self._session.status())

    def sim(
        self, action: Literal["press", "hold", "open", "close", "jam", "reload"], count: int | None = None
    ) -> None:
        """Work the mechanism of a daemon that runs with `--sim`. `count` is the cards for a reload."""
        self._ask(Sim, action=action, count=count)

    def claim(self, seconds: float = 10) -> AbstractContextManager[None]:
        """Own the button until the block ends: a press launches only for a job that waits for it.

        Entering waits, for up to 15 s, until an earlier press has thrown its cards.
        If this program dies, the button is free again within `seconds`.
        """
        return ClaimBlock(self._session, seconds, self._call)

    def events(self, timeout: float | None = None, *, pins: bool = False) -> "Events":
        """Events from now on; with `pins`, also each raw change of a pin.

        Iteration ends after `timeout` seconds without one, or on `close`.
        """
        subscription = Subscription(pins, timeout)
        self._call(self._session.subscribe(subscription))
        return Events(self._driver, subscription)

    def close(self) -> None:
        """Also ends a claim, and stops a job that another thread is still waiting for."""
        self._driver.close()
        self._driver.wait(self._driver.closed)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _ask(self, verb: type[Request], **arguments: object) -> Fields:
        return self._call(self._session.ask(verb, **arguments))

    def _call(self, steps: Steps[T]) -> T:
        call, driver = Call(steps), self._driver
        try:
            driver.do(lambda: self._session.start(call))
            driver.wait(lambda: call.done)
        except BaseException:  # Ctrl-C stops the job first
            driver.do(lambda: self._session.cancel(call))
            driver.wait(lambda: call.done, LONGEST_CANCEL)
            raise
        return call.result()


# These two are for this package's own commands and test rig. As methods they would be public.


def driven_by(driver: Driver) -> Launcher:
    launcher = Launcher.__new__(Launcher)
    launcher._driver, launcher._session = driver, driver.session
    return launcher


def whole_reply(launcher: Launcher, verb: type[Request], **arguments: object) -> Fields:
    return launcher._ask(verb, **arguments)


class Events:
    """Iterate over it. A reader that falls 10,000 events behind loses the oldest."""

    def __init__(self, driver: Driver, subscription: Subscription) -> None:
        self._driver = driver
        self._subscription = subscription

    def close(self) -> None:
        """End the stream once what has already come is read. Safe from any thread."""
        self._driver.do(lambda: self._driver.session.unsubscribe(self._subscription))

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Event:
        self._driver.session.check_usable()
        while self._subscription.unread or self._more_came():
            with suppress(IndexError):  # another thread took it
                return self._subscription.unread.popleft()
        raise StopIteration

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _more_came(self) -> bool:
        timeout = self._subscription.timeout
        self._driver.wait(self._subscription.ready, inf if timeout is None else timeout)
        return bool(self._subscription.unread)
