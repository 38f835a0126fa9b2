"""A family at three phones, whose every move and slip is drawn from a seed.

It keeps its own account of what it meant, and counts its cards as they leave the mechanism.
"""

import random
from collections import Counter
from copy import deepcopy
from dataclasses import dataclass, field
from functools import partial

from tests.support.waiting import eventually
from tests.table.phone import together

NAMES = ["Ann", "Ben", "Cy", "Dee", "Eve"]
FIRST_CARD, CUT_SHORT = "the first card", "the rest of a draw"
PRESSES = {
    "2020": {"Hit 2": 2, "Hit 4": 4, "Attack-Attack": 2, "Missed UNO": 2},
    "1999": {"Hit 2": 2, "All Hit": 1, "Missed UNO": 2},
}
POINTS = {"3": 3, "7": 7, "9": 9, "Skip": 20, "Discard All": 30}
ALARMS = {"jam": "A card is stuck", "empty": "Out of cards", "lid_open": "The lid is open"}
REPEAT_SECONDS = 2.5


@dataclass
class Owed:
    card: int
    name: str
    left: int
    played_by: str | None = None  # for All Hit


@dataclass
class Meant:
    """All that an Undo takes back."""

    seats: list[str]
    hands: dict[str, int] = field(default_factory=dict)  # how many cards each is to be thrown, in order
    owed: list[Owed] = field(default_factory=list)
    presses: int = 0  # how many of the round's presses `owed` takes into account


