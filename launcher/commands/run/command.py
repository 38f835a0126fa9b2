"""Starts the daemon on real or simulated hardware."""

import argparse
from contextlib import ExitStack
from pathlib import Path

from launcher.commands.shared.arguments import load_config
from launcher.commands.shared.connection import local_url
from launcher.commands.shared.terminal import owns_terminal
from launcher.daemon.pins.hardware import LEASE
from launcher.daemon.process import started
from launcher.protocol.codes import Mode


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sim", action="store_true", help="use a simulated mechanism on mock pins")
    parser.add_argument("--game", action="store_true", help="start in game mode, for this run only")
    parser.add_argument("--record", type=Path, metavar="FILE", help="save a trace for launcher trace")


def run(args: argparse.Namespace) -> int:
    config, hardware = load_config(args), None
    if args.sim:
        from launcher.sim.hardware import simulated
        from launcher.sim.simulator import Simulator, with_lid

        config = with_lid(config)
        hardware = simulated(config, Simulator(config, seed=config.odds.seed), max_stall=LEASE)
    interactive = args.sim and owns_terminal()
    with ExitStack() as stack:
        daemon = stack.enter_context(
            started(config, simulated=hardware, record=args.record, quiet=interactive)
        )
        if args.game:
            daemon.begin_in(Mode.GAME)
        if interactive:
            from launcher.commands.run.panel import panel

            stack.enter_context(panel(local_url(config), config.sim.cards, config.button.hand, daemon.stop))
        return 0 if daemon.serve() else 1
