"""Draws docs/table-card.svg, the printed page for a player of seven. A test fails while it is stale.

The page is five strips, as in a comic. Each step is one picture, 44 by 25 mm, over two short lines.
"""

from math import ceil
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from launcher.daemon.core.gestures import HOLD
from launcher.protocol.cures import FAULTS
from scripts import drawings
from scripts.drawings import (
    BLUE,
    GREEN,
    ORANGE,
    PEN,
    PURPLE,
    RED,
    WHITE,
    YELLOW,
    arrow,
    at,
    box,
    card,
    child,
    clock,
    disc,
    fan,
    finger,
    flying,
    launcher,
    line,
    plug,
    press,
    shape,
    stack,
    switch,
    text,
)  # fmt: skip

PATH = Path(__file__).parents[1] / "docs" / "table-card.svg"
WIDTH, HEIGHT = 186, 255  # mm: inside a printer's margins on both A4 and Letter
BANNER, STRIP, GAP, STEP = 20, 44, 3, 45.5
COUNT_TO = ceil(HOLD / 0.4)  # children count fast: a short hold is a draw, and a long one does no harm


class Step(NamedTuple):
    picture: tuple[str, ...]
    first_line: str
    second_line: str


def step(first_line, second_line, *picture):
    return Step(picture, first_line, second_line)


SWITCH_ON = (
    step("A grown-up", "plugs it in.", at(26, 14, plug(5)), at(19, 6, arrow(GREEN))),
    step("Wait for", "the light.", at(22, 22, launcher(lit=True), scale=1.35)),
    step(
        "Point it along", "the table.",
        box(2, 21, 40, 2, "#c98f55", 0.5), at(15, 21, launcher(), scale=0.95), at(28.5, 16, flying()),
    ),
    step("Switch the", "motor on.", *drawings.MOTOR_ON),
)  # fmt: skip
DEAL = (
    step(
        "Shuffle. Turn", "one card up.",
        *(at(10 + n, 14 - n, card(), scale=1.6) for n in (0, 0.7, 1.4)),
        at(22.5, 13, arrow()), at(33.5, 13, card(GREEN, 5), scale=1.7, turn=8),
    ),
    step(
        "Put the rest in.", "Shut the lid.",
        at(18, 24, launcher(lid_open=True)), at(29, 5, stack()), at(27, 10.5, arrow(BLUE), turn=110, scale=0.9),
    ),
    step(
        "Hold it down. Count", f"slowly to {COUNT_TO}. Let go.",
        at(13, 21, press()), at(34, 15, clock(COUNT_TO)),
    ),
    step(
        "Take your cards.", "Who is next?",
        at(14, 12, fan(7), scale=1.15), at(36, 13, child(), scale=1.1),
    ),
)  # fmt: skip
PLAY = (
    step(
        "Match the colour", "or the number.",
        at(8, 14, card(GREEN, 2), scale=1.3, turn=-10), at(36, 14, card(RED, 5), scale=1.3, turn=10),
        at(22, 13, card(GREEN, 5), scale=1.8), text(14.3, 15, "=", 3.4), text(29.7, 15, "=", 3.4),
    ),
    step("Can't go?", "Press once.", at(20, 21, press("1\u00d7"))),
    step(
        "Cards may fly!", "Keep them all.",
        at(13, 23, launcher(), scale=0.9), at(26, 18, flying()), at(38, 9, card(), scale=0.8, turn=35),
        at(29, 6.5, card(), scale=0.8, turn=-20),
    ),
    step(
        "Hit 2?", "Press twice.",
        at(7, 11, card(BLUE), text(0, -0.9, "HIT", 2.2, WHITE), text(0, 2.8, 2, 4, WHITE), scale=1.6, turn=-8),
        at(23.5, 21, press("2\u00d7")),
    ),
)  # fmt: skip
MOTOR_OFF, PULL_OUT, MOTOR_ON = FAULTS["jam"].steps
TROUBLE = (
    step(
        MOTOR_OFF, PULL_OUT,
        *drawings.PULL_OUT, at(30, 5.5, switch(on=False), scale=0.85),
    ),
    step(
        "Empty? Shuffle in", "the played cards.",
        *drawings.LOAD,
    ),
    step(*wrap(f"Fingers out. {MOTOR_ON}", 20), *drawings.MOTOR_ON),
    step(
        "Press for your", "missing cards.",
        at(14, 24, launcher(), scale=0.95), at(7.2, 12, finger(), scale=0.95), at(28, 19, flying()),
    ),
)  # fmt: skip
SWITCH_OFF = (
    step("Switch the", "motor off.", *drawings.MOTOR_OFF),
    step(
        "Press the", "little button.",
        box(11, 15, 22, 9, "#566079", 2), disc(22, 19.5, 3.2, WHITE),
        line("M22 17.6v1.8M20.8 18.3a1.7 1.7 0 1 0 2.4 0"), at(22, 16.5, finger(), scale=1.25),
    ),
    step("Count slowly", "to 30.", at(22, 14.5, clock(30), scale=1.3)),
    step("A grown-up", "pulls the plug.", at(29, 14, plug(9)), at(20, 6, arrow(PURPLE), turn=180)),
)  # fmt: skip
STRIPS = (
    ("Switch on", GREEN, "#eaf7ec", SWITCH_ON, ""),
    ("Deal", BLUE, "#e9f2fd", DEAL, "Everybody holds the button, one by one."),
    ("Play", RED, "#fdeeec", PLAY, "One card left? Shout UNO!"),
    ("Trouble?", ORANGE, "#fff4e0", TROUBLE, "Keep a stuck card. Still nothing? Ask a grown-up."),
    ("Switch off", PURPLE, "#f2edfb", SWITCH_OFF, "No little button? Ask a grown-up."),
)


def banner():
    never = at(0, 0, child()) + line("M0-7.5a7.5 7.5 0 1 0 .01 0M-5.3-5.3l10.6 10.6", RED, 1.3)
    return (
        box(0.3, 0.3, WIDTH - 0.6, BANNER - 0.6, YELLOW, 4, "none")
        + at(6, 11, flying(), scale=1.2)
        + at(30, 10, disc(0, 0, 7.5, WHITE, "none"), never)
        + text(112, 13.2, "Never point it at a face!", 9)
    )


def strip(title, colour, tint, steps, aside):
    parts = [
        box(0.3, 0, WIDTH - 0.6, STRIP, tint, 4, colour),
        shape("M.3 7.5V4a4 4 0 0 1 4-4H40v3.5a4 4 0 0 1-4 4z", colour, "none"),
        text(20, 5.6, title, 5.2, WHITE),
        text(WIDTH - 4, 5.4, aside, 3.9, colour, anchor="end"),
        *(line(f"M{1.95 + n * STEP:g} 11V{STRIP - 3}", colour, 0.15) for n in range(1, len(steps))),
    ]
    for index, (picture, *lines) in enumerate(steps):
        words = [text(22, 29.2 + 4.6 * row, each, 4, weight="normal") for row, each in enumerate(lines)]
        parts.append(at(2.7 + index * STEP, 7.8, *picture, *words))
    return "\n".join(parts)


def page():
    size = f'width="{WIDTH}mm" height="{HEIGHT}mm" viewBox="0 0 {WIDTH} {HEIGHT}"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} {PEN}>',
        "<title>How to play with the card launcher</title>",
        box(0, 0, WIDTH, HEIGHT, WHITE, 0, "none"),
        banner(),
        *(at(0, BANNER + GAP - 0.3 + row * (STRIP + GAP), strip(*each)) for row, each in enumerate(STRIPS)),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
