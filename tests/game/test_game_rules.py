"""Each rule, on a stacked deck. Ann, Bob, Cy and Di sit in seats 0 to 3, and the last of them deals."""

from collections import Counter
from copy import deepcopy
from dataclasses import replace
from random import Random

import pytest

from launcher.game import (
    EDITIONS,
    Action,
    CallUno,
    Catch,
    Colour,
    Custom,
    Deal,
    Draw,
    IllegalMove,
    Kind,
    Match,
    NameColour,
    Pass,
    Play,
    Press,
    Round,
    Rules,
    deck,
)
from launcher.game.cards import EDITION_SIGNS

ANN, BOB, CY, DI = range(4)
CARDS = {str(card): card for edition in EDITIONS for card in deck(edition)}
ATTACK, CUSTOM = "Wild Attack-Attack", "Wild Customizable 1"


def cards(names):
    return [CARDS[name] for name in names.split(", ") if name]


def stacked(*hands, top="Red 5", players=4, pile=40, rules=None, **options):
    """Hands not given are seven Yellow 1; the launcher holds Green 2."""
    names = ["Ann", "Bob", "Cy", "Di"][:players]
    order = cards("Yellow 1") * 7 * players + cards(top) + cards("Green 2") * pile
    table = Round(names, replace(rules or Rules(), **options), order, players - 1, Random(1))
    table.hands[: len(hands)] = map(cards, hands)
    return table


def holding(first, **options):
    """Ann holds these, and two cards that match nothing."""
    return stacked(f"{first}, Yellow 8, Yellow 9", **options)


def play(table, name, target=None, uno=False):
    card = CARDS[name]
    table.make(Play(table.turn, card, None if card.colour else Colour.BLUE, target, uno))
    return table


def pressers(table, each=0):
    """Make every press owed, and say who made them."""
    seats = []
    while table.launch:
        seats.append(table.launch.player)
        table.launched(each)
    return seats


def turns(table, count):
    """Who has the next turns, if all of them press and nothing comes."""
    seats = []
    for _ in range(count):
        table.make(Draw(table.turn))
        seats += pressers(table)
    return seats


def refused(table, move, reason):
    def state():
        return deepcopy({name: value for name, value in vars(table).items() if name != "_shuffler"})

    before = state()
    with pytest.raises(IllegalMove, match=reason):
        table.make(move)
    assert state() == before


def win(table, seat, points):
    """End a round with so many points in the other hands."""
    while table.colour is None or table.launch:
        pressers(table)
        if table.colour is None:
            victim = table.dealer if table.needs_target(table.top) else None
            table.make(NameColour(table.turn, Colour.RED, victim))
    table.hands[:] = [[] for _ in table.hands]
    table.hands[seat], table.hands[seat - 1], table.turn = cards("Wild"), cards("Red 1") * points, seat
    play(table, "Wild")


class TestDeck:
    @pytest.mark.parametrize(
        ("edition", "rest"),
        [
            ("2020", {"Reverse": 4, "Discard All": 8, ATTACK: 4, "Wild Customizable": 3, "Wild Hit 4": 1}),
            ("2010", {"Reverse": 8, "Discard All": 8, ATTACK: 4}),
            ("mega", {"Reverse": 4, "Discard All": 8, ATTACK: 4, "Hit 1": 4}),
            (
                "1999",
                {"Reverse": 8, "Discard All": 4, "Trade Hands": 4, "Wild All Hit": 2, "Wild Hit-Fire": 2},
            ),
        ],
    )
    def test_edition(self, edition, rest):
        whole = deck(edition)
        assert len(whole) == 112
        assert Counter(card.kind for card in whole) == {
            "Number": 72,
            "Skip": 8,
            "Hit 2": 8,
            "Wild": 4,
            **rest,
        }
        suits = [sorted((c.kind, c.number) for c in whole if c.colour is colour) for colour in Colour]
        assert suits == [suits[0]] * 4
        assert [number for kind, number in suits[0] if kind is Kind.NUMBER] == sorted([*range(1, 10)] * 2)
        assert all(card.kind.wild == (card.colour is None) for card in whole)

    @pytest.mark.parametrize("edition", EDITIONS)
    def test_the_signs_of_an_edition_fit_no_other(self, edition):
        _, has, lacks = EDITION_SIGNS[edition]
        fitting = [name for name, kinds in EDITIONS.items() if {*has} <= {*kinds} and not {*lacks} & {*kinds}]
        assert fitting == [edition]

    def test_the_default_is_2020(self):
        assert deck() == deck("2020") == deck(Rules().edition)

    @pytest.mark.parametrize(
        ("names", "points"),
        [
            ("Red 1", 1),
            ("Blue 9", 9),
            ("Red Skip, Red Reverse, Red Hit 1, Red Hit 2", 20),
            ("Red Discard All, Red Trade Hands", 30),
            ("Wild Hit 4", 40),
            (f"Wild, {ATTACK}, {CUSTOM}, Wild Customizable 3, Wild Hit-Fire, Wild All Hit", 50),
        ],
    )
    def test_points(self, names, points):
        assert {card.points for card in cards(names)} == {points}


