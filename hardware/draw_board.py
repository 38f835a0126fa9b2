"""The picture of the prototyping board, drawn from the table of holes in board.md."""

import re
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape

PITCH = 36  # pixels from one hole to the next
COLUMNS = range(1, 31)
# How many pitches each row lies below the top of the picture.
ROWS = dict(zip("jihgfedcba-+", (9, 10, 11, 12, 13, 16, 17, 18, 19, 20, 22, 23), strict=True))
FAR_RAILS = (6, 7)
TOP_EDGE, BOTTOM_EDGE = 5.2, 23.8

BLACK, GREY, BLUE, GREEN, RED = "#111111", "#666666", "#1558c0", "#157a35", "#c4161c"
BODY_COLOURS = {"R": "#ecd9a8", "D": "#f6b98a", "C": "#c9d6ee"}

Point = tuple[float, float]


@dataclass(frozen=True)
class Lead:
    name: str
    row: str
    column: int

    @property
    def at(self) -> Point:
        return self.column, ROWS[self.row]


def parts(page: str) -> list[tuple[str, list[Lead]]]:
    table = page.split("\n## Holes\n")[1].split("\n## ")[0]
    found = []
    for part, holes in re.findall(r"^\| (.+?) \| (.+?) \|", table, re.MULTILINE)[1:]:
        leads = re.findall(r"(?:`(.+?)` )?([a-j+-])(\d+)", holes)
        found.append((part, [Lead(name, row, int(column)) for name, row, column in leads]))
    return found


class Picture:
    """An SVG file, measured in pitches."""

    def __init__(self) -> None:
        self.tags: list[str] = []

    def line(self, colour: str, width: float, *points: Point) -> None:
        """Straight through two points, or a curve that bends towards the second of three."""
        start, *rest = (f"{x * PITCH:g},{y * PITCH:g}" for x, y in points)
        path = f"M{start} {'L' if len(rest) == 1 else 'Q'}{' '.join(rest)}"
        style = f'fill="none" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"'
        self.tags.append(f'<path d="{path}" {style}/>')

    def box(self, centre: Point, width: float, height: float, fill: str) -> None:
        x, y = (centre[0] - width / 2) * PITCH, (centre[1] - height / 2) * PITCH
        size = f'width="{width * PITCH:g}" height="{height * PITCH:g}"'
        self.tags.append(f'<rect x="{x:g}" y="{y:g}" {size} rx="6" fill="{fill}" stroke="{GREY}"/>')

    def half_disc(self, foot: Point, radius: float, fill: str) -> None:
        """It stands on its flat side, whose middle is `foot`."""
        x, y, r = foot[0] * PITCH, foot[1] * PITCH, radius * PITCH
        self.tags.append(f'<path d="M{x - r:g},{y:g}a{r:g},{r:g} 0 0 1 {2 * r:g},0z" fill="{fill}"/>')

    def dot(self, at: Point, radius: float, fill: str) -> None:
        self.tags.append(
            f'<circle cx="{at[0] * PITCH:g}" cy="{at[1] * PITCH:g}" r="{radius}" fill="{fill}"/>'
        )

    def text(self, at: Point, words: str, colour: str = BLACK, anchor: str = "middle", turn: int = 0) -> None:
        place = f'transform="translate({at[0] * PITCH:g} {at[1] * PITCH:g}) rotate({turn})" y="5"'
        self.tags.append(f'<text {place} text-anchor="{anchor}" fill="{colour}">{escape(words)}</text>')

    def svg(self) -> bytes:
        frame = f'x="{-2 * PITCH}" width="{35 * PITCH}" height="{29 * PITCH}"'
        head = (
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{-2 * PITCH} 0 {35 * PITCH} {29 * PITCH}"'
            ' font-family="Helvetica, Arial, sans-serif" font-size="15">'
        )
        return "\n".join([head, f'<rect {frame} fill="white"/>', *self.tags, "</svg>\n"]).encode()


def bare_board(p: Picture) -> None:
    p.box((15.5, 14.5), 32, BOTTOM_EDGE - TOP_EDGE, "#fafaf7")
    for y in (*FAR_RAILS, ROWS["+"], ROWS["-"]):
        p.line("#e6e2d3", 14, (COLUMNS[0], y), (COLUMNS[-1], y))
    for column in COLUMNS:
        for first, last in "jf", "ea":
            p.line("#e6e2d3", 14, (column, ROWS[first]), (column, ROWS[last]))
        for y in (*FAR_RAILS, *ROWS.values()):
            p.dot((column, y), 4, "#a9a595")
    for row, y in ROWS.items():
        for x in 0.1, 30.9:
            p.text((x, y), row, RED if row == "+" else GREY)
    for x in COLUMNS[0], COLUMNS[-1]:
        p.dot((x, 14.5), 22, "#d5d5d5")


