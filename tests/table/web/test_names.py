"""Names read as they were typed. In Chromium, against the real command."""

import pytest
from playwright.sync_api import expect

from launcher.table import names

SCOTLAND = "\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
ARABIC, ARABIC_TOO, HEBREW = "عبد الرحمن علي", "عبد الرحمن عمر", "סבתא רחל"
PERSIAN = "\u200c".join(["نیک", "نگین"])  # with the mark that keeps its halves apart

# Where the middle of each piece of text is drawn, from the left.
PLACES = """(root, pieces) => pieces.map((piece) => {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        const start = texts.currentNode.data.indexOf(piece), range = new Range();
        if (start < 0) continue;
        range.setStart(texts.currentNode, start);
        range.setEnd(texts.currentNode, start + piece.length);
        const { left, width } = range.getBoundingClientRect();
        return left + width / 2;
    }
    throw new Error(`No ${piece} in ${root.textContent}`);
})"""


def reads_from_the_left(locator, *pieces):
    expect(locator).to_contain_text(pieces[-1])
    places = locator.evaluate(PLACES, pieces)
    assert places == sorted(places), pieces


def test_names_in_arabic_or_hebrew_read_as_typed(home, phone):
    table = home.table
    table.begin([ARABIC, ARABIC_TOO, HEBREW])
    one = phone(table, 1600, 700)  # wide, so that no line is broken
    find = one.page.locator
    reads_from_the_left(one.tile(ARABIC).first.locator("strong"), "علي", "عبد")
    one.tap("Somebody went out!", HEBREW, ARABIC)
    one.type("Points", "45", enter=True)
    reads_from_the_left(find("#dock"), "Give", "רחל", "45")
    table.tap("rename_player", player=1, name="2 " + HEBREW)
    one.catch_up()
    reads_from_the_left(find("[data-control=undo]"), "is now", "רחל", "2")  # in the table's own sentence
    table.tap("score")
    one.tap("Scores")
    reads_from_the_left(find("ol.lines li").first, "Round 1", "רחל", "+45")


def test_a_name_with_scotlands_flag_is_as_typed_and_one_of_23_letters_is_told_the_limit(home, phone):
    home.table.begin()
    one = phone(home.table)
    scot, long = f"Granny MacGregor {SCOTLAND}", "Wolfeschlegelsteinhause"
    one.tap("Menu", "New match")
    one.type("Player 1", scot)
    expect(one.page.locator("dialog .wrong")).to_have_count(0)
    one.page.get_by_label("Player 2").clear()
    one.page.keyboard.insert_text(long)
    expect(one.page.get_by_label("Player 2")).to_have_value(long)
    one.shows("20 letters", "dialog .wrong")
    one.tap("Start the match")
    assert "20" in one.word()
    one.type("Player 2", long[:20])
    one.tap("Start the match")
    assert list(home.table.scores()) == [scot, long[:20], "Cy"]
    expect(one.tile(scot).first).to_contain_text(SCOTLAND)


@pytest.mark.parametrize(
    ("typed", "taken"),
    [
        ("Ann\u202e", "Ann"),
        (f"\u2069{HEBREW}\u2067", HEBREW),
        ("Ann\U000e0067\U000e007f", "Ann"),
        (f" {SCOTLAND}\u200b ", SCOTLAND),
        (PERSIAN, PERSIAN),
    ],
)
def test_a_name_loses_only_what_cannot_be_seen(typed, taken):
    assert names.tidy(typed) == taken
