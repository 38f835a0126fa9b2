"""Taps and launches on the scoresheet and its history, with no server."""

import random

import pytest

from launcher.game import Card, Colour, Kind, Play, Round, deck
from launcher.table.match import match as match_module
from launcher.table.match.deck import NAMES
from launcher.table.match.taps.base import TapRefused
from tests.table.match.game import ANN, BEN, CY, DEE, Game


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["Ann", " ", "\u200b"], "2 to 10"),
        (list("ABCDEFGHIJK"), "2 to 10"),
        (["Ann", "x" * 21], "21 letters"),
        (["Zoë", " ZOE\u0308 "], "Two players"),
    ],
)
def test_names_that_will_not_do(names, why):
    with pytest.raises(TapRefused, match=why):
        Game(names=names)


def test_names_are_tidied_and_otherwise_kept():
    game = Game(names=["  Mary \n Jo ", "", "<b>&amp;", "👩\u200d🚀", "a\x1b\u202eb\ud800"])
    assert [player.name for player in game.sheet.players] == ["Mary Jo", "<b>&amp;", "👩\u200d🚀", "ab"]


def test_the_deal_goes_left_from_the_dealer_and_ends_with_the_first_card():
    game = Game(names=["Ann", "Ben", "Cy"], dealt=False)
    game.tap("choose_dealer", player=ANN)
    game.tap("deal")
    assert game.due() == [(BEN, 7), (CY, 7), (ANN, 7), (None, 1)]
    game.thrown(7, 7, 7, 1)
    assert (game.cards.stage, game.cards.nobodys(), game.due()) == ("play", 0, [])
    game.refuses("already dealt", "deal")


def test_a_hand_in_doubt_goes_on_by_the_best_count_and_people_can_correct_it():
    game = Game(dealt=False)
    game.tap("deal")
    hand = game.cards.due()[0]
    game.thrown(3, doubt=True)
    assert game.due()[0] == (ANN, 4)
    game.refuses("0 to 7", "resume", id=hand.key, count=8, due=4)
    game.refuses("now 4 cards due", "resume", id=hand.key, count=7, due=7)
    game.resume(3)
    game.thrown(4, 9)
    assert (game.cards.nobodys(), game.cards.too_many().player) == (3, ANN)
    game.refuses("no longer due", "resume", id=hand.key, count=0, due=4)
    game.refuses("just changed", "put_back", count=1)
    assert game.due()[0] == (CY, 7)


# Cards that flew


def dealing(*counts):
    game = Game(dealt=False)
    game.tap("deal")
    game.thrown(*counts)
    return game


def test_undoing_a_removal_in_a_deal_does_not_deal_the_next_player_again():
    game = dealing(7)
    game.tap("remove_player", player=BEN)
    game.thrown(7)
    game.undo()
    assert game.due() == [(BEN, 7), (DEE, 7), (None, 1)]


def test_undoing_no_more_needed_after_the_deal_deals_only_that_hand():
    game = dealing(7, 2)
    game.resume(0)
    game.thrown(7, 7, 1)
    game.undo()
    assert (game.cards.stage, game.due()) == ("deal", [(BEN, 5)])
    game.redo()
    assert (game.cards.stage, game.due()) == ("play", [])


def test_a_wrong_number_that_was_thrown_and_undone_leaves_the_rest_due():
    game = dealing()
    game.resume(5)
    game.thrown(5)
    game.undo()
    assert game.due()[0] == (ANN, 2)


def test_an_undo_that_shows_too_many_cards_says_so():
    game = dealing(3)
    game.resume(7)
    game.thrown(7)
    game.undo()
    assert game.cards.nobodys() == 3


