"""Whole rounds on the button alone, by players who press at any pace while anything goes wrong.

Nothing speaks to the launcher but its pins. The players go by what its LED would show, and are judged by the
mechanism's own count. For more seeds: python -m tests.daemon.test_button_players 5000
"""

import sys
from collections import Counter
from functools import partial
from random import Random

import pytest

from launcher.testing import Rig
from tests.support.flight import RecordedRig, assert_replays

QUICKEST = 1 / 6  # seconds from one press to the next
QUEUE = 3
DRAWS = (0, 0, 0, 0, 1, 2, 3, 5, 8, 12)


class TimedEvents(list):
    def __init__(self, rig):
        self._rig = rig

    def append(self, event):
        super().append(event | {"at": self._rig.now})


class Players:
    """They take turns. A turn is over once the player holds all that they pressed for."""

    def __init__(self, seed, make_rig):
        self.rng = rng = Random(seed)
        self.has_lid, self.hand = seed % 2 == 0, rng.choice((5, 7))
        button = {"mode": "game", "hand": self.hand, "suspense": rng.choice((0, 1.5, 1.5, 3))}
        self.rig = rig = make_rig({"button": button, "lid": {"pin": self.has_lid and 22}}, seed=seed)
        rig.events = TimedEvents(rig)
        self.roller = rig._sim.roller
        self.draws = [rng.choice(DRAWS) for _ in range(1000)]
        rig.fix_odds(*self.draws)
        self.tally = Counter()
        self.shown = {"owed": 0, "dealing": True}  # by the events
        self.fresh = True  # by the rules
        self.due = 0  # cards that the player has asked for and not got
        self.dealing = self.lid_open = self.jammed = self.reloading = False

    def play_round(self):
        self.dealing = True
        self.open_lid()
        self.pause(0.5 if self.has_lid else 61)
        self.rig.load(self.rng.choice((20, 112, 112)), tell=False)
        self.close_lid()
        for _ in range(self.rng.randint(2, 4)):
            self.take_hand()
        self.dealing = False
        for _ in range(self.rng.randint(4, 8)):
            self.take_turn()

    def take_hand(self):
        while not self.ask_for_hand():  # the lid called it off
            self.put_right()
        self.put_right()
        while self.due:
            self.ask_for_hand(hold=self.rng.random() < 0.5)
            self.put_right()

    def take_turn(self):
        self.draw(self.rng.choice((1, 1, 1, 2, 2, 3, 6)))
        self.put_right()
        while self.due:
            self.draw(self.rng.choice((1, 1, 2)))
            self.put_right()

    # At the button

    def ask_for_hand(self, hold=True):
        length = self.rng.choice((2.01, 2.3, self.rng.uniform(2.01, 14))) if hold else 0.1
        presses = [(0, length)]
        if self.rng.random() < 0.3:  # the next player can't wait
            presses.append((length + 0.1, self.rng.choice((0.06, 2.3))))
        owed = self.due
        launches = [event for event in self.press(presses) if event["name"] == "launched"]
        wanted = [("owed", owed) if owed else ("hand", self.hand)]
        assert [(each["kind"], each["wanted"]) for each in launches] in (
            wanted,
            [] if self.lid_open else wanted,
        )
        return launches

    def draw(self, times):
        rng, presses, at = self.rng, [], 0
        for _ in range(times):
            # While the LED shows a fresh deck, a hold would ask for a hand.
            length = rng.choice((0.04, 0.08, 0.1, rng.uniform(0.04, 1.9 if self.fresh else 12)))
            presses.append((at, length))
            at += max(QUICKEST, length + 0.06) + rng.choice((0, 0, rng.uniform(0, 0.3), rng.uniform(0, 2)))
        began = self.rig.now
        self.check_that_each_press_counted([began + at for at, _ in presses], self.press(presses))

    def check_that_each_press_counted(self, pressed_at, events):
        """Only a full queue, a fault or the lid may drop one, and every launch has one."""
        waiting, dropped_until, lid_open = 0, 0, False
        for event in events:
            if event["name"] == "press":
                counts = pressed_at.pop(0) >= dropped_until and waiting <= QUEUE and not lid_open
                waiting += counts
                self.tally["presses that found the queue full"] += waiting > QUEUE and not counts
            elif event["name"] == "launched":
                assert (waiting > 0, event["kind"] != "hand") == (True, True), "nobody pressed for this"
                waiting -= 1
                if "code" in event:
                    waiting, dropped_until = 0, event["at"]
            elif event.get("state") == "lid_open":
                lid_open = True
        assert pressed_at == [], "a press was not heard"
        assert waiting == 0 or lid_open, "a press was lost"

    def press(self, presses):
        """Takes (start, length) for each, and returns the events up to the launcher's rest."""
        rig, before = self.rig, self.rig.cards_out
        for at, length in presses:
            rig.press_in(at, hold=length)
        seconds = sum(presses[-1])
        mishap_at = self.plan_mishap(seconds)
        rig.wait(max(seconds, mishap_at) + 0.1)
        rig.settle()
        rig.wait(0.5)
        events = self.read_events()
        self.tally["presses"] += len(presses)
        self.take_cards(rig.cards_out - before, [event for event in events if event["name"] == "launched"])
        return events

    def take_cards(self, flew, launches):
        counted = sum(launch["cards"] for launch in launches)
        assert flew == counted or any(launch.get("uncertain") for launch in launches)
        for launch in launches:
            assert (launch["kind"] == "owed") == (self.due > 0), "somebody else's cards, or not all of mine"
            if launch["kind"] != "owed":
                self.due = self.hand if self.dealing else self.draws.pop(0)
            assert launch["wanted"] == self.due
            assert launch["cards"] >= self.due or "code" in launch
            self.tally["cards too many"] += max(0, launch["cards"] - self.due)
            self.due = max(0, self.due - launch["cards"])
            self.jammed = launch.get("code") == "jam" or (self.jammed and not launch["cards"])
            self.tally[f"launches: {launch.get('code', 'whole')}"] += 1
        self.tally.update({"cards": flew, "cards miscounted, with a doubt": abs(flew - counted)})
        self.fresh &= self.dealing or not counted
        self.check_signals()

    # What goes wrong, and its cure

    def plan_mishap(self, seconds):
        rig, rng = self.rig, self.rng
        at = rng.choice((rng.uniform(0, seconds), seconds + rng.uniform(0, 1)))
        mishaps = [partial(rig.jam, rng.randint(0, 4)), partial(rig.switch_motor, False)]
        if self.has_lid:
            mishaps.append(partial(rig._sim.set, "lid", True))
        if rng.random() < 0.3:
            rig.later(at, rng.choice(mishaps))
        return at

    def put_right(self):
        """All of it with the button left alone, so nothing may move."""
        rig, rng = self.rig, self.rng
        cards, motor = rig.cards_out, rig.motor_history[-1:]
        self.pause(rng.choice((0, 0.5, 3, 3, 3, 70, 400)))
        if self.lid_open or (self.due and rng.random() < 0.8):  # or they just press again
            if rng.random() < 0.5 or not self.roller.hopper:
                self.open_lid()
            keeps_card = self.jammed and self.roller.blocked and self.due > 0
            rig.load(self.roller.hopper - keeps_card or rng.choice((1, 4, 15, 60)), tell=False)
            self.due, self.jammed = self.due - keeps_card, False
            self.tally["stuck cards pulled out"] += keeps_card
            rig.switch_motor(True)
            self.close_lid()
        assert (rig.cards_out, rig.motor_history[-1:]) == (cards, motor)
        self.check_signals()

    def pause(self, seconds):
        self.rig.wait(seconds)
        self.fresh |= seconds > 60 and not self.has_lid

    def open_lid(self):
        if self.has_lid:
            self.rig.open_lid()
            self.read_events()

    def close_lid(self):
        if self.lid_open:
            self.rig.close_lid()
            self.fresh |= self.dealing or not self.reloading

    # What the players see

    def read_events(self):
        events = self.rig.events[:]
        self.rig.events.clear()
        for event in events:
            if event["name"] == "owed":
                self.shown["owed"] = event["cards"]
            elif event["name"] == "settings":
                self.shown["dealing"] = event["dealing"]
            elif event["name"] == "state":
                if event["state"] == "lid_open" and not self.lid_open:
                    self.reloading = False
                self.lid_open = event["state"] == "lid_open"
            if self.lid_open and self.shown["owed"]:
                self.reloading = True
        return events

    def check_signals(self):
        self.read_events()
        assert self.shown == {"owed": self.due, "dealing": self.fresh}


def play(seed, make_rig=Rig):
    players = Players(seed, make_rig)
    for _ in range(2):
        players.play_round()
    assert players.rig.replies == []
    return players


@pytest.mark.parametrize("seed", range(10))
def test_no_press_is_lost_and_everybody_gets_their_own_cards(seed):
    play(seed)


@pytest.mark.parametrize("seed", range(16, 20))
def test_a_trace_of_such_rounds_replays(seed):
    assert_replays(play(seed, RecordedRig).rig.last())


if __name__ == "__main__":
    total = Counter()
    for seed in range(int(sys.argv[1])):
        try:
            total += play(seed).tally
        except AssertionError as failure:
            print(f"Seed {seed} failed: {failure}", flush=True)
            total["failed seeds"] += 1
    print(*(f"{count:8} {what}" for what, count in sorted(total.items())), sep="\n")
    sys.exit(total["failed seeds"] > 0)
