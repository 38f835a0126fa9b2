"""`launcher calibrate`: the quick way to what the launcher would learn in a game."""

import argparse
from dataclasses import replace
from math import inf

from rich.progress import BarColumn, MofNCompleteColumn, Progress

from launcher.commands.calibrate.measure import CARDS, FEWEST_CARDS, Measurement, timings
from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.beam_verdict import Flaw, cause_of_miscount, flaw_of
from launcher.commands.shared.bench.borrow_pins import borrowed_pins
from launcher.commands.shared.bench.config_file import ConfigFile
from launcher.commands.shared.bench.hardware import open_bench
from launcher.commands.shared.bench.which_config import command_line, config_path, may_save
from launcher.commands.shared.prompter import CannotContinue, Prompter
from launcher.commands.shared.settings_in_effect import values_in_effect
from launcher.common import waveform
from launcher.common.errors import UsageError
from launcher.config import Config
from launcher.daemon.core.counting.learned import Learned
from launcher.protocol import MAX_CARDS
from launcher.protocol.codes import Doubt

SPARE = 4  # a coasting roller throws a few more than it is asked for


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cards",
        type=whole_number(FEWEST_CARDS, MAX_CARDS - SPARE),
        default=CARDS,
        metavar="N",
        help=f"about how many cards to launch (default {CARDS})",
    )
    parser.add_argument("--sim", action="store_true", help="measure a simulated mechanism")
    parser.add_argument("--yes", action="store_true", help="ask nothing: run the motor, and save")


def run(args: argparse.Namespace) -> int:
    file = ConfigFile(config_path(args))
    if not (file.exists or args.sim):  # the default pins are ones that nobody has named
        raise UsageError(f"There is no config at {file.path}.", "Run launcher setup first.")
    config, prompter, simulator = file.config, Prompter(yes=args.yes), None
    if config.counter.pin is None:
        raise UsageError(
            "Calibration needs a sensor, and counter.pin is false.", "Fit one, and run launcher setup."
        )
    # Timings hold at one speed only, so measure at the one that the launcher plays at.
    speed, configured = values_in_effect(config, simulated=args.sim).speed, config.motor.speed
    config = replace(config, motor=replace(config.motor, speed=speed))
    if args.sim:
        from launcher.commands.shared.bench.simulated_maker import SimulatedMaker
        from launcher.sim.simulator import Simulator

        simulator = Simulator(config, seed=config.odds.seed)
        prompter = SimulatedMaker(simulator, yes=args.yes)
    print(f"Config: {file.path}{'' if file.exists else ' (new)'}")
    with borrowed_pins(args, config, prompter):
        if args.sim:
            prompter.say("This launcher is simulated.")
        if speed != configured:
            prompter.say(f"It measures at speed {speed:g}, which has been set in place of motor.speed.")
        prompter.say(
            f"Fit fresh batteries, load at least {args.cards + SPARE} cards, and close the lid. "
            "Keep the first launch's cards apart, to count them. Point the slot away from faces. "
            "Ctrl-C stops the motor."
        )
        if not prompter.confirm(f"Launch about {args.cards} cards?"):
            print("Nothing was launched. Run launcher calibrate when you are ready.")
            return 0
        with open_bench(config, simulator) as bench:
            measurement = Measurement(bench, config)
            _try_the_count(prompter, measurement)
            measured = _finish(measurement, args.cards)
        found = timings(measured, config.motor)
        prompter.heading(f"Measured over {measurement.thrown} cards")
        _show(prompter, config, measured, found)
        if may_save(args, prompter, "these timings", exists=file.exists):
            file.save({f"timing.{key}": value for key, value in found.items()})
            print(f"Saved {file.path}")
            if args.sim:
                print(f"Try it: {command_line('run', args, file.path)}")
        else:
            print("Nothing was saved.")
    return 0


def _try_the_count(prompter: Prompter, measurement: Measurement) -> None:
    """Figures from a beam that miscounts would be worse than none."""
    measurement.watch()
    if flaw_of(measurement.beam):
        raise CannotContinue(f"Nothing was launched, and nothing was saved.\n{Flaw.STRAY_LIGHT.value}")
    outcome = measurement.first_launch()
    if not measurement.motor:
        measurement.check(outcome)
    _draw(prompter, measurement)
    beam = measurement.beam
    real = prompter.count_cards("How many cards really came out?")
    # Any feed has a pair at times, which the beam may miss, or a slow card that it takes for one.
    slow_card = real == outcome.cards - 1 and outcome.uncertain and not measurement.began_blocked
    pair = real == outcome.cards + 1 or slow_card
    if real is not None and real != outcome.cards and not pair:
        flaw = cause_of_miscount(beam, outcome.cards, real, blocked_now=measurement.began_blocked)
        raise CannotContinue(
            f"The beam counted {outcome.cards}, not {real}, so nothing was saved.\n{flaw.value}"
        )
    if seen := flaw_of(beam):
        raise CannotContinue(f"The beam can't be relied on, so nothing was saved.\n{seen.value}")
    measurement.check(outcome)
    prompter.say(f"The beam counted {outcome.cards}{' too' if real == outcome.cards else ''}.")
    if pair or Doubt.PAIR in outcome.doubt:
        prompter.say("Warning: some cards may have stuck together. Clean the roller and fan the cards.")


def _draw(prompter: Prompter, measurement: Measurement) -> None:
    motor = [(driven.at, driven.motor.value) for driven in measurement.motor]
    beam = [(-inf, measurement.began_blocked), *measurement.edges]
    start, end = motor[0][0], max(motor[-1][0], beam[-1][0]) + 0.05
    prompter.heading("One launch")
    print("\n".join([*waveform.draw({"motor": motor, "beam": beam}, start, end), waveform.LEGEND, ""]))


def _finish(measurement: Measurement, cards: int) -> Learned:
    # It is drawn between launches only: a drawing thread would delay the control loop.
    with Progress("Launching", BarColumn(), MofNCompleteColumn(), "cards", auto_refresh=False) as bar:
        task = bar.add_task("", total=cards, completed=measurement.thrown)
        return measurement.finish(
            cards, lambda out: bar.update(task, completed=out, total=max(cards, out), refresh=True)
        )


def _show(prompter: Prompter, config: Config, measured: Learned, found: dict[str, float]) -> None:
    figures, motion = measured.figures, measured.figures.motion
    stop = "Coasting" if config.motor.backward is None else "Braking"
    seconds, cards = motion.time_to_rest(1), motion.run_on(1) / figures.pitch
    print(f"Speed     {1 / figures.pitch:.1f} cards a second")
    print(f"Beam      shadows of {figures.shadow * 1000:.0f} ms, with gaps of {figures.gap * 1000:.0f} ms")
    print(f"Spread    shadows differ by {measured.shadow_spread.share:.0%}")
    print(f"Start     loses {motion.spin_up * 1000:.0f} ms")
    print(f"{stop:9} {seconds * 1000:.0f} ms to rest, over {cards:.1f} cards")
    prompter.heading("[timing]     now      new")
    for key, value in found.items():
        print(f"{key:12} {getattr(config.timing, key) or '-':<8} {value}")
    print()
    prompter.say("The launcher starts from these, and goes on learning.")
