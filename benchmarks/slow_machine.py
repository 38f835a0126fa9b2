"""Counting on a slow machine: the daemon, its guard and the table share one core, each under qemu-user.

The mechanism and the phones stay in this process, on the other cores, as they are no part of a Pi's work.
"""

import math
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from benchmarks.contenders import CACHE, OURS, TIRELESS, wire_up
from benchmarks.footprint import cpu_seconds
from benchmarks.pages import Pages
from launcher.commands.install.installer import shipped
from launcher.commands.shared.service import TABLE_UNIT, UNIT
from launcher.config.paths import is_listening
from launcher.testing import Mechanism
from tests.support.process import Site
from tests.support.waiting import eventually

# The heaviest motor, the weakest brake, the least friction, the most chatter and the most uneven cards of the range.
HEAVY = Mechanism(speed=30, shadow=0.62, spin_up=0.11, braking=0.065, coast=0.5, spread=0.08, chatter=0.005)
SPEED, PAGES, PLAYERS = 0.6, 10, 10
*OTHER_CORES, SLOW_CORE = sorted(os.sched_getaffinity(0))
NICE_STEP = 1.25  # each step of nice divides a share of the processor by this: sched(7)
# Prints the CPU time of the daemon's own kind of work. The first deals also pay for translating the interpreter.
YARDSTICK = """
import time
from launcher.testing import Rig
rig = Rig({"sim": {"cards": 1000}}, seed=1)
for deals in (3, 10):
    began = time.process_time()
    for _ in range(deals):
        rig.ask("deal 5")
print(time.process_time() - began)
"""


@dataclass
class Run:
    deals: int
    misreported: int = 0  # `cards` was wrong, with no `uncertain`
    inexact: int = 0
    uncertain: int = 0
    failed: int = 0
    # Shares of the core. They add up to far less than 1 if the host was busy.
    cpu: dict[str, float] = field(default_factory=dict)
    updates: float = 0.0  # a second, on the page that got the fewest


def slow_python(programs):
    return [*_pinned(), f"qemu-{platform.machine()}", programs / "python"]


def slowdown():
    """How many times slower the slow core is. It also checks that the core is shared as the units would have it."""
    advantage = _advantage(_pinned())
    assert advantage >= 5, (
        f"The daemon gets only {advantage:.1f} times the page's share here, unlike in its unit."
    )
    return _yardstick(slow_python(OURS)) / _yardstick([*_pinned(), OURS / "python"])


@contextmanager
def off_the_slow_core():
    """The threads and the programs that start meanwhile inherit it."""
    os.sched_setaffinity(0, OTHER_CORES)
    try:
        yield
    finally:
        os.sched_setaffinity(0, [*OTHER_CORES, SLOW_CORE])


@contextmanager
def running(programs):
    """A calibrated daemon and its table, from this `bin` folder."""
    with (
        off_the_slow_core(),
        tempfile.TemporaryDirectory(prefix="launcher-") as folder,
        tempfile.TemporaryDirectory(dir=CACHE) as state,
        closing(Site(Path(folder), [*slow_python(programs), "-m", "launcher"])) as site,
    ):
        site.state.symlink_to(state)
        wire_up(site, f"{TIRELESS}\n[motor]\nspeed = {SPEED}", HEAVY)
        calibrate = site.spawn("calibrate", "--yes", stdout=subprocess.PIPE)
        said = calibrate.communicate()[0]
        assert calibrate.returncode == 0, said
        start_daemon(site)
        yield SlowMachine(site, *start_table(site))


