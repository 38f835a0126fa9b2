"""Where exact counting ends: one figure at a time goes past its range. Simulated, seeded, in virtual time."""

import sys
from collections import Counter
from dataclasses import replace
from random import Random

from benchmarks.counting import deal, rig_of
from tests.support.builds import random_build

BUILDS, DEALS = 20, 10
CURVES = {
    "inexact": ("not the wanted number", "o-C0"),
    "uncertain": ("uncertain", "s--C1"),
    "misreported": ("wrong, with no uncertain", "x-C3"),
}


def build_at(seed, speed=25, delay=2, chatter=1):
    """A motor from the whole range, with this speed in cards a second, and this delay and chatter in ms."""
    rng = Random(seed)
    build = random_build(rng)
    mechanism = replace(build.mechanism, speed=speed, shadow=rng.uniform(0.5, 0.7), chatter=chatter / 1000)
    return replace(build, mechanism=mechanism, tired=0, hearing=delay / 2000, driving=delay / 2000)


# The argument of build_at, its unit, the values to try, and the range that it is designed for.
PANELS = (
    ("speed", "cards a second", (5, 10, 20, 30, 35, 40, 45, 50, 60, 70, 80, 100, 120), (5, 35)),
    ("delay", "ms of the controller's delay", (0, 10, 20, 30, 40, 50, 60, 80, 100), (0, 10)),
    ("chatter", "ms of chatter", (0, 2, 4, 5, 6, 7, 8, 10, 12, 15), (0, 5)),
)


def shares(**figure):
    faults = Counter()
    for seed in range(BUILDS):
        build = build_at(seed, **figure)
        rig, rng = rig_of(build, {"sim": {"cards": 10**6}}, seed), Random(seed)
        for _ in range(DEALS):
            faults += deal(rig, build, rng.randint(1, 8)).faults
    return {fault: faults[fault] / (BUILDS * DEALS) for fault in CURVES}


def plot(path):
    """Save the plot, and return a line about each curve."""
    from matplotlib.figure import Figure
    from matplotlib.ticker import PercentFormatter

    figure = Figure(figsize=(10, 3.8), layout="constrained")
    lines = []
    for axes, (name, unit, xs, designed) in zip(figure.subplots(1, 3, sharey=True), PANELS, strict=True):
        axes.axvspan(*designed, color="0.92", label="the range it is designed for")
        found = [shares(**{name: x}) for x in xs]
        for fault, (label, style) in CURVES.items():
            axes.plot(xs, [each[fault] for each in found], style, label=label, markersize=4)
            points = ", ".join(
                f"{x}: {each[fault]:.1%}" for x, each in zip(xs, found, strict=True) if each[fault]
            )
            lines.append(f"By {unit}, {label}: {points or 'none'}")
        axes.set(xlabel=unit)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    figure.axes[0].set(ylabel="share of deals")
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4, frameon=False
    )
    figure.savefig(path, dpi=100)
    return lines


if __name__ == "__main__":
    print(*plot(sys.argv[1]), sep="\n")
