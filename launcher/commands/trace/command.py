"""Picks a trace, prints and draws it, and says whether its replay agrees."""

import argparse
import io
import os
import shutil
import sys
import time
from pathlib import Path

from launcher import __version__
from launcher.commands.shared.arguments import load_config
from launcher.commands.shared.past_launches import kept_faults, last_launches
from launcher.commands.shared.progress import progress
from launcher.commands.shared.state_folder import find_state
from launcher.commands.trace.timeline import Line, Timeline
from launcher.common import waveform
from launcher.common.collector import lasting_objects
from launcher.common.errors import CurableError, UsageError
from launcher.common.text import escaped
from launcher.daemon.trace.folder import TraceFolder
from launcher.daemon.trace.format import FORMAT
from launcher.daemon.trace.reader import Trace
from launcher.protocol.render import to_words

UNSAVED = (
    "A newer fault went unsaved: check the disk's space and permissions. "
    "For the newest launches, run: launcher trace --launch"
)
DRAWN = 5  # launches
MARGIN = 0.05  # the seconds that a waveform shows on each side of its launch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    which = parser.add_mutually_exclusive_group()
    which.add_argument("file", type=Path, nargs="?", metavar="FILE")
    which.add_argument(
        "--last", action="store_true", help="the newest kept fault, or else the newest launch (the default)"
    )
    which.add_argument("--launch", action="store_true", help="the newest launch, even if a fault is kept")
    parser.add_argument(
        "--sim", action="store_true", help="the simulator's, also where a real launcher has run"
    )
    parser.add_argument("--quiet", action="store_true", help="print the differences and the verdict only")
    parser.add_argument(
        "--vcd", type=Path, metavar="FILE", help="also write the pins, for PulseView or GTKWave"
    )
    parser.add_argument("--save", type=Path, metavar="FILE", help="also write a copy of the trace")


def run(args: argparse.Namespace) -> int:
    if args.file and args.config:
        print("launcher: --config has no effect here: a trace holds its own settings.", file=sys.stderr)
    trace, unsaved = (Trace.open(args.file), False) if args.file else _newest(args)
    timeline = Timeline(trace)
    notes = _export(args, timeline)  # first, as a pager that is closed early ends the command
    if not args.quiet:
        earlier = 0 if args.file else timeline.before_fault
        _show(timeline.lines[earlier:], timeline)
        _draw(timeline)
        _say(f"This is {trace.name}.")
        if earlier:
            print(f"To see the {earlier} lines before the faulty job too, give that file to launcher trace.")
    for note in notes + [UNSAVED] * unsaved:
        _say(note)
    return _replay(timeline)


def _newest(args: argparse.Namespace) -> tuple[Trace, bool]:
    """Also whether a fault that should be there instead went unsaved."""
    config, simulated = load_config(args), args.sim or None
    state, launches, unreadable = find_state(config, simulated=simulated), None, None
    try:  # first: a daemon answers only once it has written any fault that it was about to keep
        launches = last_launches(config, simulated=simulated)
    except CurableError as problem:
        unreadable = problem
    unsaved = not args.launch and (
        os.path.exists(TraceFolder(state).unsaved) or bool(launches and launches.unsaved)
    )
    if not args.launch and (faults := kept_faults(state)):
        return Trace.open(faults[-1].path), unsaved
    if launches:
        return launches, unsaved
    if unsaved:
        raise CurableError("The last fault went unsaved.", "Check the disk's space and permissions.")
    raise unreadable or CurableError(
        "There is no trace yet.", "Make a launch, as with launcher deal 3, and try again."
    )


def _export(args: argparse.Namespace, timeline: Timeline) -> list[str]:
    notes = []
    if args.save:
        _write(args.save, timeline.trace.data, timeline)
        notes.append(f"Saved a copy as {args.save}.")
    if args.vcd:
        from launcher.commands.trace.vcd_export import NOTE, write_vcd

        text = io.StringIO()
        shortened = write_vcd(
            text, timeline.pins(), timeline.end, _date(timeline, timeline.start) or "unknown"
        )
        _write(args.vcd, text.getvalue().encode(), timeline)
        notes.append(f"Wrote the pins to {args.vcd}. {NOTE * shortened}".rstrip())
    return notes


def _write(path: Path, data: bytes, timeline: Timeline) -> None:
    """All or nothing. Unlike `write_atomically`, it also works on Windows, and into a pipe."""
    source, real = Path(timeline.trace.name), Path(os.path.realpath(path))
    draft = real.parent / f".{real.name}.{os.getpid()}"
    try:
        if path.exists() and source.exists() and path.samefile(source):
            raise UsageError(f"{path} is the trace itself.", "Give another name.")
        if path.exists() and not path.is_file():
            path.write_bytes(data)
            return
        try:
            draft.write_bytes(data)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as problem:
        raise CurableError(f"Can't write {path}: {problem.strerror}.", "Give another path.") from None


def _show(lines: list[Line], timeline: Timeline) -> None:
    for line in lines:
        _say(f"{line.at - timeline.start:10.4f}  {line.text}")


def _draw(timeline: Timeline) -> None:
    """The last launch, and the newest that went wrong before it."""
    pins, width = timeline.pins(), shutil.get_terminal_size().columns
    drawn = [launch for launch in timeline.launches[:-1] if launch.went_wrong] + timeline.launches[-1:]
    for launch in drawn[-DRAWN:]:
        outcome = to_words(launch.outcome) if launch.outcome else "an unfinished launch"
        print()
        _say(f"{_date(timeline, launch.start)}  {outcome}".strip())
        start, end = launch.start - MARGIN, launch.end + MARGIN
        # Nothing changed between the trace's header and its first step.
        since_start = {pin: [(min(start, at), level), *rest] for pin, ((at, level), *rest) in pins.items()}
        print(*waveform.draw(since_start, start, end, width=width, zero=timeline.start), sep="\n")
    print(f"{waveform.LEGEND}\n" if drawn else "")


def _replay(timeline: Timeline) -> int:
    trace = timeline.trace
    if trace.cut:
        print("The recording ends early: it was full, or the daemon was killed.")
    if (trace.format, trace.version) != (FORMAT, __version__):
        _say(
            f"Another release ({trace.version}) recorded these {len(trace.steps)} steps: shown, but not replayed."
        )
        return 0
    sys.stdout.flush()
    with progress("Replaying it"):
        with lasting_objects():  # only now, so that a person reads the record while the simulator loads
            from launcher.commands.trace.replay_check import differences
            from launcher.testing.replay import what_is_missing

        found = [] if (missing := what_is_missing(trace)) else differences(trace)
    if missing:
        print(f"The trace {missing}: shown, but not replayed.")
        return 0
    if found:
        _show(found, timeline)
        print("The replay differs from the record. It begins as after a restart, so this need not be a bug.")
        return 1
    launches = sum(len(step.launches) for step in trace.steps)
    print(f"The replay matches the record in all its counts and errors. Launches compared: {launches}.")
    return 0


def _date(timeline: Timeline, at: float) -> str:
    epoch = timeline.trace.epoch
    return "" if epoch is None else time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(epoch + at))


def _say(text: str) -> None:
    """A stranger's trace must not reach the terminal's controls."""
    print(escaped(text))