class TestMatch:
    @pytest.mark.parametrize("players", range(2, 11))
    def test_seven_each_one_up_and_the_rest_in_the_launcher(self, players):
        table = Match([f"P{n}" for n in range(players)], seed=1).deal()
        assert [len(hand) for hand in table.hands] == [7] * players
        assert (len(table.discards), len(table.pile)) == (1, 111 - 7 * players)

    @pytest.mark.parametrize(
        ("names", "reason"),
        [
            (["Ann"], "2 to 10"),
            (list("ABCDEFGHIJK"), "2 to 10"),
            (["Ann", " ann "], "Two players"),
            (["Ann", " "], "1 to 20"),
            (["Ann", "x" * 21], "1 to 20"),
            (["Ann", "\x1b[2J"], "printable"),
        ],
    )
    def test_bad_players(self, names, reason):
        with pytest.raises(ValueError, match=reason):
            Match(names, seed=1)

    def test_scores_add_up_to_500_and_the_deal_moves_left(self):
        match = Match(["Ann", "Bob", "Cy"], seed=1)
        for seat, points in [(ANN, 300), (BOB, 499), (ANN, 199), (ANN, 1)]:
            assert match.winner is None
            win(match.deal(), seat, points)
        assert (match.winner, match.scores) == ("Ann", {"Ann": 500, "Bob": 499, "Cy": 0})
        assert [table.dealer for table in match.rounds] == [CY, ANN, BOB, CY]
        with pytest.raises(IllegalMove, match="Ann won"):
            match.deal()

    def test_another_target(self):
        match = Match(["Ann", "Bob"], Rules(target=50), seed=1)
        win(match.deal(), BOB, 60)
        assert match.winner == "Bob"

    def test_no_deal_during_a_round(self):
        match = Match(["Ann", "Bob"], seed=1)
        match.deal()
        with pytest.raises(IllegalMove, match="Finish"):
            match.deal()

    @pytest.mark.parametrize(
        ("settings", "reason"),
        [
            ({"edition": "2021"}, "2020, 2010, 1999"),
            ({"target": 0}, "1 point or more"),
            ({"customs": (Custom(),) * 4}, "3 at most"),
            ({"edition": "2010", "customs": (Custom(),)}, "no customizable"),
        ],
    )
    def test_bad_rules(self, settings, reason):
        with pytest.raises(ValueError, match=reason):
            Rules(**settings)

    def test_printed_rules_change_two_options(self):
        assert Rules.printed("1999") == Rules("1999", again_with_two_only=True, all_hit_spares_player=True)


