"""The real controller on mocked pins with the simulated mechanism, under virtual time."""

import json
from collections import deque
from collections.abc import Callable, Coroutine
from dataclasses import replace
from functools import partial
from math import inf
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from launcher.client import Launcher
from launcher.client.blocking import driven_by
from launcher.config.settings import Settings
from launcher.daemon.core.messages import Memory, Save, Saved, Shutdown
from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.exchange import DirectChannel, Exchange
from launcher.daemon.machine import LAST_REPLIES, Machine
from launcher.protocol import Fields
from launcher.protocol.events import PinChanged, ProtocolEvent
from launcher.protocol.parse import parse
from launcher.protocol.render import to_fields
from launcher.protocol.replies import Reply
from launcher.protocol.requests import Origin
from launcher.sim.hardware import simulated
from launcher.sim.mechanism import Mechanism, check_number
from launcher.sim.simulator import HOLD
from launcher.testing.controller_controls import ControllerControls
from launcher.testing.controls import ConfigSource, T
from launcher.testing.virtual_driver import VirtualDriver

if TYPE_CHECKING:
    from launcher.client import AsyncLauncher
    from launcher.daemon.trace.reader import Trace

LONGEST_WAIT = 600
OF_THE_GAME = ("profiles", "profile", "odds_table", "mode", "suspense", "hand")  # settings


