"""`launcher deal` launches an exact number of cards."""

import argparse

from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.job import add_job_arguments, run_job
from launcher.protocol import MAX_CARDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("count", type=whole_number(1, MAX_CARDS), metavar="COUNT")
    add_job_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return run_job(
        args, lambda launcher: launcher.deal(args.count, by=args.by, timeout=args.timeout, id=args.id)
    )