@dataclass
class SlowMachine:
    site: Site
    table: subprocess.Popen
    url: str

    def deal(self, deals):
        site, found = self.site, Run(deals)
        with Pages(self.url, PAGES) as pages:
            pages.begin_match(PLAYERS)
            pids = {"daemon": site.daemon.pid, "guard": site.guard, "table": self.table.pid}
            began, idled, seen = time.monotonic(), _idle_seconds(SLOW_CORE), pages.updates[:]
            used = {pid: cpu_seconds(pid) for pid in pids.values()}
            _deal(site, found)
            seconds = time.monotonic() - began
            found.cpu = {name: (cpu_seconds(pid) - used[pid]) / seconds for name, pid in pids.items()}
            found.cpu["idle"] = (_idle_seconds(SLOW_CORE) - idled) / seconds
            found.updates = (
                min(now - before for now, before in zip(pages.updates, seen, strict=True)) / seconds
            )
        for warning in site.status()["warnings"]:
            print(f"The slow machine warns: {warning}", file=sys.stderr)
        return found


def _pinned():
    assert OTHER_CORES, "The slow machine needs two cores: one for itself, and one for the mechanism."
    return ["taskset", "--cpu-list", str(SLOW_CORE)]


def as_its_unit(unit):
    """Popen's options for a session of its own, with the share that CPUWeight= gives it beside the daemon.

    A control group would need root. Where the kernel shares by session, the session's nice counts, and elsewhere the
    process's, so both are set.
    """
    daemons, own = (int(re.search(r"CPUWeight=(\d+)", shipped(name))[1]) for name in (UNIT, unit))
    nice = round(math.log(daemons / own, NICE_STEP))

    def yield_to_the_daemon():
        os.nice(nice)
        if nice:
            with suppress(FileNotFoundError):
                Path("/proc/self/autogroup").write_text(str(nice))

    return {"start_new_session": True, "preexec_fn": yield_to_the_daemon}


def _advantage(pinned):
    """The daemon's share of a core that both want, over the page's."""
    spin = [*pinned, "sh", "-c", "while :; do :; done"]
    with ExitStack() as stack:
        rivals = []
        for unit in (UNIT, TABLE_UNIT):
            rivals.append(stack.enter_context(subprocess.Popen(spin, **as_its_unit(unit))))
            stack.callback(rivals[-1].kill)
        time.sleep(3)
        daemon, page = (cpu_seconds(rival.pid) for rival in rivals)
    return daemon / page


def _yardstick(python):
    return float(
        subprocess.run([*python, "-c", YARDSTICK], check=True, stdout=subprocess.PIPE, cwd=CACHE).stdout
    )


def _idle_seconds(core):
    ticks = re.search(rf"^cpu{core} (.*)", Path("/proc/stat").read_text(), re.MULTILINE)[1].split()
    idle, waiting_for_disk = int(ticks[3]), int(ticks[4])
    return (idle + waiting_for_disk) / os.sysconf("SC_CLK_TCK")


def start_daemon(site):
    with (site.folder / "log").open("a") as log:
        site.daemon = site.spawn("run", stderr=log, **as_its_unit(UNIT))
    eventually(lambda: is_listening(site.socket), 120, what=lambda: site.log)


def start_table(site):
    words = ("table", "--listen", "127.0.0.1:0")
    table = site.spawn(*words, stdout=subprocess.PIPE, **as_its_unit(TABLE_UNIT))
    return table, re.search(r"http://\S+", table.stdout.readline())[0]


def _deal(site, found):
    world, line, rng = site.world, site.wire(), Random(1)
    line.ask("set events=off")
    for n in range(found.deals):
        wanted, before = rng.randint(1, 8), world.cards_out
        reply = line.ask({"cmd": "deal", "count": wanted, "id": n})
        time.sleep(rng.uniform(0, 0.05))
        eventually(lambda: not world.do(lambda sim: sim.roller.velocity))  # a card after the reply counts too
        out, uncertain = world.cards_out - before, "uncertain" in reply
        found.misreported += reply.get("cards", 0) != out and not uncertain
        found.inexact += out != wanted
        found.uncertain += uncertain
        found.failed += reply["type"] != "ok"
        if out != wanted or reply.get("cards") != out:
            print(f"deal {wanted} threw {out}: {reply}", file=sys.stderr)
