"""Pins as a maker types them, and as setup says them back: by their place on the header, as on the drawing."""

import re
from collections.abc import Collection, Mapping

from launcher.config import values

NONE = ("none", "no", "n", "false", "-")
# The board has a resistor to 3.3 V on each, which no setting turns off.
NEVER_OUTPUTS = {
    2: "is high while the Pi boots",
    3: "is the shutdown button's, and is high while the Pi boots",
}


def named(pin: int) -> str:
    return f"pin {values.HEADER[pin]}"


def read_pin(answer: str) -> int:
    """The GPIO number. Unlike in the config, a bare number is a place on the header."""
    answer = answer.strip()
    try:
        return values.pin(f"pin {answer}" if answer.isdecimal() else answer)
    except ValueError:
        raise ValueError("a pin's place on the header, from 3 to 40, and not a power or ground pin") from None


def free_pin(answer: str, taken: Collection[int | None], other_uses: Mapping[int, str]) -> int:
    """A pin that may be an output. `other_uses` has the pins that are in another function."""
    pin = read_pin(answer)
    if pin in NEVER_OUTPUTS:
        raise ValueError(f"another pin: {named(pin)} {NEVER_OUTPUTS[pin]}. Move the wire")
    if pin in taken:
        raise ValueError(f"a pin of its own: you have named {named(pin)} already")
    if pin in other_uses:
        raise ValueError(
            f"a free pin: {named(pin)} is {other_uses[pin]}. Move the wire, or turn that off in config.txt"
        )
    return pin


def free_pin_or_none(answer: str, taken: Collection[int | None], other_uses: Mapping[int, str]) -> int | None:
    if answer.lower() in NONE:
        return None
    try:
        return free_pin(answer, taken, other_uses)
    except ValueError as expected:
        raise ValueError(f'"none", or {expected}') from None


def several_pins(answer: str) -> set[int]:
    """A word holds for the numbers after it, so "GPIO 7, 8" are both GPIO numbers."""
    if answer.lower() in NONE:
        return set()
    listed = re.sub(r",|\band\b|(?<=pin)s\b", " ", answer.lower())
    pins, kind = set(), ""
    for words, number in re.findall(r"\s*((?:j8:|\D)*?)\s*(\d+(?![\d:])|$)", listed.strip()):
        if words or number:
            kind = words or kind
            pins.add(read_pin(f"{kind} {number}"))
    return pins
