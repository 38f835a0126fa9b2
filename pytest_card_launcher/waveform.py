"""The pins' waveform in a failed test's report."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from launcher.client import Event
from launcher.common import waveform
from launcher.daemon.core.pin_changes import MotorState
from launcher.testing.controls import Controls
from launcher.testing.pins import LivePins, explain

INPUTS = ("button", "beam", "lid")
LONGEST = 4.0  # seconds; in more, one card would be narrower than a column
MARGIN = 0.1


def of_simulator(simulator: Controls) -> str:
    try:
        pins, motor, cards = simulator.pin_history, simulator.motor_history, simulator.cards_out
        now = simulator._do(lambda: simulator._sim.now)
    except TimeoutError:
        return "The daemon has stopped, and can't show them."
    at_rest: dict[str, waveform.LevelChanges] = {"motor": [(0.0, "coast"), *motor]}
    for name, changes in pins.items():
        at_rest[name] = changes if name in INPUTS else [(0.0, False), *changes]
    running = motor and MotorState(motor[-1][1]).driving
    hints = explain(simulator) if isinstance(simulator, LivePins) else []
    return "\n".join([_draw(at_rest, now if running else 0), f"Cards that really left: {cards}.", *hints])


def of_events(events: Iterable[Event]) -> str:
    signals = defaultdict(list)
    for event in events:
        if event.pin and event.at is not None and event.value is not None:
            signals[str(event.pin)].append((event.at, event.value))
    return _draw({name: [(0.0, _before(changes[0][1])), *changes] for name, changes in signals.items()})


def _before(first: waveform.Level) -> waveform.Level:
    return not first if isinstance(first, bool) else "coast"


def _draw(signals: Mapping[str, waveform.LevelChanges], until: float = 0) -> str:
    """Each signal begins with its level at rest. An LED may blink for ever, so outputs don't set the span."""
    moves = [at for name in ("motor", *INPUTS) for at, _ in signals.get(name, ())[1:]]
    moves = moves or [at for changes in signals.values() for at, _ in changes[1:]]
    if not moves:
        return "No pin changed."
    last = max(moves)
    end = min(until, last + LONGEST / 2) if until > last else last + MARGIN
    start = max(0.0, min(at for at in moves if at >= end - LONGEST) - MARGIN)
    counts = {name: sum(at >= start for at, _ in changes[1:]) for name, changes in signals.items()}
    changed = ", ".join(f"{name} {count}" for name, count in counts.items() if count)
    return "\n".join(
        [*waveform.draw(signals, start, end, zero=0), waveform.LEGEND, f"Changes shown: {changed}."]
    )
