"""Throws cards in the runs that teach the controller most, and turns what it has learned into `[timing]`."""

from collections.abc import Callable
from dataclasses import replace
from itertools import cycle, islice

from launcher.commands.shared.beam_verdict import FilteredBeam, filtered
from launcher.commands.shared.bench.dealer import Dealer, bench_settings
from launcher.commands.shared.bench.hardware import Bench
from launcher.commands.shared.prompter import CannotContinue
from launcher.config import Config
from launcher.config.schema import MotorPins, Timing
from launcher.daemon.core.counting.learned import Learned
from launcher.daemon.core.pin_changes import Driven
from launcher.protocol.codes import Code
from launcher.protocol.replies import Outcome

CARDS = 32
FEWEST_CARDS = 24
FIRST_LAUNCH = 10  # long enough to reach full speed
# Seconds of power. Only runs that end before full speed tell a slow start from a short stop.
SHORT_RUNS = (0.03, 0.06, 0.045, 0.09)  # seconds
MOST_SHORT_RUNS = 16
PATIENCE = 1.0  # lets a slow feed be measured
QUIET = 0.3  # seconds of watching the beam before anything moves
WIDEST_SPREAD = 0.3


class Measurement:
    """One calibration. Call `watch`, `first_launch`, and then `finish`."""

    def __init__(self, bench: Bench, config: Config) -> None:
        self.thrown = 0
        self._bench = bench
        self._speed = config.motor.speed
        self._dealer = Dealer(bench, config, replace(bench_settings(config), patience=PATIENCE))
        self.began_blocked = self._dealer.began_blocked

    @property
    def edges(self) -> list[tuple[float, bool]]:
        return [(edge.at, edge.active) for edge in self._dealer.beam]

    @property
    def motor(self) -> list[Driven]:
        return self._dealer.motor

    @property
    def beam(self) -> FilteredBeam:
        return filtered(self.edges, self.began_blocked, self._bench.now())

    def watch(self) -> None:
        self._dealer.watch(QUIET)

    def first_launch(self) -> Outcome:
        outcome = self._dealer.deal(FIRST_LAUNCH)
        self.thrown += outcome.cards
        return outcome

    def check(self, outcome: Outcome) -> None:
        stopped = f"Calibration stopped after {self.thrown} cards, and nothing was saved."
        if outcome.error and outcome.error.code is not Code.STOPPED:
            raise CannotContinue(f"{stopped}\n{outcome.error.message}")
        if self._dealer.raised_speed:
            raise CannotContinue(f"{stopped}\nThe roller stalls at motor.speed {self._speed:g}. Raise that.")

    def finish(self, cards: int, progress: Callable[[int], None] = lambda _: None) -> Learned:
        """Throw about `cards` in all, in short runs."""
        halfway, sizes = (self.thrown + cards) / 2, cycle((1, 2, 3))

        def note(outcome: Outcome) -> None:
            self.thrown += outcome.cards
            progress(self.thrown)
            self.check(outcome)

        for seconds in islice(cycle(SHORT_RUNS), MOST_SHORT_RUNS):
            if self.thrown < halfway:
                note(self._dealer.deal(2, stop_after=seconds))
        while self.thrown < cards:
            note(self._dealer.deal(min(next(sizes), cards - self.thrown)))
        learned = self._dealer.learned
        if (
            not (learned and learned.basis)
            or learned.shadow_spread.share > WIDEST_SPREAD
            or not 0.005 <= learned.figures.pitch <= 2
        ):
            crawls = f"At motor.speed {self._speed:g} the roller may barely turn: raise that first. "
            cure = (
                crawls * (self._speed < 1) + "Clean the roller, check the sensor's aim, and calibrate again."
            )
            raise CannotContinue(f"The feed is too uneven to measure, so nothing was saved.\n{cure}")
        return learned


def timings(learned: Learned, motor: MotorPins) -> dict[str, float]:
    """Keys of [timing]."""
    figures = learned.figures
    wait = max(figures.shadow, figures.gap) + figures.spin_up
    # Room for a feed at a quarter of its speed, but above the default only if the feed needs that today.
    patience = max(0.25, min(4 * wait + 0.1, Timing().patience), 2 * wait + 0.1)
    if motor.backward is None:
        stop = {"coast_time": min(figures.motion.time_to_rest(1), 1)}
    else:
        stop = {"brake_time": min(figures.brake_time, 1), "coast_time": min(figures.coast_time, 1)}
    found = {"card_time": figures.pitch, "break_time": figures.shadow, "spin_up": figures.spin_up} | stop
    found |= {"ramp": figures.ramp, "delay": figures.delay, "spread": learned.shadow_spread.share}
    rounded = {key: round(value, 4) for key, value in found.items()}
    return rounded | {"speed": motor.speed, "patience": round(min(patience, 1.4), 2)}
