"""Kills the daemon at random moments of a launch, and repeats each request. Run: python -m benchmarks.kill [KILLS]

The pins are a third party's, in this process, and keep their levels after a kill as a Pi's do.
"""

import os
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.contenders import QUICK, TIRELESS, calibration
from launcher.client import Launcher, LauncherError
from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.journal import database
from tests.support.process import Site
from tests.support.waiting import eventually

CARDS = 5
LAUNCH = 0.33  # a little more than from the request to the reply
WRITE = 0.003  # about from the request to the motor: the narrow window in which a repeat could launch twice


def repeat(site, id):
    with Launcher.connect(site.url) as launcher:
        try:
            return launcher.deal(CARDS, id=id).fields
        except LauncherError as error:
            return error.fields


def motor_off(world, since):
    """Seconds until the motor was no longer driven and until its pins were low, if it was running."""
    eventually(lambda: world.all_low, 2)
    time.sleep(0.1)  # a daemon that takes the pins over finds them low, and then brakes
    if [motor for at, motor in world.motors if at <= since][-1:] != [MotorState.FORWARD]:
        return None
    return world.first(MotorState.BRAKE, MotorState.COAST, after=since) - since, world.motors[-1][0] - since


def show(what, times):
    braked, low = zip(*times, strict=True)
    cells = [f"{median(found) * 1000:.0f} ms; at worst {max(found) * 1000:.0f} ms" for found in (braked, low)]
    print(f"| {what} | {len(times)} | {' | '.join(cells)} |", flush=True)


def kill_and_repeat(site, world, kills, rng):
    outcomes, faults, times, replies = Counter(), Counter(), [], {}
    for n in range(kills):
        id, before, sent = f"kill-{n}", world.cards_out, time.monotonic()
        site.wire().send(f"deal {CARDS} id={id}")
        time.sleep(rng.uniform(0, WRITE if n % 4 == 0 else LAUNCH))
        killed = time.monotonic()
        site.stop(signal.SIGKILL)
        time.sleep(0.1)
        faults["motor left on"] += not world.all_low
        times.append(motor_off(world, killed))
        first, restarted = world.started_since(sent), time.monotonic()
        site.start()
        reply = repeat(site, id)
        out = world.cards_out - before
        faults["double launch"] += (first and world.started_since(restarted)) or out > CARDS
        faults["untrue reply"] += reply["cards"] > out or (reply["type"] == "ok" and reply["cards"] != out)
        replies[id] = reply.get("code"), reply["cards"]
        kept = database.read_memory(site.state / database.NAME)
        outcomes_kept = {ticket.id: ticket.outcome for ticket in kept.tickets}
        on_disk = {id: (each.error and each.error.code, each.cards) for id, each in outcomes_kept.items()}
        total = sum(cards for _, cards in replies.values())
        newest = dict(list(replies.items())[-1000:])
        faults["journal lost"] += on_disk != newest or kept.totals.cards != total
        outcomes[f"{reply.get('code', 'ok')}{', replayed' * reply.get('replayed', False)}"] += 1
    return outcomes, faults, list(filter(None, times))


def strike(site, world, rng, victim, how):
    before = world.cards_out
    site.wire().send("deal 100")
    eventually(lambda: world.cards_out > before)
    pid = site.guard if victim == "guard" else site.daemon.pid
    time.sleep(rng.uniform(0, 0.1))
    struck = time.monotonic()
    os.kill(pid, how)
    times = motor_off(world, struck)
    site.stop(signal.SIGKILL)
    site.start()
    return times


def main(kills=200):
    rng = Random(1)
    with tempfile.TemporaryDirectory(prefix="launcher-") as folder:
        site = Site(Path(folder))
        try:
            world = site.on_outside_pins(TIRELESS + calibration(QUICK), QUICK)
            site.start()
            outcomes, faults, times = kill_and_repeat(site, world, kills, rng)
            print(f"{kills} kills. Faults: {dict(faults)}\nThe repeats were answered: {dict(outcomes)}\n")
            print(
                "| With the motor running | Trials | Not driven after | Pins low after |\n|---|---|---|---|"
            )
            show("The daemon gets SIGKILL", times)
            for victim, how in (
                ("daemon", signal.SIGSTOP),
                ("guard", signal.SIGKILL),
                ("guard", signal.SIGSTOP),
            ):
                show(
                    f"The {victim} gets {how.name}",
                    [strike(site, world, rng, victim, how) for _ in range(max(2, kills // 10))],
                )
        finally:
            site.close()
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
