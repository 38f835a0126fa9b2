"""The drawing of the finished launcher. The tray is to scale. The toy's shape is our own, and no maker's."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from math import cos, hypot, radians, sin

WIDTH, HEIGHT = 1200, 640
ORIGIN, SCALE = (465, 400), 1.9  # where the toy's near front corner is drawn, and pixels to a millimetre
TURN, TILT = radians(38), radians(33)

PAPER, INK, FAINT, WHITE = "#fbf5e9", "#26303c", "#6b6558", "#ffffff"
RED, YELLOW, GREEN, BLUE, TEAL = "#e2493b", "#f6b92b", "#35a566", "#2f7de1", "#2a8f9d"
DARK, TRAY, METAL, GOLD = "#232830", "#454b55", "#c9ced6", "#e0b64e"

Flat = tuple[float, float]
Spot = tuple[float, float, float]  # millimetres: from the slot backwards, away from the tray, and up


def seen(spot: Spot) -> Flat:
    x, y, z = spot
    depth = x * sin(TURN) + y * cos(TURN)
    across, up = x * cos(TURN) - y * sin(TURN), depth * sin(TILT) + z * cos(TILT)
    return ORIGIN[0] + SCALE * across, ORIGIN[1] - SCALE * up


def shaded(colour: str, light: float) -> str:
    return "#" + "".join(f"{min(255, round(part * light)):02x}" for part in bytes.fromhex(colour[1:]))


def outline(x: float, y: float, length: float, width: float, radius: float, facets: int = 6) -> list[Flat]:
    """A rectangle with round corners, anticlockwise."""
    near, far_x, far_y = radius, length - radius, width - radius
    return [
        (
            x + cx + radius * cos(radians(90 * corner + step)),
            y + cy + radius * sin(radians(90 * corner + step)),
        )
        for corner, (cx, cy) in enumerate([(far_x, far_y), (near, far_y), (near, near), (far_x, near)])
        for step in range(0, 91, 90 // facets)
    ]


def pairs(points: Sequence[Flat]) -> str:
    return " ".join(f"{x:.1f},{y:.1f}" for x, y in points)


class Scene:
    """An SVG file. What is added later lies in front."""

    def __init__(self) -> None:
        self.tags: list[str] = []

    def add(self, tag: str, words: str = "", **style: object) -> None:
        given = " ".join(f'{name.replace("_", "-")}="{value}"' for name, value in style.items())
        self.tags.append(f"<{tag} {given}>{words}</{tag}>" if words else f"<{tag} {given}/>")

    def rect(
        self, x: float, y: float, width: float, height: float, fill: str, rx: float = 0, **style: object
    ) -> None:
        self.add("rect", x=f"{x:g}", y=f"{y:g}", width=width, height=height, rx=rx, fill=fill, **style)

    def dot(self, x: float, y: float, radius: float, fill: str, **style: object) -> None:
        self.add("circle", cx=f"{x:.1f}", cy=f"{y:.1f}", r=radius, fill=fill, **style)

    def text(self, x: float, y: float, words: str, size: float, fill: str = INK, **style: object) -> None:
        self.add("text", words, x=x, y=y, font_size=size, fill=fill, **style)

    def face(self, spots: Sequence[Spot], fill: str) -> None:
        self.add(
            "polygon", points=pairs([seen(spot) for spot in spots]), fill=fill, stroke=fill, stroke_width=0.7
        )

    def shadow(self, x: float, y: float, length: float, width: float, radius: float) -> None:
        points = [seen((*at, 0)) for at in outline(x - 2, y - 9, length + 10, width + 9, radius)]
        self.add("polygon", points=pairs(points), fill="#5a4320", opacity=0.13)

    def solid(self, at: Spot, size: Spot, colour: str, radius: float = 0, bevel: Sequence[Flat] = ()) -> None:
        """A block with round corners. Each step of `bevel` goes so far in and so far above its top."""
        (x, y, z), (length, width, height) = at, size
        levels = [(0, 0), (0, height), *((inset, height + rise) for inset, rise in bevel)]
        facets = 9 if radius > 8 else 3 if radius else 1
        rings = [
            [(*p, z + up) for p in outline(x + i, y + i, length - 2 * i, width - 2 * i, radius - i, facets)]
            for i, up in levels
        ]
        for level, (low, high) in enumerate(pairwise(rings)):
            flatness = level / len(levels) * 1.3
            for n in range(len(low)):
                dx, dy = low[n][0] - low[n - 1][0], low[n][1] - low[n - 1][1]
                if (side := hypot(dx, dy)) > 0.01 and (level or dy * sin(TURN) - dx * cos(TURN) < 0):
                    light = 0.74 - 0.13 * dy / side
                    fill = shaded(colour, light + (1.04 - light) * flatness)
                    self.face([low[n - 1], low[n], high[n], high[n - 1]], fill)
        self.face(rings[-1], colour)

    def round(
        self, at: Spot, diameter: float, height: float, colour: str, bevel: Sequence[Flat] = ()
    ) -> None:
        radius = diameter / 2
        self.solid(
            (at[0] - radius, at[1] - radius, at[2]), (diameter, diameter, height), colour, radius, bevel
        )

    def wire(self, colour: str, width: float, *spots: Spot) -> None:
        """A curve from the first of four spots to the last."""
        start, *rest = map(seen, spots)
        path = f"M{pairs([start])} C{pairs(rest)}"
        self.add("path", d=path, fill="none", stroke=colour, stroke_width=width, stroke_linecap="round")

    @contextmanager
    def on(self, corner: Spot, right: Spot, down: Spot) -> Iterator[None]:
        """Draw flat shapes, in millimetres, on the plane with these two directions."""
        axes = [part - ORIGIN[n] for axis in (right, down) for n, part in enumerate(seen(axis))]
        matrix = " ".join(f"{number:.3f}" for number in (*axes, *seen(corner)))
        self.tags.append(f'<g transform="matrix({matrix})">')
        yield
        self.tags.append("</g>")

    def label(self, x: float, y: float, title: str, detail: str, start: Flat, spot: Spot) -> None:
        self.add("polyline", points=pairs([start, seen(spot)]), stroke=INK, stroke_width=1.3)
        self.dot(*seen(spot), 3.5, INK, stroke=WHITE, stroke_width=1.5)
        self.text(x, y, title, 20, font_weight="bold")
        self.text(x, y + 23, detail, 16, FAINT)

    def svg(self) -> bytes:
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" stroke-linejoin="round"'
            ' font-family="Helvetica, Arial, sans-serif">'
        )
        title = "<title>A drawing of the finished launcher, throwing cards beside its Raspberry Pi</title>"
        return "\n".join([head, title, *self.tags, "</svg>\n"]).encode()


def card(s: Scene, corner: Spot, spin: float, lift: float, colour: str, number: str) -> None:
    """It points away from the slot, turned by `spin` degrees, with its front raised by `lift`."""
    a, b = radians(spin), radians(lift)
    with s.on(corner, (sin(a), -cos(a), 0), (-cos(a) * cos(b), -sin(a) * cos(b), sin(b))):
        s.rect(0, 0, 56, 87, WHITE, 5, stroke="#cfc6b4", stroke_width=0.6)
        s.rect(4, 4, 48, 79, colour, 3)
        s.text(28, 58, number, 42, WHITE, text_anchor="middle", font_weight="bold")


def toy(s: Scene) -> None:
    s.shadow(0, 0, 240, 124, 28)
    s.solid((3, 3, 0), (234, 118, 10), DARK, 24)
    s.solid((0, 0, 10), (240, 124, 42), TEAL, 26, [(2, 6), (6, 11), (12, 14)])
    s.solid((24, 22, 66), (112, 80, 4), shaded(TEAL, 1.22), 10, [(2, 2)])
    with s.on((24, 102, 72), (1, 0, 0), (0, -1, 0)):
        s.rect(7, 30, 6, 20, shaded(TEAL, 0.85), 3)
        for y in 12, 54:
            s.rect(104, y, 8, 14, shaded(TEAL, 0.7), 2)
    s.round((184, 62, 66), 78, 3, DARK)
    s.round((184, 62, 69), 66, 9, RED, [(2, 3), (7, 6), (15, 8)])
    with s.on((0, 98, 46), (0, -1, 0), (0, 0, -1)):
        s.rect(0, 0, 72, 26, "#11151a", 5)
        for y in 0, 19:  # the two halves of the beam
            s.rect(30, y, 12, 7, TRAY, 1)
    with s.on((150, 0, 27), (1, 0, 0), (0, 0, -1)):
        s.dot(0, 0, 6, "#11151a")


def cards(s: Scene) -> None:
    card(s, (-112, 96, 0), -10, 0, BLUE, "4")
    card(s, (-92, 42, 0), 24, 0, GREEN, "5")
    for y in 98, 112, 126:
        s.wire("#d9ccb2", 3, (-34, y - 8, 58), (-44, y - 6, 61), (-54, y - 4, 63), (-64, y - 2, 64))
    card(s, (-70, 136, 64), -12, 6, YELLOW, "2")
    card(s, (0, 90, 32), 0, 8, RED, "7")
    s.wire("#ffe9a8", 2, (0, 62, 39), (0, 62, 37), (0, 62, 35), (0, 62, 33))


def tray(s: Scene, x: float, y: float) -> None:
    """As in mounts/tray.scad and board.md, with the wall at the back."""

    def at(across: float, back: float, up: float) -> Spot:
        return x + back, y + 92 - across, up

    def block(across: float, back: float, up: float, size: Spot, colour: str, radius: float = 0) -> None:
        s.solid(at(across + size[0], back, up), (size[1], size[0], size[2]), colour, radius)

    s.shadow(x, y, 145, 92, 4)
    block(0, 0, 0, (92, 145, 2.4), TRAY)
    block(0, 142.6, 2.4, (92, 2.4, 20), TRAY)
    s.wire(METAL, 4, at(24, 145, 14), at(24, 150, 17), at(24, 154, 22), at(24, 158, 27))
    block(18, 133, 7, (12, 9.6, 10), BLUE)  # the motor's switch, the LED and the shutdown button, from behind
    s.dot(*seen(at(46, 142, 12)), 9, YELLOW, opacity=0.35)
    s.dot(*seen(at(46, 142, 12)), 4.5, YELLOW)
    block(64, 135, 8, (8, 7.6, 8), RED, 2)
    s.round(at(82, 132, 2.4), 12, 8, DARK)
    block(5.5, 65.5, 7.4, (81, 51, 1.6), "#f7f7f2", 3)
    with s.on(at(5.5, 116.5, 9), (0, -1, 0), (-1, 0, 0)):
        for row in (3, 5.5, 11, 13.5, 16, 18.5, 21, 30, 32.5, 35, 37.5, 40, 45.5, 48):
            s.add("path", d=f"M3.7,{row}h74", stroke=GOLD, stroke_width=1, stroke_dasharray="1 1.54")
    for n, colour in enumerate((RED, DARK, YELLOW, WHITE, DARK)):
        s.wire(
            colour,
            2.4,
            (148 + n, 0, 27),
            (148 + n, -40, 24),
            at(-14, 112 + 2 * n, 34),
            at(24 + 9 * n, 105, 9),
        )
    block(12, 82, 11, (26, 18, 1.6), BLUE, 1)
    block(12, 87, 12.6, (7, 8, 8), GREEN)
    block(25, 88, 12.6, (5, 6, 1), DARK)
    s.round(at(17, 73, 9), 8, 12, "#39466b")
    block(13.5, 3, 7.4, (65, 56, 1.6), "#2f9e57", 3)
    block(20.5, 53, 9, (51, 5, 6), DARK)
    for n, colour in enumerate((YELLOW, RED, BLUE, WHITE, GREEN, YELLOW, BLUE)):
        pin, hole = 24 + 7 * n, 36 + 6.5 * n
        s.wire(colour, 2, at(hole, 86, 9), at(hole, 84, 42), at(pin, 56, 46), at(pin, 55.5, 15))
    block(33, 26, 9, (14, 14, 2), METAL, 1)
    block(66, 27, 9, (14, 13, 7), METAL)
    block(38, 2, 9, (15, 11, 6), METAL)
    block(20, 2, 9, (8, 6, 3), METAL)
    block(19, -14, 8, (10, 16, 6), WHITE, 1)
    s.wire(shaded(WHITE, 0.8), 5, at(24, -14, 11), at(24, -50, 4), at(150, -10, 0), at(190, -120, 0))
    s.wire(DARK, 4, at(94, 33, 12), at(130, 33, 4), at(100, 100, 0), at(150, 114, 8))
    block(80, 28, 9.5, (16, 11, 6), DARK, 1)
    s.shadow(x + 108, y - 124, 30, 72, 8)
    block(144, 108, 0, (72, 30, 38), TRAY, 7)
    with s.on(at(144, 108, 38), (0, -1, 0), (0, 0, -1)):
        for across in 21, 51:
            s.dot(across, 19, 13, DARK)
            s.dot(across, 19, 5, METAL)


def phone(s: Scene) -> None:
    s.tags.append('<g transform="translate(1012 36) rotate(6)">')
    s.rect(0, 0, 132, 236, DARK, 20)
    s.rect(6, 6, 120, 224, WHITE, 15)
    s.rect(14, 20, 104, 52, TEAL, 9)
    for y, words in (42, "Ann, press"), (61, "2 times"):
        s.text(66, y, words, 15, WHITE, text_anchor="middle", font_weight="bold")
    for row, (name, points) in enumerate((("Ann", 120), ("Ben", 45), ("Gran", 310), ("Max", 88))):
        s.rect(14, 82 + 35 * row, 104, 29, PAPER, 7)
        s.text(22, 102 + 35 * row, name, 14)
        s.text(110, 102 + 35 * row, str(points), 14, text_anchor="end", font_weight="bold")
    s.tags.append("</g>")


def launcher() -> Scene:
    s = Scene()
    s.rect(0, 0, WIDTH, HEIGHT, PAPER, 18)
    toy(s)
    tray(s, 32, -145)
    cards(s)
    phone(s)
    s.label(230, 56, "The toy's own button", "throws cards, or none", (480, 52), (178, 70, 86))
    s.label(80, 140, "A beam in the slot", "counts every card", (298, 138), (0, 62, 43))
    s.label(390, 560, "A Raspberry Pi", "drives the toy's motor", (572, 552), (50, -107, 9))
    s.text(1064, 312, "Any phone", 20, font_weight="bold", text_anchor="middle")
    s.text(1064, 335, "deals and keeps the score", 16, FAINT, text_anchor="middle")
    s.text(28, HEIGHT - 22, "A drawing: nobody has built this yet. Your toy will look different.", 15, FAINT)
    return s