class TestTurn:
    def test_play_starts_on_the_dealers_left_and_goes_left(self):
        assert turns(stacked(), 5) == [ANN, BOB, CY, DI, ANN]

    @pytest.mark.parametrize("name", ["Red 9", "Blue 5", "Wild"])
    def test_colour_number_or_wild_matches(self, name):
        table = holding(name)
        assert table.playable() == cards(name)
        play(table, name)
        assert (table.top, table.turn, table.hands[ANN]) == (CARDS[name], BOB, cards("Yellow 8, Yellow 9"))

    @pytest.mark.parametrize("symbol", ["Skip", "Reverse", "Hit 2", "Discard All", "Trade Hands"])
    def test_a_symbol_matches_itself_only(self, symbol):
        table = holding("Blue Skip, Blue Reverse, Blue Hit 2, Blue Discard All, Blue Trade Hands, Blue 2")
        table.discards.append(CARDS[f"Red {symbol}"])
        assert table.playable() == cards(f"Blue {symbol}")

    def test_a_wild_names_the_colour(self):
        table = play(stacked("Wild, Red 1", f"Red 5, Blue 1, Wild, {CUSTOM}"), "Wild")
        assert table.playable() == cards(f"Blue 1, Wild, {CUSTOM}")
        refused(table, Play(BOB, CARDS["Red 5"]), "Play Blue or a wild")

    @pytest.mark.parametrize("count", [0, 1, 12])
    def test_a_press_takes_what_comes_and_ends_the_turn_even_with_a_card_to_play(self, count):
        table = holding("Red 1")
        table.make(Draw(ANN))
        assert (table.launch, len(table.hands[ANN])) == (Press(ANN), 3)
        table.launched(count)
        assert table.hands[ANN][3:] == cards("Green 2") * count
        assert (table.launch, table.turn, len(table.pile)) == (None, BOB, 40 - count)

    @pytest.mark.parametrize(
        ("move", "reason"),
        [
            (Play(ANN, CARDS["Yellow 8"]), "Yellow 8 does not match. Play Red, 5 or a wild card"),
            (Play(ANN, CARDS["Red 2"]), "no Red 2"),
            (Play(BOB, CARDS["Yellow 1"]), "with Ann"),
            (Draw(BOB), "with Ann"),
            (Draw(4), "seat 4"),
            (CallUno(-1), "seat -1"),
            (Catch(ANN, 7), "seat 7"),
            (Pass(ANN), "can't pass"),
            (NameColour(ANN, Colour.BLUE), "Red already"),
            (Play(ANN, CARDS["Wild"]), "Name a colour"),
            (Play(ANN, CARDS["Red 1"], Colour.BLUE), "Only a wild"),
            (Play(ANN, CARDS["Red 1"], target=BOB), "not aimed"),
            (Play(ANN, CARDS[ATTACK], Colour.BLUE), "another player"),
            (Play(ANN, CARDS[ATTACK], Colour.BLUE, ANN), "another player"),
            (Play(ANN, CARDS[ATTACK], Colour.BLUE, 9), "seat 9"),
            (Play(ANN, CARDS["Red 1"], uno=True), "leave you 4"),
            (CallUno(ANN), "you hold 5"),
            (Catch(BOB, ANN), "with 5 cards"),
        ],
    )
    def test_an_illegal_move_is_refused_with_its_reason(self, move, reason):
        refused(holding(f"Red 1, Wild, {ATTACK}"), move, reason)

    def test_a_count_needs_a_press_and_is_never_negative(self):
        table = stacked()
        with pytest.raises(IllegalMove, match="No press"):
            table.launched(1)
        table.make(Draw(ANN))
        with pytest.raises(IllegalMove, match="negative"):
            table.launched(-1)
        assert table.launch == Press(ANN)


class TestActionCards:
    def test_skip_costs_the_next_player_one_turn(self):
        table = play(holding("Red Skip"), "Red Skip")
        table.make(Pass(ANN))
        assert turns(table, 4) == [CY, DI, ANN, BOB]

    def test_reverse(self):
        table = play(holding("Red Reverse"), "Red Reverse")
        table.make(Pass(ANN))
        assert turns(table, 4) == [DI, CY, BOB, ANN]

    @pytest.mark.parametrize(("name", "presses"), [("Red Hit 2", 2), ("Wild Hit 4", 4)])
    def test_hit(self, name, presses):
        table = play(holding(name), name)
        assert pressers(table, each=3) == [BOB] * presses
        assert (len(table.hands[BOB]), table.turn) == (7 + 3 * presses, CY)

    def test_no_stacking(self):
        table = play(stacked("Red Hit 2, Red 1", "Blue Hit 2, Red 1"), "Red Hit 2")
        refused(table, Play(BOB, CARDS["Blue Hit 2"]), "Bob must press")
        refused(table, Draw(CY), "Bob must press")

    def test_no_challenge_so_hit_4_is_legal_with_the_colour_in_hand(self):
        assert CARDS["Wild Hit 4"] in holding("Wild Hit 4, Red 1").playable()

    def test_discard_all_sheds_its_colour_to_no_effect_and_lies_on_top(self):
        table = play(stacked("Red Hit 2, Red Discard All, Red Skip, Wild, Blue 1"), "Red Discard All")
        assert table.discards == cards("Red 5, Red Hit 2, Red Skip, Red Discard All")
        assert (table.hands[ANN], table.launch, table.turn) == (cards("Wild, Blue 1"), None, BOB)

    @pytest.mark.parametrize(
        ("victim", "option", "following"),
        [(BOB, False, CY), (CY, False, DI), (DI, False, ANN), (CY, True, BOB), (BOB, True, BOB)],
    )
    def test_attack_attack(self, victim, option, following):
        table = play(holding(ATTACK, resume_after_attacker=option), ATTACK, victim)
        assert (pressers(table), table.turn, table.colour) == ([victim] * 2, following, Colour.BLUE)

    def test_hit_fire_presses_until_cards_come(self):
        table = play(holding("Wild Hit-Fire"), "Wild Hit-Fire")
        for count in (0, 0, 0, 0, 0, 2):
            assert table.launch.player == BOB
            table.launched(count)
        assert (table.launch, len(table.hands[BOB]), table.turn) == (None, 9, CY)

    def test_hit_fire_gives_up_after_20_blanks(self):
        assert pressers(play(holding("Wild Hit-Fire"), "Wild Hit-Fire")) == [BOB] * 20

    @pytest.mark.parametrize(("option", "order"), [(False, [BOB, CY, DI, ANN]), (True, [BOB, CY, DI])])
    def test_all_hit(self, option, order):
        table = play(holding("Wild All Hit", all_hit_spares_player=option), "Wild All Hit")
        assert (pressers(table), table.turn) == (order, BOB)

    def test_trade_hands(self):
        table = play(holding("Red Trade Hands"), "Red Trade Hands", CY)
        assert table.hands[ANN] == cards("Yellow 1") * 7
        assert (table.hands[CY], table.turn) == (cards("Yellow 8, Yellow 9"), BOB)

    def test_trade_hands_cannot_be_the_last_card(self):
        table = stacked("Red Trade Hands")
        assert table.playable() == []
        refused(table, Play(ANN, CARDS["Red Trade Hands"], target=BOB), "last card")


