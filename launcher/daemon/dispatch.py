"""The loop's body, and the one table from verb to handler. It does no I/O, so virtual time can run it too."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import count
from math import inf

from launcher import __version__, protocol
from launcher.config.odds import Odds
from launcher.daemon.exchange import Channel, Exchange
from launcher.daemon.machine import Machine
from launcher.daemon.pin_events import PinEvents, Throttle
from launcher.protocol.codes import Code, WarningKind
from launcher.protocol.parse import VERBS
from launcher.protocol.replies import Answer, Error, Ok, Reply, StatusReport, StatusWarning, Usage, reply_to
from launcher.protocol.requests import EventLevel, GetStatus, Help, Request, Set, Sim

BATCH = 16  # requests in one pass of the loop


class Dispatcher:
    """Serves the channels' requests. `warnings` gives those of the journal and the plugins."""

    def __init__(
        self, machine: Machine, exchange: Exchange, warnings: Callable[[], list[StatusWarning]] = list
    ) -> None:
        self.machine = machine
        self.exchange = exchange
        self._warnings = warnings
        # Cached, as MQTT asks for the status in most passes.
        self._config_warnings = [
            StatusWarning(WarningKind.CONFIG, text) for text in machine.config.warnings()
        ]
        self._shares = {name: _shares(odds) for name, odds in machine.controller.settings.profiles.items()}
        self._pin_events = PinEvents()
        machine.observers.append(self._pin_events.observe)
        self._boot_id = os.urandom(4).hex()
        self._prefixes = count(1)

    @property
    def deadline(self) -> float:
        """When `tick` is next due, on the machine's clock."""
        return min(self.next_work, self.machine.next_read)

    @property
    def next_work(self) -> float:
        """The same, for a loop that calls `Machine.stays_quiet` at the machine's `next_read`."""
        if self.exchange.has_requests and not self.machine.waiting_for_edge:
            return -inf
        return min(self.machine.next_work, self._pin_events.deadline)

    def tick(self, read: Callable[[], None] = lambda: None) -> None:
        """Edges and timers first. Then `read` fills the inboxes, and a few requests are served."""
        self.machine.tick()
        read()
        for _ in range(BATCH):
            ready = self.exchange.has_requests and self.machine.may_start()
            if not (ready and (channel := self.exchange.next_asking())):
                break
            if parsed := channel.take():
                self.serve(channel, parsed)
            if self.machine.brake_may_be_due:
                break
        self._pin_events.tick(self.machine.now())

    def serve(self, channel: Channel, parsed: Request | Reply) -> None:
        """Serve a channel's request, or send it the reply that refuses its line."""
        channel.unanswered += 1
        channel.json = parsed.origin.json
        if isinstance(parsed, Reply):
            self.exchange.send(parsed)
        else:
            self.handle(parsed)

    def handle(self, request: Request) -> None:
        match request:
            case Set():
                self._set(request)
            case GetStatus():
                self._answer(request, self.status())
            case Sim():
                self._sim(request)
            case Help():
                self._answer(request, Usage(tuple(VERBS), tuple(verb.usage for verb in VERBS.values())))
            case _:  # mypy checks that only a `CoreRequest` gets here
                self.machine.step(request)

    def status(self) -> StatusReport:
        machine, controller = self.machine, self.machine.controller
        values, strength = controller.preferences.values, controller.strength
        warnings = (*controller.warnings, *self._config_warnings, *self._warnings())
        return StatusReport(
            state=controller.state,
            remaining=controller.totals.remaining,
            presses_left=controller.presses_left,
            total_cards=controller.totals.cards,
            odds=values.odds,
            warnings=tuple(warning.text for warning in warnings),
            durable=controller.durable(machine.now()),
            job=controller.job_id,
            profiles=tuple(controller.settings.profiles),
            boot_id=self._boot_id,
            id_prefix=f"{self._boot_id}{next(self._prefixes):x}.",
            simulated=machine.hardware.simulate is not None,
            protocol=protocol.VERSION,
            version=__version__,
            clock=round(machine.now(), 3),
            claimed=controller.claimed,
            counted=controller.settings.counted,
            active=tuple(sensor for sensor, active in machine.sensors.levels.items() if active),
            volume=values.volume,
            mode=values.mode,
            speed=values.speed,
            max_speed=controller.settings.speed,
            owed=controller.owed,
            dealing=controller.dealing,
            has_lid=controller.settings.has_lid,
            strength=strength and round(strength, 2),
            shares=self._shares[values.odds],
            warning_kinds=tuple(warning.kind for warning in warnings),
        )

    def _set(self, request: Set) -> None:
        if refusal := self.machine.controller.preferences.refusal(**request.values):
            self._answer(request, Error(Code.BAD_REQUEST, refusal))
            return
        if request.events and (channel := self.exchange.channels.get(request.origin.channel)):
            request = replace(request, events=channel.choose_events(request.events, request.id))
            if request.events is EventLevel.PINS:
                self._pin_events.throttles.setdefault(channel, Throttle(channel))
        if request.values:
            self.machine.step(request)
        else:
            self._answer(request, Ok(events=request.events))

    def _sim(self, request: Sim) -> None:
        if simulate := self.machine.hardware.simulate:
            simulate(request, partial(self._answer, request))
        else:
            self._answer(request, Error(Code.BAD_REQUEST, "sim works only on a daemon started with --sim."))

    def _answer(self, request: Request, answer: Answer) -> None:
        self.exchange.send(reply_to(request, answer))


def _shares(odds: Odds) -> tuple[float, ...]:
    shares = odds.shares()
    return tuple(round(shares.get(cards, 0), 4) for cards in range(max(shares) + 1))
