"""What people wait for, in this tree and in the last release. Each function takes one of them, as its `bin` folder."""

import os
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import median

from benchmarks import phones, slow_machine
from benchmarks.contenders import TIRELESS, MqttIo, Ours, Released
from benchmarks.footprint import cpu_seconds
from benchmarks.pages import Pages
from tests.support.process import Site
from tests.support.waiting import eventually

COMMANDS = ("stop", "hit", "status")
BARE_PYTHON = "import argparse, json, socket, tomllib"
ALL_BLANKS = "odds.weights = { 0 = 1 }"  # so that a hit is answered at once


@contextmanager
def simulated(programs, settings):
    with (
        tempfile.TemporaryDirectory(prefix="launcher-") as folder,
        closing(Site(Path(folder), [programs / "launcher"])) as site,
    ):
        site.configure(settings).start()
        yield site


def cpu_of(command):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert not status, command
    return usage.ru_utime + usage.ru_stime


def command_cpu(programs, rounds):
    """Each command's, as a multiple of a bare Python's."""
    with simulated(programs, ALL_BLANKS) as site:
        found = defaultdict(list)
        for name in COMMANDS * rounds:
            bare = cpu_of([programs / "python", "-c", BARE_PYTHON])
            found[name].append(cpu_of([programs / "launcher", name, "--config", site.config]) / bare)
    return {name: median(ratios) for name, ratios in found.items()}


def starts(broker, rounds):
    """The seconds to the first answer of the release, this tree and mqtt-io, which take turns."""
    found = defaultdict(list)
    for kind in (Released, Ours, MqttIo) * rounds:
        with kind(broker) as contender:
            found[kind].append(contender.start())
    return [median(seconds) for seconds in found.values()]


def dealing_hands(programs, page_count, hands):
    """The bytes sent to each page, and the table's CPU time, for each hand of seven that the table deals."""
    with simulated(programs, TIRELESS) as site:
        table, url = slow_machine.start_table(site)
        line = site.wire()
        line.ask("set events=off")

        def waits_for_a_press(cards_so_far):
            status = line.ask({"cmd": "status"})
            return status["state"] == "waiting" and status["total_cards"] >= cards_so_far

        with Pages(url, page_count) as pages:
            eventually(lambda: pages.state()["launcher"]["state"] == "ready")
            pages.begin_match(slow_machine.PLAYERS, dealt=False)
            pages.tap("deal")
            marks = []
            for hand in range(hands + 2):  # the first one warms the table up, and the last is not dealt
                eventually(lambda hand=hand: waits_for_a_press(7 * hand))
                time.sleep(0.1)
                marks.append((pages.bytes[0], cpu_seconds(table.pid)))
                if hand <= hands:
                    line.ask("sim press")
    return [(last - first) / hands for first, last in zip(marks[1], marks[-1], strict=True)]


def on_the_slow_core(programs, deals, rounds):
    """The run of deals, and the seconds for a first load, a later load and a tap."""
    with slow_machine.running(programs) as machine:
        run = machine.deal(deals)
        with Pages(machine.url, slow_machine.PAGES - 2) as others, phones.phones_at(machine.url) as new_phone:
            others.begin_match(4)
            taps = phones.tap_times(new_phone, others, rounds)
            first, later = phones.load_times(new_phone, rounds)
    return run, median(first), median(later), median(taps)
