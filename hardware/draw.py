"""Draw this folder's SVG files: `python hardware/draw.py [FOLDER]`.

GPIO numbers come from the ready configs, and their places on the header from gpiozero.
"""

# Many of schemdraw's elements have no annotations.
# mypy: allow-untyped-calls

import argparse
import tomllib
from itertools import pairwise
from pathlib import Path

import schemdraw
import schemdraw.elements as elm
from draw_board import board
from draw_launcher import launcher
from gpiozero.pins.pi import PiBoardInfo
from schemdraw.segments import SegmentCircle, SegmentPoly, SegmentText
from schemdraw.types import Halign

HERE = Path(__file__).parent
PI_4B = 0xC03111  # any model with 40 pins has the same header
HEADER = {place: pin.name for place, pin in PiBoardInfo.from_revision(PI_4B).headers["J8"].pins.items()}
PLACES = {name: place for place, name in HEADER.items()}
SHUTDOWN = "GPIO3"  # the gpio-shutdown overlay's default

BLACK, GREY, BLUE, ORANGE, RED = "#111111", "#666666", "#1558c0", "#c96a00", "#c4161c"
PI_FILL, PART_FILL = "#e4f3e1", "#f1f1f1"

Point = tuple[float, float]


def colour_of(place: int) -> str:
    return {"GND": BLACK, "3V3": ORANGE}.get(HEADER[place], BLUE)


class Sheet:
    """A drawing in absolute coordinates. The Pi's edge is x = 0."""

    def __init__(self, config: str) -> None:
        self.config = tomllib.loads((HERE / "configs" / config).read_text(encoding="utf-8"))
        self.used: set[int] = set()
        self.drawing = schemdraw.Drawing(canvas="svg", show=False)
        self.drawing.config(bgcolor="white", margin=0.7, lw=1.8, font="Helvetica, Arial, sans-serif")

    def shape(self, segment: SegmentCircle | SegmentPoly | SegmentText) -> None:
        element = elm.Element()
        element.segments.append(segment)
        self.drawing.add(element.at((0, 0)).theta(0))

    def text(
        self, at: Point, words: str, align: Halign = "left", colour: str = BLACK, size: int = 12
    ) -> None:
        for row, line in enumerate(words.split("\n")):
            where = (at[0], at[1] - 0.45 * row - size / 100)  # viewers agree on a baseline, not on a centre
            self.shape(SegmentText(where, line, align=(align, "base"), color=colour, fontsize=size))

    def box(self, left: float, top: float, right: float, bottom: float, fill: str = PART_FILL) -> None:
        corners = [(left, top), (right, top), (right, bottom), (left, bottom)]
        self.shape(SegmentPoly(corners, fill=fill, color=GREY, lw=1.2, zorder=0))

    def circle(self, at: Point, radius: float, fill: str, edge: str = GREY) -> None:
        self.shape(SegmentCircle(at, radius, fill=fill, color=edge, lw=1))

    def dots(self, colour: str, *points: Point) -> None:
        for point in points:
            self.drawing.add(elm.Dot(radius=0.09).at(point).color(colour))

    def wire(self, colour: str, *points: Point) -> None:
        for start, end in pairwise(points):
            self.drawing.add(elm.Line().endpoints(start, end).color(colour))

    def part(
        self, part: elm.Element2Term, start: Point, end: Point, name: str = "", gap: float = 0.5
    ) -> None:
        """Place a part with two leads. Its name goes above it, or to its right if it stands upright."""
        self.drawing.add(part.endpoints(start, end))
        x, y = (start[0] + end[0]) / 2, (start[1] + end[1]) / 2
        if name and start[0] == end[0]:
            self.text((x + gap, y + 0.225 * name.count("\n")), name)
        elif name:
            self.text((x, y + gap + 0.1), name, "center")

    def pin(self, place: int, y: float, *route: Point) -> None:
        """Run a wire from a place on the header."""
        self.used.add(place)
        colour = colour_of(place)
        self.text((-3.2, y), f"pin {place}", colour=colour)
        self.text((-0.25, y), HEADER[place], "right", colour)
        self.wire(colour, (0, y), *route)

    def signal(self, setting: str, y: float, *route: Point) -> None:
        """Run a wire from the pin that a setting of the config names."""
        section, key = setting.split(".")
        self.pin(PLACES[f"GPIO{self.config[section][key]}"], y, *route)
        self.text((0.25, y + 0.3), setting, colour=BLUE, size=11)

    def pi(self, top: float, bottom: float) -> None:
        self.box(-3.5, top, 0, bottom, PI_FILL)
        self.text((-1.75, top - 0.5), "Raspberry Pi", "center", size=14)

    def svg(self) -> bytes:
        # One tag a line, so that a change shows in a diff.
        return self.drawing.get_imagedata("svg").replace(b"/><", b"/>\n<").replace(b"t><", b"t>\n<") + b"\n"


