"""The things that the printed card and the page's cures are drawn from, as pieces of SVG. Lengths are in mm."""

from html import escape

INK, WHITE, GREY, SKIN = "#23262f", "#fff", "#c9ced8", "#eebd92"
RED, YELLOW, GREEN, BLUE, PURPLE, ORANGE = "#d92d27", "#ffd23c", "#1f8a44", "#1d66c1", "#6b46ad", "#c75300"
# What a picture's outermost element sets for everything in it.
PEN = (
    f'stroke="{INK}" stroke-width=".45" stroke-linecap="round" stroke-linejoin="round" '
    """font-family="Verdana, 'DejaVu Sans', sans-serif\""""
)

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
    look = f'font-size="{size:g}" font-weight="{weight}" fill="{colour}" stroke="none" text-anchor="{anchor}"'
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


# Pictures of 44 by 25, that both the card and the page show

MOTOR_OFF = (at(22, 13, switch(on=False), scale=1.4),)
MOTOR_ON = (at(22, 13, switch(on=True), scale=1.4),)
PULL_OUT = (
    at(28, 17.5, card(), turn=78, scale=0.95),
    at(14, 24, launcher(), scale=0.95),
    at(38, 16, arrow(ORANGE)),
)
LOAD = (
    at(14, 24, launcher(lid_open=True), scale=0.95), at(25, 9, arrow(ORANGE), turn=140),
    at(32.5, 8, card(RED, 3), turn=-15), at(38, 9, card(BLUE, 8), turn=12),
)  # fmt: skip
