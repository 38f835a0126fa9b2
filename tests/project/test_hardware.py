"""The drawings, pin tables, board layout, config.txt lines and ready configs in hardware/ say the same thing."""

import re
import shutil
import subprocess
import sys
from itertools import combinations
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import pytest
from gpiozero.pins.pi import PiBoardInfo

from hardware.mounts.solid import faults
from launcher.config import load

HARDWARE = Path(__file__).parents[2] / "hardware"
CONFIGS = sorted(config.name for config in (HARDWARE / "configs").iterdir())
MODELS = {"3A+": 0x9020E0, "Zero 2 W": 0x902120, "3B+": 0xA020D3, "4B": 0xC03111, "5": 0xC04170}

REFERENCE = ("README.md", "Pin table")
SENSOR = ("sensors.md", "Card sensors")
MOTOR_TABLES = {
    "drv8833.toml": REFERENCE,
    "drv8833-reflective.toml": REFERENCE,
    "tb6612fng.toml": ("drivers.md", "TB6612FNG"),
    "l298n.toml": ("drivers.md", "L298N and L293D"),
    "mosfet.toml": ("drivers.md", "One MOSFET"),
}


class Wire(NamedTuple):
    place: int
    name: str
    setting: str


class Lead(NamedTuple):
    """A leg or a wire's end in a hole of the board."""

    part: str
    name: str  # as the pin table writes it
    row: str
    column: int

    @property
    def strip(self):
        """The copper that it is soldered to."""
        return self.row if self.row in "+-" else (self.column, self.row in "abcde")


def read(name):
    return (HARDWARE / name).read_text(encoding="utf-8")


def ready(name):
    return load(HARDWARE / "configs" / name)


def section(page, heading):
    return re.split(rf"^#+ {re.escape(heading)}\n", read(page), flags=re.M)[1].split("\n#")[0]


def pin_table(page, heading):
    """Each wire of the pin table under a heading, and what the table says that it goes to."""
    rows = re.findall(r"^\| (\d+) \| (\w+) \|([^|]*)\|(.*)\|$", section(page, heading), flags=re.M)
    assert rows, f"{page} has no pin table under {heading!r}"
    return {Wire(int(place), name, setting.strip(" `")): goes_to for place, name, setting, goes_to in rows}


def settings(wires):
    return {wire.setting: int(wire.name.removeprefix("GPIO")) for wire in wires if wire.setting}


def motor_only(pins):
    return {setting: pin for setting, pin in pins.items() if setting.startswith("motor.")}


def labels(svg):
    """Every label of a drawing as (x, y, words), from left to right."""
    texts = ElementTree.parse(HARDWARE / svg).iterfind(".//{*}text")
    return sorted((float(text.get("x")), float(text.get("y")), "".join(text.itertext())) for text in texts)


def drawn_wires(svg):
    """Each wire that leaves the Pi, with the labels along it, read across the picture as a person would."""
    drawn = labels(svg)
    wires = {}
    for _, height, first in drawn:
        if place := re.fullmatch(r"pin (\d+)", first):
            _, name, *along = [words for _, y, words in drawn if -15 < y - height < 3]
            setting = next((words for words in along if re.fullmatch(r"[a-z]+\.[a-z]+", words)), "")
            wires.setdefault(Wire(int(place[1]), name, setting), []).extend(along)
    return wires


def layout():
    """The leads in each row of the table of holes."""
    rows = re.findall(r"^\| (.+?) \| (.+?) \|", section("board.md", "Holes"), flags=re.M)[1:]
    found = []
    for part, holes in rows:
        leads = [re.fullmatch(r"(`.+` )?([a-j+-])(\d+)", hole).groups("") for hole in holes.split(", ")]
        found.append([Lead(part, f"{part} {leg}".strip(), row, int(column)) for leg, row, column in leads])
    return found


def on_strips(leads):
    return all(lead.row not in "+-" for lead in leads)