class TestOneMoreCard:
    @pytest.mark.parametrize(("name", "following"), [("Red Skip", CY), ("Red Reverse", DI)])
    def test_it_must_match_and_is_only_one(self, name, following):
        table = play(holding(f"{name}, Red 1, Red 2"), name)
        refused(table, Play(ANN, CARDS["Yellow 8"]), "does not match")
        refused(table, Draw(ANN), "one more card, or pass")
        assert (play(table, "Red 1").turn, table.one_more) == (following, False)

    @pytest.mark.parametrize(
        ("names", "pressing", "following"),
        [
            ("Red Skip, Red Hit 2", [CY, CY], [DI, ANN, BOB]),
            ("Red Reverse, Red Hit 2", [DI, DI], [CY, BOB, ANN]),
            ("Red Skip, Blue Skip, Blue 1", [], [DI, ANN, BOB, CY]),
            ("Red Reverse, Blue Reverse, Blue 1", [], [BOB, CY]),
            ("Red Reverse, Red Skip, Red 1", [], [CY, BOB, ANN, DI]),
            ("Red Skip, Red Reverse, Red 1", [], [DI, CY, ANN, DI, CY, BOB]),
            ("Red Skip, Wild All Hit", [CY, DI, ANN, BOB], [CY, DI]),
            ("Red Reverse, Wild All Hit", [DI, CY, BOB, ANN], [DI, CY]),
            ("Red Skip, Blue Skip, Green Skip", [], [ANN, BOB, CY]),
        ],
    )
    def test_effects_add_up_in_order(self, names, pressing, following):
        table = holding(names)
        for name in names.split(", "):
            assert table.turn == ANN
            play(table, name)
        assert pressers(table) == pressing
        assert turns(table, len(following)) == following

    def test_an_attack_past_a_skipped_player_does_not_skip_them_again(self):
        table = play(play(holding(f"Red Skip, {ATTACK}"), "Red Skip"), ATTACK, CY)
        pressers(table)
        assert turns(table, 3) == [DI, ANN, BOB]

    @pytest.mark.parametrize(("name", "following"), [("Red Skip", CY), ("Red Reverse", DI)])
    def test_printed_rules_give_none_at_a_bigger_table(self, name, following):
        table = play(holding(name, rules=Rules.printed()), name)
        assert (table.turn, table.one_more) == (following, False)

    @pytest.mark.parametrize("rules", [Rules(), Rules.printed()])
    @pytest.mark.parametrize("name", ["Red Skip", "Red Reverse"])
    def test_two_players_always_get_one(self, rules, name):
        table = play(holding(f"{name}, Red 1", players=2, rules=rules), name)
        assert table.turn == ANN
        assert play(table, "Red 1").turn == BOB

    def test_a_hit_never_falls_on_its_own_player(self):
        table = play(play(holding("Red Skip, Red Hit 2", players=2), "Red Skip"), "Red Hit 2")
        assert (pressers(table), table.turn) == ([BOB, BOB], ANN)