def motor_and_driver(s: Sheet) -> None:
    s.box(6.5, 1.2, 11, -5.8)
    s.text((8.75, 0.7), "DRV8833", "center", size=14)
    s.pin(17, 0, (6.5, 0))
    s.text((0.25, 0.3), "sleep pin held high: awake", colour=ORANGE, size=11)
    s.signal("motor.forward", -1.3, (6.5, -1.3))
    s.pin(20, -3.1, (6.5, -3.1))
    s.text((0.25, -2.8), "common ground", size=11)
    s.signal("motor.backward", -4.9, (6.5, -4.9))
    for y, name in (0, "SLP"), (-1.3, "AIN1"), (-3.1, "GND"), (-4.9, "AIN2"):
        s.text((6.7, y), name)
    for y, name in (-1.75, "and BIN1"), (-5.35, "and BIN2"):
        s.text((6.7, y), name)
    s.text((8.75, -6.15), "join AS to BS", "center", GREY, 11)
    for y, name in (-1.3, "R1"), (-4.9, "R2"):
        s.part(elm.Resistor(), (4.2, y), (4.2, -3.1), f"{name}\n10 kΩ")
        s.dots(BLUE, (4.2, y))
    s.dots(BLACK, (4.2, -3.1))

    for y, name in (
        (0, "VMotor +"),
        (-0.8, "VM"),
        (-2.2, "VMotor -"),
        (-3.3, "AOUT1\nand BOUT1"),
        (-4.9, "AOUT2\nand BOUT2"),
    ):
        s.text((10.8, y), name, "right")
    s.wire(RED, (11, 0), (13.5, 0))
    s.part(elm.Switch(color=RED), (13.5, 0), (16, 0), "motor power", gap=0.7)
    s.part(elm.Fuse(color=RED), (16, 0), (18.5, 0), "2 A fuse", gap=0.7)
    s.wire(BLACK, (11, -2.2), (18.5, -2.2))
    cells(s, 18.5, 0, -2.2)
    # VM lies behind the board's guard against reversed cells, which would burst C1.
    s.wire(RED, (11, -0.8), (12.3, -0.8))
    reservoir(s, 12.3, -0.8, -2.2)
    for y in -3.3, -4.9:
        s.wire(RED, (11, y), (16.5, y))
        s.dots(RED, (14, y))
    s.part(elm.Capacitor(), (14, -3.3), (14, -4.9), "C2\n100 nF")
    s.part(elm.Motor(), (16.5, -3.3), (16.5, -4.9), "toy's motor", gap=0.8)
    s.text((12.3, -5.8), "solder C2 onto the motor's tabs", colour=GREY, size=11)


def cells(s: Sheet, x: float, plus: float, minus: float) -> None:
    s.part(elm.Battery(), (x, plus), (x, minus), "3 C cells\n4.5 V", gap=0.8)
    s.text((x - 0.35, (plus + minus) / 2 + 0.65), "+", "center", RED, 14)


def reservoir(s: Sheet, x: float, plus: float, minus: float) -> None:
    s.part(elm.Capacitor2(), (x, plus), (x, minus), "C1\n470 µF")
    s.text((x - 0.35, (plus + minus) / 2 + 0.4), "+", "center", RED, 14)
    s.dots(BLACK, (x, minus))


def break_beam(s: Sheet) -> None:
    s.pin(1, -7, (14.5, -7), (14.5, -7.7))
    s.signal("counter.pin", -8.8, (6.5, -8.8))
    s.pin(9, -10.6, (14.5, -10.6), (14.5, -9.9))
    s.part(elm.Resistor(), (4.2, -7), (4.2, -8.8), "R3\n10 kΩ")
    s.wire(ORANGE, (9.5, -7), (9.5, -7.7))
    s.wire(BLACK, (9.5, -10.6), (9.5, -9.9))
    s.dots(ORANGE, (4.2, -7), (9.5, -7))
    s.dots(BLUE, (4.2, -8.8))
    s.dots(BLACK, (9.5, -10.6))
    s.box(6.5, -7.7, 11, -9.9)
    s.box(13, -7.7, 16, -9.9)
    s.text((6.7, -8.8), "white", size=11)
    for x, name in (9.5, "IR receiver"), (14.5, "IR emitter"):
        s.text((x, -8), "red", "center", size=11)
        s.text((x, -8.8), name, "center", size=14)
        s.text((x, -9.6), "black", "center", size=11)
    s.drawing.add(elm.Arrow().endpoints((12.9, -8.8), (11.1, -8.8)).color(GREY).linestyle("--"))
    s.text((12, -8.4), "beam", "center", GREY, 11)