def traced(rows):
    """The groups of leads that the board's copper and the links join."""
    leads = [lead for row in rows for lead in row]
    net = {lead.strip: lead.strip for lead in leads}
    for start, end in (row for row in rows if row[0].part == "link"):
        old, new = net[start.strip], net[end.strip]
        net = {strip: new if joined == old else joined for strip, joined in net.items()}
    groups = {}
    for lead in leads:
        if lead.part != "link":
            groups.setdefault(net[lead.strip], []).append(lead.name)
    return sorted(sorted(group) for group in groups.values())


def promised():
    """The groups of leads that the pin table, and the table after it, say are joined."""
    on_the_pi = [f"Pi `{wire.place}`, {ends.strip()}" for wire, ends in pin_table(*REFERENCE).items()]
    elsewhere = re.findall(r"^\|[^|]*\| ([^|]+, [^|]+) \|$", section(*REFERENCE), flags=re.M)
    return sorted(sorted(group.split(", ")) for group in [*on_the_pi, *elsewhere, "driver `FLT`"])


def boot_lines():
    return [line for line in read("config.txt").splitlines() if line and not line.startswith("#")]


def held_low():
    (pins,) = re.findall(r"^gpio=([\d,]+)=op,dl$", read("config.txt"), flags=re.M)
    return {int(pin) for pin in pins.split(",")}


def test_the_drawings_are_what_their_source_draws(tmp_path):
    subprocess.run([sys.executable, HARDWARE / "draw.py", tmp_path], check=True)
    fresh = {svg.name: svg.read_text(encoding="utf-8") for svg in tmp_path.iterdir()}
    kept = {svg.name: read(svg.name) for svg in HARDWARE.glob("*.svg")}
    stale = [name for name in fresh | kept if fresh.get(name) != kept.get(name)]
    assert not stale, "run `python hardware/draw.py`, and look at the result"


@pytest.mark.parametrize(("svg", "config"), [("wiring.svg", "drv8833.toml"), ("mosfet.svg", "mosfet.toml")])
def test_a_drawing_has_the_wires_of_its_pin_table(svg, config):
    assert set(drawn_wires(svg)) == set(pin_table(*MOTOR_TABLES[config]))


def test_each_wire_to_the_driver_ends_where_the_pin_table_says():
    drawn = drawn_wires("wiring.svg")
    ends = {
        end: wire
        for wire, goes_to in pin_table(*REFERENCE).items()
        for end in re.findall(r"driver `(\w+)`", goes_to)
    }
    assert set(ends) == {"AIN1", "AIN2", "BIN1", "BIN2", "SLP", "GND"}
    for end, wire in ends.items():
        assert end.replace("BIN", "AIN") in drawn[wire]  # the drawing has one wire for a joined pair


def test_the_parts_list_has_each_resistor_and_capacitor_that_is_drawn():
    value = r"\d+ (?:k?Ω|[nµ]F)"
    rows = re.findall(rf"^\| (\d+) \| ({value})", section("README.md", "Parts"), flags=re.M)
    listed = [part for count, part in rows for _ in range(int(count))]
    drawn = [found for _, _, words in labels("wiring.svg") for found in re.findall(value, words)]
    assert drawn
    assert sorted(listed) == sorted(drawn)


def test_the_board_makes_the_connections_of_the_pin_table_and_no_other():
    assert traced(layout()) == promised()


def test_tracing_notices_any_missing_wire_or_part():
    rows, right = layout(), promised()
    assert [row for row in rows if traced([other for other in rows if other is not row]) == right] == []


def test_tracing_notices_a_short_between_any_two_connections():
    rows, right = layout(), promised()
    strips = {lead.strip: lead._replace(part="link") for row in rows for lead in row}
    harmless = [pair for pair in combinations(strips.values(), 2) if traced([*rows, pair]) == right]
    joined_already = {frozenset(lead.strip for lead in row) for row in rows if row[0].part == "link"}
    joined_already.add(frozenset({(9, True), (26, True)}))  # both are linked to the + rail
    assert {frozenset(lead.strip for lead in pair) for pair in harmless} == joined_already


