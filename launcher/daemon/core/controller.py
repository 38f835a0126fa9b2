"""Decides what happens: takes presses and requests, runs one job at a time, and answers."""

from dataclasses import replace
from math import inf
from random import Random
from typing import assert_never

from launcher.config.settings import Settings
from launcher.daemon.core.button import Button
from launcher.daemon.core.counting.feed_warnings import feed_warnings
from launcher.daemon.core.counting.feeder import Feeder, Phase
from launcher.daemon.core.dice import Dice
from launcher.daemon.core.duty import Duty
from launcher.daemon.core.gestures import Deck
from launcher.daemon.core.job import (
    BUTTON,
    AwaitingPress,
    Due,
    Job,
    Launching,
    SavingId,
    WindingUp,
    id_key,
    outcome_before_start,
)
from launcher.daemon.core.ledger import DISK_WAIT, Ledger
from launcher.daemon.core.messages import (
    Drive,
    Input,
    Lapse,
    Memory,
    Output,
    Save,
    Saved,
    Shutdown,
    Tick,
    Ticket,
    Totals,
)
from launcher.daemon.core.pin_changes import Driven, Edge, MotorState, Sensor
from launcher.daemon.core.preferences import Preferences
from launcher.daemon.core.switch import Switch
from launcher.daemon.core.tally import Tally
from launcher.protocol import MAX_EXPIRY, Id
from launcher.protocol.codes import Code, Doubt, LaunchKind, Mode, State, in_order
from launcher.protocol.events import (
    CardOut,
    Held,
    HopperLoaded,
    Launched,
    OddsChanged,
    OwedChanged,
    SettingsChanged,
    StateChanged,
    WindupBegan,
)
from launcher.protocol.replies import Error, Ok, Outcome, Reply, StatusWarning, reply_to
from launcher.protocol.requests import Claim, DealCards, Hit, Load, Set, Stop

EXPIRED = Error(Code.TIMEOUT, "The request came too late, so nothing was launched. Check the network.")
CLAIM_RAN_OUT = Error(Code.TIMEOUT, "The claim ran out before anybody pressed. Renew it while a job waits.")


