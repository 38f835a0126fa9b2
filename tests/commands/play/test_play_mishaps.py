"""The game's draws on the simulated mechanism, checked against its own count."""

import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from random import Random
from threading import Event
from unittest.mock import Mock

import pytest

from launcher.client import Launcher, LauncherError, Result, Unreachable
from launcher.commands.play import draws
from launcher.commands.play.draws import Draws
from launcher.commands.play.screen import CannotGoOn, GameScreen
from launcher.game import Card, Colour, Draw, Kind, Round, Rules
from launcher.testing import Rig

QUICK = "[sim]\nspeed = 30\n[timing]\npatience = 0.2\n"
pytestmark = pytest.mark.launcher(QUICK)


class Keyboard(io.StringIO):
    """A person who does one of `deeds` at each prompt, and then leaves."""

    def __init__(self, deeds):
        super().__init__()
        self.deeds = list(deeds)

    def readline(self):
        if not self.deeds:
            return ""
        self.deeds.pop(0)()
        return "\n"


class Output(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = Event()

    def write(self, text):
        count = super().write(text)
        if text:
            self.written.set()
        return count


class Game:
    """Ann is about to press, with `pile` cards in the launcher and ten old discards."""

    def __init__(self, launcher, deeds, real, pile):
        card = Card(Kind.NUMBER, Colour.RED, 1)
        self.table = Round(["Ann", "Bob"], Rules(), [card] * (15 + pile), 1, Random(1))
        self.table.discards += [card] * 10
        self.table.make(Draw(0))
        self.screen, self.keyboard = Output(), Keyboard(deeds)
        self.shooter = Draws(launcher, GameScreen(self.screen, self.keyboard))
        if real:
            self.shooter.simulated = False  # so it may not reach into the mechanism

    def draw(self, **how):
        """Serve the press to its end, and say how many cards Ann took."""
        while self.table.launch:
            self.shooter.serve(self.table, **how)
        assert [event.name for event in self.table.log].count("pressed") == 1
        assert not self.keyboard.deeds
        return len(self.table.hands[0]) - 7

    @property
    def said(self):
        return self.screen.getvalue()


@pytest.fixture
def rig(launcher_rig, monkeypatch):
    """For a test with one thread. The game waits in virtual time, and starts no timer for its reminder."""
    monkeypatch.setattr(draws, "time", Mock(sleep=launcher_rig.wait))
    monkeypatch.setattr(draws, "Timer", Mock())
    return launcher_rig


@contextmanager
def playing(toy, *deeds, real=True, pile=40):
    with toy.client if isinstance(toy, Rig) else Launcher.connect(toy.socket_url) as launcher:
        yield Game(launcher, deeds, real, pile)


def test_an_empty_launcher_waits_for_a_reload_and_deals_what_is_missing(rig):
    rig.load(2)
    rig.fix_odds(5)
    with playing(rig, lambda: rig.load(50)) as game:
        assert game.draw() == 5 == rig.cards_out
        assert "Load more cards" in game.said


def test_a_jam_waits_for_a_person_and_deals_what_is_missing(rig):
    rig.jam(after=1)
    rig.fix_odds(3)
    with playing(rig, rig.clear_jam) as game:
        assert game.draw() == 3 == rig.cards_out
        assert "Pull out the card" in game.said


def test_a_press_refused_for_an_open_lid_is_made_again(rig):
    rig.open_lid()
    rig.fix_odds(2)
    with playing(rig, lambda: None, rig.close_lid) as game:
        assert game.draw() == 2 == rig.cards_out
        assert game.said.count("Stand clear") == 2


def test_with_nobody_there_trouble_ends_the_match(rig):
    rig.open_lid()
    with playing(rig) as game, pytest.raises(CannotGoOn, match="lid_open"):
        game.draw()
    assert rig.cards_out == 0


def test_a_simulated_launcher_holds_the_pile_and_is_reloaded_unasked(rig):
    rig.open_lid()
    rig.fix_odds(5)
    with playing(rig, real=False, pile=2) as game:
        assert game.draw() == 5 == rig.cards_out
        assert [(event.name, event.number) for event in game.table.log[2:]] == [
            ("pressed", 2),
            ("loaded", 10),
            ("dealt", 3),
        ]


def test_a_simulated_jam_is_cleared_unasked(rig):
    rig.fix_odds(0, 2)
    with playing(rig, real=False) as game:
        assert game.draw() == 0
        rig.jam(after=1)
        game.table.make(Draw(1))
        while game.table.launch:
            game.shooter.serve(game.table)
        assert len(game.table.hands[1]) - 7 == 2 == rig.cards_out
        assert "jammed" in game.said


@pytest.mark.launcher(QUICK + "[safety]\nduty_run = 1\nduty_window = 2\n")
def test_a_cooling_launcher_is_waited_for(rig):
    rig.fix_odds(2)
    with playing(rig) as game:
        rig.client.deal(40)
        assert game.draw() == 2 == rig.cards_out - 40
        assert "cool down" in game.said


def test_a_busy_launcher_is_waited_for(launcher_daemon):
    launcher_daemon.fix_odds(2)
    with (
        ThreadPoolExecutor() as pool,
        playing(launcher_daemon) as game,
        Launcher.connect(launcher_daemon.socket_url) as other,
    ):
        with other.events(timeout=10) as events:
            pool.submit(other.deal, 1, by="button")
            next(event for event in events if event.state == "waiting")
        drawn = pool.submit(game.draw)
        assert game.screen.written.wait(10)
        launcher_daemon.press()
        assert drawn.result(10) == 2 == launcher_daemon.cards_out - 1
        assert "busy" in game.said


@pytest.mark.launcher(QUICK + "[safety]\nremote = 'button'\n")
def test_a_launcher_that_insists_on_its_button_says_so(launcher_daemon):
    launcher_daemon.fix_odds(2)
    with ThreadPoolExecutor() as pool, playing(launcher_daemon) as game:
        drawn = pool.submit(game.draw)
        assert game.screen.written.wait(10)
        launcher_daemon.press()
        assert drawn.result(10) == 2 == launcher_daemon.cards_out
        assert "waiting for its button" in game.said


def test_by_button_nothing_flies_until_a_person_presses(launcher_daemon):
    launcher_daemon.fix_odds(3)
    with (
        ThreadPoolExecutor() as pool,
        playing(launcher_daemon) as game,
        Launcher.connect(launcher_daemon.socket_url) as other,
        other.events(timeout=10) as events,
    ):
        drawn = pool.submit(game.draw, by_button=True)
        next(event for event in events if event.state == "waiting")
        assert launcher_daemon.cards_out == 0
        launcher_daemon.press()
        assert drawn.result(10) == 3 == launcher_daemon.cards_out


def test_a_launcher_that_has_gone_is_reported_and_no_press_is_counted(rig):
    game = Game(rig.client, [], real=True, pile=40)
    rig.drop_link(100)
    with pytest.raises(Unreachable):
        game.draw()
    assert len(game.table.log) == 2


def test_odds_that_never_fire_end_the_match(rig, monkeypatch):
    monkeypatch.setattr(draws, "MAX_BLANKS", 2)
    rig.fix_odds(0, 0)
    with playing(rig) as game:
        game.draw()
        game.table.make(Draw(1))
        with pytest.raises(CannotGoOn, match="odds"):
            game.shooter.serve(game.table)


def scripted(*replies):
    """For replies that the mechanism gives only by chance."""
    launcher = Mock(Launcher)
    launcher.hit.side_effect = launcher.deal.side_effect = iter(replies)
    return launcher


def error(code, kind=LauncherError, **fields):
    return kind({"code": code, "message": f"It says {code}.", **fields})


@pytest.mark.parametrize(
    ("replies", "prompts", "cards", "said"),
    [
        ([Result(cards=4, wanted=3)], 0, 4, "1 card too many"),
        ([Result(cards=3, wanted=3, uncertain=True, doubt=["pair"])], 0, 3, "stuck together"),
        ([error("stopped", cards=1, owed=2), Result(cards=2, wanted=2)], 1, 3, "It says stopped"),
        ([error("cooling", cards=1, owed=2), Result(cards=2, wanted=2)], 0, 3, "cool down"),
        ([error("timeout", presses_left=1), Result(cards=2, wanted=2)], 1, 2, "It says timeout"),
        ([error("cooling", presses=[0], presses_left=1), Result(cards=2, wanted=2)], 0, 2, "cool down"),
        ([error("unknown", Unreachable), Result(cards=2, wanted=2)], 1, 2, "does not count"),
    ],
)
def test_rare_replies(replies, prompts, cards, said):
    game = Game(scripted(*replies), [lambda: None] * prompts, real=True, pile=40)
    assert game.draw() == cards
    assert said in game.said


def test_a_simulated_launcher_that_stays_broken_ends_the_match():
    game = Game(scripted(*[error("jam", owed=3)] * 6), [], real=False, pile=40)
    with pytest.raises(CannotGoOn, match="still fails"):
        game.draw()


def test_with_no_sensor_an_estimate_is_no_news():
    launcher = scripted(Result(cards=3, wanted=3, uncertain=True))
    launcher.status.return_value.counted = False
    game = Game(launcher, [], real=True, pile=40)
    assert (game.draw(), game.said) == (3, "")
