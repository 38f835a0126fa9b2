"""Setup's step for the motor: which way it turns, how fast, and whether its cards are counted or timed."""

from collections.abc import Iterator
from dataclasses import replace

from launcher.commands.setup.inputs import WITHOUT_SENSOR
from launcher.commands.shared.beam_verdict import Flaw, cause_of_miscount, filtered
from launcher.commands.shared.bench.dealer import Dealer, bench_settings
from launcher.commands.shared.bench.hardware import Bench
from launcher.commands.shared.prompter import Prompter
from launcher.config import Config, values
from launcher.config.schema import Timing
from launcher.protocol.codes import Code
from launcher.protocol.replies import Outcome

TRIAL_CARDS = 3  # cards after the first, for the beam and the maker to agree on

# Seconds for a card, as first guessed. One is safe for the fastest roller; the next moves a card on the slowest.
GUESSES = (0.08, 0.3)
FIRST_THROW, TIMED_THROW, TIMED_THROWS = 3, 8, 4
SHORTEST_CARD, LONGEST_CARD = 0.01, 2.0

SLOWEST_FEED = 3  # cards a second
LOWER_SPEED = (
    "If the cards fly too hard or overlap, try a lower speed. Go down one step at a time: 0.7 about halves the "
    "speed, and uses up the batteries three times as fast."
)
CHECK_THE_MOTOR = (
    "Check the motor power, the cards in the hopper, the common ground, "
    "the driver's sleep or enable pin, and the wires to its inputs."
)


class MendableFault(Exception):
    """Something that the maker can mend before another try."""


class Miscount(MendableFault):
    """Cards came out, but the beam did not count them right."""


def may_run(prompter: Prompter, config: Config) -> bool:
    if config.counter.pin is None:
        prompter.say("Put the whole deck in the hopper, close the lid and switch motor power on.")
        prompter.say("The motor will throw a few cards at a time, and you count them.")
    else:
        prompter.say("Put at least 10 cards in the hopper, close the lid and switch motor power on.")
        prompter.say(f"The motor will look for a card, each way if need be, then throw {TRIAL_CARDS} more.")
    prompter.say("Point the slot away from faces. Ctrl-C stops the motor.")
    return prompter.confirm("Run the motor?")


