"""Runs the checks one by one, and puts the launcher's settings back after each."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from launcher.commands.conform import basic_checks, launch_checks
from launcher.commands.conform.message import Message
from launcher.commands.conform.probe import Failed, Inconclusive, Probe, Skipped

Check = Callable[[Probe], None]
Grade = Literal["passed", "failed", "error", "skipped"]

CHECKS: list[Check] = [*basic_checks.CHECKS, *launch_checks.CHECKS]


@dataclass(frozen=True)
class Verdict:
    name: str
    outcome: Grade
    detail: str = ""
    seconds: float = 0.0


def run(probe: Probe, *, consent: bool) -> Iterator[Verdict]:
    no_moving = "" if consent else "It may move cards. Run with --yes."
    gone = False
    checks = CHECKS
    if probe.broker:
        from launcher.commands.conform import mqtt_checks

        checks = [*CHECKS, *mqtt_checks.CHECKS]
    for check in checks:
        if gone:
            yield Verdict(check.__name__, "skipped", "The launcher stopped answering.")
        elif no_moving and check in launch_checks.CHECKS:
            yield Verdict(check.__name__, "skipped", no_moving)
        else:
            try:
                verdict = attempt(probe, check)
            except OSError as problem:
                gone = True
                verdict = Verdict(check.__name__, "error", f"The launcher is gone: {problem}.")
            if verdict.outcome == "error":  # don't grind at a jam
                no_moving = no_moving or "See the error above, then run again."
            yield verdict


def attempt(probe: Probe, check: Check) -> Verdict:
    """Raises OSError if the launcher no longer answers at all."""
    began = time.monotonic()
    outcome: Grade = "passed"
    detail = ""
    before = probe.synchronise()
    try:
        if before["state"] in ("launching", "waiting"):
            raise Inconclusive("Another job is running. Wait for it to end, or stop it.")
        probe.ok("set", events="on")  # an earlier client may have muted this line
        check(probe)
        probe.status()
        if probe.replies:
            raise Failed(f"Nobody asked for this reply: {probe.replies[0]}")
    except Failed as problem:
        outcome, detail = "failed", str(problem)
    except Inconclusive as problem:
        outcome, detail = "error", str(problem)
    except Skipped as reason:
        outcome, detail = "skipped", str(reason)
    finally:  # after Ctrl-C too
        try:
            _put_back(probe, before)
        except Failed as problem:
            if outcome in ("passed", "skipped"):
                outcome, detail = "failed", f"While putting the settings back: {problem}"
    return Verdict(check.__name__, outcome, detail, time.monotonic() - began)


def _put_back(probe: Probe, before: Message) -> None:
    probe.stop_jobs()
    now = probe.synchronise()
    ends = time.monotonic() + 2
    while now["state"] == "launching" != before["state"] and time.monotonic() < ends:  # the roller settles
        time.sleep(0.02)
        now = probe.synchronise()
    if before.flaw or now.flaw:
        return
    probe.ok("set", events="on")
    if now["claimed"] and not before["claimed"]:
        probe.ok("claim 0")
    if changed := {
        key: before[key] for key in ("odds", "volume", "mode", "speed") if now[key] != before[key]
    }:
        probe.ok("set", **changed)
    if probe.simulated:
        forget = before["remaining"] is None and now["remaining"] is not None
        if forget:
            probe.ok("sim open")
        if (forget or now["state"] == "lid_open") and before["state"] != "lid_open":
            probe.ok("sim close")
    elif now["remaining"] is None:  # somebody opened the lid, or the count was wrong
        return
    if before["remaining"] is not None:
        left = before["remaining"] - (now["total_cards"] - before["total_cards"])
        if left >= 0 and left != now["remaining"]:
            probe.ok("load", count=left)