class TestCustomizable:
    def written(self, text, hand=f"{CUSTOM}, Blue 8, Blue 9", **options):
        return stacked(hand, customs=(Custom.parse(text),), **options)

    @pytest.mark.parametrize(
        ("text", "target", "pressing", "following"),
        [
            ("blank", None, [], BOB),
            ("text:Sing a song", None, [], BOB),
            ("next:3", None, [BOB] * 3, CY),
            ("chosen:1", CY, [CY], DI),
            ("everyone:2", None, [BOB, BOB, CY, CY, DI, DI, ANN, ANN], BOB),
        ],
    )
    def test_presses(self, text, target, pressing, following):
        table = play(self.written(text), CUSTOM, target)
        assert (pressers(table), table.turn, table.colour) == (pressing, following, Colour.BLUE)

    @pytest.mark.parametrize(("text", "following"), [("skip", CY), ("reverse", DI)])
    def test_skip_and_reverse_earn_one_more_card(self, text, following):
        assert play(play(self.written(text), CUSTOM), "Blue 8").turn == following

    def test_trade(self):
        assert play(self.written("trade"), CUSTOM, DI).hands[DI] == cards("Blue 8, Blue 9")

    def test_trade_as_the_last_card_just_goes_out(self):
        assert play(self.written("trade", hand=CUSTOM), CUSTOM).winner == ANN

    def test_free_text_is_left_to_the_table(self):
        table = play(self.written("text:Sing: loudly"), CUSTOM)
        assert (table.log[-1].name, table.effect(table.top).text) == ("text", "Sing: loudly")

    def test_each_card_has_its_own_writing_and_the_rest_are_blank(self):
        table = stacked(customs=(Custom.parse("skip"), Custom.parse(" Next : 3 ")))
        effects = [table.effect(CARDS[f"Wild Customizable {n}"]) for n in (1, 2, 3)]
        assert effects == [Custom(Action.SKIP), Custom(Action.NEXT, 3), Custom()]

    @pytest.mark.parametrize(
        "text",
        ["", "nxt:3", "next", "next:0", "next:21", "next:-1", "next:2.5", "skip:2", "text:", "text:\x1b[2J"],
    )
    def test_bad_writing(self, text):
        with pytest.raises(ValueError, match="custom"):
            Custom.parse(text)


class TestUno:
    def down_to_one(self, name="Red 1", **how):
        return play(stacked(f"{name}, Yellow 9", "Red 2, Red 3, Red 4"), name, **how)

    def test_caught_without_a_call_means_two_presses_once(self):
        table = self.down_to_one()
        table.make(Catch(DI, ANN))
        assert (pressers(table), table.turn) == ([ANN, ANN], BOB)
        refused(table, Catch(CY, ANN), "Too late")

    def test_a_call_with_the_card_is_safe(self):
        refused(self.down_to_one(uno=True), Catch(BOB, ANN), "Too late")

    def test_a_late_call_is_safe_if_it_comes_first(self):
        table = self.down_to_one()
        table.make(CallUno(ANN))
        refused(table, Catch(BOB, ANN), "Too late")

    def test_a_call_after_the_catch_saves_nothing(self):
        table = self.down_to_one()
        table.make(Catch(BOB, ANN))
        table.make(CallUno(ANN))
        assert pressers(table) == [ANN, ANN]

    @pytest.mark.parametrize("move", [Draw(BOB), Play(BOB, CARDS["Red 2"])])
    def test_no_catch_once_the_next_turn_starts(self, move):
        table = self.down_to_one()
        table.make(move)
        refused(table, Catch(CY, ANN), "Too late")

    def test_forced_presses_are_not_a_turn(self):
        table = self.down_to_one("Red Hit 2")
        pressers(table)
        table.make(Catch(BOB, ANN))
        assert (pressers(table), table.turn) == ([ANN, ANN], CY)

    def test_nobody_catches_themselves(self):
        refused(self.down_to_one(), Catch(ANN, ANN), "yourself")

    def test_cards_from_an_all_hit_end_the_risk(self):
        table = self.down_to_one("Wild All Hit")
        pressers(table, each=1)
        assert not table.exposed

    def test_discard_all_can_leave_one_card(self):
        hand = "Red Discard All, Red 1, Red 2, Blue 1"
        assert play(stacked(hand), "Red Discard All").exposed == {ANN}
        assert not play(stacked(hand), "Red Discard All", uno=True).exposed

    def test_whoever_gets_one_card_in_a_trade_must_call(self):
        assert self.down_to_one("Red Trade Hands", target=CY).exposed == {CY}
        assert play(stacked("Red Trade Hands, Red 1, Red 2", "Red 3"), "Red Trade Hands", BOB).exposed == {
            ANN
        }