def test_a_deal_that_is_undone_and_made_afresh_goes_on_unless_the_cards_are_gathered():
    game = dealing(7, 3)
    game.undo()
    assert game.cards.holding() == [ANN, BEN]
    game.tap("choose_dealer", player=BEN)
    game.tap("deal")
    assert game.due() == [(CY, 7), (DEE, 7), (BEN, 4), (None, 1)]
    game.tap("redeal")
    game.tap("deal")
    assert game.due() == [(CY, 7), (DEE, 7), (ANN, 7), (BEN, 7), (None, 1)]
    game.undo()
    game.undo()
    assert game.due() == [(CY, 7), (DEE, 7), (BEN, 4), (None, 1)]


def test_a_hand_belongs_to_the_person_however_they_come_and_go():
    game = Game()
    game.tap("add_player", name="Eve")
    game.thrown(7)
    game.undo()
    for name in ("Flo", "eve"):
        game.tap("add_player", name=name)
    game.tap("remove_player", player=BEN)
    game.tap("add_player", name="Ben")
    assert [game.sheet.name(player) for player, _ in game.due()] == ["Flo"]


def test_other_way_after_a_press_asks_nobody_twice():
    game = Game("1999")
    game.tap("force", card="allhit", player=BEN)
    game.press(1, wanted=3)  # the page asked Cy, but play is going right, so it was Ann
    game.tap("other_way_round", tap=game.cards.owed()[0].hit, rightwards=True)
    assert (game.owed(), game.due()) == ([(DEE, 1), (CY, 1), (BEN, 1)], [(ANN, 2)])
    assert game.forced_cards() == [3, 0, 0, 0]


def test_cancelling_a_hit_that_was_cut_short_leaves_no_cards_due():
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.press(2, wanted=5)
    game.thrown(1)
    card = game.cards.owed()[0].hit
    game.tap("cancel", tap=card)
    assert game.due() == []
    game.refuses("Nothing is owed", "cancel", tap=card)
    game.undo()
    assert game.due() == [(BEN, 2)]


# The count


def test_the_round_counts_those_who_played_it_whoever_comes_or_goes_during_the_count():
    game = Game()
    game.count(ANN)
    game.tap("remove_player", player=DEE)
    game.tap("add_player", name="Eve")
    game.refuses("not in this round", "type_points", player=4, points=30, was=0)
    game.tap("type_points", player=DEE, points=30, was=0)
    game.tap("score")
    assert game.sheet.scores()[ANN] == 30


def test_somebody_who_left_with_half_a_hand_is_not_thrown_the_rest_during_the_count():
    game = dealing(7, 1)
    game.tap("remove_player", player=BEN)
    game.thrown(7, 7, 1)
    game.count(ANN)
    game.tap("add_player", name="Ben")
    assert game.due() == []


def test_somebody_who_joins_during_the_count_is_dealt_in_if_the_game_goes_on():
    game = Game()
    game.count(ANN)
    game.tap("add_player", name="Eve")
    game.tap("keep_playing")
    assert game.due() == [(4, 7)]


@pytest.mark.parametrize(("winner", "points"), [(ANN, 45), (CY, 0)])
def test_after_back_to_the_game_it_asks_who_went_out_and_keeps_the_count_only_for_the_same(winner, points):
    game = Game()
    game.count(ANN)
    game.tap("type_points", player=BEN, points=45, was=0)
    game.tap("keep_playing")
    game.tap("end_round")
    assert game.sheet.count.winner is None
    game.tap("went_out", player=winner, first=True)
    game.refuses("just said", "went_out", player=DEE, first=True)
    assert game.sheet.count.points == points


def test_a_correction_gives_the_match_to_whoever_reached_500_first():
    game = Game()
    game.win(ANN, 410)
    game.tap("dealt_by_hand")
    game.win(BEN, 520)
    game.tap("type_points", round=1, player=BEN, points=510, was=410)
    assert (game.sheet.winner(), game.sheet.winning_round()) == (ANN, 1)


def test_a_new_match_keeps_the_custom_cards():
    game = Game()
    game.tap("force", card="custom", player=ANN, house={"presses": 3, "whom": "one"})
    game.tap("start", names=["Ann", "Ben"], edition="2020", replace=True)
    assert [card.presses for card in game.sheet.house_cards] == [3]