class Controller:
    """The launcher's logic. Call `handle` with each input, and with a `Tick` at `deadline` if no edge is pending."""

    def __init__(self, settings: Settings, rng: Random, levels: dict[Sensor, bool], memory: Memory) -> None:
        self.settings = settings
        self.dice = Dice(rng)
        self.job: Job | None = None
        self.preferences = Preferences(settings, memory.preferences)
        # What the config has overruled must leave the disk, or it would return with the config's old value.
        self._must_save = self.preferences.saved != memory.preferences
        # An open lid is believed fast, a closed one slowly.
        self._lid = Switch(levels["lid"], on_after=0.002, off_after=0.03, on_share=1 / 3)
        self.button = Button(levels["button"], self._lid)
        self.deck = Deck()
        self._feeder = Feeder(settings, levels["beam"], memory.learned, self.preferences.values.speed)
        self.learned = self._feeder.learned  # as of the last launch; None until it has seen a card pass
        self._duty = Duty(settings.duty_run, settings.duty_window)
        self._ledger = Ledger(memory)
        self._tally = Tally(memory.totals)
        if self._lid.active:
            self._tally.lid_opened()
        self._drive = (MotorState.COAST, 1.0)
        self._jobs = 0
        self._closing = False
        self._now = -inf
        self._out: list[Output] = []
        self._announced = (self.state, 0)
        self._announced_settings = self._shown_settings
        self._announced_owed = 0

    @property
    def state(self) -> State:
        if self._lid.active:
            return State.LID_OPEN
        if self.job:
            return State.WAITING if self.waiting else State.LAUNCHING
        return State.COOLING if self._cooling else self._tally.state

    @property
    def totals(self) -> Totals:
        return self._tally.totals

    @property
    def job_id(self) -> Id | None:
        return self.job.request.id if self.job else None

    @property
    def presses_left(self) -> int:
        return self.job.presses_left if self.job else 0

    @property
    def waiting(self) -> bool:
        """For a person's press. Unlike `state`, this holds with the lid open too."""
        return bool(self.job and self.job.waiting)

    @property
    def motor_in_use(self) -> bool:
        return self._launching is not None

    @property
    def claimed(self) -> bool:
        return self.button.claimed

    @property
    def owed(self) -> int:
        """The cards that the next press makes up. In plain mode they wait."""
        return self.deck.owed if self._game_mode else 0

    @property
    def dealing(self) -> bool:
        """A hold deals a hand."""
        return self._game_mode and self.deck.fresh

    @property
    def settings_event(self) -> SettingsChanged:
        return SettingsChanged(*self._shown_settings)

    @property
    def strength(self) -> float | None:
        return self._feeder.strength

    @property
    def warnings(self) -> list[StatusWarning]:
        return feed_warnings(self._feeder, self.preferences.values.speed, self._now) + self.button.warnings

    @property
    def at_rest(self) -> bool:
        """No job is running, and no reply waits for the disk."""
        return self.job is None and self._ledger.deadline == inf

    @property
    def deadline(self) -> float:
        calm_at = self._feeder.counter.restless_until
        return min(
            self._feeder.deadline,
            calm_at if self._now < calm_at else inf,
            self.button.deadline,
            self._fresh_again_at if self._game_mode else inf,
            self._lid.deadline,
            self._ledger.deadline,
            self.job.deadline if self.job else inf,
            self._duty.cools_at if self._cooling else inf,
            -inf if self._must_save else inf,
        )

    def durable(self, now: float) -> bool:
        return self._ledger.durable(now)

    def memory(self, now: float) -> Memory:
        """What a controller that was restarted now would begin from."""
        tickets = tuple(self._ledger.tickets.values())
        return Memory(self.totals, tickets, self.durable(now), self.learned, self.preferences.saved)

    def last_replies(self) -> list[Reply]:
        """For a daemon that can't go on. They match what the journal will replay."""
        replies = self._ledger.release(inf)
        if self.job:
            replies += self.job.replies(self.job.outcome_after_crash())
        return replies

    def handle(self, given: Input, now: float) -> list[Output]:
        """Take one input, and return its outputs. A `Drive`, if there is one, comes first."""
        self._now, self._out = now, []
        self._time_passed()
        match given:
            case Edge():
                self._edge(given)
            case Hit() | DealCards():
                if answer := self._accept(given):
                    self._out.append(reply_to(given, answer))
            case Tick():
                self._tick()
            case Stop():
                self._stop(given)
            case Load():
                self._load(given)
            case Claim():
                self._claim(given)
            case Set():
                self._set(given)
            case Saved():
                self._saved(given)
            case Driven():
                self._feeder.driven(given)
            case Lapse():
                self._lapse(given)
            case Shutdown():
                self._closing = True
                self._forget_owed()
                self._halt(Code.INTERRUPTED)
            case _:
                assert_never(given)
        self._advance()
        motor, speed = drive = (self._feeder.motor, self._feeder.motor_speed)
        if drive != self._drive:
            self._drive = drive
            self._duty.note(motor.driving, now)
            self._out.insert(0, Drive(motor, self._jobs, speed))
        if self.owed != self._announced_owed:
            self._announced_owed = self.owed
            self._out.append(OwedChanged(self.owed, id=self.job_id))
        if (settings := self._shown_settings) != self._announced_settings:
            self._announced_settings = settings
            self._out.append(self.settings_event)
        shown = (self.state, self.presses_left)
        if shown != self._announced:
            self._announced = shown
            self._out.append(StateChanged(*shown, id=self.job_id))
        return self._out

    @property
    def _shown_settings(self) -> tuple[int, Mode, float, bool]:
        values = self.preferences.values
        return values.volume, values.mode, values.speed, self.dealing

    @property
    def _launching(self) -> Launching | None:
        return self.job.phase if self.job and isinstance(self.job.phase, Launching) else None

    @property
    def _cooling(self) -> bool:
        return self._now < self._duty.cools_at

    @property
    def _game_mode(self) -> bool:
        return self.preferences.values.mode is Mode.GAME

    @property
    def _fresh_again_at(self) -> float:
        return inf if self.settings.has_lid else self.deck.fresh_again_at

    # Sensors and time

    def _time_passed(self) -> None:
        """What is true by now, also for an input that comes ahead of its tick."""
        self.deck.fresh |= self._now >= self._fresh_again_at
        if self.button.claim_ran_out(self._now) and self.job:
            self.job.claim_ran_out = True

    def _edge(self, edge: Edge) -> None:
        # The lid's edges come first, so its timer need not wait until a storm of others is over.
        if edge.sensor != "lid" and self._lid.tick(self._now):
            self._lid_moved()
        if edge.sensor == "beam":
            self._feeder.edge(edge, self._now)
            self._beam_moved()
        elif edge.sensor == "lid":
            lid, active = self._lid, edge.active
            moved = lid.believe(active, edge.at) if edge.missed else lid.edge(active, edge.at, self._now)
            if moved:
                self._lid_moved()
        elif self.button.switch.edge(edge.active, edge.at, self._now):
            self._button_moved()

    def _tick(self) -> None:
        now = self._now
        if self._lid.tick(now):
            self._lid_moved()
        self._feeder.tick(now)
        self._beam_moved()
        if self.button.switch.tick(now):
            self._button_moved()
        if self.button.became_a_hold(now):
            self._out.append(Held(id=self.job_id))
        if job := self.job:
            match job.phase:
                case SavingId(deadline=deadline) if now >= deadline:
                    job.phase, job.durable = Due(), False
                case AwaitingPress(deadline) if now >= deadline and not self.button.queued:
                    self._halt(Code.TIMEOUT)
                case WindingUp(deadline) if now >= deadline:
                    job.end_windup()
        if self._must_save:
            self._save()
        self._out += self._ledger.release(now)

    def _beam_moved(self) -> None:
        if not self._feeder.counter.beam.last.blocked:
            self._tally.beam_cleared()
            self.deck.beam_is_clear(roller_at_rest=not self._launching)
        launch, launching = self._feeder.launch, self._launching
        while launching and not launch.timed and launch.cards > launching.announced:
            launching.announced += 1
            self._out.append(CardOut(launching.announced, id=self.job_id))
            self._card_flew()

    def _card_flew(self) -> None:
        if self.job is None or self.job.is_hand:
            return
        self.deck.fresh = False
        self.button.round_began()
        if self.job.request.origin is not BUTTON:
            self.deck.used_at = self._now

    def _lid_moved(self) -> None:
        self.button.call_off(self._now)
        if not self._lid.active:
            # A draw that the lid cut short may not have its count yet.
            if not (self.job and self.job.owes and not self.job.is_hand):
                self.deck.lid_closed()
            return
        self.deck.lid_opened()
        self._feeder.reloaded()
        had_a_count = self.totals.remaining is not None
        self._tally.lid_opened()
        if not self.waiting:  # a job that waits for a press outlasts a reload
            self._halt(Code.LID_OPEN)
        if had_a_count:
            self._save()

    def _button_moved(self) -> None:
        button, deck = self.button, self.deck
        deck.used_at = self._now
        if button.switch.active:
            self._out += button.went_down(self._now, self.job, game_mode=self._game_mode, fresh=deck.fresh)
            return
        events, next_odds = button.came_up(self._now, self.job)
        self._out += events
        if next_odds:
            self._change(Set(origin=BUTTON, odds=self.preferences.next_odds, save=True))

    def _saved(self, saved: Saved) -> None:
        self._out += self._ledger.saved(saved, self._now)
        job = self.job
        if job and isinstance(job.phase, SavingId) and saved.serial >= job.phase.serial:
            job.phase, job.durable = Due(), saved.ok

    def _lapse(self, lapse: Lapse) -> None:
        if self.job and self.job.number == lapse.job:
            if launching := self._launching:
                launching.lapsed = True
            self._halt(Code.INTERRUPTED)

    # Requests

    def _stop(self, stop: Stop) -> None:
        key = id_key(stop.job)
        if key is None:
            self._forget_owed()
        if key is None or (self.job and self.job.key == key):
            self.button.call_off(self._now)
            self._halt(Code.STOPPED)
        elif key not in self._ledger.tickets:
            self._save(Ticket(key, None, Outcome(0, 0, error=Error(Code.STOPPED))))
        self._out.append(reply_to(stop, Ok()))

    def _forget_owed(self) -> None:
        self.deck.forget_owed()
        if self.job:
            self.job.owes = False

    def _claim(self, claim: Claim) -> None:
        self.button.claim(claim.seconds, self._now)
        finishing = self.claimed and self.job is not None and self.job.request.origin is BUTTON
        self._out.append(reply_to(claim, Ok(seconds=claim.seconds, finishing=finishing or None)))

    def _load(self, load: Load) -> None:
        self._tally.loaded(load.count, self._feeder.cards_out(self._now) if self._launching else 0)
        self._feeder.reloaded()
        self._save()
        self._out += [reply_to(load, Ok(remaining=load.count)), HopperLoaded(load.count)]

    def _set(self, request: Set) -> None:
        reply = reply_to(request, Ok(events=request.events, **request.values))
        if request.save:
            self._change(request)
            self._ledger.hold(reply, self._now)
        else:
            self._out.append(reply)
            self._change(request)

    def _change(self, request: Set) -> None:
        if request.mode not in (None, self.preferences.values.mode):
            self.button.undecided = None
        self.preferences.set(request)
        self._feeder.speed = request.speed or self._feeder.speed
        if request.save:
            self._save()
        if request.odds:
            self._out.append(OddsChanged(request.odds))

    def _accept(self, request: Hit | DealCards) -> Error | Outcome | None:
        """Begin a job, or join the one that has this id. Otherwise return the answer."""
        key, job = id_key(request.id), self.job
        if key is not None and job and job.key == key:
            return job.join(request)
        if key in self._ledger.tickets:
            return self._ledger.repeat(request, self._now)
        if request.expires is not None and not 0 <= request.expires - self._now <= MAX_EXPIRY:
            return outcome_before_start(request, EXPIRED)
        if self._closing:
            return outcome_before_start(request, Error(Code.INTERRUPTED))
        if self._lid.active:
            return Error(Code.LID_OPEN)
        if job:
            return Error(Code.BUSY)
        if self._cooling:
            return Error(Code.COOLING)
        self.button.undecided = None  # it was meant for a launcher with nothing else to do
        kind = LaunchKind.HAND if isinstance(request, DealCards) else LaunchKind.DRAW
        job = self._begin(request, kind, needs_press=bool(request.by) or self.settings.remote_needs_press)
        if key is not None:
            latest = inf if request.expires is None else request.expires
            job.phase = SavingId(self._save(job.ticket()), min(self._now + DISK_WAIT, latest))
        return None

    # Jobs

    def _begin(self, request: Hit | DealCards, kind: LaunchKind, *, needs_press: bool = False) -> Job:
        self._jobs += 1
        self.job = Job(self._jobs, request, kind, needs_press, accepted_at=self._now, idle_since=self._now)
        return self.job

    def _advance(self) -> None:
        """Do all that can be done without waiting. No other place starts the motor."""
        while job := self.job or self._job_for_a_press():
            match job.phase:
                case Due() if job.needs_press:
                    job.phase = AwaitingPress(self._now + (job.request.timeout or inf))
                case Due() | WindingUp(over=True):
                    self._launch(job)
                case AwaitingPress() if self.button.queued:
                    self._take_press(job)
                case AwaitingPress() if job.claim_ran_out:
                    self._finish(job, CLAIM_RAN_OUT)
                case Launching() if self._feeder.phase is Phase.IDLE:
                    self._fed(job, job.phase)
                case _:
                    return

    def _job_for_a_press(self) -> Job | None:
        if self._closing or not self.button.queued:
            return None
        deck = self.deck
        kind = deck.take_press(held=self.button.queued[0].held) if self._game_mode else LaunchKind.DRAW
        cards = {LaunchKind.DRAW: 0, LaunchKind.HAND: self.settings.hand, LaunchKind.OWED: deck.owed}[kind]
        job = self._begin(DealCards(origin=BUTTON, count=cards) if cards else Hit(origin=BUTTON), kind)
        job.is_hand = kind is LaunchKind.HAND or (kind is LaunchKind.OWED and deck.owed_to_hand)
        job.phase, job.owes = AwaitingPress(inf), self._game_mode
        return job

    def _take_press(self, job: Job) -> None:
        press, suspense = self.button.queued.popleft(), self.settings.suspense if self._game_mode else 0
        hurried = press.hurried or bool(self.button.queued)
        if suspense and job.kind is LaunchKind.DRAW and not (hurried or self._cooling):
            job.phase = WindingUp(self._now + self.dice.windup(suspense))
            self._out.append(WindupBegan(id=self.job_id))
        else:
            self._launch(job)

    def _launch(self, job: Job) -> None:
        wanted = job.request.count if isinstance(job.request, DealCards) else 0
        if self._cooling:
            self._end_launch(job, 0, wanted, Error(Code.COOLING))
            return
        if not wanted:
            wanted = self.dice.draw(self.settings.profiles[self.preferences.values.odds])
            job.draws.append(wanted)
        if wanted:
            # A child presses again before anybody reloads. That must not put the missing cards in doubt.
            self._tally.motor_starts(trust_empty=self.settings.has_lid and job.kind is LaunchKind.OWED)
            job.phase = Launching()
            self._feeder.start(wanted, self._now)
            self._save(job.ticket())
        else:
            self._end_launch(job, 0, 0, None)

    def _fed(self, job: Job, launching: Launching) -> None:
        """The feeder is done, and the roller is at rest."""
        launch, self.learned = self._feeder.launch, self._feeder.learned
        error, doubt = self._tally.roller_rests(launch)
        if launching.lapsed:
            doubt = in_order([*doubt, Doubt.INTERRUPTED])
        self._end_launch(job, launch.cards, launch.wanted, error, doubt)

    def _end_launch(
        self, job: Job, cards: int, wanted: int, error: Error | None, doubt: tuple[Doubt, ...] = ()
    ) -> None:
        self._tally.add_launch(cards, is_press=isinstance(job.request, Hit))
        if cards:  # a timed launch has announced none
            self._card_flew()
        job.phase, job.idle_since = Due(), self._now
        job.presses.append(cards)
        job.doubt = in_order([*job.doubt, *doubt])
        launch = replace(
            self._launched(job, cards, wanted), doubt=doubt, blanks=self._tally.presses_without_cards
        )
        if error:
            launch = replace(launch, code=error.code, moved=error.moved)
        self._out.append(launch)
        if job.owes:
            self.deck.launch_ended(launch, hand=job.is_hand, lid_open=self._lid.active)
        if error or not job.presses_left:
            self._finish(job, error, launch)
        else:
            self._save(job.ticket(), launch)

    def _launched(self, job: Job, cards: int, wanted: int) -> Launched:
        kind = job.kind if self._game_mode else None
        return Launched(job.request.origin.source, cards, wanted, kind=kind, id=job.request.id)

    def _halt(self, code: Code) -> None:
        if self._launching:
            self._feeder.halt(code, self._now)
        elif self.job:
            self._finish(self.job, Error(code))

    def _finish(self, job: Job, error: Error | None, launch: Launched | None = None) -> None:
        self.job = None
        if error or job.needs_press or job.is_hand:
            self.button.call_off(self._now)
        outcome = job.outcome(error)
        if launch or job.key:
            self._save(job.ticket(outcome), launch)
        for reply in job.replies(outcome):
            if job.key and job.durable:
                self._ledger.hold(reply, self._now)
            else:
                self._out.append(reply)

    def _save(self, ticket: Ticket | None = None, launch: Launched | None = None) -> int:
        totals, underway = self.totals, None
        if self.job and self._launching:  # after a crash now, nobody will know how many cards left
            totals = replace(totals, remaining=None)
            underway = self._launched(self.job, 0, self._feeder.launch.wanted)
            underway = replace(underway, code=Code.INTERRUPTED, doubt=(Doubt.INTERRUPTED,))
        serial, self._must_save = self._ledger.next_serial(self._now, ticket), False
        self._out.append(Save(serial, totals, ticket, launch, underway, self.learned, self.preferences.saved))
        return serial
