"""People make their own presses: at the launcher's button, through its pins, or with Enter on a terminal."""

import io
import os
import sys
import time
from concurrent.futures import Future
from contextlib import contextmanager
from queue import SimpleQueue
from random import Random

import pytest

from launcher.client import Launcher
from launcher.commands.main import main
from launcher.commands.play.screen import GameScreen, in_background
from launcher.game import Card, Colour, Kind, Match, Round

QUICK = "[sim]\nspeed = 20\n[timing]\npatience = 0.2\n"
GAME = QUICK + "[button]\nmode = 'game'\nsuspense = 0.5\n"
RED = Card(Kind.NUMBER, Colour.RED, 1)
HIT_2 = Card(Kind.HIT_2, Colour.RED)


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


class Keyboard(io.StringIO):
    def __init__(self):
        super().__init__()
        self.lines = SimpleQueue()

    def readline(self):
        return self.lines.get(timeout=60)


class Ann:
    """She is first, and the other player holds only Hit 2s."""

    stacked = 0  # presses on top of the first card's

    def __init__(self, daemon, watcher, monkeypatch):
        self.daemon, self.watcher, self.screen = daemon, watcher, io.StringIO()
        self.keyboard = Keyboard()
        monkeypatch.setattr(sys, "stdin", self.keyboard)

        self.cards = [RED] * 7 + [HIT_2] * 7 + [RED] * 60

        def deal(match):
            self.table = Round(match.names, match.rules, self.cards, 1, Random(1))
            self.table.stack += self.stacked
            match.rounds.append(self.table)
            return self.table

        monkeypatch.setattr(Match, "deal", deal)
        self._patch = monkeypatch

    def start(self, flags):
        self._patch.setattr(sys, "stdout", self.screen)
        self._patch.setattr(sys, "stderr", self.screen)
        words = ["play", *flags.split(), "--url", self.daemon.socket_url]
        self.game = in_background(lambda: main(words))

    def sees(self, words, times=1):
        until(lambda: self.screen.getvalue().count(words) >= times)

    def state_is(self, state):
        until(lambda: self.watcher.status().state == state)

    def presses(self):
        self.state_is("waiting")
        self.daemon.press()

    def types(self, line):
        self.keyboard.lines.put(f"{line}\n")

    def quits(self):
        self.types("quit")
        assert self.game.result(20) == 0

    @property
    def took(self):
        return [event.number for event in self.table.log if event.name in ("pressed", "dealt")]


@pytest.fixture
def ann(launcher_daemon, monkeypatch):
    with Launcher.connect(launcher_daemon.socket_url) as watcher:
        yield Ann(launcher_daemon, watcher, monkeypatch)


@pytest.mark.launcher(GAME)
@pytest.mark.parametrize("mode", ["plain", "game"])
def test_a_press_at_the_prompt_is_the_draw_and_stray_ones_throw_nothing(ann, launcher_daemon, mode):
    ann.watcher.set(mode=mode)
    launcher_daemon.fix_odds(3, 8, 8)
    ann.start("Ann Bob --button")
    ann.sees("Pass the keyboard to Ann")
    launcher_daemon.press()
    launcher_daemon.press(hold=2.2)
    ann.types("")
    ann.presses()
    for _ in range(4):  # a child goes on pressing
        launcher_daemon.press()
    ann.sees("Pass the keyboard to Bob")
    launcher_daemon.press()
    ann.quits()
    assert ann.took == [3] == [launcher_daemon.cards_out]
    status = ann.watcher.status()
    assert (status.state, status.claimed, status.dealing) == ("ready", False, False)


@pytest.mark.launcher(QUICK)
def test_a_typed_card_withdraws_the_press_and_a_hit_takes_two(ann, launcher_daemon):
    launcher_daemon.fix_odds(2, 0)
    ann.start("Ann --bots 1 --button")
    ann.state_is("waiting")
    ann.types("1")
    ann.sees("Ann: press the launcher's button twice")
    ann.presses()
    until(lambda: launcher_daemon.cards_out)
    ann.presses()
    ann.sees("Ann: press the launcher's button", 2)
    assert ann.took == [2, 0]
    assert (launcher_daemon.cards_out, len(ann.table.hands[0])) == (2, 8)
    ann.state_is("waiting")
    ann.watcher.stop()
    ann.quits()


def hit_by_two(ann):
    ann.start("Ann --bots 1 --button")
    ann.state_is("waiting")
    ann.types("1")
    until(lambda: ann.watcher.status().presses_left == 2)


@pytest.mark.launcher(GAME)
def test_two_brisk_presses_pay_a_hit_2(ann, launcher_daemon):
    launcher_daemon.fix_odds(6, 1)
    hit_by_two(ann)
    launcher_daemon.press()
    launcher_daemon.press()
    ann.sees("Ann: press the launcher's button", 2)
    assert (ann.took, launcher_daemon.cards_out) == ([6, 1], 7)
    ann.state_is("waiting")
    ann.watcher.stop()
    ann.quits()