class TestGoingOut:
    def test_the_first_empty_hand_scores_the_other_hands(self):
        table = play(stacked("Red 1", "Blue 7, Wild", "Red Skip", "Wild Hit 4, Red Discard All"), "Red 1")
        assert (table.winner, table.points) == (ANN, 7 + 50 + 20 + 40 + 30)
        refused(table, Draw(BOB), "over")

    @pytest.mark.parametrize("hand", ["Red Skip", "Red Reverse", "Red Discard All, Red 1, Red Trade Hands"])
    def test_on_an_action_card(self, hand):
        assert play(stacked(hand), hand.split(", ")[0]).winner == ANN

    @pytest.mark.parametrize(
        ("name", "target", "pressing"),
        [
            ("Red Hit 2", None, [BOB] * 2),
            ("Wild Hit 4", None, [BOB] * 4),
            ("Wild Hit-Fire", None, [BOB]),
            ("Wild All Hit", None, [BOB, CY, DI]),
            (ATTACK, DI, [DI] * 2),
        ],
    )
    def test_presses_forced_on_others_happen_first_and_count(self, name, target, pressing):
        table = play(stacked(name), name, target)
        assert table.winner is None
        assert pressers(table, each=3) == pressing
        assert (table.winner, table.points) == (ANN, 21 + len(pressing) * 3 * 2)


class TestFirstCard:
    @pytest.mark.parametrize(
        ("top", "pressing", "following"),
        [
            ("Red Hit 2", [ANN] * 2, [BOB, CY]),
            ("Red Skip", [], [BOB, CY, DI, ANN]),
            ("Red Reverse", [], [DI, CY, BOB]),
            ("Red Discard All", [], [ANN, BOB]),
            ("Red Trade Hands", [], [ANN, BOB]),
        ],
    )
    def test_coloured(self, top, pressing, following):
        table = stacked(top=top)
        assert pressers(table) == pressing
        assert turns(table, len(following)) == following

    @pytest.mark.parametrize(
        ("top", "victim", "pressing", "following"),
        [
            ("Wild", None, [], ANN),
            ("Wild All Hit", None, [], ANN),
            ("Wild Hit-Fire", None, [], ANN),
            (CUSTOM, None, [], ANN),
            ("Wild Hit 4", None, [ANN] * 4, BOB),
            (ATTACK, CY, [CY] * 2, DI),
        ],
    )
    def test_wild(self, top, victim, pressing, following):
        table = stacked(top=top, customs=(Custom.parse("chosen:3"),))
        refused(table, Draw(ANN), "Name a colour first")
        refused(table, NameColour(BOB, Colour.GREEN, victim), "with Ann")
        table.make(NameColour(ANN, Colour.GREEN, victim))
        assert (pressers(table), table.turn, table.colour) == (pressing, following, Colour.GREEN)

    def test_attack_attack_needs_its_victim(self):
        refused(stacked(top=ATTACK), NameColour(ANN, Colour.GREEN), "another player")


class TestEmptyLauncher:
    OLD = "Blue 1, Blue 2, Blue 3, Blue 4, Blue 5, Blue 6, Blue 7, Blue 8"

    def low(self, name, pile, discards=OLD):
        table = holding(name, pile=pile)
        table.discards[:0] = cards(discards)
        return table

    def test_the_discards_but_the_top_card_are_shuffled_and_loaded(self):
        table = self.low("Red 1", pile=0)
        table.make(Draw(ANN))
        assert table.discards == cards("Red 5")
        assert sorted(table.pile) == cards(self.OLD) != list(table.pile)

    def test_a_press_cut_short_counts_and_its_missing_cards_follow_the_reload(self):
        table = play(self.low("Red Hit 2", pile=2), "Red Hit 2")
        table.launched(2, wanted=5)
        assert (table.launch, len(table.pile)) == (Deal(BOB, 3), 9)
        table.launched(1)
        assert table.launch == Deal(BOB, 2)
        table.launched(2)
        assert (pressers(table), len(table.hands[BOB])) == ([BOB], 12)

    def test_a_hit_fire_press_cut_short_has_fired(self):
        table = play(holding("Wild Hit-Fire"), "Wild Hit-Fire")
        table.launched(0, wanted=3)
        table.launched(3)
        assert (table.launch, len(table.hands[BOB])) == (None, 10)

    def test_a_launcher_fuller_than_the_pile_reloads_on_the_way(self):
        table = self.low("Red 1", pile=2)
        table.make(Draw(ANN))
        table.launched(5)
        assert (len(table.hands[ANN]), len(table.pile), table.launch) == (8, 5, None)

    @pytest.mark.parametrize("came", [2, 5])
    def test_without_discards_the_press_gives_what_is_left(self, came):
        table = self.low("Red 1", pile=2, discards="")
        table.make(Draw(ANN))
        table.launched(came, wanted=5)
        assert (len(table.hands[ANN]), table.launch) == (5, None)
        table.make(Draw(BOB))
        assert (table.launch, table.turn, table.log[-1].name) == (None, CY, "nothing_left")

    def test_one_card_too_many_is_kept(self):
        table = stacked()
        table.make(Draw(ANN))
        table.launched(4, wanted=3)
        assert (len(table.hands[ANN]), table.launch) == (11, None)


