"""The table of what people wait for: each figure of `waits.py` beside the release's, and its target."""

from benchmarks import slow_machine, waits
from benchmarks.contenders import OURS, RELEASED
from benchmarks.rows import ms, print_row, trials, verdict

HEADING = ("Measure", "Now", "0.2.0", "Target", "")
BOTH = (OURS, RELEASED)


def row(measure, figures, shown, most, target=None):
    print_row(HEADING, measure, *map(shown, figures), target or shown(most), verdict(figures[0] <= most))


def times(ratio):
    return f"{ratio:.1f} times"


def commands(_broker, scale):
    found = [waits.command_cpu(programs, trials(11, scale)) for programs in BOTH]
    measure = "CPU of `launcher stop`, `hit` or `status`, whichever is most, against a bare Python's"
    row(measure, [max(ratios.values()) for ratios in found], times, 2)


def start(broker, scale):
    released, ours, theirs = waits.starts(broker, trials(7, scale))
    measure = f"The daemon's start to its first answer, against mqtt-io's {ms(theirs)}"
    row(measure, [ours / theirs, released / theirs], "{:.2f}".format, 0.25)


def live(_broker, scale):
    hands = min(trials(5, scale), slow_machine.PLAYERS - 2)
    one, ten = ([waits.dealing_hands(programs, pages, hands) for programs in BOTH] for pages in (1, 10))
    row("Sent to each phone for a deal of seven", [sent / 1000 for sent, _ in ten], "{:.1f} KB".format, 8)
    ratios = [for_ten / for_one for (_, for_ten), (_, for_one) in zip(ten, one, strict=True)]
    row("The table's CPU for ten phones, against one", ratios, times, 2)


def table(_broker, scale):
    slowdown = slow_machine.slowdown()
    found = [waits.on_the_slow_core(programs, trials(40, scale), trials(5, scale)) for programs in BOTH]
    runs, first, later, taps = zip(*found, strict=True)

    def shares(*names):
        return [sum(run.cpu[name] for name in names) for run in runs]

    percent = "{:.0%}".format
    row(
        f"The daemon's share of a core {slowdown:.0f} times slower, while dealing",
        shares("daemon"),
        percent,
        0.18,
    )
    row("The table's share of it, with ten pages", shares("table"), percent, 0.15)
    print_row(HEADING, "The guard's share of it", *map(percent, shares("guard")), "", "")
    print_row(HEADING, "Its idle share", *map(percent, shares("idle")), "", "")
    row("The page's first load, on that core and a link with a delay", first, ms, first[1] / 3, "a third")
    row("A later load", later, ms, later[1] / 3, "a third")
    row("A tap on one phone until another shows it, there", taps, ms, taps[1] / 2, "half")


PARTS = (commands, start, live, table)
