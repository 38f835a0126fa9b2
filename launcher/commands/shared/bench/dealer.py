"""Launches on the bench, by the daemon's own loop and so with its limits. The button does nothing."""

from collections.abc import Callable
from dataclasses import replace
from math import inf
from typing import Any

from launcher.commands.shared.bench.hardware import FROZEN, Bench
from launcher.commands.shared.prompter import CannotContinue
from launcher.config import Config
from launcher.config.schema import Buzzer, Led, Timing
from launcher.config.settings import Settings
from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.messages import Drive, Input, Output
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState
from launcher.daemon.dispatch import Dispatcher
from launcher.daemon.exchange import DirectChannel, Exchange
from launcher.daemon.machine import Machine
from launcher.protocol.codes import Code
from launcher.protocol.events import ProtocolEvent
from launcher.protocol.replies import Error, Outcome, Reply
from launcher.protocol.requests import Claim, DealCards, Origin, Stop

SWAPPED = {MotorState.FORWARD: MotorState.REVERSE, MotorState.REVERSE: MotorState.FORWARD}


def bench_settings(config: Config) -> Settings:
    """The config's limits, with default timings and no wait for the button."""
    return replace(replace(config, timing=Timing()).settings(), remote_needs_press=False)


class Dealer:
    """A controller on the bench. `config` gives the sensors. With `swapped`, the bench's motor pins trade places."""

    def __init__(self, bench: Bench, config: Config, settings: Settings, *, swapped: bool = False) -> None:
        self.beam: list[Edge] = []
        self.motor: list[Driven] = []
        self.raised_speed = False  # the roller stalled at the speed that is set
        self._bench = bench
        self._answer: Outcome | Error | None = None
        exchange = Exchange()
        channel = DirectChannel(exchange, self._hear)
        self._origin = Origin(channel.source, channel.number)
        hardware = replace(bench.hardware, motor=_Swapped(bench)) if swapped else bench.hardware
        no_indicators = replace(config, led=Led(pin=None), buzzer=Buzzer(pin=None))
        self._machine = Machine(no_indicators, hardware, exchange.send, settings=settings, wake=bench.wake)
        self._machine.observers.append(self._observe)
        self.began_blocked = self._machine.sensors.levels["beam"]
        self._dispatcher = Dispatcher(self._machine, exchange)
        self._dispatcher.handle(Claim(origin=self._origin, seconds=inf))

    @property
    def learned(self) -> Learned | None:
        return self._machine.controller.learned

    def deal(self, cards: int, *, stop_after: float = inf) -> Outcome:
        """Return once the roller is at rest."""
        self._run_until(self._machine.may_start)
        self._answer = None
        self._dispatcher.handle(DealCards(origin=self._origin, count=cards))
        self._run_until(lambda: self._answer, self._bench.now() + stop_after)
        if self._answer is None:
            self._dispatcher.handle(Stop(origin=self._origin))
            self._run_until(lambda: self._answer)
        answer = self._answer
        assert answer
        outcome = Outcome(0, cards, error=answer) if isinstance(answer, Error) else answer
        if outcome.error and outcome.error.code is Code.INTERRUPTED:
            raise CannotContinue(FROZEN)
        return outcome

    def watch(self, seconds: float) -> None:
        """Record the beam with the motor off."""
        self._run_until(lambda: False, self._bench.now() + seconds)

    def _run_until(self, condition: Callable[[], object], latest: float = inf) -> None:
        self._dispatcher.tick()
        while not condition() and self._bench.now() < latest:
            self._bench.sleep_until(min(self._dispatcher.deadline, latest))
            self._dispatcher.tick()

    def _hear(self, message: Reply | ProtocolEvent) -> None:
        if isinstance(message, Reply) and isinstance(message.answer, Outcome | Error):
            self._answer = message.answer

    def _observe(self, now: float, given: Input, outputs: list[Output]) -> None:
        if isinstance(given, Edge) and given.sensor == "beam":
            self.beam.append(given)
        elif isinstance(given, Driven):
            self.motor.append(given)
        set_speed = self._machine.controller.settings.speed
        self.raised_speed |= any(isinstance(out, Drive) and set_speed < out.speed < 1 for out in outputs)


class _Swapped:
    """The bench's motor, with forward and reverse traded."""

    def __init__(self, bench: Bench) -> None:
        self._motor = bench.motor

    def drive(self, drive: Drive) -> None:
        self._motor.drive(replace(drive, motor=SWAPPED.get(drive.motor, drive.motor)))

    def __getattr__(self, name: str) -> Any:
        return getattr(self._motor, name)
