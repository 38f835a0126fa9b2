"""Draws the manual's SVG pictures: `python -m scripts.manual_drawings`. A test fails while they are stale."""

from pathlib import Path
from unittest.mock import patch

from launcher.table import hotspot_sheet
from scripts import table_card
from scripts.drawings import (
    BLUE,
    GREEN,
    INK,
    PEN,
    RED,
    WHITE,
    YELLOW,
    at,
    box,
    card,
    flying,
    launcher,
    line,
    text,
)

FOLDER = Path(__file__).parents[1] / "docs/pictures"
PIXELS_PER_MM = 4.3


def svg(height, *parts):
    size = f'width="{table_card.WIDTH * PIXELS_PER_MM:.0f}" viewBox="0 -.5 {table_card.WIDTH} {height + 1}"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size} {PEN}>', *parts, "</svg>\n"])


def first_game():
    laptop = box(0, 0, 34, 21, INK, 2) + box(-4, 21, 42, 2.4, "#c9ced8", 1.2)
    code = "".join(
        line(f"M{left} {4.5 + 4 * row}h{length}", colour, 1.4)
        for row, (left, length, colour) in enumerate(
            [(4, 20, YELLOW), (8, 14, WHITE), (8, 21, "#7fd69a"), (8, 10, WHITE)]
        )
    )
    return svg(
        44,
        box(0.3, 0, table_card.WIDTH - 0.6, 44, "#e9f2fd", 4, BLUE),
        at(12, 7, laptop, code),
        text(29, 38.5, "Your game", 4.2),
        line("M57 14H96M93.5 11.5L96 14l-2.5 2.5", BLUE, 1),
        text(76.5, 11, "hit", 4.6, BLUE),
        line("M96 22H57M59.5 19.5L57 22l2.5 2.5", GREEN, 1),
        text(76.5, 28.5, "ok cards=3", 4.6, GREEN),
        at(123, 30.4, launcher(lit=True), scale=1.55),
        text(123, 38.5, "The launcher", 4.2),
        at(145, 22, flying(), scale=1.3),
        at(165, 13, card(RED, 7), scale=1.2, turn=35),
        at(175, 27, card(GREEN, 2), scale=1.2, turn=-20),
    )


def sheet():
    """The real sheet of codes, for a launcher that is made up."""
    with (
        patch.object(hotspot_sheet, "home_name", lambda: "example.local"),
        patch.object(hotspot_sheet.invite, "home_address", lambda: "192.0.2.7"),
    ):
        return hotspot_sheet.draw("Example", "only-an-example", token="example")


def files():
    """The strips of the printed card, each by itself, and the other drawings."""
    strips = {
        f"{strip[0].lower().rstrip('?').replace(' ', '-')}.svg": svg(
            table_card.STRIP, table_card.strip(*strip)
        )
        for strip in table_card.STRIPS
    }
    return strips | {"first-game.svg": first_game(), "sheet.svg": sheet()}


if __name__ == "__main__":
    for name, drawing in files().items():
        (FOLDER / name).write_text(drawing, encoding="utf-8")
