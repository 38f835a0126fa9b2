"""What people type at their turn, and what they see."""

import io
from random import Random

import pytest

from launcher.commands.play import wording
from launcher.commands.play.people import People
from launcher.commands.play.screen import GameScreen, Quit
from launcher.game import EDITIONS, Catch, Colour, Custom, Draw, NameColour, Pass, Play, Round, Rules, deck

CARDS = {str(card): card for edition in EDITIONS for card in deck(edition)}
HAND = "Wild Attack-Attack, Red Skip, Blue 5, Wild, Green 2, Red 9, Red 9, Wild Customizable 2, Wild Hit 4"


def stacked(hand=HAND, top="Red 5", names=("Ann", "Bob", "Mary Jo", "Mary"), rules=None):
    order = [CARDS["Yellow 1"]] * 7 * len(names) + [CARDS[top]] + [CARDS["Green 3"]] * 30
    table = Round(names, rules or Rules(), order, len(names) - 1, Random(1))
    table.hands[0] = [CARDS[name] for name in hand.split(", ")]
    return table


def seated(typed, seats=(0,)):
    screen = io.StringIO()
    return People(GameScreen(screen, io.StringIO(typed)), seats), screen


def turn(typed, table=None, seats=(0,)):
    people, screen = seated(typed, seats)
    return people.take_turn(table or stacked()), screen.getvalue()


@pytest.fixture(autouse=True)
def plain_screen(monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("COLUMNS", "80")


@pytest.mark.parametrize(
    ("typed", "card", "colour", "target"),
    [
        ("1", "Blue 5", None, None),
        ("3", "Red Skip", None, None),
        ("  RED   9 \r", "Red 9", None, None),
        ("r9", "Red 9", None, None),
        ("[Red Skip]", "Red Skip", None, None),
        ("wild green", "Wild", Colour.GREEN, None),
        ("4 y", "Wild", Colour.YELLOW, None),
        ("wild\npurple\nb", "Wild", Colour.BLUE, None),
        ("wild\nback\n1", "Blue 5", None, None),
        ("hit 4 red", "Wild Hit 4", Colour.RED, None),
        ("wild hit 4, red", "Wild Hit 4", Colour.RED, None),
        ("customizable red", "Wild Customizable 2", Colour.RED, None),
        ("attack-attack blue bob", "Wild Attack-Attack", Colour.BLUE, 1),
        ("5 r mary jo", "Wild Attack-Attack", Colour.RED, 2),
        ("5 bob\nr", "Wild Attack-Attack", Colour.RED, 1),
        ("5\nr\nann\nmar\nmary", "Wild Attack-Attack", Colour.RED, 3),
    ],
)
def test_ways_to_play_a_card(typed, card, colour, target):
    assert turn(typed + "\n")[0] == Play(0, CARDS[card], colour, target)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("green 2", "Green 2 does not match"),
        ("red 1", "no Red 1"),
        ("99", "not a choice"),
        ("0", "not a choice"),
        ("\x1b[2J[/bold]", "not a choice"),
        ("r9 blue", "no colour or player"),
        ("r9 uno", "leave you 8"),
        ("pass", "can't pass"),
        ("catch", "Nobody else"),
        ("", "or help"),
        ("help", "call UNO"),
    ],
)
def test_anything_else_is_explained_and_asked_again(typed, reason):
    move, screen = turn(f"{typed}\np\n")
    assert move == Draw(0)
    assert reason in screen
    assert "\x1b" not in screen


@pytest.mark.parametrize("typed", ["1 uno", "UNO! red 9", "uno\n1"])
def test_uno_goes_with_the_card(typed):
    assert turn(typed + "\n", stacked("Red 9, Green 2"))[0].uno


def test_uno_may_come_with_the_colour():
    assert turn("1\ngreen uno\n", stacked("Wild, Green 2"))[0].uno


