"""`make bench`: prints the tables of docs/performance.md, and draws its plot."""

import argparse
import os
import platform
import re
import sys
import tempfile
import time
import traceback
from pathlib import Path
from statistics import median, quantiles

from benchmarks import (
    contenders,
    counting,
    flood,
    footprint,
    miscounts,
    rounds,
    slow_machine,
    sound,
    speed,
    wait_rows,
)
from benchmarks.contenders import OURS
from benchmarks.rows import ms, print_row, trials, verdict
from benchmarks.survey import survey
from launcher.daemon.core.counting.beam import SHORTEST_GAP
from tests.support.mosquitto import Mosquitto

HEADING = ("Measure", "card-launcher", "Floor", "mqtt-io", "Target", "")


def p99(samples):
    return quantiles(samples, n=100, method="inclusive")[-1]


def row(measure, ours, floor="", theirs="", target="", met=None):
    print_row(HEADING, measure, ours, floor, theirs, target, verdict(met))


def after_the_gap(brakes):
    """From when the last card's gap had lasted long enough to be believed. A brake ahead of that is left out."""
    late = [seconds - SHORTEST_GAP for seconds in brakes if seconds >= SHORTEST_GAP]
    if len(late) < len(brakes):
        print(
            f"Left out: {len(brakes) - len(late)} of {len(brakes)} brakes that came earlier.", file=sys.stderr
        )
    return late


def latency(broker, scale):
    starts, brakes = speed.side_by_side(broker, trials(200, scale))
    ours, floor, theirs, with_id = (
        median(starts[name]) for name in ("launcher", "floor", "mqtt-io", "with id")
    )
    row(
        "MQTT request to motor pin, median",
        ms(ours),
        ms(floor),
        ms(theirs),
        "no slower than mqtt-io",
        ours <= theirs,
    )
    row("The same with an id", ms(with_id))
    ours, floor = after_the_gap(brakes["launcher"]), brakes["floor"]
    row("Last edge to brake, median", ms(median(ours) + SHORTEST_GAP), ms(median(floor)))
    row("The software's share of that, median", ms(median(ours)), ms(median(floor)))
    row("The same, 99th percentile", ms(p99(ours)), ms(p99(floor)))


def load(broker, scale):
    deals = trials(200, scale)
    for transport in ("the socket", "MQTT"):
        brakes, inexact, misreported, rate = speed.under_load(broker, transport, deals)
        worst = p99(after_the_gap(brakes))
        measure = f"The same under load on {transport} ({rate:,} replies a second)"
        found = f"{ms(worst)}; {inexact} of {deals} deals inexact, {misreported} misreported"
        row(
            measure,
            found,
            "",
            "",
            "5 ms, all exact",
            worst < 0.005 and not (inexact or misreported) and rate >= 1980,
        )


def stop(_broker, scale):
    times = list(flood.stop_times(trials(5, scale)))
    found = f"median {ms(median(times))}, worst {ms(max(times))}"
    row("A `stop` behind 5,000 requests on MQTT", found, "", "", "500 ms", max(times) <= 0.5)


def dealing(broker, scale):
    for cards_a_second in (10, 30):
        shares, replies = speed.deal_seven(broker, cards_a_second, trials(10, scale))
        share, reply = median(shares), median(replies)
        measure, found = (
            f"Deal 7 at {cards_a_second} cards a second",
            f"{share:.3f} times; reply {ms(reply)} after",
        )
        row(measure, found, "", "", "1.05 times the minimum; 250 ms", share <= 1.05 and reply <= 0.25)


def idle(broker, scale):
    shares = footprint.idle(broker, 60 * scale)
    row("Idle CPU", *(f"{share:.3%}" for share in shares.values()), "0.05%", shares["launcher"] <= 0.0005)


def memory(broker, scale):
    sizes = footprint.sizes(broker, trials(3, scale))
    ours, _, theirs = found = [median(samples) for samples in sizes.values()]
    row("Memory (PSS)", *(f"{size:.1f} MiB" for size in found), "1.25 times mqtt-io's", ours <= 1.25 * theirs)


def growth(broker, scale):
    marks = (10000, max(11000, round(100000 * scale)))
    early, late = footprint.growth(broker, marks)
    for name, unit, before, after in zip(("Memory", "Journal"), ("MiB", "KiB"), early, late, strict=True):
        measure = f"{name} after {marks[0]:,} and {marks[1]:,} requests"
        row(measure, f"{before:.1f} and {after:.1f} {unit}", "", "", "within 5%", after <= 1.05 * before)


def sounds(broker, scale):
    cases = ("out of silence", "over another sound")
    for case, samples in zip(cases, sound.latency(trials(20, scale)), strict=True):
        found = f"median {ms(median(samples))}, worst {ms(max(samples))}"
        row(f"Event to sound, {case}", found, "", "", "50 ms", max(samples) <= 0.05)


def slow(_broker, scale):
    slowdown = slow_machine.slowdown()
    with slow_machine.running(OURS) as machine:
        run = machine.deal(trials(500, scale))
    measure = f"{run.deals} deals on a machine {slowdown:.0f} times slower"
    exact = 1 - run.inexact / run.deals
    found = (
        f"{run.misreported} misreported, {exact:.1%} exact, {run.uncertain} uncertain, {run.failed} failed"
    )
    row(measure, found, "", "", "none misreported, 99% exact", not run.misreported and exact >= 0.99)


def plot(_broker, _scale):
    print("", *miscounts.plot(contenders.HERE.parent / "docs/miscounts.png"), sep="\n")


def counts(_broker, scale):
    print()
    counting.main(trials(counting.BUILDS, scale), contenders.HERE.parent / "docs/pairs.png")


def suspense(_broker, scale):
    print()
    rounds.main(trials(rounds.ROUNDS, scale))


TIMED = (latency, load, stop, dealing, idle, memory, sounds, slow)
UNTIMED = (growth, survey, plot, counts, suspense)  # a busy machine makes no difference to these
PARTS = {part.__name__: part for part in (*wait_rows.PARTS, *TIMED, *UNTIMED)}
GROUPS = {"waits": wait_rows.PARTS, "timed": TIMED, "untimed": UNTIMED}


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*PARTS, *GROUPS], default=list(GROUPS))
    parser.add_argument("--scale", type=float, default=1.0, help="0.1 runs a tenth of the trials")
    args = parser.parse_args()
    contenders.install()
    model = re.search(r"^(?:model name|Model)\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    system = f"Linux {platform.release().partition('-')[0]}, Python {platform.python_version()}"
    print(f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores, {system}")
    took, status = {}, 0
    with tempfile.TemporaryDirectory() as folder, Mosquitto(Path(folder)) as broker:
        for part in (part for name in args.only for part in GROUPS.get(name) or [PARTS[name]]):
            began = time.monotonic()
            try:
                part(broker, args.scale)
            except Exception:  # the other parts are still worth having
                traceback.print_exc()
                status = 1
            took[part.__name__] = time.monotonic() - began
    print("\nSeconds:", ", ".join(f"{name} {seconds:.0f}" for name, seconds in took.items()), file=sys.stderr)
    return status


sys.exit(main())