class MotorTrial:
    """The first runs of the motor.

    `config` holds all that is known so far, also after a try that failed.
    """

    def __init__(self, prompter: Prompter, bench: Bench, config: Config) -> None:
        self.config = config
        self._prompter = prompter
        self._bench = bench
        self._bench_forward = config.motor.forward
        self._knows_direction = False

    def run(self, *, offer_speed: bool) -> bool:
        """Return whether the motor is proved. Without `offer_speed`, the speed comes up only after a fault."""
        prompter = self._prompter
        while True:
            try:
                if self.config.counter.pin is None:
                    self._time_cards()
                else:
                    self._count_cards()
            except MendableFault as trouble:
                prompter.say(str(trouble))
                prompter.say("Take away any cards that came out. Another try runs the motor again.")
                if prompter.try_again():
                    if isinstance(trouble, Miscount) or self.config.motor.speed < 1:
                        self._offer_speed()
                elif not (isinstance(trouble, Miscount) and self._go_without_sensor()):
                    return False
            else:
                if not (offer_speed and self._offer_speed()):
                    return True
                prompter.wait_for(
                    "Put the cards back and close the lid. The motor runs again, at that speed."
                )

    def _offer_speed(self) -> bool:
        """Return whether it has changed."""
        motor = self.config.motor
        self._prompter.say(LOWER_SPEED)
        speed = self._prompter.ask("Motor speed: 1, 0.9, 0.8 or 0.7", _speed, f"{motor.speed:g}")
        if speed != motor.speed:
            self.config = replace(self.config, motor=replace(motor, speed=speed), timing=Timing())
        return speed != motor.speed

    def _go_without_sensor(self) -> bool:
        self._prompter.say(WITHOUT_SENSOR)
        if not self._prompter.confirm("Use timed launches for now?"):
            return False
        self.config = replace(self.config, counter=replace(self.config.counter, pin=None), timing=Timing())
        return may_run(self._prompter, self.config)

    def _count_cards(self) -> None:
        prompter = self._prompter
        for config in self._directions():
            dealer = self._dealer(config)
            # Pulling a card back out of the beam would look like a throw.
            if dealer.began_blocked and not self._knows_direction:
                raise MendableFault("The beam reads blocked. Push any card in it back into the hopper.")
            throws = [dealer.deal(1)]
            if _code(throws[0]) is not Code.EMPTY:
                break
            if prompter.count_cards("The beam saw no card. How many cards came out?"):
                self._keep_direction(config)
                raise Miscount(Flaw.UNSEEN.value)
        else:
            raise MendableFault(f"No card reached the beam. {self._what_to_check()}")
        if _code(throws[0]) not in (None, Code.JAM):
            _check(throws[0])
        self._keep_direction(config)
        if not throws[0].error:
            throws.append(dealer.deal(TRIAL_CARDS))
        counted = sum(throw.cards for throw in throws)
        seen = prompter.count_cards("How many cards came out in all?")
        if seen is not None and seen != counted:
            edges = [(edge.at, edge.active) for edge in dealer.beam]
            beam = filtered(edges, dealer.began_blocked, self._bench.now())
            flaw = cause_of_miscount(beam, counted, seen, blocked_now=dealer.began_blocked)
            raise Miscount(f"The beam counted {counted}. {flaw.value}")
        _check(throws[-1])
        if dealer.raised_speed:
            raise MendableFault(
                f"The roller stalls at a speed of {config.motor.speed:g}. Choose a higher one."
            )
        if config.motor.speed < 1 and dealer.learned and dealer.learned.figures.pitch > 1 / SLOWEST_FEED:
            raise MendableFault(
                f"The roller crawls at a speed of {config.motor.speed:g}. Choose a higher one."
            )
        prompter.say(f"The beam counted {counted} too.")

    def _time_cards(self) -> None:
        """Throws as the daemon will, and corrects the time for a card by what really came out."""
        card_time, seconds, cards = self._first_timing(), 0.0, 0
        for _ in range(TIMED_THROWS):
            seen = self._throw(self.config, card_time, TIMED_THROW)
            if not seen:
                raise MendableFault("Cards came before, but none now. Check the hopper, and look for a jam.")
            if abs(seen - TIMED_THROW) > 2:  # too far off to be worth averaging with later ones
                seconds, cards = 0.0, 0
            seconds, cards = seconds + card_time * TIMED_THROW, cards + seen
            card_time = _plausible(seconds / cards)
            self.config = replace(
                self.config, timing=Timing(card_time=card_time, speed=self.config.motor.speed)
            )
            if seen == TIMED_THROW:
                break
        if abs(seen - TIMED_THROW) > 2:
            raise MendableFault("The counts differ too much to time. Fan the cards, and clean the roller.")
        self._prompter.say(f"That makes about {1 / card_time:.0f} cards a second.")

    def _first_timing(self) -> float:
        for guess in GUESSES:
            card_time = _plausible(guess / self.config.motor.speed)
            for config in self._directions():
                if seen := self._throw(config, card_time, FIRST_THROW):
                    self._keep_direction(config)
                    return _plausible(card_time * FIRST_THROW / seen)
        raise MendableFault(f"No card came out. {self._what_to_check()}")

    def _throw(self, config: Config, card_time: float, cards: int) -> int:
        _check(self._dealer(config, card_time).deal(cards))
        return self._prompter.count_cards("How many cards came out this time?") or 0

    def _dealer(self, config: Config, card_time: float = 0.0) -> Dealer:
        settings = replace(bench_settings(config), card_time=card_time)
        return Dealer(self._bench, config, settings, swapped=config.motor.forward != self._bench_forward)

    def _directions(self) -> Iterator[Config]:
        """The config as it is, and then with the motor's pins swapped."""
        config, motor = self.config, self.config.motor
        yield config
        if motor.backward is not None and not self._knows_direction:
            self._prompter.say("Now the other way round.")
            yield replace(config, motor=replace(motor, forward=motor.backward, backward=motor.forward))

    def _keep_direction(self, config: Config) -> None:
        if config.motor != self.config.motor:
            self._prompter.say("The motor ran backwards at first, so its pins are swapped in the config.")
        self.config, self._knows_direction = config, True

    def _what_to_check(self) -> str:
        motor = self.config.motor
        backwards = " If the roller turns backwards, swap the motor's wires." * (motor.backward is None)
        return CHECK_THE_MOTOR + backwards + " The speed may be too low to move a card." * (motor.speed < 1)


def _speed(answer: str) -> float:
    """Also as "0,7" or "70%"."""
    if answer.endswith("%"):
        return float(values.number(20, 100)(answer[:-1])) / 100
    return float(values.number(0.2, 1)(answer.replace(",", ".")))


def _plausible(card_time: float) -> float:
    return round(min(max(card_time, SHORTEST_CARD), LONGEST_CARD), 4)


def _code(outcome: Outcome) -> Code | None:
    return outcome.error.code if outcome.error else None


def _check(outcome: Outcome) -> None:
    if outcome.error:
        raise MendableFault(outcome.error.message)
