"""The printed card for the table, and the pictures that the page shares with it."""

from xml.etree import ElementTree

import pytest

from launcher.protocol import cures
from scripts import cure_pictures, table_card


def test_the_card_is_up_to_date():
    assert table_card.PATH.read_text(encoding="utf-8") == table_card.page(), "python -m scripts.table_card"


def test_the_pictures_of_cures_are_up_to_date():
    drawn = {path.name: path.read_text(encoding="utf-8") for path in cure_pictures.FOLDER.iterdir()}
    assert drawn == cure_pictures.files(), "python -m scripts.cure_pictures"


def test_each_picture_belongs_to_a_step_of_a_cure():
    every = [*cures.FAULTS.values(), *cures.WARNINGS.values(), *cures.NOTHING_MOVED.values()]
    steps = {step for cure in every for step in cure.steps}
    assert {step for step, _ in cure_pictures.PICTURES.values()} <= steps


@pytest.mark.parametrize("paper", [(210, 297), (215.9, 279.4)], ids=["A4", "Letter"])
def test_it_fits_the_paper_with_margins_of_12_mm(paper):
    page = ElementTree.fromstring(table_card.page())
    width, height = (float(page.get(side).removesuffix("mm")) for side in ("width", "height"))
    assert width <= paper[0] - 24
    assert height <= paper[1] - 24


@pytest.mark.launcher(config='button.mode = "game"')
@pytest.mark.parametrize("seconds_a_number", [0.45, 1, 2.5])
def test_a_child_who_counts_as_the_card_says_gets_a_hand(launcher_rig, seconds_a_number):
    launcher_rig.fix_odds(0)
    launcher_rig.wait(1)
    launcher_rig.press(hold=table_card.COUNT_TO * seconds_a_number)
    assert launcher_rig.cards_out == 7
