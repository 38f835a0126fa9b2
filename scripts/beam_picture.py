"""Draws docs/beam.png: the beam and the motor in one simulated deal, with a pair and a missed card."""

from itertools import pairwise
from pathlib import Path

from matplotlib.figure import Figure

from launcher.daemon.core.counting.beam import Beam
from launcher.daemon.core.pin_changes import Edge
from launcher.testing import Mechanism, Rig

PATH = Path(__file__).parents[1] / "docs/beam.png"
MECHANISM = Mechanism(speed=10, shadow=0.5, chatter=0.004, misses=0.1)
SEED = 0  # one for which the roller misses once
CARDS = 6
INK, POWER = "#1f3a5f", "#c2571a"


def record(seed):
    """Milliseconds from the request: the pin's edges, the motor's changes, the card events and the reply."""
    rig = Rig(None, MECHANISM, seed)
    for _ in range(5):
        rig.ask("deal 7")
    rig.load(100)
    rig.stick_together(after=3)
    controller, edges, counts = rig._machine.controller, [], []
    handle, start = controller.handle, rig.now

    def spy(given, now):
        outputs = handle(given, now)
        if isinstance(given, Edge):
            edges.append((1000 * (given.at - start), given.active))
        counts.extend(1000 * (now - start) for output in outputs if getattr(output, "name", "") == "card")
        return outputs

    controller.handle = spy
    rig.ask(f"deal {CARDS}")
    motor = [(1000 * (at - start), state) for at, state in rig.motor_history if at >= start]
    return edges, motor, counts, 1000 * (rig.now - start)


def shadows_in(edges, end):
    """The start and the end of each, without the flutter."""
    beam = Beam(blocked=False)
    changes = [beam.edge(blocked, at / 1000, at / 1000) for at, blocked in edges] + [beam.tick(end / 1000)]
    times = [1000 * change.at for change in changes if change]
    return list(zip(times[::2], times[1::2], strict=False))


def draw(edges, motor, counts, end):
    figure = Figure(figsize=(9, 3.7), layout="constrained")
    axes = figure.subplots()

    def note(text, at, height, text_height, colour=INK):
        line = {"arrowstyle": "-", "color": "0.6"}
        axes.annotate(
            text, (at, height), (at, text_height), ha="center", va="center", color=colour, arrowprops=line
        )

    times, levels = zip((0, False), *edges, (end, edges[-1][1]), strict=True)
    axes.step(times, [2 + level for level in levels], where="post", color=INK, linewidth=0.9)
    shadows, counted = shadows_in(edges, end), 0
    for begins, ends in shadows:
        axes.fill_between([begins, ends], 2, 3, color=INK, alpha=0.12, linewidth=0)
        cards = range(counted + 1, (counted := sum(at < ends + 30 for at in counts)) + 1)
        axes.text((begins + ends) / 2, 2.45, ", ".join(map(str, cards)), ha="center", color=INK, size=12)
    gaps = [(before[1], after[0]) for before, after in pairwise(shadows)]
    pair, miss = (max(spans, key=lambda span: span[1] - span[0]) for spans in (shadows[1:-1], gaps))
    note("A card's shadow.\nIt counts as it ends.", sum(shadows[0]) / 2, 3, 3.65)
    note("A long shadow:\ntwo cards stuck together", sum(pair) / 2, 3, 3.65)
    note("A long gap: the roller\nmissed a card", sum(miss) / 2, 2, 1.4)
    note("The sensor flutters\nat each edge.", shadows[2][1], 2, 1.4)

    cut = next(at for at, state in motor if state == "brake")
    axes.step([0, 0, cut, end], [0, 0.6, 0, 0], where="post", color=POWER)
    note("The brake goes on\nat the last card.", cut, 0.6, 1.4, POWER)
    note("At rest:\nthe reply", end, 0, 0.6, POWER)
    axes.set_yticks([0, 0.6, 2, 3], ["motor off", "motor on", "beam clear", "beam blocked"])
    axes.set(xlabel=f"milliseconds after a request for {CARDS} cards (simulated)", ylim=(-0.2, 4))
    axes.spines[["top", "right"]].set_visible(False)
    return figure


if __name__ == "__main__":
    draw(*record(SEED)).savefig(PATH, dpi=110)
