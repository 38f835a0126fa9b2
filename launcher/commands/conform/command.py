import argparse
import sys
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit

from launcher.client.link import START_ADVICE, link_for
from launcher.client.url import MqttAddress, read_url
from launcher.commands.conform import runner
from launcher.commands.conform.junit import to_junit
from launcher.commands.conform.launch_checks import MOST_CARDS
from launcher.commands.conform.probe import Probe
from launcher.commands.conform.runner import Verdict
from launcher.commands.shared.arguments import whole_number
from launcher.commands.shared.connection import add_url, launcher_url
from launcher.commands.shared.prompter import Prompter
from launcher.common.errors import CurableError, UsageError
from launcher.common.interrupts import interrupt_on_signals
from launcher.protocol.codes import State
from launcher.protocol.versions import needs_upgrade, upgrade_advice

SOURCES = {"unix": "socket", "serial": "serial", "mqtt": "mqtt", "mqtts": "mqtt"}
LABELS = {"passed": "ok", "failed": "FAIL", "error": "ERROR", "skipped": "skip"}


class NoLauncher(CurableError):
    """Nothing answers at the URL."""

    exit_status = 3


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument("--yes", "-y", action="store_true", help="move cards without asking")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the results as JUnit XML")
    parser.add_argument(
        "--timeout", type=whole_number(1, 600), default=5, metavar="S", help="for each reply (default 5)"
    )


def run(args: argparse.Namespace) -> int:
    url = launcher_url(args)
    try:
        link = link_for(url)
    except ValueError as problem:
        raise UsageError(f"--url: {problem}") from None
    probe = Probe(link, SOURCES[urlsplit(url.strip()).scheme], args.timeout, _tell)
    if isinstance(address := read_url(url), MqttAddress):
        probe.broker = address
    verdicts: list[Verdict] = []
    about: dict[str, object] = {"launcher": link.name}

    def report(*more: Verdict) -> None:
        if args.junit:
            _write(args.junit, to_junit([*verdicts, *more], probe.source, about))

    # Before anything moves: a bad path shows now, and no run that is cut short leaves a green report.
    unfinished = Verdict("the_run_finishes", "error", "The run was cut short.")
    report(unfinished)
    interrupt_on_signals()
    try:
        status = probe.open()
    except OSError as problem:
        cause = f"No launcher at {link.name} ({problem.strerror or problem})."
        report(Verdict("the_launcher_answers", "error", cause))
        raise NoLauncher(cause, START_ADVICE) from None
    with closing(probe):
        about |= {"version": status["version"], "simulated": probe.simulated}
        if isinstance(version := status["version"], str) and needs_upgrade(version):
            report(Verdict("the_launcher_is_up_to_date", "error", upgrade_advice(version)))
            raise CurableError(upgrade_advice(version))
        if status["state"] in (State.LAUNCHING, State.WAITING):
            raise CurableError("The launcher is busy with a job. Wait for it to end, or run launcher stop.")
        print(f"Checking the {'simulated ' * probe.simulated}launcher at {link.name}", flush=True)
        for verdict in runner.run(probe, consent=args.yes or _consents()):
            verdicts.append(verdict)
            line = f"{LABELS[verdict.outcome]:6}{verdict.name.replace('_', ' ')}"
            print(f"{line}: {verdict.detail}" if verdict.detail else line, flush=True)
            report(unfinished)
    report()
    counts = Counter(verdict.outcome for verdict in verdicts)
    errors = f", {counts['error']} could not run" * bool(counts["error"])
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped{errors}.")
    return 1 if counts["failed"] or counts["error"] else 0


def _consents() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    _tell(f"Some checks launch cards, up to {MOST_CARDS} in all. Load the hopper and stand clear.")
    return Prompter(screen=sys.stderr).offer("Launch them?")


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _write(path: Path, xml: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(xml)
    except OSError as problem:
        raise UsageError(f"Can't write {path}: {problem.strerror}. Give --junit another path.") from None