@pytest.mark.launcher(QUICK + "[button]\nmode = 'game'\nsuspense = 0.1\n")
@pytest.mark.parametrize(
    ("draws", "took"), [((5, 1), [2, 3, 1]), ((1, 4), [1, 1, 3])], ids=["first", "second"]
)
def test_a_hit_2_that_is_cut_short_is_finished_with_its_presses_left(ann, launcher_daemon, draws, took):
    launcher_daemon.fix_odds(*draws)
    hit_by_two(ann)
    launcher_daemon.load(2)
    ann.presses()
    until(lambda: launcher_daemon.cards_out == (5 if draws[0] == 5 else 1))
    ann.presses()
    ann.sees("Ann: press the launcher's button twice", 2)
    assert (ann.took, launcher_daemon.cards_out) == (took, sum(draws))
    ann.state_is("waiting")
    ann.watcher.stop()
    ann.quits()


@pytest.mark.launcher("[button]\nmode = 'game'\nsuspense = 0.1\n")
def test_typing_a_card_while_the_cards_fly_is_too_late(ann, launcher_daemon):
    launcher_daemon.fix_odds(8)
    ann.start("Ann Bob --button")
    ann.types("")
    ann.presses()
    until(lambda: launcher_daemon.cards_out)
    ann.types("1")
    ann.sees("Pass the keyboard to Bob")
    ann.quits()
    assert (launcher_daemon.cards_out, len(ann.table.hands[0])) == (8, 15)


@pytest.mark.launcher(GAME + "[safety]\nremote = 'button'\n")
def test_an_open_lid_at_the_prompt_and_then_a_jam(ann, launcher_daemon):
    launcher_daemon.fix_odds(3)
    launcher_daemon.open_lid()
    ann.start("Ann Bob --button")
    ann.types("")
    ann.sees("lid")
    launcher_daemon.jam(after=1)
    launcher_daemon.close_lid()
    ann.presses()
    ann.sees("waiting for its button")
    ann.presses()
    ann.sees("Pass the keyboard to Bob")
    ann.quits()
    assert (ann.took, launcher_daemon.cards_out) == ([1, 2], 3)


def facing_a_stack(ann, presses):
    ann.cards, ann.stacked = [HIT_2] + [RED] * 13 + [HIT_2] + [RED] * 60, presses - 2
    ann.start("Ann Bob --button --edition mega")
    ann.types("")
    ann.sees("Ann: pass it on, or press")


@pytest.mark.launcher(GAME)
def test_brisk_presses_at_the_prompt_pay_a_stack(ann, launcher_daemon):
    launcher_daemon.fix_odds(3, 0, 1)
    facing_a_stack(ann, 3)
    ann.presses()
    launcher_daemon.press()
    launcher_daemon.press()
    ann.sees("Pass the keyboard to Bob")
    ann.quits()
    assert (ann.took, launcher_daemon.cards_out) == ([3, 0, 1], 4)


@pytest.mark.launcher(QUICK)
def test_a_stack_cannot_be_passed_on_after_a_blank_press(ann, launcher_daemon):
    launcher_daemon.fix_odds(0, 2)
    facing_a_stack(ann, 2)
    ann.presses()
    until(lambda: ann.watcher.status().presses_left == 1)
    ann.types("1")
    ann.sees("Ann: press the launcher's button.")
    ann.presses()
    ann.sees("Pass the keyboard to Bob")
    ann.quits()
    assert (ann.took, HIT_2 in ann.table.hands[0]) == ([0, 2], True)


@pytest.mark.launcher(QUICK)
@pytest.mark.parametrize("typed", [False, True])
def test_a_stack_of_more_presses_than_one_job_takes(ann, launcher_daemon, typed):
    draws = [1] + [0] * 18 + [2, 0, 3]
    launcher_daemon.fix_odds(*draws)
    facing_a_stack(ann, 22)
    if typed:
        ann.types("p")
        ann.sees("Ann: press the launcher's button 22 times")
    for left in (*range(20, 0, -1), 2, 1):
        until(lambda left=left: ann.watcher.status().presses_left == left)
        ann.presses()
    ann.sees("Pass the keyboard to Bob")
    ann.quits()
    assert (ann.took, launcher_daemon.cards_out) == (draws, 6)


@contextmanager
def terminal():
    near, far = os.openpty()
    with open(far) as keyboard, open(near, "w", buffering=1) as fingers:
        yield keyboard, fingers


@pytest.mark.launcher(QUICK)
def test_on_a_terminal_each_forced_press_waits_for_a_fresh_enter(ann, launcher_daemon, monkeypatch):
    launcher_daemon.fix_odds(1, 2, 3)
    with terminal() as (keyboard, fingers):
        monkeypatch.setattr(sys, "stdin", keyboard)
        ann.start("Ann --bots 1")
        fingers.write("p\n\n\n")
        ann.sees("Ann must press the launcher: Enter")
        time.sleep(0.3)
        assert ann.took == [1]  # a chosen press needs no second word
        fingers.write("\n")
        ann.sees("Ann must press the launcher: Enter", 2)
        fingers.write("quit\n")
        assert ann.game.result(20) == 0
    assert (ann.took, launcher_daemon.cards_out) == ([1, 2], 3)


def test_what_was_half_typed_before_a_press_is_forgotten():
    pressed = Future()
    pressed.set_result(None)
    with terminal() as (keyboard, fingers):
        screen = GameScreen(io.StringIO(), keyboard)
        fingers.write("wil")
        fingers.flush()
        assert screen.ask("Your move", unless=pressed) == ""
        fingers.write("2\n")
        assert screen.ask("Your move") == "2"
