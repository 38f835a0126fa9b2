"""Draws docs/table-card.svg, the printed page for a player of seven. A test fails while it is stale.

The page is five strips, as in a comic. Each step is one picture, 44 by 25 mm, over two short lines.
"""

from html import escape
from math import ceil
from pathlib import Path
from textwrap import wrap
from typing import NamedTuple

from launcher.daemon.core.gestures import HOLD
from launcher.protocol.cures import FAULTS

PATH = Path(__file__).parents[1] / "docs" / "table-card.svg"
WIDTH, HEIGHT = 186, 255  # mm: inside a printer's margins on both A4 and Letter
BANNER, STRIP, GAP, STEP = 20, 44, 3, 45.5
COUNT_TO = ceil(HOLD / 0.4)  # children count fast: a short hold is a draw, and a long one does no harm
INK, WHITE, GREY, SKIN = "#23262f", "#fff", "#c9ced8", "#eebd92"
RED, YELLOW, GREEN, BLUE, PURPLE, ORANGE = "#d92d27", "#ffd23c", "#1f8a44", "#1d66c1", "#6b46ad", "#c75300"
STYLE = f"""
svg {{ stroke: {INK}; stroke-width: .45; stroke-linecap: round; stroke-linejoin: round }}
text {{ font-family: Verdana, 'DejaVu Sans', sans-serif; stroke: none }}
"""

# Shapes


def at(x, y, *parts, scale=1, turn=0):
    return f'<g transform="translate({x:g} {y:g}) rotate({turn:g}) scale({scale:g})">{"".join(parts)}</g>'


def shape(path, fill, edge=INK):
    return f'<path d="{path}" fill="{fill}" stroke="{edge}"/>'


def line(path, colour=INK, width=0.45):
    return f'<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width:g}"/>'


def box(x, y, width, height, fill, radius=1, edge=INK):
    size = f'width="{width:g}" height="{height:g}" rx="{radius:g}"'
    return f'<rect x="{x:g}" y="{y:g}" {size} fill="{fill}" stroke="{edge}"/>'


def disc(x, y, radius, fill, edge=INK):
    return f'<circle cx="{x:g}" cy="{y:g}" r="{radius:g}" fill="{fill}" stroke="{edge}"/>'


def text(x, y, words, size, colour=INK, weight="bold", anchor="middle"):
    look = f'font-size="{size:g}" font-weight="{weight}" fill="{colour}" text-anchor="{anchor}"'
    return f'<text x="{x:g}" y="{y:g}" {look}>{escape(str(words))}</text>'


# Things. Each is drawn around its own origin, for `at` to place.


def arrow(colour=INK):
    """Points right."""
    return line("M-3 0H3M.8-2.2L3 0 .8 2.2", colour, 1)


def card(colour=None, face=""):
    """Face down, unless it has a colour."""
    middle = text(0, 1.5, face, 4.2, WHITE) if colour else disc(0, 0, 1.5, YELLOW, "none")
    return box(-3.2, -4.6, 6.4, 9.2, WHITE) + box(-2.5, -3.9, 5, 7.8, colour or INK, 0.6, "none") + middle


def fan(cards):
    return "".join(at(0, 8, at(0, -8, card()), turn=15 * (n - (cards - 1) / 2)) for n in range(cards))


def stack():
    return "".join(box(-5.5, -1.1 * n, 11, 1.1, WHITE if n < 3 else INK, 0.3) for n in range(4))


def finger():
    """Its tip is the origin, and it points down."""
    outline = (
        "M-1.2-6V-1.2a1.2 1.2 0 0 0 2.4 0V-4.2a1 1 0 0 0 2 0v-.4a1 1 0 0 0 2 0V-5a.9.9 0 0 0 1.8 0"
        "V-7.5q0-1.7-1.3-2.7H-.3Q-2.4-9-3.6-6.2a1 1 0 0 0 1.7 1z"
    )
    knuckles = line("M1.2-4.2v-1.5M3.2-4.6v-1.2M5.2-5v-1", width=0.3)
    return shape(outline, SKIN) + knuckles + box(-0.9, -12, 7.2, 2, BLUE, 0.5)


def dome():
    return shape("M-4 0a4 3.2 0 0 1 8 0z", RED) + box(-5, 0, 10, 1.4, GREY, 0.5)


