"""`launcher play`, from its arguments to its last line."""

import io
import json
import os
import re
import subprocess
import sys

import pytest

from launcher.client import Launcher
from launcher.commands.main import main, parse
from launcher.commands.play import command as play
from launcher.commands.shared.built_in_simulator import built_in
from launcher.game import EDITIONS, Action, Custom, Rules


@pytest.fixture
def run(capsys, monkeypatch):
    def run(words, keyboard=None):
        monkeypatch.setattr(sys, "stdin", keyboard or io.StringIO())
        monkeypatch.delenv("FORCE_COLOR", raising=False)
        return main(["play", *words.split()]), *capsys.readouterr()

    return run


def test_bots_play_the_same_whole_match_in_every_process():
    first, again = (
        subprocess.run(
            [sys.executable, "-m", "launcher", "play", "--bots=4", "--seed=1", "--target=200", "--json"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            env=os.environ | {"PYTHONHASHSEED": hashes},
            timeout=120,
        )
        for hashes in "12"
    )
    assert (first.stdout, first.stderr) == (again.stdout, b"")
    result = json.loads(first.stdout)
    assert len(result["scores"]) == 4
    assert [name for name, score in result["scores"].items() if score >= 200] == [result["winner"]]
    assert result["rounds"] >= 1


@pytest.mark.parametrize("edition", EDITIONS)
def test_every_draw_is_a_launch(run, edition):
    with built_in(seed=1, fast=True) as url, Launcher.connect(url) as launcher:
        status, out, _ = run(f"--bots 10 --seed 2 --edition {edition} --url {url}")
        launched = launcher.status().total_cards
    assert status == 0
    assert sum(map(int, re.findall(r"(?:pressed|missing): (\d+) card", out))) == launched > 0
    assert bool(re.search("Trade Hands|All Hit|Hit-Fire", out)) == (edition == "1999")
    assert ("Mega Hit!" in out) == (edition == "mega")
    assert "won the match" in out


@pytest.mark.launcher("[sim]\nspeed = 30\n")
def test_a_match_over_the_serial_line(run, launcher_daemon):
    status, out, _ = run(f"--bots 2 --seed 1 --target 1 --url {launcher_daemon.serial_url}")
    assert status == 0
    assert sum(map(int, re.findall(r"pressed: (\d+) card", out))) == launcher_daemon.cards_out > 0


class Newcomer(io.StringIO):
    """Takes the first choice at every prompt, and never calls UNO."""

    def __init__(self, capsys):
        super().__init__()
        self.capsys, self.seen = capsys, ""

    def readline(self):
        new = self.capsys.readouterr().err
        self.seen += new
        question = new.splitlines()[-1]
        if "Enter" in question:
            return "catch\n" if "catch" in question else "\n"
        if listed := re.match(r"Which \w+: (\w+)", question):
            return f"{listed[1]}\n"
        return "1\n" if re.search(r"^ +1  \[", new, re.MULTILINE) else "p\n"


@pytest.mark.parametrize("players", ["", "Ann Bob --bots 1"])
def test_people_play_a_match_to_its_end(run, capsys, players):
    keyboard = Newcomer(capsys)
    status, out, _ = run(
        f"{players} --seed 1 --target 200 --json --custom text:Sing --custom trade --custom chosen:3",
        keyboard,
    )
    result = json.loads(out)
    assert (status, len(result["scores"])) == (0, 3 if players else 4)
    assert result["scores"][result["winner"]] >= 200
    assert ("Pass the keyboard" in keyboard.seen) == bool(players)
    if players:
        assert re.search("Caught! No UNO from (Ann|Bob)", keyboard.seen)


def test_quit_gives_the_scores_and_no_winner(run):
    status, out, _ = run("Axle --bots 1 --seed 1 --json", io.StringIO("quit\n"))
    assert status == 0
    assert json.loads(out).items() >= {"winner": None, "scores": {"Axle": 0, "Bolt": 0}, "rounds": 0}.items()


def test_a_person_without_a_keyboard(run):
    status, _, err = run("--seed 1")
    assert (status, len(err.splitlines())) == (1, 1)
    assert "--bots" in err


@pytest.mark.parametrize(
    ("words", "rules"),
    [
        ("", Rules()),
        ("--rules printed --edition 1999", Rules.printed("1999")),
        ("--again two-players --all-hit others", Rules.printed()),
        ("--rules printed --again always", Rules(all_hit_spares_player=True)),
        ("--rules printed --all-hit everyone", Rules(again_with_two_only=True)),
        ("--after-attack attacker --target 200", Rules(resume_after_attacker=True, target=200)),
        ("--custom next:3 --custom skip", Rules(customs=(Custom(Action.NEXT, 3), Custom(Action.SKIP)))),
    ],
)
def test_flags_set_the_rules(words, rules):
    assert play._rules(parse(["play", *words.split()])) == rules


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--bots 1", "2 to 10"),
        ("--bots 11", "2 to 10"),
        ("A B C --bots -1", "2 to 10"),
        ("Ann ann", "Two players"),
        ("--custom nxt:3", "next:N"),
        ("--custom skip --edition 1999", "no customizable"),
        ("--target 0", "target"),
        ("--pace nan", "--pace"),
        ("--button", "--url"),
        ("--url=", "--url"),
    ],
)
def test_bad_arguments_get_one_line(run, words, cause):
    status, out, err = run(words)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err