def test_one_more_card_is_offered_only_if_one_matches():
    for hand, typed in [("Red Skip, Red 1, Red 2", "p\n"), ("Red Skip, Blue 1, Blue 2", "")]:
        table = stacked(hand)
        table.make(Play(0, CARDS["Red Skip"]))
        move, screen = turn(typed, table)
        assert move == Pass(0)
        assert ("one more card?" in screen) == bool(typed)


def test_a_wild_first_card_asks_for_colour_and_victim():
    assert turn("g\nbob\n", stacked(top="Wild Attack-Attack"))[0] == NameColour(0, Colour.GREEN, 1)


def test_the_only_other_player_needs_no_naming():
    assert turn("attack attack red\n", stacked(names=("Ann", "Bob")))[0].target == 1


def test_quit_and_the_end_of_input():
    with pytest.raises(Quit):
        turn("wild\nQuit\n")
    with pytest.raises(EOFError):
        turn("")


def forgot():
    table = stacked("Red 9, Green 2")
    table.make(play := Play(0, CARDS["Red 9"]))
    return table, play


@pytest.mark.parametrize(
    ("seats", "typed", "last"),
    [
        ((2,), "catch\n", "owes"),
        ((2,), "uno\nc\n", "owes"),
        ((2,), "\n", "played"),
        ((0,), "", "played"),
        ((0, 2), "UNO!\n", "uno"),
        ((0, 2), "catch\n", "owes"),
    ],
)
def test_people_get_their_chance_at_a_missed_uno(seats, typed, last):
    table, play = forgot()
    seated(typed, seats)[0].react(table, play)
    assert table.log[-1].name == last


def test_a_catch_at_your_own_turn():
    assert turn("catch\n", forgot()[0], seats=(1,))[0] == Catch(1, 0)


def test_a_shared_screen_shows_a_hand_only_after_the_keyboard_is_passed(monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    screen = turn("\np\n", seats=(0, 1))[1]
    assert screen.index("Pass the keyboard to Ann") < screen.index("[Green 2]") < screen.index("\x1b[2J")


def test_cards_are_coloured_and_read_the_same_without_colour(monkeypatch):
    plain = turn("p\n")[1]
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = turn("p\n")[1]
    assert all(f"[{name}]" in plain for name in HAND.split(", "))
    assert "\x1b" not in plain
    assert "41m[Red 9]" in coloured
    assert "42m[Green 2]" in coloured


def test_drawn_cards_are_told_to_their_owner_only():
    table = stacked()
    table.make(Draw(0))
    table.launched(1)
    told = [wording.story(table, table.log[-1], viewer).plain for viewer in (0, 1, None)]
    assert told == ["Ann pressed: 1 card [Green 3]", "Ann pressed: 1 card", "Ann pressed: 1 card"]


def test_names_and_custom_cards_stay_text():
    rules = Rules(customs=(Custom(), Custom.parse("text:[red]:bell:[/x]")))
    screen = turn("p\n", stacked(names=("[/bold]", "[blink]:smile:"), rules=rules))[1]
    assert all(text in screen for text in ("[/bold]>", "[blink]:smile: 7", "[red]:bell:[/x]"))


def test_a_stack_offers_the_hit_cards_with_their_sums_and_refuses_the_rest():
    table = stacked("Red Hit 2, Red 1", rules=Rules("mega"))
    table.hands[1] = [CARDS[name] for name in ("Blue Hit 1", "Wild Attack-Attack", "Red 9")]
    table.make(Play(0, CARDS["Red Hit 2"]))
    move, screen = turn("r9\npass\nhelp\nb hit 1\n", table, seats=(1,))
    assert move == Play(1, CARDS["Blue Hit 1"])
    assert "[Blue Hit 1]  the next player presses 3 times" in screen
    assert "a player of your choice presses 4 times" in screen
    assert "p  press the launcher twice" in screen
    assert "Red 9 can't go on a hit" in screen
    assert "When you are hit" in screen