class Family:
    def __init__(self, table, launcher, client, journal_busy, phones, seed):
        self.journal_busy = journal_busy
        self.table, self.launcher, self.client, self.phones = table, launcher, client, phones
        self.dice = random.Random(seed)
        self.edition = self.dice.choice(list(PRESSES))
        self.meant, self.scores = Meant(NAMES[:3]), Counter()
        self.steps, self.undone = [], []  # for Undo and Redo
        self.held, self.presses, self.cut_short = Counter(), 0, None  # the facts of this round
        self.out = launcher.cards_out
        self.slips, self.last_tapped, self.diary = [], {}, []

    # One tap, as far as the family knows

    def mean(self, name, *, by=None):
        """`by` is the only phone that shows the button."""
        if not self.slips:
            self.slips = self.dice.sample([self.double, self.together, self.offline, self.held_up], 4)
        slip = self.double if by else self.slips.pop()
        one, other = self.dice.sample(self.phones, 2)
        self.diary.append(f"{slip.__name__}: {name}")
        self.wait_if_repeating(name)
        slip(name, by or one, other)
        self.last_tapped[name] = self.table.clock.now

    def wait_if_repeating(self, name):
        """A real second card comes later than a double tap."""
        if self.table.clock.now < self.last_tapped.get(name, 0) + REPEAT_SECONDS:
            self.table.clock.advance(REPEAT_SECONDS)

    def double(self, name, one, _other):
        one.double_tap(name, gap=self.dice.choice([0, self.dice.uniform(0, 0.3)]))

    def together(self, name, one, other):
        together(name, one, other, self.dice.choice([0.05, self.dice.uniform(0, 1)]))

    def offline(self, name, one, other):
        """A phone has dropped off the Wi-Fi, so somebody else taps."""
        spot = one.aim(name)
        one.link(up=False)
        one.tap_at(spot)
        other.tap(name)
        one.link(up=True)

    def held_up(self, name, one, other):
        """A tap is stuck on its way, so somebody else taps. Then it arrives, late or very late."""
        held = []
        one.page.route("**/tap/*", lambda route: held.append(route), times=1)
        one.tap(name, wait=False)
        eventually(lambda: one.page.wait_for_timeout(5) or held)
        other.tap(name)
        self.table.clock.advance(self.dice.choice([0, 12]))
        held[0].continue_()
        one.settle()

    # What the taps mean

    def step(self):
        self.steps.append(deepcopy(self.meant))
        self.undone.clear()

    def forget_steps(self):
        self.steps, self.undone = [deepcopy(self.meant)], []

    def undo(self):
        self.undone.append(self.steps.pop())
        self.meant = deepcopy(self.steps[-1])

    def redo(self):
        self.steps.append(self.undone.pop())
        self.meant = deepcopy(self.steps[-1])

    def due(self):
        short = {who: cards - self.held[who] for who, cards in self.meant.hands.items()}
        order = [who for who in short if who in (*self.meant.seats, CUT_SHORT)] + [FIRST_CARD]
        return [(who, short[who]) for who in order if short.get(who, 0) > 0]

    def owed(self):
        """Each press pays the oldest debt there is, whoever the family thought that was at the time."""
        for _ in range(self.presses - self.meant.presses):
            for debt in [debt for debt in self.meant.owed if debt.left][:1]:
                debt.left -= 1
        self.meant.presses = self.presses
        return [debt for debt in self.meant.owed if debt.left]

    def going_left(self, name):
        place = self.meant.seats.index(name) + 1
        return self.meant.seats[place:] + self.meant.seats[:place]

    def want(self, who, more):
        self.meant.hands[who] = self.held[who] + more if more else 0
        self.step()

    def hit(self, card, name):
        self.owed()
        number, presses = len(self.diary), PRESSES[self.edition][card]
        if card == "All Hit":
            self.meant.owed += [Owed(number, one, presses, name) for one in self.going_left(name)]
        else:
            self.meant.owed.append(Owed(number, name, presses))
        self.step()

    def let_off(self, card, name=None):
        self.owed()
        self.meant.owed = [one for one in self.meant.owed if one.card != card or name not in (None, one.name)]
        self.step()

    def other_way(self, card):
        others = [debt for debt in self.meant.owed if debt.card == card and debt.name != debt.played_by]
        for debt, name in zip(others, [debt.name for debt in reversed(others)], strict=True):
            debt.name = name
        self.step()

    def buttons(self):
        """Those on show that change the game, each with what it means."""
        state, found = self.table.when(bool), {}
        if len(self.steps) > 1:
            found[f"Undo: {state['undo']['label']}"] = self.undo
        if self.undone:
            found[f"Redo: {state['redo']['label']}"] = self.redo
        if due := self.due():
            if state["match"]["stage"] != "deal" or state["match"]["throws"][0]["got"]:
                found["No more needed"] = partial(self.want, due[0][0], 0)
        elif owed := self.owed():
            found["Already pressed"] = partial(self.let_off, owed[0].card, owed[0].name)
            found["Cancel"] = partial(self.let_off, owed[0].card)
            if owed[0].played_by and len(self.meant.seats) > 2:
                found["Other way"] = partial(self.other_way, owed[0].card)
        if state["match"]["stage"] == "play" and len(self.meant.seats) <= 3:
            card, name = self.dice.choice(list(PRESSES[self.edition])), self.dice.choice(self.meant.seats)
            found[f"{card}: {name}"] = partial(self.hit, card, name)
        return found

    # Moves

    def tap_something(self):
        if buttons := self.buttons():
            name = self.dice.choice(list(buttons))
            self.mean(name)
            buttons[name]()

    def take_back(self):
        """Undo as far as it comes into somebody's head, and perhaps think better of it."""
        for verb in ["Undo"] * self.dice.randint(1, 2) + ["Redo"] * self.dice.randint(0, 2):
            for name, meaning in self.buttons().items():
                if name.startswith(verb):
                    self.mean(name)
                    meaning()
                    self.check()

    def tap_two_things(self):
        """The second tap does what it was aimed at, or its phone says that it did not count."""
        buttons = self.buttons()
        if len(buttons) < 2:
            return
        names, (one, other) = self.dice.sample(list(buttons), 2), self.dice.sample(self.phones, 2)
        self.table.clock.advance(REPEAT_SECONDS)
        other.word()
        together(names[0], one, other, self.dice.uniform(0.25, 1), names[1])
        buttons[names[0]]()
        word = other.word()
        self.diary.append(f"{names[0]}, then {names[1]}: {word or 'both count'}")
        if not word:
            buttons[names[1]]()
        self.last_tapped |= dict.fromkeys(names, self.table.clock.now)

    def play_card(self):
        card, name = self.dice.choice(list(PRESSES[self.edition])), self.dice.choice(self.meant.seats)
        one = self.dice.choice(self.phones) if len(self.meant.seats) > 3 else None
        if one:
            one.tap(name)
        self.mean(f"{card}: {name}", by=one)
        self.hit(card, name)

    def come_or_go(self):
        seats, one = self.meant.seats, self.dice.choice(self.phones)
        name = self.dice.choice([name for name in NAMES if len(seats) > 2 or name not in seats])
        self.diary.append(f"{name} {'leaves' if name in seats else 'joins'}")
        one.tap("Menu", "Players")
        self.owed()
        if name in seats:
            one.tap(f"Change {name}", f"{name} leaves the table")
            seats.remove(name)
            self.meant.owed = [debt for debt in self.meant.owed if debt.name != name]
        else:
            one.type("New player", name, enter=True)
            seats.append(name)
            if self.meant.hands:
                self.meant.hands.setdefault(name, 7)
        one.tap("Back", "Close")
        self.step()

    def wrong_number(self):
        """Somebody pauses, the child has a go, and then somebody asks for too few cards, or for none."""
        who, short = self.due()[0]
        self.mean("Pause" if self.phones[0].button("Pause").count() else "Another number")
        self.table.when(lambda _: self.client.status().state == "ready")
        self.drum_in_vain()
        cards = self.dice.choice([0, short - 1])
        self.ask_for(cards, shown=short)
        self.want(who, cards)

    def ask_for(self, cards, shown):
        if not cards:
            self.mean("No more needed")
            return
        one = self.dice.choice(self.phones)
        one.tap(*["Fewer"] * (shown - cards), *["More"] * (cards - shown))
        self.mean(f"Throw {cards}", by=one)

    # The launcher

    def at_rest(self):
        """A press may still be waiting for its job to reach the disk, so look more than once."""
        for _ in range(3):
            if self.journal_busy.is_set() or self.client.status().state == "launching":
                return False
            self.launcher.wait(0.02)
        return True

    def pick_up(self):
        """Whatever has flown goes to whoever is next due cards. Not one card may be left over."""
        eventually(self.at_rest)
        cards = self.launcher.cards_out - self.out
        self.out += cards
        self.diary.append(f"{cards} flew")
        for who, short in self.due():
            self.held[who] += min(cards, short)
            cards -= min(cards, short)
        assert not cards, "Cards flew that nobody was due."

    def press_for_cards(self):
        self.launcher.press()
        eventually(lambda: self.launcher.cards_out > self.out)
        self.pick_up()

    def drum(self):
        """A child presses as fast as it can, and is hauled off before the last cards are due."""
        most = sum(short for _, short in self.due()[:-2])
        for _ in range(12):
            if self.launcher.cards_out - self.out < most:
                self.launcher.press()
        self.pick_up()

    def drum_in_vain(self):
        eventually(lambda: self.client.status().claimed)
        for _ in range(3):
            self.launcher.press()
        assert (self.launcher.cards_out, self.client.status().state != "launching") == (self.out, True)

    def fault(self, cards):
        """Press for so many cards, which are cut short. Then put the launcher right."""
        kind, after = self.dice.choice(list(ALARMS)), self.dice.randint(1, cards - 2)
        self.diary.append(f"{kind} after {after}")
        if kind == "jam":
            self.launcher.jam(after)
        elif kind == "empty":
            self.launcher.load(after)
        else:
            self.launcher.slip(60, after)  # so that the lid opens in mid-launch, however busy the machine is
        self.launcher.press()
        if kind == "lid_open":
            eventually(lambda: self.launcher.cards_out >= self.out + after)
            self.launcher.open_lid()
        self.table.when(lambda state: state["launcher"]["trouble"] == kind)
        self.pick_up()
        for phone in self.phones:
            phone.shows(ALARMS[kind])
        if kind != "empty":
            self.drum_in_vain()
        if kind == "jam":
            self.mean("It's clear now")
        else:
            self.launcher.load(112)
            self.launcher.close_lid()

    def fault_in_a_hand(self):
        if (short := self.due()[0][1]) > 2:
            self.fault(short)

    def draw(self):
        cards = self.dice.choice([0, 0, 1, 3])
        self.launcher.fix_odds(cards)
        before = self.table.match()["presses"]
        self.launcher.press()
        self.table.match(lambda match: match["presses"] > before)
        self.presses, self.out = self.presses + 1, self.out + cards
        self.diary.append(f"drew {cards}")

    def fault_in_a_draw(self):
        """Only the button is needed to make up the draw, even if that is cut short again."""
        cards, self.cut_short = self.dice.randint(4, 8), next((debt.name for debt in self.owed()), None)
        self.held[CUT_SHORT], self.meant.hands[CUT_SHORT] = 0, cards
        self.launcher.fix_odds(cards)
        self.presses += 1
        self.fault(cards)
        self.check()
        if self.dice.random() < 0.5:
            self.fault_in_a_hand()
            self.check()
        self.press_for_cards()
        self.check()
        assert self.held[CUT_SHORT] == self.meant.hands.pop(CUT_SHORT)
        self.owed()
        self.forget_steps()
        self.steps.clear()  # the table's last step is from before the draw, so the next one starts afresh

    # Does the table agree?

    def check(self):
        """Once things are at rest, the table, every phone and the mechanism agree with the family."""
        names = {FIRST_CARD: None, CUT_SHORT: self.cut_short}
        due = [(names.get(who, who), short) for who, short in self.due()]
        owed = [(debt.name, debt.left) for debt in self.owed()]

        def agrees(state):
            match, launcher = state["match"], state["launcher"]
            name = {number: player["name"] for number, player in enumerate(match["players"])}.get
            shown = [(name(one["player"]), one["count"] - one["got"]) for one in match["throws"]]
            return (
                shown == due
                and [(name(debt["player"]), debt["left"]) for debt in match["owed"]] == owed
                and [name(player) for player in match["seating"]] == self.meant.seats
                and not launcher["trouble"]
                and (launcher["armed"] or not due)
            )

        self.diary.append(f"  due {due}, owed {owed}")
        match = self.table.when(agrees)["match"]
        assert self.launcher.cards_out == self.out
        if match["notice"]:
            assert any(self.held[who] > cards for who, cards in self.meant.hands.items()), match["notice"]
            self.mean("OK")
        if due or owed:
            for phone in self.phones:
                phone.shows((due or owed)[0][0] or "")
        if not due:
            eventually(lambda: not self.client.status().claimed)

    def move(self, *moves):
        move = self.dice.choice(moves)
        self.diary.append(move.__name__)
        move()
        self.check()

    def move_with_cards_due(self):
        self.move(
            self.drum,
            self.fault_in_a_hand,
            self.wrong_number,
            self.come_or_go,
            self.come_or_go,
            self.take_back,
            self.tap_two_things,
        )

    def take_cards(self):
        while self.due():
            self.move(self.press_for_cards)

    # A round

    def deal(self):
        self.held.clear()
        self.meant = Meant(self.meant.seats, presses=self.presses)
        if self.dice.random() < 0.3:
            self.move(self.come_or_go)
        match = self.table.match()
        order = self.going_left(match["players"][match["dealer"]]["name"])
        self.meant.hands = dict.fromkeys(order, 7) | {FIRST_CARD: 1}
        self.mean("Deal")
        self.forget_steps()
        self.check()
        for _ in range(4):
            if self.due():
                self.move_with_cards_due()
            if self.due() and self.dice.random() < 0.5:
                self.move(self.press_for_cards)
            if self.dice.random() < 0.4:
                self.move(self.take_back)
        self.take_cards()
        assert all(self.held[name] >= self.meant.hands[name] for name in self.meant.seats)

    def play(self):
        self.forget_steps()
        self.steps.clear()
        self.move(self.play_card)
        for _ in range(5):
            self.move(
                self.play_card,
                self.draw,
                self.draw,
                self.fault_in_a_draw,
                self.come_or_go,
                self.tap_something,
                self.tap_two_things,
                self.tap_two_things,
                self.take_back,
            )
            self.take_cards()
        while owed := self.owed():
            self.mean("Cancel")
            self.let_off(owed[0].card)
            self.check()

    def count(self):
        """The losers count at the same time, each on a phone, as far as there are phones."""
        self.mean("Somebody went out!")
        if self.dice.random() < 0.4:
            self.come_or_go()
        seats = self.meant.seats
        winner = self.dice.choice([name for name in seats if self.scores[name]] or seats)
        self.mean(winner)
        losers, total = [name for name in seats if name != winner], 0
        for start in range(0, len(losers), len(self.phones)):
            at = dict(zip(losers[start:], self.phones, strict=False))
            points = {name: self.dice.randrange(260, 400) // len(losers) for name in at}
            for name, phone in at.items():
                self.mean(name, by=phone)
                phone.type("Points", str(points[name]))
            for name, phone in at.items():
                card = self.dice.choice(list(POINTS))
                self.mean(card, by=phone)
                points[name] += POINTS[card]
            for name, phone in at.items():
                self.mean(f"Done: {points[name]} points", by=phone)
            total += sum(points.values())
        self.mean(f"Give {winner} {total} points")
        self.scores[winner] += total
        assert self.table.scores() == {name: self.scores[name] for name in seats}
