"""Mega Hit on the page: a card tapped for the next victim brings the whole stack with it."""

import pytest

from launcher.table.match.cards.said import Whom
from tests.table.match.game import ANN, BEN, CY, DEE, Game


def hits(*cards, edition="mega", **options):
    game = Game(edition, **options)
    for card, player in cards:
        game.tap("force", card=card, player=player)
    return game


def test_one_tap_passes_the_sum_on():
    game = hits(("hit2", BEN), ("hit1", CY), ("attack", ANN))
    assert game.owed() == [(ANN, 5)]
    assert game.press(1, 0, 0, 2, 0, 4) == [ANN] * 5 + [None]
    assert game.forced_cards() == [3, 0, 0, 0]


@pytest.mark.parametrize("edition", ["2020", "2010", "1999"])
def test_hits_stack_in_no_other_edition(edition):
    game = hits(("hit2", BEN), ("hit2", CY), edition=edition)
    assert game.owed() == [(BEN, 2), (CY, 2)]
    game.refuses("no such card", "force", card="hit1", player=ANN)


def test_a_stack_stays_with_whoever_has_begun_to_press_for_it():
    game = hits(("hit2", BEN))
    game.press(0)
    game.tap("force", card="hit1", player=CY)
    game.tap("force", card="hit2", player=DEE)
    assert game.owed() == [(BEN, 1), (DEE, 3)]


def test_a_missed_uno_or_a_house_card_is_pressed_for_first_and_is_not_passed_on():
    game = hits(("hit2", BEN), ("uno", ANN))
    game.tap("force", card="custom", player=DEE, house={"presses": 1, "whom": Whom.ONE.value})
    assert game.press(1, 1, 1) == [ANN, ANN, DEE]
    game.tap("force", card="hit1", player=CY)
    assert game.owed() == [(CY, 3)]


def test_undo_hands_the_stack_back_one_card_at_a_time():
    game = hits(("hit2", BEN), ("hit1", CY), ("hit2", DEE))
    for owed in ([(CY, 3)], [(BEN, 2)], []):
        game.undo()
        assert game.owed() == owed


def test_presses_go_to_whoever_has_the_stack_after_an_undo_and_a_redo():
    game = hits(("hit2", BEN), ("hit1", CY))
    game.press(3, 0)
    game.undo()
    assert (game.owed(), game.forced_cards(), game.cards.nobodys()) == ([], [0, 3, 0, 0], 0)
    game.redo()
    assert (game.owed(), game.forced_cards(), game.cards.nobodys()) == ([(CY, 1)], [0, 0, 3, 0], 0)


def test_cancel_ends_the_whole_stack_and_the_next_hit_begins_a_new_one():
    game = hits(("hit2", BEN), ("hit1", CY))
    game.tap("cancel", tap=game.cards.owed()[0].hit)
    assert (game.owed(), game.match.to_undo.label) == ([], "Cancel the stack")
    game.tap("force", card="hit1", player=DEE)
    assert game.owed() == [(DEE, 1)]


def test_whoever_goes_out_on_a_stack_passes_it_on():
    game = hits(("hit2", BEN))
    game.count(BEN)
    game.tap("force", card="hit1", player=CY)
    assert game.press(1, 1, 1) == [CY] * 3


def test_a_stack_of_28_presses_outlasts_a_restart_and_an_empty_hopper(virtual):
    table = virtual()
    table.begin("dealt_by_hand", names=("Ann", "Ben"), edition="mega")
    for turn, card in enumerate(["hit2"] * 8 + ["hit1"] * 4 + ["attack"] * 4):
        table.tap("force", card=card, player=(turn + 1) % 2)
    table.kill_table()
    table.start_table()
    assert (table.owed(), table.match["owed"][0]["stack"]) == ([(ANN, 28)], 16)
    table.reload(2)
    assert table.draw(5) == 2
    table.settle()
    assert (table.owed(), table.due()) == ([(ANN, 27)], [(ANN, 3)])
    table.reload(40)
    table.settle()
    assert table.cards_from() == 3
    table.settle()
    assert table.cards_from(27, draws=[0] * 26 + [1]) == 1
    assert (table.owed(), table.nobodys, table.match["players"][ANN]["cards"]) == ([], 0, 6)