def switches(s: Sheet) -> None:
    s.signal("button.pin", -12, (6.5, -12))
    s.pin(14, -13.8, (6.5, -13.8))
    s.signal("lid.pin", -15.6, (6.5, -15.6))
    s.part(elm.Button(), (6.5, -12), (6.5, -13.8), "toy's button", gap=0.8)
    s.part(
        elm.Switch(), (6.5, -13.8), (6.5, -15.6), "toy's lid switch:\nclosed while the lid is shut", gap=0.8
    )
    s.dots(BLACK, (6.5, -13.8))
    s.pin(PLACES[SHUTDOWN], -16.8, (6.5, -16.8))
    s.text((0.25, -16.5), "gpio-shutdown", colour=BLUE, size=11)
    s.pin(6, -18.6, (6.5, -18.6))
    s.part(elm.Button(), (6.5, -16.8), (6.5, -18.6), "shutdown button", gap=0.8)


def buzzer_and_led(s: Sheet) -> None:
    s.pin(17, -19.8, (11.5, -19.8))
    s.text((0.25, -19.5), "shared with SLP", colour=ORANGE, size=11)
    s.signal("buzzer.pin", -22.8, (3.5, -22.8))
    s.part(elm.Resistor(), (3.5, -22.8), (6.5, -22.8), "R5, 1 kΩ")
    npn = elm.BjtNpn(circle=True).theta(0).anchor("base").at((7.5, -22.8))
    s.drawing.add(npn)
    x, collector = npn.absanchors["collector"]
    s.wire(BLUE, (6.5, -22.8), (7.5, -22.8))
    s.text((x + 0.6, -22.8), "Q1, PN2222A")
    for at, lead in ((7.1, -22.5), "B"), ((x - 0.5, -21.9), "C"), ((x - 0.5, -23.7), "E"):
        s.text(at, lead, "center", GREY, 11)
    s.wire(ORANGE, (x, -19.8), (x, -20.2))
    s.box(x - 1.6, -20.2, x + 1.6, -21.2)
    s.text((x, -20.42), "+", "center", RED, 14)
    s.text((x, -20.85), "active buzzer", "center")
    s.wire(BLACK, (x, -21.2), (x, collector))
    s.wire(BLACK, (x, -21.6), (11.5, -21.6))
    s.part(elm.Diode(), (11.5, -21.6), (11.5, -19.8), "D1, 1N4148, band to 3V3")
    s.dots(ORANGE, (x, -19.8))
    s.pin(34, -24.2, (x, -24.2))
    s.wire(BLACK, npn.absanchors["emitter"], (x, -24.2))
    s.dots(BLACK, (x, -21.6), (x, -24.2))
    s.signal("led.pin", -26, (3.5, -26))
    s.part(elm.Resistor(), (3.5, -26), (6.5, -26), "R4, 330 Ω")
    s.wire(BLUE, (6.5, -26), (x, -26))
    s.part(elm.LED(), (x, -26), (x, -24.2), "LED, long leg to the resistor", gap=0.6)


def speaker(s: Sheet) -> None:
    s.text((-0.25, -27.6), "USB socket", "right", GREY)
    s.wire(GREY, (0, -27.6), (6.5, -27.6))
    s.text((0.25, -27.3), "power and sound", colour=GREY, size=11)
    s.box(6.5, -27, 11, -28.2)
    s.text((8.75, -27.6), "USB speaker", "center", size=14)


def header_map(s: Sheet, x: float, top: float) -> None:
    """The header as it lies on the board, with the pins that the sheet uses filled in."""
    s.text((x, top + 1.3), "The header, seen from above", "center")
    s.text((x, top + 0.8), "SD card end", "center", GREY, 11)
    s.box(x - 0.8, top + 0.45, x + 0.8, top - 19 * 0.68 - 0.45, PI_FILL)
    for place, name in HEADER.items():
        side = -1 if place % 2 else 1
        y = top - (place - 1) // 2 * 0.68
        used = place in s.used
        s.circle((x + side * 0.36, y), 0.29, colour_of(place) if used else "white")
        s.text((x + side * 0.36, y), str(place), "center", "white" if used else GREY, 10)
        align: Halign = "left" if side > 0 else "right"
        if used:
            s.text((x + side, y), name, align, colour_of(place), 11)
        elif name == "5V":
            s.text((x + side, y), "5V: leave free", align, RED, 11)
    s.text((x, top - 19 * 0.68 - 0.8), "Even pins lie along the board's edge", "center", GREY, 11)