class Rig(ControllerControls):
    """`config` is TOML text or a dict. Time passes only inside calls, and costs next to nothing."""

    def __init__(
        self, config: ConfigSource = None, mechanism: Mechanism | None = None, seed: int = 0
    ) -> None:
        super().__init__(config, mechanism, seed)
        self.events: list[Fields] = []
        self.replies: list[Fields] = []
        self.disk_delay: float = 0.0  # seconds for the journal to confirm a write; inf is a stalled disk
        self._answered: list[tuple[Origin, Fields]] = []
        self._drivers: dict[type, VirtualDriver] = {}
        self._client: Launcher | None = None
        self._async_client: AsyncLauncher | None = None
        self._due: deque[Callable[[], object]] = deque()
        self._unconfirmed: list[Saved] | None = None  # while a recording's disk was busy
        self._linked_at = -inf
        self._exchange = exchange = Exchange()
        self._boot()
        self._channel = DirectChannel(exchange, self._hear)
        # A channel of its own, which no request can mute.
        DirectChannel(exchange, lambda event: self.events.append(to_fields(event)))

    @property
    def now(self) -> float:
        return self._sim.now

    @property
    def client(self) -> Launcher:
        """A `Launcher` in virtual time. Once it is closed, this gives a new one."""
        if self._client is None or self._drivers[Launcher].closed():
            self._client = driven_by(self._driver(Launcher))
        return self._client

    @property
    def async_client(self) -> "AsyncLauncher":
        """An `AsyncLauncher` in virtual time, for a coroutine that is given to `run`."""
        from launcher.client import AsyncLauncher

        if self._async_client is None or self._drivers[AsyncLauncher].closed():
            self._async_client = AsyncLauncher(self._driver(AsyncLauncher))
        return self._async_client

    def run(self, coroutine: Coroutine[Any, Any, T], *, limit: float = LONGEST_WAIT) -> T:
        """As `asyncio.run`, but sleeps and timeouts take virtual time. Fails after `limit` such seconds."""
        from launcher.testing import virtual_loop

        return virtual_loop.run(coroutine, self, limit)

    def ask(self, request: str | bytes | dict[str, Any]) -> Fields:
        """Send a request in either form, let time pass until it is answered, and return the reply."""
        self._answered.clear()
        origin = self._send(request)

        def reply() -> Fields:
            return next((fields for to, fields in self._answered if to is origin), {})

        self.wait_until(reply)
        return reply()

    def send(self, request: str | bytes | dict[str, Any]) -> None:
        """Send a request without waiting. Its reply will be in `replies`."""
        self._send(request)

    def press(self, *, hold: float = HOLD, chatter: float = 0.0, settle: bool = True) -> None:
        """Press the button and let go; with `settle`, also let the launch finish."""
        super().press(hold=hold, chatter=chatter)
        if settle:
            self.settle()

    def settle(self) -> None:
        """Let time pass until the launcher is at rest, or waits for a press."""
        controller = self._machine.controller
        self.wait_until(lambda: controller.at_rest or controller.waiting)

    def wait(self, seconds: float) -> None:
        self._run(lambda: False, self.now + seconds)

    def wait_until(self, condition: Callable[[], object], seconds: float | None = None) -> bool:
        """Let time pass until `condition` holds. Returns False after `seconds`, or fails after ten minutes."""
        _check_function("condition", condition)
        if seconds is not None:
            return self._run(condition, self.now + seconds)
        if not self._run(condition, self.now + LONGEST_WAIT):
            raise TimeoutError(
                f"Still waiting after {LONGEST_WAIT} s; the state is {self._machine.controller.state}."
            )
        return True

    def later(self, seconds: float, action: Callable[[], object]) -> None:
        """Do this that much later, while the test is busy in another call: `later(0.5, rig.open_lid)`."""
        check_number("seconds", seconds, 0, inf)
        _check_function("action", action)
        self._sim.later(seconds, partial(self._due.append, action))

    def drop_link(self, seconds: float) -> None:
        check_number("seconds", seconds, 0)
        self._linked_at = max(self._linked_at, self.now + seconds)
        for driver in self._drivers.values():
            driver.connected = False
        self.later(seconds, self._reconnect)

    def restart(self) -> None:
        machine = self._machine
        machine.step(Shutdown())
        self.wait_until(lambda: machine.controller.at_rest, LAST_REPLIES)
        for reply in machine.controller.last_replies():
            self._exchange.send(reply)
        machine.hardware.motor.close()
        machine.indicators.off()
        self._boot(memory=machine.controller.memory(self.now))
        self.fix_odds(*machine.controller.dice.fixed)
        self._reconnect()

    def replay(self, file: "str | PathLike[str] | Trace", *, own_settings: bool = False) -> None:
        """Restart as the recorded launcher stood, and feed it the recording's sensors and requests.

        The recording's timings and limits apply, or with `own_settings` those of this rig's config.
        """
        from launcher.testing.replay import Playback, open_trace

        trace = open_trace(Path(file)) if isinstance(file, str | PathLike) else file
        if self._machine.controller.job:
            raise RuntimeError("The rig has a job running. Let it end, or stop it, before a replay.")
        settings = trace.start.settings
        if own_settings:  # but the recorded presses and requests must still mean the same
            settings = replace(
                self._config.settings(), **{name: getattr(settings, name) for name in OF_THE_GAME}
            )
        boot = partial(self._boot, settings)
        Playback(self, self._sim, self._channel.number, boot, self._hold_saves).run(trace)

    def _boot(self, settings: Settings | None = None, memory: Memory | None = None) -> Dispatcher:
        hardware = simulated(self._config, self._sim)
        self._machine = Machine(
            self._config, hardware, self._exchange.send, save=self._save, settings=settings, memory=memory
        )
        self._dispatcher = Dispatcher(self._machine, self._exchange)
        return self._dispatcher

    def _driver(self, kind: type) -> VirtualDriver:
        if kind not in self._drivers or self._drivers[kind].closed():
            self._drivers[kind] = VirtualDriver(self, self._exchange)
            self._drivers[kind].connected = self.now >= self._linked_at
        return self._drivers[kind]

    def _reconnect(self) -> None:
        if self.now >= self._linked_at:
            for driver in self._drivers.values():
                driver.reconnect()

    def _do(self, action: Callable[[], T]) -> T:
        return action()

    def _send(self, request: str | bytes | dict[str, Any]) -> Origin:
        text = json.dumps(request) if isinstance(request, dict) else request
        if not self._machine.may_start():
            self.wait_until(self._machine.may_start)
        channel = self._channel
        parsed = parse(text.encode() if isinstance(text, str) else text, channel.source, channel.number)
        if parsed is None:
            raise ValueError(f"The launcher ignores {request!r}: it is blank, or looks like a reply.")
        self._dispatcher.serve(channel, parsed)
        return parsed.origin

    def _run(self, condition: Callable[[], object], until: float) -> bool:
        sim = self._sim
        while True:
            self._dispatcher.tick()
            while self._due:
                self._due.popleft()()
            for driver in list(self._drivers.values()):
                driver.turn()
            if condition():
                return True
            if sim.now >= until:
                return False
            clients = (driver.deadline for driver in self._drivers.values())
            sim.advance(min(self._dispatcher.deadline, sim.next_at, until, *clients))

    def _save(self, save: Save) -> None:
        if self._unconfirmed is not None:
            self._unconfirmed.append(Saved(save.serial))
        elif self.disk_delay < inf:
            self._sim.later(self.disk_delay, partial(self._machine.post, Saved(save.serial)))

    def _hold_saves(self, hold: bool) -> None:
        """A replay confirms the writes when the recorded ones were, as the motor waits for them."""
        if hold:
            self._unconfirmed = self._unconfirmed or []
        else:
            for saved in self._unconfirmed or ():
                self._machine.post(saved)
            self._unconfirmed = None

    def _hear(self, message: Reply | ProtocolEvent) -> None:
        if isinstance(message, Reply):
            self.replies.append(to_fields(message))
            self._answered.append((message.origin, self.replies[-1]))
        elif isinstance(message, PinChanged):
            self.events.append(to_fields(message))


def _check_function(name: str, value: object) -> None:
    if not callable(value):
        raise TypeError(f"{name} is {value!r}. Give the function itself, with no () after it, or a lambda.")
