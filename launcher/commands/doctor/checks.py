"""Runs every check in turn, and leaves out those that an earlier failure makes pointless."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from launcher import __version__
from launcher.client import Launcher, LauncherError, Status
from launcher.commands.doctor import link_checks, pin_checks, sound_checks, system_checks, wifi_checks
from launcher.commands.doctor.findings import SEE_THE_DOCS, Finding, hidden_device
from launcher.commands.shared import service
from launcher.config import Config
from launcher.config.paths import SYSTEM_SOCKET, socket_candidates
from launcher.daemon.pins import PinError
from launcher.daemon.pins.backends import open_factory
from launcher.daemon.trace.reader import BadTrace, Trace
from launcher.protocol.codes import State
from launcher.protocol.cures import CHECK_POWER, FAULTS

Confirm = Callable[[str], bool]
STATE_CURES: dict[str, str] = {
    State.JAM: f"{FAULTS[State.JAM].message} {CHECK_POWER}",
    State.EMPTY: f"{FAULTS[State.EMPTY].message} {CHECK_POWER}",
    State.LID_OPEN: FAULTS[State.LID_OPEN].message,
}


def examine(
    path: Path, config: Config, daemon_url: str | None, *, sim: bool, confirm: Confirm | None
) -> Iterator[Finding]:
    """`daemon_url` is where a daemon listens, if one does. With no `confirm`, the service is never paused."""
    for_service = service.owns(path)
    unnamed = for_service and not sim and service.awaits_setup()
    if unnamed:
        yield Finding("config", "fail", f"{path} names no pins yet.", "Run: launcher setup")
    elif os.path.exists(path):
        yield Finding("config", "ok", f"{path} is valid.")
    else:
        message = f"There is no {path}, so the defaults apply."
        yield (
            Finding("config", "ok", message)
            if sim
            else Finding("config", "warn", message, "Run: launcher setup")
        )
    yield from (Finding("config", "warn", warning, SEE_THE_DOCS) for warning in config.warnings())

    daemon, status = _daemon(daemon_url, config)
    has_pins = daemon_url is not None and not (status and status.simulated)
    if sim:
        from launcher.sim.simulator import Simulator

        yield Finding("chip", "skip", "The pins are simulated.")
        yield from pin_checks.sensors_at_rest(Simulator(config).factory, config)
    elif hidden := hidden_device("chip"):
        yield hidden
    else:
        lines = list(pin_checks.chip_and_lines(config, daemon_runs=has_pins))
        yield from lines
        if unnamed or any(finding.status == "fail" for finding in lines):
            yield Finding("sensors", "skip", "Not read until the above is mended.")
        else:
            by_service = daemon_url == f"unix://{SYSTEM_SOCKET}" or for_service
            yield from _sensors(config, has_pins, confirm if by_service else None)
    yield link_checks.serial_port(config, for_service=for_service and not sim, daemon_url=daemon_url)
    yield link_checks.broker_login(config, daemon_runs=daemon_url is not None)
    if not sim:
        yield from system_checks.services(config if for_service else None)
    yield from daemon
    yield from sound_checks.sound(config, for_service=for_service and not sim)
    if not sim:
        yield from wifi_checks.wifi()
        yield system_checks.power()


def _daemon(url: str | None, config: Config) -> tuple[list[Finding], Status | None]:
    """What a running daemon says of itself."""
    if url is None:
        return [Finding("daemon", "skip", "None is running.")], None
    try:
        with Launcher.connect(url, timeout=3) as launcher:
            status = launcher.status()
    except LauncherError as problem:
        return [Finding("daemon", "fail", problem.message, SEE_THE_DOCS)], None
    simulated = ", on a simulated mechanism" * status.simulated
    answers, cure = f"It answers{simulated}. Its state is {status.state}.", STATE_CURES.get(status.state)
    found = [Finding("daemon", "warn", answers, cure) if cure else Finding("daemon", "ok", answers)]
    if not _runs_with(config):
        message = "It runs with other settings than this config has."
        cure = "It reads its config only at start. For the service, run: systemctl restart launcher"
        found.append(Finding("daemon", "warn", message, cure))
    found += [
        Finding("daemon", "warn", text, SEE_THE_DOCS)
        for text in status.warnings
        if text not in config.warnings()
    ]
    if status.version != __version__:
        message = f"It is version {status.version}, and this command is {__version__}."
        found.append(Finding("daemon", "warn", message, "Restart it, or install this version."))
    return found, status


def _runs_with(config: Config) -> bool:
    """Only a trace tells the daemon's settings, so before its first launch they pass for right."""
    for socket in socket_candidates(config):
        with suppress(OSError, BadTrace):
            trace, ours = Trace.fetch(socket), config.settings()
            # A request may have chosen other odds since, and a simulator adds a lid.
            return (
                not trace or replace(trace.start.settings, profile=ours.profile, has_lid=ours.has_lid) == ours
            )
    return True


def _sensors(config: Config, taken: bool, confirm: Confirm | None) -> list[Finding]:
    found = []
    try:
        with ExitStack() as stack:
            if taken:
                if not (confirm and service.running()):
                    how = "Stop it, or run this in a terminal to pause the service."
                    return [Finding("sensors", "skip", f"The daemon has their pins. {how}")]
                if not confirm(f"Pause {service.UNIT} for a moment, to read the sensors?"):
                    return [Finding("sensors", "skip", "The service has their pins.")]
                stack.enter_context(service.paused(lambda _: True))
            found += pin_checks.sensors_at_rest(open_factory(config.gpio), config)
    except PinError as problem:
        found.append(Finding.of("sensors", "fail", problem))
    return found