def wiring() -> Sheet:
    s = Sheet("drv8833.toml")
    s.pi(1.4, -28.2)
    motor_and_driver(s)
    break_beam(s)
    switches(s)
    buzzer_and_led(s)
    speaker(s)
    header_map(s, 19, -12.6)
    s.text((-3.5, 2.9), "Card launcher: the reference build", size=18)
    s.text(
        (-3.5, 2.1),
        "The Pi has its own USB supply. Lines drawn in red carry motor power: they never touch the Pi.",
    )
    return s


def mosfet() -> Sheet:
    s = Sheet("mosfet.toml")
    s.pi(1.4, -2.8)
    s.signal("motor.forward", 0, (2.8, 0))
    s.part(elm.Resistor(), (2.8, 0), (5, 0), "330 Ω")
    s.wire(BLUE, (5, 0), (7, 0))
    s.part(elm.Resistor(), (5.4, 0), (5.4, -2.2), "10 kΩ")
    s.dots(BLUE, (5.4, 0))
    fet = elm.NFet(bulk=True).theta(0).reverse().anchor("gate").at((7, 0))
    s.drawing.add(fet)
    x = fet.absanchors["drain"][0]
    s.text((x + 0.4, 0), "N-channel MOSFET,\nsuch as an AO3400A")
    for at, lead in ((6.9, 0.3), "G"), ((x - 0.3, 1.05), "D"), ((x - 0.3, -1.05), "S"):
        s.text(at, lead, "center", GREY, 11)
    s.pin(20, -2.2, (19.5, -2.2))
    s.text((0.25, -1.9), "common ground", size=11)
    s.wire(BLACK, fet.absanchors["source"], (x, -2.2))
    s.wire(RED, fet.absanchors["drain"], (x, 1.8))
    s.wire(RED, (6, 1.8), (11, 1.8))
    s.wire(RED, (6, 4), (15, 4))
    s.part(elm.Motor(), (6, 4), (6, 1.8))
    s.text((5.2, 2.9), "toy's motor", "right")
    s.part(elm.Capacitor(), (x, 4), (x, 1.8), "C2\n100 nF")
    s.part(elm.Schottky(), (11, 1.8), (11, 4), "1N5822,\nband to +")
    s.part(elm.Switch(color=RED), (15, 4), (17.25, 4), "motor power", gap=0.7)
    s.part(elm.Fuse(color=RED), (17.25, 4), (19.5, 4), "fuse", gap=0.7)
    cells(s, 19.5, 4, -2.2)
    reservoir(s, 14.5, 4, -2.2)
    s.dots(RED, (14.5, 4), (x, 4), (11, 4), (x, 1.8))
    s.dots(BLACK, (5.4, -2.2), (x, -2.2))
    return s


def beam() -> Sheet:
    s = Sheet("drv8833.toml")
    for card in range(1, 6):
        s.box(0, 0.2 * card + 0.14, 6, 0.2 * card, "white")
    s.text((3, 1.6), "cards waiting: clear of the beam", "center")
    s.box(4.6, 0.1, 10.6, -0.04, BLUE)
    s.drawing.add(elm.Arrow().endpoints((10.9, 0.03), (12.4, 0.03)).color(BLUE))
    s.text((8.3, 0.5), "card on its way out", colour=BLUE)
    s.circle((5.3, -0.84), 0.8, PART_FILL)
    s.text((5.3, -0.84), "roller", "center")
    for top, name in (2, "receiver, shaded"), (-1.2, "emitter"):
        s.box(7.2, top, 8, top - 0.8)
        s.text((8.3, top - 0.4), name)
    s.drawing.add(elm.Arrow().endpoints((7.6, -1.2), (7.6, 1.2)).color(RED).linestyle("--"))
    s.text(
        (0, -2.7),
        "From the side, not to scale.\nA card counts when its back edge clears the beam.",
        colour=GREY,
    )
    return s


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, default=HERE, help="where the SVG files go")
    folder = parser.parse_args().folder
    schemdraw.svgconfig.text = "text"  # real text, not outlines, whatever else is installed
    folder.mkdir(parents=True, exist_ok=True)
    for draw in wiring, mosfet, beam, board, launcher:
        (folder / f"{draw.__name__}.svg").write_bytes(draw().svg())


if __name__ == "__main__":
    main()
