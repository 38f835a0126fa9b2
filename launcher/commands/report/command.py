"""Writes the report where it was asked for."""

import argparse
from pathlib import Path

from launcher.commands.report.archive import gather, may_replace
from launcher.commands.shared.progress import progress
from launcher.common.errors import UsageError
from launcher.common.text import count


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", type=Path, metavar="FILE.zip")


def run(args: argparse.Namespace) -> int:
    if not may_replace(args.file):
        raise UsageError(f"{args.file} exists, and is not a report.", "Give a new name, such as report.zip.")
    with progress("Making the report"):
        report = gather(args.config)
        report.write(args.file)
    for note in report.missing:
        print(f"Left out: {report.secrets.hide(note)}")
    traces = sum(name.startswith("traces/") for name in report.members)
    print(f"Wrote {args.file}, with {count(traces, 'trace')}. Attach it to your bug report.")
    print("It holds no password or token. It does hold paths, and your broker's name and user.")
    return 0
