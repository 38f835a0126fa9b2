"""The table beside a button in game mode, which deals and makes up missing cards by itself."""

import pytest

from launcher.client import Launcher
from tests.support.waiting import eventually
from tests.table.conftest import FAST

pytestmark = pytest.mark.launcher('[button]\nmode = "game"\nsuspense = 0\n[lid]\npin = 22\n', mechanism=FAST)

BEN = 1
NOBODY_LOOKS = "import launcher.table.match.table as table; table.WATCHED_SECONDS = 0; "


@pytest.fixture
def client(launcher_daemon):
    with Launcher.connect(launcher_daemon.socket_url) as client:
        yield client


def ben_owes_two_presses(table, launcher, **how):
    table.start("--url", launcher.socket_url, **how).online()
    table.begin()
    table.tap("force", card="hit2", player=BEN)


def press(launcher, client, cards_out):
    launcher.press()
    eventually(lambda: launcher.cards_out >= cards_out and client.status().state != "launching")
    assert launcher.cards_out == cards_out


def due(table, cards):
    table.match(lambda match: [one["count"] - one["got"] for one in match["throws"]] == cards)


def test_a_hold_on_the_page_deals_a_hand_and_the_page_shows_what_is_owed(
    table, phone, launcher_daemon, client
):
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin(dealt=False)
    one = phone(table)
    one.shows("hold the button for each hand")
    launcher_daemon.load(2)
    one.button("Press").hover()
    with one.page.expect_response("**/tap/sim") as held:
        one.page.mouse.down()
        eventually(lambda: client.status().active == ["button"])
        one.page.mouse.up()
    assert held.value.ok, held.value.text()
    one.shows("Out of cards")
    client.sim("open")
    launcher_daemon.load(50)
    client.sim("close")
    one.shows("Press for 5 missing cards")
    press(launcher_daemon, client, 7)
    one.shows("hold the button for each hand")
    assert table.match()["presses"] == 0


def test_a_forced_press_on_a_fresh_deck_is_a_draw(table, launcher_daemon, client):
    ben_owes_two_presses(table, launcher_daemon)
    assert (client.status().dealing, client.status().claimed) == (True, False)
    launcher_daemon.fix_odds(3)
    press(launcher_daemon, client, 3)
    table.match(lambda match: match["presses"])
    assert table.owed() == [("Ben", 1)]


def ben_is_six_short(table, launcher, client, **how):
    ben_owes_two_presses(table, launcher, **how)
    launcher.fix_odds(8, 1)
    launcher.load(2)
    press(launcher, client, 2)
    due(table, [6])
    client.sim("open")
    launcher.load(50)
    client.sim("close")
    table.when(lambda state: state["launcher"]["armed"])


def the_next_press_is_a_draw(table, launcher, client):
    due(table, [])
    eventually(lambda: not client.status().claimed)
    assert (table.owed(), client.status().owed) == ([("Ben", 1)], 0)
    press(launcher, client, launcher.cards_out + 1)
    table.match(lambda match: not match["owed"])


@pytest.mark.parametrize("before", ["", NOBODY_LOOKS], ids=["watched", "unwatched"])
def test_the_button_makes_up_missing_cards_once(table, launcher_daemon, client, before):
    ben_is_six_short(table, launcher_daemon, client, before=before)
    assert (client.status().owed, client.status().claimed) == (6, False)
    press(launcher_daemon, client, 8)
    the_next_press_is_a_draw(table, launcher_daemon, client)
    assert table.match()["players"][BEN]["cards"] == 9


@pytest.mark.parametrize("cards", [0, 4])
def test_people_overrule_what_the_launcher_owes(table, launcher_daemon, client, cards):
    ben_is_six_short(table, launcher_daemon, client)
    table.tap("resume", id=table.match()["throws"][0]["id"], count=cards, due=6)
    if cards:
        table.armed(1)
        press(launcher_daemon, client, 2 + cards)
    the_next_press_is_a_draw(table, launcher_daemon, client)


def test_a_new_deal_leaves_nothing_owed_from_the_last(table, launcher_daemon, client):
    ben_is_six_short(table, launcher_daemon, client)
    table.tap("redeal")
    assert client.status().owed == 0


def test_a_stuck_card_that_is_pulled_out_is_not_thrown_again(table, launcher_daemon, client):
    ben_owes_two_presses(table, launcher_daemon)
    launcher_daemon.fix_odds(8, 1)
    launcher_daemon.jam(after=2)
    press(launcher_daemon, client, 2)
    due(table, [6])
    launcher_daemon.clear_jam()
    due(table, [5])
    table.when(lambda state: state["launcher"]["armed"])
    press(launcher_daemon, client, launcher_daemon.cards_out + 5)
    the_next_press_is_a_draw(table, launcher_daemon, client)


def test_a_doubt_in_a_deal_says_what_to_check_and_the_deal_goes_on(table, phone, launcher_daemon, client):
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin(dealt=False)
    one = phone(table)
    one.tap("Deal")
    table.armed(4)
    launcher_daemon.hand_in_beam()
    launcher_daemon.press()
    one.shows("A card is stuck")
    launcher_daemon.hand_in_beam(False)
    one.shows("Ann: Count the cards.")
    table.when(lambda state: state["launcher"]["armed"])
