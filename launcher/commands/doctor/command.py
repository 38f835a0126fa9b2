"""Runs the checks, and prints each finding with its cure."""

import argparse
import json
import os
import sys
from collections.abc import Iterable
from dataclasses import asdict

from launcher import config as configs
from launcher.commands.doctor.checks import examine
from launcher.commands.doctor.findings import Finding
from launcher.commands.shared.arguments import rehearsed_config
from launcher.commands.shared.connection import local_url
from launcher.commands.shared.prompter import Prompter
from launcher.commands.shared.service import config_path
from launcher.commands.shared.terminal import owns_terminal, wrapped
from launcher.common.text import masked
from launcher.config import ConfigError
from launcher.config.paths import SYSTEM_CONFIG, listening_socket
from launcher.daemon.pins.backends import check_backend


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sim", action="store_true", help="check a simulated mechanism instead of the pins")
    parser.add_argument("--json", action="store_true", help="print JSON, and ask nothing")


def run(args: argparse.Namespace) -> int:
    named = args.config or os.environ.get("LAUNCHER_CONFIG")
    path = rehearsed_config(args) or config_path(args.config)
    findings: Iterable[Finding]
    try:
        config = configs.load(path if named or os.path.lexists(path) else None)
        if not args.sim:
            check_backend(config.gpio.backend)
    except ConfigError as problem:
        findings, failure = [Finding.of("config", "fail", problem)], 2
        if path == SYSTEM_CONFIG and path.exists() and not os.access(path, os.R_OK):
            findings, failure = [Finding.of("permissions", "fail", problem)], 1
    else:
        url = local_url(config) if listening_socket(config) else None
        confirm = Prompter().offer if owns_terminal() and not args.json else None
        findings, failure = examine(path, config, url, sim=args.sim, confirm=confirm), 1
    seen = []
    for finding in findings:
        seen.append(finding)
        if not args.json:
            _show(finding)
    failed = sum(finding.status == "fail" for finding in seen)
    if args.json:
        print(json.dumps({"ok": not failed, "config": str(path), "checks": list(map(asdict, seen))}))
    else:
        print(f"\n{failed or 'No'} check{'s' * (failed > 1)} failed.")
    return failure if failed else 0


def _show(finding: Finding) -> None:
    status = finding.status.upper() if finding.status in ("fail", "warn") else finding.status
    print(wrapped(masked(finding.message, " "), f"{status:4}  {finding.check:11}  "))
    if finding.cure:
        print(wrapped(masked(finding.cure, " "), " " * 19))
    sys.stdout.flush()