def mega(*hands, **options):
    """Each hand given also holds two cards that match nothing."""
    return stacked(*(f"{hand}, Yellow 8, Yellow 9" for hand in hands), edition="mega", **options)


def takes_it(table):
    table.make(Draw(table.turn))
    return pressers(table)


class TestMegaHit:
    def test_hit_1_is_one_press_and_a_lost_turn(self):
        table = play(mega("Red Hit 1"), "Red Hit 1")
        assert (pressers(table), table.turn) == ([BOB], CY)

    def test_outside_a_stack_hit_1_and_hit_2_are_different_symbols(self):
        table = mega("Red Hit 1", "", "Blue Hit 1, Blue Hit 2")
        pressers(play(table, "Red Hit 1"))
        assert table.playable() == cards("Blue Hit 1")

    def test_any_hit_passes_the_sum_on_and_sets_the_colour(self):
        table = play(mega("Red Hit 2", "Blue Hit 1, Red 3, Wild", "Green Hit 2"), "Red Hit 2")
        assert (table.launch, table.turn, table.stack) == (None, BOB, 2)
        assert table.playable() == cards("Blue Hit 1")
        play(play(table, "Blue Hit 1"), "Green Hit 2")
        assert (pressers(table), table.turn, table.stack, table.colour) == ([DI] * 5, ANN, 0, Colour.GREEN)

    def test_who_wont_pass_it_on_presses_for_the_sum_and_keeps_the_card(self):
        table = play(play(mega("Red Hit 2", "Blue Hit 1", "Green Hit 2"), "Red Hit 2"), "Blue Hit 1")
        assert (takes_it(table), table.turn, len(table.hands[CY])) == ([CY] * 3, DI, 3)

    def test_nothing_else_answers_a_hit(self):
        table = play(mega("Red Hit 2", "Blue Hit 1, Red Skip, Wild"), "Red Hit 2")
        for move in (Play(BOB, CARDS["Red Skip"]), Play(BOB, CARDS["Wild"], Colour.RED), Pass(BOB)):
            refused(table, move, "any Hit or Attack-Attack, or press the launcher twice")
        refused(table, Draw(CY), "turn is with Bob")

    @pytest.mark.parametrize("edition", ["2020", "2010", "1999"])
    def test_hits_stack_in_no_other_edition(self, edition):
        table = play(stacked("Red Hit 2, Red 1", "Blue Hit 2", edition=edition), "Red Hit 2")
        refused(table, Play(BOB, CARDS["Blue Hit 2"]), "Bob must press")

    @pytest.mark.parametrize(("after_attacker", "then"), [(False, BOB), (True, CY)])
    @pytest.mark.parametrize("could_answer", [False, True])
    def test_attack_attack_aims_the_stack_at_anybody(self, after_attacker, then, could_answer):
        table = mega(
            "Red Hit 1" + ", Blue Hit 1" * could_answer, ATTACK, resume_after_attacker=after_attacker
        )
        refused(play(table, "Red Hit 1"), Play(BOB, CARDS[ATTACK], Colour.RED, BOB), "another player")
        play(table, ATTACK, ANN)
        assert (takes_it(table) if could_answer else pressers(table), table.turn) == ([ANN] * 3, then)

    @pytest.mark.parametrize("after_attacker", [False, True])
    def test_a_hit_on_an_attack_falls_on_the_player_after_its_victim(self, after_attacker):
        table = mega(ATTACK, "", "Green Hit 1", resume_after_attacker=after_attacker)
        play(play(table, ATTACK, CY), "Green Hit 1")
        assert (pressers(table), table.turn) == ([DI] * 3, ANN)

    def test_a_skip_is_still_served_when_play_goes_on_from_the_attacker(self):
        table = mega(f"Red Skip, {ATTACK}", "", "", "Red Hit 1", resume_after_attacker=True)
        play(play(table, "Red Skip"), ATTACK, DI)
        assert (takes_it(table), table.turn) == ([DI] * 2, CY)

    def test_a_hit_as_the_one_more_card_starts_a_stack_that_goes_the_new_way(self):
        table = mega("Red Reverse, Red Hit 2", "", "", "Blue Hit 2")
        play(play(table, "Red Reverse"), "Red Hit 2")
        assert (table.turn, table.one_more) == (DI, False)
        assert (pressers(play(table, "Blue Hit 2")), table.turn) == ([CY] * 4, BOB)

    def test_two_players_pass_it_to_and_fro_beyond_twenty_presses(self):
        table = mega(*[", ".join(["Red Hit 2"] * 6)] * 2, players=2)
        for _ in range(12):
            play(table, "Red Hit 2")
        assert table.launch == Press(ANN, 24)
        assert (pressers(table, each=1), table.turn, len(table.hands[ANN])) == ([ANN] * 24, BOB, 26)

    @pytest.mark.parametrize(("top", "presses"), [("Red Hit 1", 1), ("Red Hit 2", 2)])
    def test_a_first_card_hits_the_first_player_who_may_pass_it_on(self, top, presses):
        table = mega(top=top)
        assert (pressers(table), table.turn) == ([ANN] * presses, BOB)
        order = cards("Blue Hit 1") * 7 + cards("Yellow 1") * 14 + cards(top) + cards("Green 2") * 9
        table = Round(["Ann", "Bob", "Cy"], Rules("mega"), order, CY, Random(1))
        assert (table.turn, table.stack) == (ANN, presses)
        assert (pressers(play(table, "Blue Hit 1")), table.turn) == ([BOB] * (presses + 1), CY)

    def test_the_victim_of_a_first_attack_attack_may_pass_it_on(self):
        table = mega("", "", "Green Hit 2", top=ATTACK)
        table.make(NameColour(ANN, Colour.RED, CY))
        assert pressers(play(table, "Green Hit 2")) == [DI] * 4

    def test_going_out_on_a_stack_cannot_be_answered_and_its_cards_count(self):
        table = stacked("Red Hit 2, Red 1", "Blue Hit 1", "Green Hit 2", players=3, edition="mega")
        play(play(table, "Red Hit 2"), "Blue Hit 1")
        refused(table, Play(CY, CARDS["Green Hit 2"]), "Cy must press")
        assert (pressers(table, each=1), table.winner, table.points) == ([CY] * 3, BOB, 1 + 20 + 3 * 2)

    def test_a_missed_uno_is_pressed_for_apart_from_the_stack(self):
        table = play(stacked("Red Hit 2, Red Hit 1", "Blue Hit 1, Red 1", edition="mega"), "Red Hit 2")
        table.make(Catch(BOB, ANN))
        refused(table, Play(BOB, CARDS["Blue Hit 1"]), "Ann must press")
        assert (pressers(table), table.turn, table.stack) == ([ANN] * 2, BOB, 2)
        play(table, "Blue Hit 1", uno=True)
        refused(table, Catch(CY, BOB), "Too late")
        assert pressers(table) == [CY] * 3

    def test_passing_it_on_ends_the_time_to_catch_but_pressing_does_not(self):
        table = play(stacked("Red Hit 2, Red 1", "Blue Hit 1, Red 1, Red 2", edition="mega"), "Red Hit 2")
        refused(play(deepcopy(table), "Blue Hit 1"), Catch(CY, ANN), "Too late")
        takes_it(table)
        table.make(Catch(CY, ANN))
        assert (pressers(table), table.turn) == ([ANN] * 2, CY)

    def test_an_empty_launcher_is_loaded_with_the_stack_and_then_gives_nothing(self):
        table = play(play(mega("Red Hit 2", "Blue Hit 2", pile=0), "Red Hit 2"), "Blue Hit 2")
        assert (pressers(table, each=1), table.turn, table.discards) == ([CY] * 2, DI, cards("Blue Hit 2"))
        assert sorted(table.hands[CY][7:]) == sorted(cards("Red 5, Red Hit 2"))
