"""`launcher hit` presses the launcher, which may or may not throw cards."""

import argparse

from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.job import add_job_arguments, run_job
from launcher.protocol import MAX_PRESSES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("times", nargs="?", type=whole_number(1, MAX_PRESSES), default=1, metavar="TIMES")
    parser.add_argument("--until", choices=["cards"], help="press until cards come")
    add_job_arguments(parser)


def run(args: argparse.Namespace) -> int:
    return run_job(
        args,
        lambda launcher: launcher.hit(
            args.times, until=args.until, by=args.by, timeout=args.timeout, id=args.id
        ),
    )
