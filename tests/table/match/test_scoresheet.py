"""Taps and launches on the scoresheet and its history, with no server."""

import json
import random
from contextlib import suppress
from dataclasses import replace
from itertools import count

import pytest

from launcher.game import EDITIONS, Card, Colour, Kind, Play, Round, deck
from launcher.table.match import undo_history
from launcher.table.match.deck import NAMES, faces, penalties
from launcher.table.match.match_format import SavedMatch, decode, encode
from launcher.table.match.tap_dispatcher import read_tap
from launcher.table.match.taps import TAPS
from launcher.table.match.taps.base import SheetTap, TapRefused
from launcher.table.match.taps.players import StartMatch
from launcher.table.match.undo_history import UndoHistory

ANN, BEN, CY, DEE = range(4)


class Game:
    def __init__(self, edition="2020", names=("Ann", "Ben", "Cy", "Dee"), dealt=True, **options):
        sheet = StartMatch(list(names), edition, **options).new_sheet(None, count(1))
        self.history = UndoHistory().after_tap("New match", sheet, 2)
        if dealt:
            self.tap("dealt_by_hand")

    @property
    def sheet(self):
        return self.history.sheet

    def tap(self, name, /, **fields):
        sheet, ids = self.history.draft(), count(self.history.serial + 1)
        label = read_tap(name, fields)[0].apply(sheet, ids)
        self.history = self.history.after_tap(label, sheet, next(ids))

    def refuses(self, why, name, /, **fields):
        with pytest.raises(TapRefused, match=why):
            self.tap(name, **fields)

    def press(self, *counts, wanted=0):
        """Returns who owed each press."""
        payers = []
        for cards in counts:
            payers.append(next((debt.player for debt in self.sheet.owed()), None))
            self.history = self.history.after_press(cards, wanted or cards)
        return payers

    def thrown(self, *counts, doubt=False):
        """Each count comes out for whoever is next due cards."""
        for cards in counts:
            self.history = self.history.after_throw(self.sheet.due()[0].account, cards, doubt=doubt)

    def resume(self, cards):
        self.tap("resume", id=self.sheet.due()[0].id, count=cards, due=self.due()[0][1])

    def undo(self):
        self.history = self.history.undo()

    def redo(self):
        self.history = self.history.redo()

    def owed(self):
        return [(debt.player, debt.left) for debt in self.sheet.owed()]

    def due(self):
        return [(throw.player, self.sheet.short(throw)) for throw in self.sheet.due()]

    def count(self, winner):
        self.tap("end_round")
        self.tap("went_out", player=winner)

    def win(self, winner, points):
        self.count(winner)
        self.tap("type_points", player=self.sheet.left_of(winner)[0], points=points, was=0)
        self.tap("score")


