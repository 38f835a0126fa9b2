"""A family that does anything at any moment, by the roll of a seed, with a referee looking on."""

import random
from contextlib import closing, suppress

from launcher.common.errors import CurableError
from launcher.table.match.cards.hopper import NEARLY_A_DECK
from tests.table.match.referee import Referee
from tests.table.virtual_table import GAME_MODE, NAMES, NO_LID, VirtualTable

MOVES = 40
PEOPLE = (*NAMES, "Gradma", "Grandma")
CARDS = {
    "2020": ["hit2", "hit4"],
    "1999": ["hit2", "allhit", "hitfire"],
    "mega": ["hit1", "hit2", "attack", "uno"],
}


def play_an_evening(folder, seed):
    dice = random.Random(seed)
    config = dice.choice(["", GAME_MODE + "suspense = 0.4\n"]) + dice.choice(["", "", NO_LID])
    with closing(
        VirtualTable(folder, config, seed=seed, real=True, disk=lambda: 0.02 * 10 ** dice.random() ** 4)
    ) as home:
        family = Family(home, dice, has_lid=NO_LID not in config)
        try:
            family.new_match()
            for _ in range(MOVES):
                family.move()
            family.last_deal()
        except BaseException:
            print(config, *family.diary, *home.table.sheet.said, *home.table.match.happened[-25:], sep="\n")
            raise