# Debts


FORCING = [
    ("2020", Kind.HIT_2),
    ("2020", Kind.HIT_4),
    ("2010", Kind.ATTACK),
    ("1999", Kind.HIT_FIRE),
    ("1999", Kind.ALL_HIT),
]


@pytest.mark.parametrize(("edition", "kind"), FORCING)
@pytest.mark.parametrize("last_card", [False, True])
@pytest.mark.parametrize("spares", [False, True])
def test_the_page_and_the_game_ask_the_same_players_to_press(edition, kind, last_card, spares):
    game = Game(edition, all_hit_spares_player=spares)
    cards = deck(edition)
    played = Round(["Ann", "Ben", "Cy", "Dee"], game.sheet.rules, cards, DEE, random.Random(1))
    card = Card(kind, None if kind.wild else played.colour)
    played.hands[ANN] = [card] + cards[:2] * (not last_card)
    played.make(Play(ANN, card, Colour.RED if kind.wild else None, BEN if kind is Kind.ATTACK else None))
    asked = []
    while played.launch:
        asked.append(played.launch.player)
        played.launched(0)

    game.tap("force", card=NAMES[kind], player=ANN if kind is Kind.ALL_HIT else BEN)
    if last_card:
        game.count(ANN)
    assert asked
    assert game.press(*[0] * (len(asked) + 1)) == [*asked, None]


def test_hit_fire_ends_when_cards_come():
    game = Game("1999")
    game.tap("force", card="hitfire", player=CY)
    assert game.press(0, 0, 3, 0) == [CY, CY, CY, None]
    game.refuses("no such card", "force", card="hit4", player=ANN)


def test_all_hit_can_go_the_other_way():
    game = Game("1999")
    game.tap("force", card="allhit", player=BEN)
    game.tap("other_way_round", tap=game.cards.owed()[0].hit, rightwards=True)
    assert game.owed() == [(ANN, 1), (DEE, 1), (CY, 1), (BEN, 1)]


def test_custom_cards_are_remembered_three_at_most():
    game = Game()
    for presses, whom in [(1, "one"), (2, "one"), (2, "one"), (3, "one"), (2, "others")]:
        game.tap("force", card="custom", player=ANN, house={"presses": presses, "whom": whom})
    assert game.owed()[-3:] == [(BEN, 2), (CY, 2), (DEE, 2)]
    assert [(card.presses, card.whom) for card in game.sheet.house_cards] == [
        (2, "one"),
        (3, "one"),
        (2, "others"),
    ]


def test_cancel_takes_back_the_luck_and_already_pressed_keeps_it():
    game = Game()
    for player, cards, name in [(ANN, 5, "cancel"), (BEN, 4, "already_pressed"), (CY, 1, "already_pressed")]:
        game.tap("force", card="hit2", player=player)
        game.press(cards)
        game.tap(name, tap=game.cards.owed()[0].hit, **({} if name == "cancel" else {"player": player}))
    assert (game.owed(), game.forced_cards()) == ([], [0, 4, 1, 0])
    assert game.cards.debts.luck.luckiest(game.sheet.seating) == [CY]


def test_a_press_cut_short_counts_and_its_cards_stay_due():
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.press(2, wanted=5)
    game.press(0, wanted=4)
    game.press(3)
    assert (
        game.owed(),
        game.due(),
    ) == ([], [(BEN, 4), (BEN, 3)])


def test_cards_due_to_nobody_in_particular_go_when_play_moves_on():
    game = Game()
    game.press(1, wanted=5)
    game.press(0, wanted=3)
    assert game.due() == [(None, 4)]
    game.press(2)
    assert game.due() == []


