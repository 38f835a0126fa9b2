"""How exact the count is on each kind of feed, never calibrated, after ten launches and a restart.

Simulated, seeded and in virtual time. Run: python -m benchmarks.counting [BUILDS]
To measure another release, run this file with that release's Python: python benchmarks/counting.py [BUILDS]
"""

import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import NamedTuple

from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.roller import DECK
from launcher.sim.trajectory import Trajectory
from launcher.testing import Rig
from tests.support import builds

BUILDS, LESSONS, DEALS = 500, 10, 20  # deals on each build, of 1 to 8 cards, before the restart and after it
FIRST_SEED = 30_000  # the counting's constants were chosen on builds below this
FEWEST_LEFT = 25  # cards, before somebody reloads


class Row(NamedTuple):
    feed: builds.Feed
    h_bridge: bool


def slipping(mechanism, rng):
    return replace(builds.slipping(mechanism, rng), slip=0.2)


def slipping_and_missing(mechanism, rng):
    return replace(slipping(mechanism, rng), misses=0.2)


def worn(mechanism, _rng):
    return replace(mechanism, spread=0, slip=0.15, pairs=0.03, misses=0.2)


ROWS = {
    "Steady or uneven": Row(builds.uneven, True),
    "The same, with one transistor": Row(builds.uneven, False),
    "Slip with a sigma of 0.2": Row(slipping, True),
    "The same, with 20% missed pick-ups": Row(slipping_and_missing, True),
    "4% pairs, with a sigma of 0.05": Row(builds.with_pairs, True),
    "Worn: 3% pairs, a sigma of 0.15, 20% missed pick-ups": Row(worn, True),
}


@dataclass
class Score:
    faults: Counter = field(default_factory=Counter)  # how many deals had each
    pairs: list = field(default_factory=list)  # each one's length, and whether it counted as two

    def __add__(self, other):
        return Score(self.faults + other.faults, self.pairs + other.pairs)

    def share(self, fault):
        return self.faults[fault] / self.faults["deals"]

    def counted_as_two(self, shortest, longest=2.0):
        counted = [two for length, two in self.pairs if shortest <= length < longest]
        return sum(counted) / len(counted)


def rig_of(build, config, seed):
    rig = Rig(config, build.mechanism, seed)
    rig.tire_cells(build.tired)
    rig.lag(hearing=build.hearing, driving=build.driving, jitter=build.jitter)
    return rig


def deal(rig, build, wanted):
    """Score one deal against the mechanism's own count."""
    roller = rig._sim.roller
    if roller.hopper < FEWEST_LEFT:
        rig.load(DECK, tell=False)
    before, asked_at, stack = rig.cards_out, rig.now, [roller.card(n) for n in range(FEWEST_LEFT)]
    full_power = Trajectory(build.mechanism, MotorState.FORWARD, 1 - build.tired, 0)
    earliest = asked_at + build.driving + full_power.time_to(roller.distance_to(wanted))
    reply, replied_at = rig.ask(f"deal {wanted}"), rig.now
    rig.wait(0.6)
    out, uncertain = rig.cards_out - before, "uncertain" in reply
    found = {
        "deals": True,
        "misreported": reply["cards"] != out and not uncertain,
        "uncertain": uncertain,
        "inexact": out != wanted,
        "failed": reply["type"] != "ok",
        "replied while moving": roller.rested_at > replied_at,
        "late card": roller.last_card_at > earliest + 0.05,
        "late reply": replied_at > roller.rested_at + 0.15,
    }
    gone = stack[: next((n for n, card in enumerate(stack) if card is roller.card()), 0)]
    pairs = [card.longer for card in gone if card.sheets == 2]
    # With several pairs in one deal, the reply can't tell which of them was missed.
    scored = [(pairs[0], reply["cards"] >= out)] if len(pairs) == 1 else []
    return Score(Counter(name for name, happened in found.items() if happened), scored)


def score_build(row, seed, deals=DEALS):
    rng = Random(seed)
    build = builds.random_build(rng, row.feed)
    rig = rig_of(build, {"motor": {} if row.h_bridge else {"backward": False}}, seed + 10**6)
    for _ in range(LESSONS):
        deal(rig, build, rng.randint(1, 8))
    rig.restart()
    controller, spent = rig._machine.controller, Counter()
    handle = controller.handle

    def timed(given, now):
        began = time.thread_time()
        outputs = handle(given, now)
        spent["seconds"] += time.thread_time() - began
        return outputs

    controller.handle = timed
    scores = [deal(rig, build, rng.randint(1, 8)) for _ in range(deals)]
    spent["uncertain later"] = sum(score.faults["uncertain"] for score in scores[deals // 2 :])
    return sum(scores, Score(spent))


def plot_pairs(score, path):
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    starts = [1.05 + 0.05 * n for n in range(17)]
    figure = Figure(figsize=(6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot([at + 0.025 for at in starts], [score.counted_as_two(at, at + 0.05) for at in starts], "o-")
    axes.set(xlabel="a pair's shadow, times the usual", ylabel="counted as two", ylim=(-0.03, 1.03))
    axes.set_title(f"{len(score.pairs):,} simulated pairs, in a feed with a spread of 5%", fontsize=10)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(color="0.9")
    figure.savefig(path, dpi=100)


def main(count=BUILDS, plot=None):
    print(f"{count} builds a row, {DEALS} deals on each.\n")
    columns = "Wrong with no `uncertain`", "`uncertain`", "The same, in the later half", "The wanted number"
    print(f"| Feed | {' | '.join(columns)} | Reply within 150 ms of rest | CPU a launch |\n{'|---' * 7}|")
    scores, seeds = {}, range(FIRST_SEED, FIRST_SEED + count)
    with ProcessPoolExecutor() as pool:
        for name, row in ROWS.items():
            score = scores[row] = sum(pool.map(partial(score_build, row), seeds, chunksize=5), Score())
            share = score.share
            shares = share("misreported"), share("uncertain"), 2 * share("uncertain later")
            cells = [f"{each:.1%}" for each in (*shares, 1 - share("inexact"), 1 - share("late reply"))]
            print(f"| {name} | {' | '.join(cells)} | {1000 * share('seconds'):.1f} ms |", flush=True)
    score = scores[Row(builds.with_pairs, True)]
    print(
        f"\nPairs of 1.3 times the usual shadow or longer that counted as two: {score.counted_as_two(1.3):.1%}."
    )
    for fault in ("failed", "replied while moving"):
        print(f"In all, {fault}: {sum(scores.values(), Score()).faults[fault]}.")
    if plot:
        plot_pairs(score, plot)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), *sys.argv[2:])