def test_tracing_notices_any_two_of_the_pis_wires_swapped():
    rows, right = layout(), promised()
    wires = [lead for row in rows for lead in row if lead.part == "Pi"]
    assert f"| {len(wires)} | Jumper wire" in section("README.md", "Parts")
    harmless = []
    for one, other in combinations(wires, 2):
        swap = {one: one._replace(name=other.name), other: other._replace(name=one.name)}
        if traced([[swap.get(lead, lead) for lead in row] for row in rows]) == right:
            harmless.append((one.name, other.name))
    assert harmless == [("Pi `5`", "Pi `6`")]  # only the shutdown button lies between them


def test_the_search_for_solder_bridges_excuses_only_the_neighbours_that_a_link_joins():
    links = [
        sorted(lead.strip for lead in row) for row in layout() if row[0].part == "link" and on_strips(row)
    ]
    neighbours = [(left, right, near) for (left, near), (right, _) in links if right - left == 1]
    excused = re.findall(r"(\d+) and (\d+)", section("board.md", "Solder bridges").split("rows f to j")[1])
    assert sorted(neighbours) == [(int(left), int(right), False) for left, right in excused]


def test_the_diagram_names_each_part_as_the_board_does():
    on_the_board = {row[0].part for row in layout() if re.fullmatch(r"[RCDQ]\d", row[0].part)}
    drawn = {name for _, _, words in labels("wiring.svg") for name in re.findall(r"\b[RCDQ]\d\b", words)}
    assert drawn == on_the_board | {"C2"}  # which is on the motor


def test_every_lead_has_a_hole_of_its_own_and_none_is_under_the_driver():
    leads = [lead for row in layout() for lead in row]
    assert len({(lead.row, lead.column) for lead in leads}) == len(leads)
    assert all(1 <= lead.column <= 30 for lead in leads)
    pins = [lead.column for lead in leads if lead.part == "driver"]
    covered = [lead for lead in leads if lead.row in "cdefgh" and min(pins) - 2 < lead.column < max(pins) + 2]
    assert {lead.part for lead in covered} == {"driver"}


def test_the_drivers_holes_fit_adafruits_board():
    """From its board file: two rows 0.5 inch apart, seen from above with the terminals on the left."""
    holes = {lead.name: (lead.row, lead.column) for row in layout() for lead in row if lead.part == "driver"}
    _, left = holes["driver `VM`"]
    near = ["VM", "GND", "FLT", "BIN1", "BIN2", "SLP", "AIN2", "AIN1"]
    far = [None, "BS", "AS", "BOUT1", "BOUT2", "AOUT2", "AOUT1"]
    assert holes == {
        f"driver `{pin}`": (row, column)
        for row, pins in (("d", near), ("g", far))
        for column, pin in enumerate(pins, left)
        if pin
    }


def test_each_part_on_the_board_is_the_one_in_the_parts_list():
    listed = section("README.md", "Parts").splitlines()
    notes = re.findall(r"^\| ([RCDQ]\d) \|.*\| (\d+ \w+|\w+)", section("board.md", "Holes"), flags=re.M)
    assert len(notes) == 8
    for part, value in notes:
        (row,) = [row for row in listed if re.search(rf"\b{part}\b", row)]
        assert f"| {value} " in row


@pytest.mark.parametrize("model", MODELS)
def test_every_pin_table_matches_the_header(model):
    header = PiBoardInfo.from_revision(MODELS[model]).headers["J8"].pins
    for table in {SENSOR, *MOTOR_TABLES.values()}:
        for wire in pin_table(*table):
            assert header[wire.place].name == wire.name, table


@pytest.mark.parametrize("name", CONFIGS)
def test_a_ready_config_loads_with_the_pins_of_its_tables(name):
    reference = settings(pin_table(*REFERENCE))
    shared = {setting: pin for setting, pin in reference.items() if setting not in motor_only(reference)}
    assert ready(name).pins() == shared | motor_only(settings(pin_table(*MOTOR_TABLES[name])))
    assert f"(configs/{name})" in section("README.md", "Ready configs")


@pytest.mark.parametrize("name", CONFIGS)
def test_a_ready_config_names_the_driver_pins_of_its_table(name):
    comments = dict(re.findall(r"^(\w+) = \d+ +# (\w+)", read(f"configs/{name}"), flags=re.M))
    for wire, goes_to in pin_table(*MOTOR_TABLES[name]).items():
        if wire.setting.startswith("motor."):
            assert comments[wire.setting.removeprefix("motor.")] in goes_to


