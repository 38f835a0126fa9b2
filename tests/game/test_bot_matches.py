"""Whole matches between bots, against a launcher that is a seeded list of counts."""

from copy import deepcopy
from itertools import chain, pairwise
from pathlib import Path
from random import Random

import pytest

from launcher.game import (
    EDITIONS,
    Bot,
    CallUno,
    Catch,
    Custom,
    Deal,
    Draw,
    Kind,
    Match,
    Pass,
    Play,
    Rules,
    deck,
)

WRITTEN = ["blank", "next:3", "chosen:1", "everyone:2", "skip", "reverse", "trade", "text:Sing"]
ODDS = [0] * 16 + [1, 2, 3, 4, 5, 6, 8, 12]
MOVES_A_ROUND = 20_000  # a round that takes more is taken never to end


def steps(table, bot, dice, choose=None):
    """Play a round, and pause after every move and every launch."""
    seats = range(len(table.names))
    for _ in range(MOVES_A_ROUND):
        if table.winner is not None:
            return
        if launch := table.launch:
            wanted = launch.count if isinstance(launch, Deal) else dice.choice(ODDS)
            mishap = dice.random()
            cards = wanted // 2 if mishap < 0.03 else wanted + 1 if mishap < 0.04 else wanted
            table.launched(cards, wanted)
        else:
            move = (choose or bot.move)(table)
            table.make(move)
            for reaction in bot.react(table, move, seats) if table.exposed and isinstance(move, Play) else ():
                yield
                table.make(reaction)
        yield
    pytest.fail("the round did not end")


def play(seed, players=4, rules=None):
    match, bot, dice = Match(list("ABCDEFGHIJ"[:players]), rules, seed=seed), Bot(seed), Random(-seed)
    while match.winner is None:
        for _ in steps(match.deal(), bot, dice):
            pass
    return match


def every_card(table):
    return chain(table.pile, table.discards, *table.hands)


def test_matches_of_every_edition_and_size_end_with_112_cards_after_every_move():
    tables, seen = set(), set()
    for seed in range(3 * 9 * 6):
        dice = Random(f"launcher {seed}")
        edition, players = list(EDITIONS)[seed % 3] if seed < 3 * 9 * 5 else "mega", 2 + seed // 3 % 9
        customs = tuple(map(Custom.parse, dice.sample(WRITTEN, 3))) if edition == "2020" else ()
        rules = Rules(edition, customs, *(dice.random() < 0.5 for _ in range(3)))
        match, bot, whole = Match(list("ABCDEFGHIJ"[:players]), rules, seed=seed), Bot(seed), deck(edition)
        while match.winner is None:
            table = match.deal()
            assert sorted(every_card(table)) == sorted(whole)
            # The very objects that were dealt: comparing ids is as strict as comparing faces, and quicker.
            dealt = sorted(map(id, every_card(table)))
            assert len(dealt) == 112
            for _ in steps(table, bot, dice):
                assert sorted(map(id, every_card(table))) == dealt, f"seed {seed}"
            assert table.hands[table.winner] == []
            seen.update(event.name for event in table.log)
        assert [name for name, score in match.scores.items() if score >= 500] == [match.winner]
        tables.add((edition, players))
    assert len(tables) == len(EDITIONS) * 9
    assert {"dealt", "caught", "traded", "under_fire", "text", "passed", "nothing_left", "stacked"} <= seen


@pytest.mark.parametrize("seed", range(18))
def test_every_press_of_a_mega_hit_card_is_owed_once_and_never_by_its_own_player(seed):
    dice, bot = Random(seed), Bot(seed)
    rules = Rules("mega", resume_after_attacker=seed >= 9)
    match = Match(list("ABCDEFGHIJ"[: 2 + seed % 9]), rules, seed=seed)
    presses = {Kind.HIT_1: 1, Kind.HIT_2: 2, Kind.ATTACK: 2}

    def choose(table):
        return Draw(table.turn) if table.stack and dice.random() < 0.2 else bot.move(table)

    while match.winner is None:
        table = match.deal()
        for _ in steps(table, bot, dice, choose):
            assert not table.stack or table.playable()
        stack, by = 0, None
        for before, event in pairwise([None, *table.log]):
            if event.name in ("turned_up", "played"):
                assert not stack or event.cards[0].kind in presses
                stack += presses.get(event.cards[0].kind, 0)
                by = event.player if event.name == "played" else None
            elif event.name in ("may_stack", "owes") and before.name != "caught":
                assert event.number == stack
                assert event.player != by
                stack = 0 if event.name == "owes" else stack
        assert stack == table.stack == 0


def test_a_seed_repeats_a_match_and_another_seed_does_not():
    first, again, other = ([table.log for table in play(seed).rounds] for seed in (1, 1, 2))
    assert first == again
    assert first != other


def test_a_bot_does_not_look_at_hidden_cards():
    table, dice = Match(["A", "B", "C"], Rules("1999"), seed=3).deal(), Random(3)

    def choose(table):
        twin = deepcopy(table, {id(table.log): []})
        others = [hand for seat, hand in enumerate(twin.hands) if seat != twin.turn]
        hidden = list(chain(twin.pile, *others))
        dice.shuffle(hidden)
        for hand in others:
            hand[:] = [hidden.pop() for _ in hand]
        twin.pile = hidden
        assert Bot(1).move(twin) == Bot(1).move(table)
        return Bot(1).move(table)

    assert sum(1 for _ in steps(table, Bot(1), dice, choose)) > 30


def test_a_bot_beats_a_player_who_picks_any_legal_card():
    dice, bot, wins = Random(1), Bot(1), 0

    def choose(table):
        move = bot.move(table)
        if table.turn == 0 or isinstance(move, Draw | Pass) or table.colour is None:
            return move
        card = dice.choice(table.playable())
        colour = None if card.colour else dice.choice([card.colour for card in deck() if card.colour])
        return Play(1, card, colour, 0 if table.needs_target(card) else None, table.left_after(card) == 1)

    for seed in range(400):
        table = Match(["Bot", "Any"], seed=seed).deal()
        for _ in steps(table, bot, dice, choose):
            pass
        wins += table.winner == 0
    assert wins > 220  # two standard deviations above a coin


@pytest.mark.parametrize(
    ("seats", "forgets", "notices", "answer"),
    [
        ([1], 0, 1, [Catch(1, 0), Catch(1, 2)]),
        ([1], 0, 0, []),
        ([0], 0, 0, []),  # its chance to call came with the card
        ([2], 0, 0, [CallUno(2)]),
        ([2], 1, 0, []),
    ],
)
def test_bots_call_and_catch_after_a_trade_of_single_cards(seats, forgets, notices, answer):
    table = Match(["A", "B", "C"], seed=1).deal()
    table.exposed = {0, 2}
    assert Bot(1, forgets=forgets, notices=notices).react(table, Play(0, table.top), seats) == answer


def test_the_example_in_the_docs_plays_a_match():
    page = (Path(__file__).parents[2] / "docs" / "game.md").read_text()
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["match"].scores[names["match"].winner] >= 500
