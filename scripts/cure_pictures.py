"""Draws the pictures that the page shows over the steps of a cure. A test fails while they are stale."""

import json
from pathlib import Path

from launcher.protocol import cures
from scripts.drawings import (
    BLUE,
    GREEN,
    GREY,
    INK,
    LOAD,
    MOTOR_OFF,
    MOTOR_ON,
    ORANGE,
    PEN,
    PULL_OUT,
    RED,
    WHITE,
    YELLOW,
    arrow,
    at,
    box,
    card,
    disc,
    fan,
    launcher,
    line,
    stack,
    text,
)  # fmt: skip

FOLDER = Path(__file__).parents[1] / "launcher/table/web/static/cures"


def battery(colour, charge):
    body = box(-1.4, -9.4, 2.8, 1.6, GREY, 0.4) + box(-4, -8, 8, 16, WHITE, 1.2)
    return body + box(-3, 7 - 14 * charge, 6, 14 * charge, colour, 0.5, "none") + text(0, -2.5, "+", 5)


def sun():
    rays = "".join(at(0, 0, line("M0-5.2v-1.8", ORANGE, 0.8), turn=45 * n) for n in range(8))
    return disc(0, 0, 3.6, YELLOW, ORANGE) + rays


def untidy_stack():
    shifts = (0, 1.8, -1.4, 1)
    return "".join(
        box(x - 5.5, -1.1 * n, 11, 1.1, WHITE if n < 3 else INK, 0.3) for n, x in enumerate(shifts)
    )


# Each file's step, word for word, and its picture.
PICTURES = {
    "motor-off": (cures.MOTOR_OFF, MOTOR_OFF),
    "motor-on": (cures.MOTOR_ON, MOTOR_ON),
    "pull-out": ("Pull out the card.", PULL_OUT),
    "load": ("Load more cards.", LOAD),
    "straighten": (
        "Not empty? Straighten the stack.",
        (at(10, 14, untidy_stack(), scale=1.2), at(23, 12.5, arrow(ORANGE)), at(35, 14, stack(), scale=1.2)),
    ),
    "close-lid": (
        "Close the lid.",
        (at(20, 23.5, launcher(lid_open=True), scale=1.1), at(29, 7, arrow(ORANGE), turn=60, scale=1.3)),
    ),
    "batteries": (
        "Change the batteries and wipe the roller.",
        (at(10, 13.5, battery(RED, 0.15)), at(22, 13, arrow(ORANGE)), at(34, 13.5, battery(GREEN, 1))),
    ),
    "fan": (
        "Fan the deck, and take out bent or sticky cards.",
        (at(15, 12, fan(6), scale=1.1), at(31, 10, arrow(ORANGE), turn=-20), at(39, 8, card(BLUE, 4), turn=20)),
    ),
    "shade": (
        "Move away from lamps and sunlight.",
        (at(36, 8, sun()), at(14, 23.5, launcher(), scale=0.95), at(19, 7, arrow(ORANGE), turn=180)),
    ),
}  # fmt: skip


def files():
    """The text of each file, by its name. The style sheet finds a step by its words."""
    selectors = {name: f"[data-step={json.dumps(step)}]" for name, (step, _) in PICTURES.items()}
    pictured = ".steps :is(\n  " + ",\n  ".join(selectors.values()) + "\n)"
    rules = [
        "/* Made by scripts/cure_pictures.py */",
        f"{pictured} {{ flex: 1 1 5em; max-width: 12em; text-align: center; }}",
        *(
            f'.steps {selector}::before {{ content: ""; display: block; background-image: url({name}.svg); }}'
            for name, selector in selectors.items()
        ),
    ]
    start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 44 26" {PEN}>'
    drawn = {f"{name}.svg": f"{start}{''.join(parts)}</svg>\n" for name, (_, parts) in PICTURES.items()}
    return drawn | {"pictures.css": "\n".join(rules) + "\n"}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name, content in files().items():
        (FOLDER / name).write_text(content, encoding="utf-8")
