"""The printed card for the table."""

from xml.etree import ElementTree

import pytest

from scripts import table_card


def test_the_card_is_up_to_date():
    assert table_card.PATH.read_text(encoding="utf-8") == table_card.page(), "run scripts/table_card.py"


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
