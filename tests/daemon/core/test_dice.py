"""What presses throw, by the odds."""

import json
from collections import Counter
from itertools import groupby
from pathlib import Path
from random import Random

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


@pytest.mark.parametrize("name", PROFILES)
def test_the_docs_tell_the_truth_about_a_profile(name):
    shares = PROFILES[name].shares()
    cards = shares.keys() - {0}
    row = f"| `{name}` | {1 - shares[0]:.0%} | {min(cards)} to {max(cards)}"
    assert row in (Path(__file__).parents[3] / "docs/config.md").read_text()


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