def test_a_round_is_scored_only_once_everything_is_in():
    game = Game()
    game.count(ANN)
    for card in ("7", "skip", "discard", "hit4", "wild", "9"):
        game.tap("add_card", player=BEN, card=card)
    game.tap("remove_card", player=BEN, card="9")
    game.refuses("only 1", "add_card", player=DEE, card="hit4")
    game.tap("type_points", player=BEN, points=12, was=0)
    game.refuses("Somebody else has typed 12", "type_points", player=BEN, points=30, was=0)
    game.refuses("Ben's hand is still being counted", "score", points=159)
    game.refuses("now counts 159", "finish_hand", player=BEN, points=147)
    game.tap("finish_hand", player=BEN, points=159)
    game.tap("force", card="hit2", player=BEN)
    game.refuses("Ben still has to press", "score", points=159)
    game.press(0)
    game.press(1, wanted=2)
    game.refuses("still due", "score", points=159)
    game.resume(0)
    game.refuses("Ben's hand is still being counted", "score", points=159)  # it has grown
    game.tap("finish_hand", player=BEN, points=159)
    game.refuses("now count 159", "score", points=100)
    game.tap("score", points=159)
    assert (game.sheet.scores(), game.sheet.dealer, game.cards.stage) == ([159, 0, 0, 0], ANN, "shuffle")


def test_correcting_a_round_leaves_the_one_in_play_alone_even_past_500():
    game = Game()
    game.win(CY, 499)
    game.tap("dealt_by_hand")
    game.tap("force", card="hit4", player=BEN)
    game.tap("add_card", round=1, player=ANN, card="1")
    assert game.sheet.winner() == CY
    game.tap("went_out", round=1, player=DEE)
    assert (game.sheet.scores(), game.sheet.winner(), game.owed()) == ([0, 0, 0, 1], None, [(BEN, 4)])


def test_presses_count_for_whoever_owes_them_once_a_slip_is_undone():
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.tap("force", card="hit2", player=CY)
    game.tap("already_pressed", tap=game.cards.owed()[0].hit, player=BEN)
    assert game.press(3) == [CY]
    game.undo()
    assert (game.owed(), game.forced_cards()[BEN]) == ([(BEN, 1), (CY, 2)], 3)
    game.redo()
    assert (game.owed(), game.cards.debts.luck.presses) == ([(CY, 1)], 1)


def test_undo_and_redo_keep_the_hands_that_were_dealt():
    game = Game(dealt=False)
    game.tap("deal")
    game.thrown(7)
    game.undo()
    assert (game.cards.stage, game.match.to_redo.label) == ("shuffle", "The deal")
    game.redo()
    assert game.due()[0] == (BEN, 7)


def test_the_history_forgets_its_oldest_and_the_round_goes_on(monkeypatch):
    monkeypatch.setattr(match_module, "MAX_STEPS", 3)
    monkeypatch.setattr(match_module, "MAX_HAPPENINGS", 4)
    game = Game()
    for player in range(4):
        game.tap("force", card="hit4", player=player)
    assert len(game.match.steps) == 4
    game.undo()
    game.press(0, 0, 0, 0, 2)
    assert (game.match.to_undo, game.match.to_redo, game.owed()) == (None, None, [(BEN, 3), (CY, 4)])
    assert game.cards.hopper.count == 81


def test_people_come_and_go_in_the_middle_of_a_deal():
    game = Game(names=["Ann", "Ben", "Cy"])
    game.win(BEN, 80)
    game.tap("deal")
    game.tap("add_player", name="Dee")
    game.tap("remove_player", player=BEN)
    game.tap("remove_player", player=ANN)  # the dealer
    assert (game.due(), game.sheet.dealer) == ([(CY, 7), (DEE, 7), (None, 1)], DEE)
    game.refuses("needs 2", "remove_player", player=CY)
    game.refuses("Two players", "rename_player", player=CY, name="ben")
    game.refuses("come or gone", "reseat", seating=[ANN, CY], was=[ANN, CY])
    game.tap("add_player", name="BEN")
    assert (game.sheet.seating, game.sheet.scores()[BEN]) == ([CY, DEE, BEN], 80)