def test_either_sensor_takes_the_wires_of_the_reference_build():
    assert set(pin_table(*SENSOR)) <= set(pin_table(*REFERENCE))


def test_the_reference_build_launches_on_the_default_settings(tmp_path):
    empty = tmp_path / "empty.toml"
    empty.touch()
    default, reference = load(empty), ready("drv8833.toml")
    assert reference.button == default.button
    assert reference.motor == default.motor
    assert reference.counter == default.counter


def test_the_sleep_pin_can_move_to_a_gpio_as_the_config_suggests(tmp_path):
    edited = tmp_path / "config.toml"
    edited.write_text(read("configs/drv8833.toml").replace("# standby", "standby"), encoding="utf-8")
    standby = load(edited).motor.standby
    assert f"`motor.standby = {standby}`" in section("drivers.md", "DRV8833")
    assert standby in held_low()


def test_the_boot_holds_low_every_motor_pin_and_no_other():
    assert held_low() == {pin for name in CONFIGS for pin in motor_only(ready(name).pins()).values()}


@pytest.mark.parametrize("name", CONFIGS)
def test_no_output_is_on_a_pin_that_boots_pulled_up(name):
    inputs = {"button.pin", "counter.pin", "lid.pin"}
    assert min(pin for setting, pin in ready(name).pins().items() if setting not in inputs) > 8


def test_the_shutdown_button_is_wired_to_the_pin_that_the_overlay_watches():
    (pin,) = re.findall(r"^dtoverlay=gpio-shutdown,gpio_pin=(\d+)$", read("config.txt"), flags=re.M)
    drawn = drawn_wires("wiring.svg")
    assert [wire.name for wire in drawn if "gpio-shutdown" in drawn[wire]] == [f"GPIO{pin}"]


def test_the_page_shows_the_lines_of_config_txt():
    assert section("README.md", "config.txt").split("```")[1].splitlines()[1:] == boot_lines()


def test_make_mounts_redraws_nothing_until_a_source_changes(tmp_path):
    mounts = shutil.copytree(HARDWARE / "mounts", tmp_path / "mounts")

    def is_drawn():
        command = [sys.executable, "-c", "import render; print(render.is_drawn())"]
        return subprocess.check_output(command, cwd=mounts, text=True) == "True\n"

    assert is_drawn(), "run `make mounts`, and look at the result"
    (mounts / "measurements.scad").write_text("path_width = 61;")
    assert not is_drawn()


def test_the_diagram_has_c1_on_the_drivers_vm_pin():
    (x, y), (c1_x, c1_y), (_, ground) = (
        next((x, y) for x, y, words in labels("wiring.svg") if words == name)
        for name in ("VM", "C1", "VMotor -")
    )
    assert x < c1_x
    assert y < c1_y < ground


def test_the_boards_minus_rail_is_drawn_inside_its_plus_rail():
    places = re.findall(r"translate\(3.6 (\d+)\)[^>]*>([a+-])<", read("board.svg"))
    assert [row for _, row in sorted(places)] == ["a", "-", "+"]


def pyramid(x=0, base=0, tip=1):
    """A solid on a triangular base. With its tip below the base, it stands on that tip."""
    a, b, c, d = (x, 0, base), (x + 9, 0, base), (x, 9, base), (x + 3, 3, tip)
    faces = [(a, c, b), (a, b, d), (b, c, d), (c, a, d)]
    return faces if tip > base else [face[::-1] for face in faces]


@pytest.mark.parametrize(
    ("faces", "fault"),
    [
        (pyramid(), ""),
        (pyramid(base=9, tip=0), ""),
        (pyramid(base=1, tip=0), "needs support"),
        (pyramid()[1:], "is not manifold"),
        (pyramid() + pyramid(x=20), "is in 2 pieces"),
        ([], "is in 0 pieces"),
    ],
    ids=["sound", "steep", "overhang", "open", "two", "empty"],
)
def test_the_check_of_a_printed_part_names_its_fault(faces, fault):
    assert [found.split(" at ")[0] for found in faults(faces)] == ([fault] if fault else [])