@pytest.mark.parametrize(
    ("names", "why"),
    [
        (["Ann", " ", "\u200b"], "2 to 10"),
        (list("ABCDEFGHIJK"), "2 to 10"),
        (["Ann", "x" * 21], "20 letters"),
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
    assert (game.sheet.stage, game.sheet.notice, game.sheet.next_throw()) == ("play", "", None)
    game.refuses("already dealt", "deal")


def test_a_hand_in_doubt_goes_on_by_the_best_count_and_people_can_correct_it():
    game = Game(dealt=False)
    game.tap("deal")
    hand = game.sheet.throws[0]
    game.thrown(3, doubt=True)
    assert (game.sheet.next_throw().player, game.due()[0]) == (ANN, (ANN, 4))
    game.refuses("0 to 7", "resume", id=hand.id, count=8, due=4)
    game.refuses("now 4 cards due", "resume", id=hand.id, count=7, due=7)
    game.resume(3)
    game.thrown(4, 9)
    assert "8 came out, not 7. Count Ann's" in game.sheet.notice
    assert "9 came out, not 7. Count Ben's" in game.sheet.notice
    game.refuses("no longer due", "resume", id=hand.id, count=0, due=4)
    game.refuses("more to read", "noted", notice="8 came out")
    assert game.sheet.next_throw().player == CY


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
    assert (game.sheet.stage, game.due()) == ("deal", [(BEN, 5)])
    game.redo()
    assert (game.sheet.stage, game.due()) == ("play", [])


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
    assert "10 came out, not 7" in game.sheet.notice


def test_a_deal_that_is_undone_and_made_afresh_goes_on_unless_the_cards_are_gathered():
    game = dealing(7, 3)
    game.undo()
    assert game.sheet.holding() == [ANN, BEN]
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
    game.tap("other_way_round", tap=game.sheet.debts[0].id, rightwards=True)
    assert (game.owed(), game.due()) == ([(DEE, 1), (CY, 1), (BEN, 1)], [(ANN, 2)])
    assert [player.cards for player in game.sheet.players] == [3, 0, 0, 0]


def test_cancelling_a_hit_that_was_cut_short_leaves_no_cards_due():
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.press(2, wanted=5)
    game.thrown(1)
    card = game.sheet.debts[0].id
    game.tap("cancel", tap=card)
    assert game.due() == []
    game.refuses("Nothing is owed", "cancel", tap=card)
    game.undo()
    assert game.due() == [(BEN, 2)]


def test_the_record_of_cards_thrown_stays_small_and_keeps_the_hands(monkeypatch):
    monkeypatch.setattr(undo_history, "MAX_PRESSES", 4)
    game = dealing(7, 7, 7, 7, 1)
    for _ in range(100):
        game.press(1, wanted=2)
        game.thrown(1)
    assert game.due() == []
    assert len(game.history.thrown) < 60


# The count


@pytest.mark.parametrize("name", ["Dee", "Eve"])
def test_somebody_who_joins_or_comes_back_during_the_count_has_a_hand_to_count(name):
    game = Game()
    game.tap("remove_player", player=DEE)
    game.count(ANN)
    game.tap("add_player", name=name)
    game.tap("type_points", player=game.sheet.seating[-1], points=30, was=0)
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
    assert game.sheet.round_points(game.sheet.count) == points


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
    fresh = StartMatch(["Ann", "Ben"], "2020", replace=True).new_sheet(game.sheet, count(99))
    assert [card.presses for card in fresh.house_cards] == [3]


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
    game.tap("other_way_round", tap=game.sheet.debts[0].id, rightwards=True)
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
        game.tap(name, tap=game.sheet.debts[0].id, **({} if name == "cancel" else {"player": player}))
    assert (game.owed(), [player.cards for player in game.sheet.players]) == ([], [0, 4, 1, 0])
    assert game.sheet.luckiest() == [CY]


def test_a_press_cut_short_counts_and_its_cards_stay_due():
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.press(2, wanted=5)
    game.press(0, wanted=4)
    game.press(3)
    assert (
        game.owed(),
        game.due(),
    ) == ([], [(BEN, 3), (BEN, 4)])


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
    assert (game.sheet.scores(), game.sheet.dealer, game.sheet.stage) == ([159, 0, 0, 0], ANN, "shuffle")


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
    game.tap("already_pressed", tap=game.sheet.debts[0].id, player=BEN)
    assert game.press(3) == [CY]
    game.undo()
    assert (game.owed(), game.sheet.players[BEN].cards) == ([(BEN, 1), (CY, 2)], 3)
    game.redo()
    assert (game.owed(), game.sheet.presses) == ([(CY, 1)], 1)


def test_undo_and_redo_keep_the_hands_that_were_dealt():
    game = Game(dealt=False)
    game.tap("deal")
    game.thrown(7)
    game.undo()
    assert (game.sheet.stage, game.history.to_redo.label) == ("shuffle", "The deal")
    game.redo()
    assert game.due()[0] == (BEN, 7)


def test_the_history_forgets_its_oldest(monkeypatch):
    monkeypatch.setattr(undo_history, "MAX_STEPS", 3)
    monkeypatch.setattr(undo_history, "MAX_PRESSES", 4)
    game = Game()
    for player in range(4):
        game.tap("force", card="hit4", player=player)
    assert len(game.history.steps) == 4
    game.undo()
    game.press(0, 0, 0, 0, 0)
    assert (game.history.to_undo, game.history.to_redo, game.owed()) == (None, None, [(BEN, 3), (CY, 4)])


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


SHEET_TAPS = [name for name, kind in TAPS.items() if issubclass(kind, SheetTap)]


def test_any_order_of_taps_can_be_saved_read_undone_and_redone():
    assert {name for edition in EDITIONS for name in tap_at_random(edition)} == set(SHEET_TAPS)


def tap_at_random(edition):
    """Returns the names of the taps that were taken."""
    dice, game = random.Random(edition), Game(edition)
    taken = set()
    for _ in range(800):
        sheet, few = game.sheet, dice.randrange(9)
        throw = sheet.due()[0].id if sheet.due() else 0
        # Left to chance, a round would hardly ever be scored.
        onwards = ["dealt_by_hand", "cancel", "resume", "end_round", "went_out", "type_points", "score"]
        name = dice.choice(
            [
                *SHEET_TAPS,
                "launch",
                "launch",
                *["force", "already_pressed", "add_card", "remove_card"] * 3,
                *onwards * 4,
            ]
        )
        values = {
            "player": dice.randrange(-1, 6),
            "name": dice.choice("ABCDEFGHIJKL"),
            "seating": dice.sample(sheet.seating, len(sheet.seating)),
            "card": dice.choice(penalties(edition) if name == "force" else list(faces(edition))),
            "house": {"presses": few, "whom": "others"},
            "id": throw,
            "count": few // 4,
            "tap": sheet.debts[0].id if sheet.debts else 0,
            "round": len(sheet.rounds) if few == 1 else None,
            "points": None if name == "score" else few // 3,
            "was": sheet.seating if name == "reseat" else 0,
            "due": sheet.short(sheet.due()[0]) if throw else 0,
            "notice": sheet.to_read(),
            "rightwards": few > 4,
        }
        if name == "remove_card" and sheet.count:
            held = [
                {"player": hand.player, "card": card} for hand in sheet.count.hands for card in hand.cards
            ]
            values |= held[0] if held else {}
        if name == "launch":
            game.press(few, wanted=dice.randrange(9))
            game.thrown(*[few] * bool(game.due()), doubt=few > 6)
            continue
        with suppress(TapRefused):
            fields = {key: value for key, value in values.items() if key in TAPS[name].__dataclass_fields__}
            before = game.history
            game.tap(name, **json.loads(json.dumps(fields)))
            taken.add(name)
            if game.history.steps != before.steps:
                assert game.history.undo().sheet.makes_sense(), name
                again = game.history.undo().redo().sheet
                assert replace(again, paused=False, notice="") == replace(game.sheet, paused=False, notice="")
        assert game.sheet.makes_sense(), name
    stored = json.loads(json.dumps(encode(SavedMatch(game.history))))
    read = decode(stored).history
    assert [step.sheet for step in read.steps] == [step.sheet for step in game.history.steps]
    assert (read.sheet, read.presses, read.thrown) == (game.sheet, game.history.presses, game.history.thrown)
    return taken
