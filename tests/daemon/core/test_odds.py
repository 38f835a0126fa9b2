import json
from collections import Counter
from itertools import groupby
from random import Random
from zlib import crc32

import pytest

from launcher.commands.main import main
from launcher.config.odds import PROFILES, Odds
from launcher.daemon.core.dice import Dice
from launcher.testing import Rig


def draws(odds, count=30000):
    dice = Dice(Random(1))
    return [dice.draw(odds) for _ in range(count)]


@pytest.mark.parametrize("odds", [*PROFILES.values(), Odds({0: 6, 1: 2, 5: 1}), Odds({0: 9, 2: 1, 3: 0}, 0)])
def test_the_chart_is_what_presses_really_throw(odds):
    drawn = draws(odds)
    shares, seen = odds.shares(), Counter(drawn)
    assert seen.keys() <= shares.keys()
    assert {cards: seen[cards] / len(drawn) for cards in shares} == pytest.approx(shares, abs=0.01)
    longest = max((len(list(run)) for cards, run in groupby(drawn) if not cards), default=0)
    assert longest == odds.max_blanks if odds.max_blanks is not None else longest > 10


def test_the_profiles_are_as_described():
    classic, gentle, wild = (PROFILES[name].shares() for name in ("classic", "gentle", "wild"))
    assert 1 - classic[0] == pytest.approx(1 / 3, abs=0.03)
    assert sum(classic[cards] for cards in range(3, 9)) > 0.7 * (1 - classic[0])
    assert (max(classic), max(gentle)) == (12, 4)
    assert wild[0] > classic[0]
    assert min(wild.keys() - {0}) > 5


def test_a_seed_repeats_and_set_switches():
    first, second = (Rig("[odds]\nseed = 4\nweights = { 0 = 1, 7 = 1 }", seed=seed) for seed in (1, 2))
    presses = first.ask("hit 12")["presses"]
    assert (presses, set(presses)) == (second.ask("hit 12")["presses"], {0, 7})
    assert first.ask("set odds=Gentle")["odds"] == first.ask("status")["odds"] == "gentle"
    assert max(first.ask("hit 12")["presses"]) <= 4
    assert "custom" in first.ask("set odds=mild")["message"]


def test_the_odds_command(capsys):
    assert main(["odds", "gentle"]) == 0
    rows = capsys.readouterr().out.splitlines()[2:]
    assert [row.split()[0] for row in rows] == ["0", "1", "2", "3", "4"]
    assert rows[0].count("█") > rows[1].count("█") > rows[4].count("█") > 0
    assert main(["odds", "--json"]) == 0
    assert sum(json.loads(capsys.readouterr().out)["shares"].values()) == pytest.approx(1)
    assert main(["odds", "mild"]) == 2


@pytest.mark.parametrize(
    ("name", "checksum"), [("classic", 2193156408), ("gentle", 3705724398), ("wild", 2729077210)]
)
def test_a_seed_draws_what_it_drew_in_the_first_release(name, checksum):
    assert crc32(bytes(draws(PROFILES[name], 2000))) == checksum
