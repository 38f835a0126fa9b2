"""Writes the pins as a value change dump (IEEE 1364), which PulseView and GTKWave open."""

from collections.abc import Iterator, Mapping
from typing import TextIO

from vcd import VCDWriter

from launcher import __version__
from launcher.common.waveform import LevelChanges

# sigrok reads only one-bit wires, and makes a sample of each microsecond.
MOTOR_WIRES = ("forward", "reverse", "brake")
LONGEST_PAUSE = 10.0
NOTE = f"Pauses of more than {LONGEST_PAUSE:g} s with the motor off are cut to that length."
MEANING = "1 means button down, beam blocked or lid open."


def write_vcd(file: TextIO, pins: Mapping[str, LevelChanges], end: float, date: str) -> bool:
    """Each pin's first change is its level at the start. Return whether a pause was cut short."""
    changes = sorted(_wires(pins), key=lambda change: change[0])
    software = f"card-launcher {__version__}"
    with VCDWriter(file, "1 us", date=date, comment=f"{MEANING} {NOTE}", version=software) as writer:
        wires = {
            name: writer.register_var("launcher", name, "wire", size=1)
            for name in dict.fromkeys(name for _, name, _ in changes)
        }
        levels: dict[str, bool] = {}
        start = zero = last = changes[0][0]
        for at, name, level in changes:
            if not (levels.get("motor_forward") or levels.get("motor_reverse")):
                zero += max(0.0, at - last - LONGEST_PAUSE)
            last, levels[name] = at, level
            writer.change(wires[name], round((at - zero) * 1e6), level)
        # A viewer shows nothing from the last timestamp on.
        writer.close(round((min(max(end, last), last + 1) + 0.01 - zero) * 1e6))
    return zero > start


def _wires(pins: Mapping[str, LevelChanges]) -> Iterator[tuple[float, str, bool]]:
    for pin, changes in pins.items():
        for at, level in changes:
            if pin == "motor":
                yield from ((at, f"motor_{drive}", level == drive) for drive in MOTOR_WIRES)
            else:
                yield at, pin, bool(level)
