"""The simulated launcher's keys and cards in a terminal. It is a client like any other."""

import os
import shutil
import termios
import textwrap
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from launcher.client import Event, Launcher, LauncherError, what_to_check
from launcher.common.text import count
from launcher.protocol import MAX_HOPPER
from launcher.protocol.codes import Code
from launcher.protocol.events import (
    CardOut,
    HopperLoaded,
    Launched,
    OddsChanged,
    OwedChanged,
    SettingsChanged,
    WindupBegan,
)
from launcher.protocol.replies import Error

KEYS = (
    "space press   h hold   n new deck   l lid   q quit",
    "j jam   e nearly empty   r reload   d deal 7   s stop",
)
GAME_MODE = (
    "A press is a draw: it winds up, and throws some cards or none. Quick presses all count.",
    "A hold on a fresh deck deals a hand of {hand}. With the lid open, it changes the odds.",
    "If the cards jam or run out, the next press throws those that are missing.",
)
FRESH_DECK = "The deck is fresh: h deals a hand, and space begins the round."
IN_PLAY = "The round is on: a hold is now only a press. n makes the deck fresh."
LAST_CARDS = 2


class Screen:
    """Breaks lines between words, also after a row of cards. Any thread may write."""

    def __init__(self) -> None:
        self._column = 0
        self._lock = threading.Lock()

    def say(self, text: str, end: str = "\n") -> None:
        width = max(shutil.get_terminal_size().columns - 1, 20)
        with self._lock:
            if self._column + len(text.split()[0]) > width:
                print()
                self._column = 0
            taken = " " * self._column
            lines = textwrap.wrap(
                text, width, initial_indent=taken, break_long_words=False, break_on_hyphens=False
            )
            print("\n".join(lines).removeprefix(taken), end=end, flush=True)
            self._column = 0 if end.endswith("\n") else len(lines[-1] + end)


@contextmanager
def panel(url: str, deck: int, hand: int, leave: Callable[[], None]) -> Iterator[None]:
    with single_keys():
        threading.Thread(target=_work, args=(url, min(deck, MAX_HOPPER), hand, leave), daemon=True).start()
        yield


def _work(url: str, deck: int, hand: int, leave: Callable[[], None]) -> None:
    with suppress(OSError, LauncherError), Launcher.connect(url) as launcher:
        screen = Screen()
        events, status = launcher.events(), launcher.status()
        threading.Thread(target=_show, args=(events, status.dealing, screen), daemon=True).start()
        screen.say(f"A simulated launcher is ready at {url}", end="\n\n")
        _list_keys(screen)
        if status.mode == "game":
            for rule in GAME_MODE:
                screen.say(rule.format(hand=hand))
        if status.dealing:
            screen.say(FRESH_DECK)
        launcher.load(deck)
        while (key := os.read(0, 1).lower()) not in (b"", b"q", b"\x04"):
            threading.Thread(target=_obey, args=(launcher, key, deck, screen), daemon=True).start()
    leave()


def _list_keys(screen: Screen) -> None:
    for row in KEYS:
        screen.say(f"  {row}", end="\n\n" if row == KEYS[-1] else "\n")


def _obey(launcher: Launcher, key: bytes, deck: int, screen: Screen) -> None:
    try:
        if key == b" ":
            launcher.sim("press")
        elif key == b"h":
            screen.say("Holding the button ...")
            launcher.sim("hold")
        elif key == b"d":
            launcher.deal(7)
        elif key == b"l":
            closing = launcher.status().state == "lid_open"
            launcher.sim("close" if closing else "open")
            screen.say("The lid is closed." if closing else "The lid is open: no card flies. l closes it.")
        elif key == b"j":
            launcher.sim("jam")
            screen.say("The next card will stick. r frees it.")
        elif key == b"e":
            _load(launcher, LAST_CARDS)
        elif key == b"r":
            _load(launcher, deck)
        elif key == b"n":
            launcher.stop()  # the round is over, so nobody is owed cards
            launcher.sim("open")
            _load(launcher, deck)
            launcher.sim("close")
        elif key == b"s":
            launcher.stop()
        else:
            _list_keys(screen)
    except LauncherError as error:
        if not error.wanted:  # a launch that failed has had its line
            screen.say(error.message)


def _load(launcher: Launcher, cards: int) -> None:
    launcher.sim("reload", cards)
    launcher.load(cards)


def _show(events: Iterator[Event], fresh_deck: bool, screen: Screen) -> None:
    told, in_a_row = fresh_deck, False
    with suppress(OSError):
        for event in events:
            if event.name == CardOut.name:
                screen.say("[#]", end=" ")
            elif event.name == HopperLoaded.name:
                screen.say(f"The hopper holds {count(event.remaining or 0)}.")
            elif event.name == Launched.name:
                screen.say(_outcome(event))
            elif event.name == WindupBegan.name:
                screen.say("whirr ...", end=" ")
            elif event.name == OddsChanged.name:
                screen.say(f"The odds are now {event.odds}.")
            elif event.name == OwedChanged.name:
                screen.say(
                    f"Owed: {count(event.cards)}, at the next press." if event.cards else "Owed: none."
                )
            elif event.name == SettingsChanged.name:
                fresh_deck = bool(event.dealing)
                told &= event.mode == "game"
            # The round begins with its first card, but that news waits for the end of the row.
            in_a_row = event.name == CardOut.name or (in_a_row and event.name != Launched.name)
            if fresh_deck != told and not in_a_row:
                told = fresh_deck
                screen.say(FRESH_DECK if fresh_deck else IN_PLAY)


def _outcome(launched: Event) -> str:
    text = count(launched.cards or 0) if launched.wanted else "click ... no cards"
    if launched.wanted and launched.cards != launched.wanted:
        text += f", {launched.wanted} wanted"
    if launched.source == "button" and launched.kind in ("hand", "owed"):
        text += f" ({launched.kind})"
    advice = []
    if launched.code:
        advice.append(Error(Code(launched.code), moved=launched.moved is not False).message)
    if launched.doubt:
        advice.append(what_to_check(launched.doubt))
    return " ".join([f"{text}.", *advice]) if advice else text


@contextmanager
def single_keys() -> Iterator[None]:
    before = termios.tcgetattr(0)
    tty.setcbreak(0)
    try:
        yield
    finally:
        with suppress(termios.error):  # the terminal may have been closed
            termios.tcsetattr(0, termios.TCSANOW, before)