class Family:
    def __init__(self, home, dice, has_lid):
        self.home, self.dice, self.has_lid = home, dice, has_lid
        self.referee, self.diary = Referee(home), []
        self.moves = {
            self.press: 16, self.hold: 4, self.drum: 2, self.go_on: 10, self.slip: 6, self.undo: 8, self.redo: 3,
            self.come_or_go: 4, self.play_card: 3, self.answer_the_page: 8, self.mishap: 3, self.reload: 2,
            self.borrow_the_button: 2, self.lose_the_phone: 1, self.break_down: 3,
            self.stack_hits: 2, self.look_back: 1,
        }  # fmt: skip

    def move(self):
        """Half of the moves come while the one before is still having its effect."""
        (move,) = self.dice.choices(list(self.moves), list(self.moves.values()))
        self.diary.append(f"{self.home.now:.2f} {move.__name__}")
        move()
        if self.dice.random() < 0.5:
            self.home.wait(self.dice.choice([0, 0.02, 0.1, 0.3, 0.6]))
        else:
            self.come_to_rest()

    def come_to_rest(self):
        home = self.home
        if home.is_serving:
            home.settle()
            home.until(self.referee.is_at_rest, seconds=40, every=0.5)
            self.referee.check(also_the_file=self.dice.random() < 0.2)

    def tap(self, name, /, *, true=False, **fields):
        """`true` says that the hopper really was changed as the tap says."""
        if self.home.is_serving:
            refusal = self.referee.tap(name, fields, true=true)
            self.diary.append(f"  {name} {fields} {'(true)' * true} {refusal or ''}")

    # The button

    def press(self):
        self.home.press_in(0)
        self.home.wait(0.2)

    def hold(self):
        self.home.press_in(0, hold=2.2)
        self.home.wait(2.3)

    def drum(self):
        for _ in range(self.dice.randint(2, 8)):
            self.press()
            self.home.wait(0.13)

    # The page

    def new_match(self):
        names = self.dice.sample(NAMES, self.dice.randint(2, 4))
        self.tap("start", names=names, edition=self.dice.choice(["2020", "1999", "mega"]), replace=True)

    def go_on(self):
        """Do what the game calls for next, and do it properly."""
        self.come_to_rest()
        home, match = self.home, self.home.match
        if not home.is_serving:
            home.start_table()
        elif not match or match["winner"] is not None:
            self.new_match()
        elif match["stage"] == "shuffle" and not (match["holding"] or home.nobodys):
            self.deal(self.dice.choice(["deal", "deal", "dealt_by_hand", None]))
        elif match["stage"] == "shuffle":
            self.tap(self.dice.choice(["deal", "redeal"]))
        elif match["throws"] or match["owed"]:
            self.press()
        elif match["holds"] and match["stage"] == "deal":
            self.hold()
        elif not match["tally"]:
            self.tap("end_round")
        else:
            winner, loser = self.dice.sample(match["tally"]["playing"], 2)
            self.tap("went_out", player=winner)
            self.tap("type_points", player=loser, points=self.dice.choice([20, 300, 500]), was=0)
            self.tap("score")

    def deal(self, how):
        by_hand = 7 * len(self.home.match["seating"]) + 1
        self.fill({"deal": 112, "dealt_by_hand": 112 - by_hand, None: 111}[how])
        if how:
            self.tap(how, true=how == "deal" or self.has_lid)
        else:
            self.hold()

    def slip(self):
        """A tap that nobody meant. It is often undone, but anything may come first."""
        name = self.dice.choice(
            [
                "deal",
                "dealt_by_hand",
                "dealt_by_hand",
                "redeal",
                "end_round",
                "keep_playing",
                "pause",
                "start",
            ]
        )
        self.new_match() if name == "start" else self.tap(name)
        for _ in range(self.dice.randrange(3)):
            self.dice.choice([self.press, self.press, self.hold, self.mishap, self.break_down])()
            self.home.wait(self.dice.choice([0, 0.3, 1.5]))
        if self.dice.random() < 0.7:
            self.undo()

    def undo(self, name="undo"):
        if step := self.home.state()[name]:
            self.tap(f"{name}_step", step=step["step"])

    def redo(self):
        self.undo("redo")

    def come_or_go(self):
        if match := self.home.match:
            seating = match["seating"]
            name, fields = self.dice.choice(
                [
                    *[("add_player", {"name": self.dice.choice(PEOPLE)})] * 2,
                    ("remove_player", {"player": self.dice.choice(seating)}),
                    ("reseat", {"was": seating, "seating": self.dice.sample(seating, len(seating))}),
                    ("choose_dealer", {"player": self.dice.choice(seating)}),
                ]
            )
            self.tap(name, **fields)

    def play_card(self):
        if match := self.home.match:
            card = self.dice.choice(CARDS[match["edition"]])
            self.tap("force", card=card, player=self.dice.choice(match["seating"]))

    def stack_hits(self):
        """However the stack moves, its presses are owed once, and by its last victim."""
        self.come_to_rest()
        home, match = self.home, self.home.match
        if not (home.is_serving and match and match["edition"] == "mega" and match["stage"] == "play"):
            return
        for _ in range(self.dice.randint(2, 4) * (match["winner"] is None)):
            card, victim = self.dice.choice(["hit1", "hit2", "attack"]), self.dice.choice(match["seating"])
            before = sum(left for _, left in home.owed())
            self.tap("force", card=card, player=victim)
            assert sum(left for _, left in home.owed()) == before + (1 if card == "hit1" else 2)
            unbegun = [debt for debt in home.match["owed"] if debt["card"] != "uno" and not debt["drawn"]]
            assert [debt["player"] for debt in unbegun] == [victim]

    def look_back(self):
        if numbers := list(self.home.table.past.entries):
            self.tap(self.dice.choice(["remove_past", "restore_past"]), number=self.dice.choice(numbers))

    def answer_the_page(self):
        home, dice = self.home, self.dice
        match, count = home.match or {"throws": [], "holds": [], "owed": []}, home.nobodys
        if count and dice.random() < 0.5:
            self.tap(
                "take_cards",
                count=count,
                id=dice.choice([None, *(due["id"] for due in match["throws"] + match["holds"])]),
            )
        elif count:
            self.come_to_rest()
            if home.is_serving and (count := home.nobodys) and home.in_hopper + count <= 200:
                home.put_in_hopper(home.in_hopper + count)
                self.tap("put_back", count=count, true=True)
        elif trouble := home.launcher["trouble"]:
            self.reload() if trouble != "offline" else self.tap("seen_to", trouble=trouble)
        elif match["throws"]:
            due = match["throws"][0]
            short = due["count"] - due["got"]
            self.tap(
                "resume",
                id=due["id"],
                due=short,
                count=dice.choice([short, short, 0, dice.randint(0, due["count"])]),
            )
        elif match["owed"]:
            debt = match["owed"][0]
            name, fields = dice.choice(
                [
                    ("cancel", {}),
                    ("already_pressed", {"player": debt["player"]}),
                    ("other_way_round", {"rightwards": not debt["rightwards"]}),
                ]
            )
            self.tap(name, tap=debt["tap"], **fields)

    def borrow_the_button(self):
        """Its phone goes away at once, so it lasts a few seconds."""
        if self.home.is_serving:
            with suppress(CurableError):
                self.home.do(
                    self.dice.choice([self.home.lamps.begin, self.home.trial.begin, self.home.trial.begin])
                )
            self.home.wait(0.5)
            self.press()

    def lose_the_phone(self):
        self.home.phone_is_on = not self.home.phone_is_on
        self.home.wait(self.dice.choice([0, 10, 70]))

    # The launcher

    def fill(self, cards):
        if self.has_lid:
            self.home.open_lid()
        self.home.until(lambda: not self.home.daemon.motor_in_use)
        self.home.load(cards, tell=False)
        if self.has_lid:
            self.home.close_lid()
        self.referee.reloaded(seen=self.has_lid)

    def reload(self):
        self.fill(self.dice.randint(20, NEARLY_A_DECK - 1))  # any more may be all that a family has left
        if self.dice.random() < 0.7:
            self.come_to_rest()
            self.tap("load", count=self.home.in_hopper, true=True)

    def mishap(self):
        home, after = self.home, self.dice.randrange(4)
        kind = self.dice.choice(["jam", "empty", "lid" if self.has_lid else "jam", "stop"])
        self.diary.append(f"  {kind} after {after}")
        if kind == "jam":
            home.jam(after)
        elif kind == "empty":
            self.fill(after)
        self.press()
        if kind == "lid":
            home.open_lid()
            home.close_lid()
            self.referee.reloaded(seen=True)
        elif kind == "stop":
            home.send("stop")

    def break_down(self):
        home = self.home
        kind = self.dice.choice(["table", "table", "daemon", "crash", "link"])
        self.diary.append(f"  {kind}")
        if not home.is_serving:
            home.start_table()
        elif kind == "table":
            self.referee.kill_table()
            if self.dice.random() < 0.7:
                home.wait(self.dice.choice([0, 1, 4]))
                home.start_table()
        elif kind == "link":
            self.referee.drop_link(self.dice.choice([0.3, 1.5, 6]))
        else:
            self.referee.restart_daemon(crash=kind == "crash")

    def last_deal(self):
        """Whatever has gone before, a new match is dealt exactly."""
        home = self.home
        if not home.is_serving:
            home.start_table()
        home.wait(8)
        self.come_to_rest()
        self.new_match()
        self.tap("redeal")
        self.deal("deal")
        self.come_to_rest()
        seats = len(home.match["seating"])
        # The mechanism itself may overshoot now and then, and the page must then say so.
        assert home.cards_from(seats + 1) == 7 * seats + 1 + home.nobodys
        assert (home.match["stage"], home.due()) == ("play", [])
        self.come_to_rest()