def driver(p: Picture, leads: list[Lead]) -> None:
    columns = [lead.column for lead in leads]
    left, middle = min(columns), (min(columns) + max(columns)) / 2
    p.box((middle, 14.5), 10, 6.6, "#dbe7fa")
    p.text((middle + 3.6, 14.5), "DRV8833")
    for lead in leads:
        x, y = lead.at
        p.dot(lead.at, 6, BLACK)
        near = lead.row < "f"
        p.text((x, y - 0.35 if near else y + 0.35), lead.name, anchor="start" if near else "end", turn=-90)
    p.box((left - 0.4, 14.5), 1.8, 2.6, "#9fd0b0")
    for y, sign, colour in (13.7, "cells -", BLACK), (15.3, "cells +, via fuse and switch", RED):
        p.line(colour, 4, (left - 0.6, y), (-1, y))
        p.dot((left - 0.6, y), 9, colour)
        p.text((-1.4, y), sign, colour, "end" if colour == RED else "start", -90)


def link(p: Picture, start: Lead, end: Lead) -> None:
    (x1, y1), (x2, y2) = start.at, end.at
    arch = 0.3 * abs(x2 - x1) if y1 == y2 and abs(x2 - x1) > 1 else 0
    p.line(GREEN, 5, start.at, ((x1 + x2) / 2, (y1 + y2) / 2 - arch), end.at)
    for lead in start, end:
        p.dot(lead.at, 6, GREEN)


def two_legged(p: Picture, part: str, leads: list[Lead]) -> None:
    (x1, y1), (x2, y2) = (lead.at for lead in leads)
    centre = (x1 + x2) / 2, (y1 + y2) / 2
    p.line(BLACK, 2, (x1, y1), (x2, y2))
    width, height = (0.8, 1.8) if x1 == x2 else (2, 0.7)
    p.box(centre, width, height, BODY_COLOURS[part[0]])
    p.text(centre, part)
    for lead in leads:
        p.dot(lead.at, 6, BLACK)
        if lead.name == "band":
            x = centre[0] + (0.75 if lead.column > centre[0] else -0.75)
            p.line(BLACK, 6, (x, y1 - 0.27), (x, y1 + 0.27))
        elif lead.name == "+":
            p.text((lead.column - 0.45, lead.at[1]), "+", RED)


def transistor(p: Picture, part: str, leads: list[Lead]) -> None:
    x, y = leads[1].at
    p.half_disc((x, y + 0.4), 1.6, "#444444")
    p.text((x, y - 0.7), part, "white")
    for lead in leads:
        p.text(lead.at, lead.name[0].upper(), "white")


def wire_off_the_board(p: Picture, part: str, lead: Lead) -> None:
    far = lead.at[1] < ROWS["e"]
    x = lead.column - 0.5 if lead.row == "i" else lead.column  # passes beside the wire in row j
    bend = x, lead.at[1] - 0.5 if far else lead.at[1]
    edge = TOP_EDGE - 0.3 if far else BOTTOM_EDGE + 0.3
    p.line(GREY, 3, lead.at, bend)
    p.line(GREY, 3, bend, (x, edge))
    p.dot(lead.at, 7, BLACK)
    label = f"{part} {lead.name}".strip()
    p.text((x, edge - 0.2 if far else edge + 0.2), label, anchor="start" if far else "end", turn=-90)


def pi_wire(p: Picture, at: Point, place: str) -> None:
    p.dot(at, 17, BLUE)
    p.text(at, f"P{place}", "white")  # so that it is not taken for a column


def board() -> Picture:
    p = Picture()
    placed = parts(Path(__file__).with_name("board.md").read_text(encoding="utf-8"))
    bare_board(p)
    driver(p, [lead for part, leads in placed if part == "driver" for lead in leads])
    for part, leads in placed:
        if part == "link":
            link(p, *leads)
        elif re.fullmatch(r"[RCD]\d", part):
            two_legged(p, part, leads)
        elif re.fullmatch(r"Q\d", part):
            transistor(p, part, leads)
        elif part == "Pi":
            for lead in leads:
                pi_wire(p, lead.at, lead.name)
        elif part != "driver":
            for lead in leads:
                wire_off_the_board(p, part, lead)
    for column in COLUMNS:
        p.box((column, 8), 0.7, 0.6, "white")
        p.text((column, 8), str(column))
    p.text((-0.5, 0.7), "The reference board, from above", anchor="start")
    pi_wire(p, (0, 25.5), "16")
    p.text((0.7, 25.5), "A jumper wire to pin 16 of the Pi", anchor="start")
    p.line(GREEN, 5, (-0.3, 26.6), (0.3, 26.6))
    p.text((0.7, 26.6), "A link. Wires join the board only at their dots.", anchor="start")
    return p