def launcher(*, lid_open=False, lit=False):
    """From the side, standing on the origin. The button is at the back, and the slot on the right."""
    lid = at(-1.5, -9, box(0, -1.2, 12, 1.4, GREY, 0.6), turn=-70 if lid_open else 0)
    rays = line("M-7.5-7.2v-.9M-7.5-1.8v.9M-10.2-4.5h-.9M-4.8-4.5h.9M-9.4-6.4l-.7-.7M-5.6-6.4l.7-.7"
                "M-9.4-2.6l-.7.7M-5.6-2.6l.7.7", YELLOW, 0.6)  # fmt: skip
    return (
        at(-7.2, -10.2, dome(), scale=0.85)
        + shape("M-13 0v-6q0-3 3-3H11q2 0 2 2v5q0 2-2 2z", "#566079")
        + lid
        + box(7.5, -6.4, 5.5, 1.8, INK, 0.5)
        + disc(-7.5, -4.5, 1.7 if lit else 1, YELLOW if lit else GREY)
        + rays * lit
    )


def switch(*, on):
    """The motor's."""
    knob, word = (5, -3.8) if on else (-5, 3.6)
    track = box(-10, -5, 20, 10, GREEN if on else GREY, 5)
    return (
        track + disc(knob, 0, 3.8, WHITE) + text(word, 1.4, "ON" if on else "OFF", 3.8, WHITE if on else INK)
    )


def plug(gap):
    """A wall's socket at the right, and a plug that is `gap` away from it."""
    pins = box(0, -2.4, 4, 1.2, GREY, 0.4) + box(0, 1.2, 4, 1.2, GREY, 0.4)
    body = line("M-7 0q-5 0-5 4t-5 4", width=1.2) + pins + shape("M0-4h-4q-4 0-4 4t4 4h4z", "#566079")
    socket = (
        box(0, -7, 12, 14, WHITE, 2)
        + disc(6, 0, 4.2, GREY)
        + disc(6, -1.7, 0.6, INK)
        + disc(6, 1.7, 0.6, INK)
    )
    return socket + at(-gap, 0, body)


def clock(number):
    crown = box(-1.6, -9.6, 3.2, 1.6, INK, 0.4) + line("M0-8v1", width=1)
    return crown + disc(0, 0, 7, YELLOW) + disc(0, 0, 5.6, WHITE) + text(0, 2.1, number, 6)


def child(hair="#6b3d1e"):
    face = disc(0, 0, 5, SKIN) + disc(-1.8, 0.3, 0.35, INK) + disc(1.8, 0.3, 0.35, INK)
    return (
        face + shape("M-5 0a5 5 0 0 1 10 0Q3-1.2 1.5-3Q-1.5-1-5 0z", hair) + line("M-1.8 2.2q1.8 1.6 3.6 0")
    )


def flying():
    return line("M0-1.5h2.5M.5.5h3", width=0.4) + at(7, -1, card(), scale=0.7, turn=70)


def press(times=""):
    """The big button, close up."""
    bangs = line("M-7-6l-2-1.6M-8-2.8h-2.4M8-2.8h2.4", RED, 0.7)
    return (
        at(0, 0, dome(), scale=1.5) + bangs + at(0, -4.4, finger(), scale=1.25) + text(14.5, -6, times, 6.5)
    )


# The page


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
    step("Switch the", "motor on.", at(22, 13, switch(on=True), scale=1.4)),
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
        at(28, 17.5, card(), turn=78, scale=0.95), at(14, 24, launcher(), scale=0.95), at(38, 16, arrow(ORANGE)),
        at(30, 5.5, switch(on=False), scale=0.85),
    ),
    step(
        "Empty? Shuffle in", "the played cards.",
        at(14, 24, launcher(lid_open=True), scale=0.95), at(25, 9, arrow(ORANGE), turn=140),
        at(32.5, 8, card(RED, 3), turn=-15), at(38, 9, card(BLUE, 8), turn=12),
    ),
    step(*wrap(f"Fingers out. {MOTOR_ON}", 20), at(22, 13, switch(on=True), scale=1.4)),
    step(
        "Press for your", "missing cards.",
        at(14, 24, launcher(), scale=0.95), at(7.2, 12, finger(), scale=0.95), at(28, 19, flying()),
    ),
)  # fmt: skip
SWITCH_OFF = (
    step("Switch the", "motor off.", at(22, 13, switch(on=False), scale=1.4)),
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
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
        f"<title>How to play with the card launcher</title><style>{STYLE}</style>",
        box(0, 0, WIDTH, HEIGHT, WHITE, 0, "none"),
        banner(),
        *(at(0, BANNER + GAP - 0.3 + row * (STRIP + GAP), strip(*each)) for row, each in enumerate(STRIPS)),
        "</svg>",
    ]
    return "\n".join(parts) + "\n"


if __name__ == "__main__":
    PATH.write_text(page(), encoding="utf-8")
