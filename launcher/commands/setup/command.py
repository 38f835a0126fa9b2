"""Runs the steps, shows the result, and saves it if the maker agrees."""

import argparse
import sys
from dataclasses import replace

from launcher.commands.setup.finish import Finish
from launcher.commands.setup.pin_answers import named
from launcher.commands.setup.reference import has_reference_outputs
from launcher.commands.setup.steps import Setup
from launcher.commands.shared import service
from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.bench.borrow_pins import borrowed_pins, check_pins_exist
from launcher.commands.shared.bench.config_file import ConfigFile
from launcher.commands.shared.bench.which_config import command_line, config_path, may_save
from launcher.commands.shared.prompter import Prompter
from launcher.common.errors import CurableError, UsageError
from launcher.config import values


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sim", action="store_true", help="rehearse on a simulated launcher and person")
    parser.add_argument("--yes", action="store_true", help="with --sim: ask nothing, and save")
    parser.add_argument("--backend", type=values.backend, metavar="NAME", help="use and save gpio.backend")
    parser.add_argument("--chip", type=whole_number(0, 9999), metavar="N", help="use and save gpio.chip")


def run(args: argparse.Namespace) -> int:
    if args.yes and not args.sim:
        raise UsageError("--yes needs --sim: on a real launcher, you must name the pins and work the parts.")
    if args.sim and (args.backend or args.chip is not None):
        raise UsageError("--backend and --chip choose real pins. Leave them out with --sim.")
    file = ConfigFile(config_path(args))
    prompter, simulate = Prompter(), None
    if args.sim:
        from launcher.commands.shared.bench import simulated_maker
        from launcher.sim.simulator import Simulator

        simulator = Simulator(replace(simulated_maker.ODD_BUILD, sim=file.config.sim), seed=0)
        prompter = maker = simulated_maker.SimulatedMaker(simulator, yes=args.yes)
        simulate = maker.wire_up
    gpio = file.config.gpio
    gpio = replace(
        gpio, backend=args.backend or gpio.backend, chip=gpio.chip if args.chip is None else args.chip
    )
    print(f"Config: {file.path}{'' if file.exists else ' (new)'}")
    setup = Setup(prompter, file, gpio)
    if args.sim:
        prompter.say(
            "This is a rehearsal. The launcher is simulated, and so is the maker who works its parts."
        )
    else:
        check_pins_exist(setup.config)
    if not args.yes:  # which rehearses the long way, on a build that setup has to work out
        setup.ask_which_build()
    finishes = not args.yes if args.sim else service.owns(file.path)
    finish = Finish(prompter, rehearsal=args.sim) if finishes else None
    with borrowed_pins(args, setup.config, prompter):
        if args.sim and not setup.is_reference:
            if not has_reference_outputs(setup.config):
                prompter.say("This rehearsal's pins differ from the drawing on purpose, as your build's may.")
            prompter.say("Take the pins that setup offers, or name your own.")
        setup.run(simulate, try_shutdown_button=bool(finish and finish.lacks_shutdown_line))
        if not args.yes:
            setup.offer_game_mode()
        _show(prompter, setup)
        if not may_save(args, prompter, "these settings", exists=file.exists):
            raise CurableError("Nothing was saved. Run launcher setup again when you are ready.")
        file.save(setup.changes())
        print(f"Saved {file.path}")
    if setup.failures:
        return 1
    status = _next_step(args, prompter, setup, file)
    if finish:
        finish.run(setup.config, setup.has_shutdown_button)
    return status


def _next_step(args: argparse.Namespace, prompter: Prompter, setup: Setup, file: ConfigFile) -> int:
    if setup.config.counter.pin is None:
        print(f"Once the sensor works, add it with: {command_line('setup', args, file.path)}")
    elif setup.motor_proved and not setup.is_reference:
        if not args.yes and prompter.offer(
            "Calibrate now? Otherwise it learns in its first few launches.", default=True
        ):
            return _calibrate(args)
        print(f"Next: {command_line('calibrate', args, file.path)}")
    return 0


def _show(prompter: Prompter, setup: Setup) -> None:
    prompter.heading("Result")
    pins = setup.config.pins()
    for key, value in setup.changes().items():
        if value is not None:
            print(f"  {key:17} {named(pins[key]) if key in pins else str(value).lower()}")
    for failure in setup.failures:
        prompter.say(failure)
    in_doubt = not (setup.motor_proved or setup.motor_left_as_saved)
    if in_doubt:
        prompter.say("The motor is not proved: it may run backwards, or not at all.")
    elif setup.motor_left_as_saved:
        prompter.say("The motor was not run this time. Its pins stay as they were saved.")
    if setup.failures or in_doubt:
        prompter.say("Save what was found, and setup will offer it when you run it again.")


def _calibrate(args: argparse.Namespace) -> int:
    from launcher.commands.calibrate import command as calibrate

    parser = argparse.ArgumentParser()
    calibrate.add_arguments(parser)
    try:
        return calibrate.run(parser.parse_args([], argparse.Namespace(config=args.config, sim=args.sim)))
    except CurableError as problem:  # the lines that keep the motor still are yet to be offered
        print(f"launcher: {problem}", file=sys.stderr)
        return 1
