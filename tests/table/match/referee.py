"""Watches the launcher, the taps and the page, and says when they disagree. It does not use the table's account.

Whenever things are at rest, it checks that:

- the table has heard of every card that left the mechanism;
- each card since the deck was gathered is in a hand, was drawn in play, or is shown as nobody's;
- nobody is asked to press for cards that they already hold;
- the hopper's count is true, or shown as unknown or as a guess, unless people have told the page something false;
- the button is the players' own, unless the page says why not;
- the past matches are those that stand won, but for any that were removed;
- the saved file opens as the same match.
"""

from collections import Counter
from dataclasses import dataclass, field

from launcher.daemon.exchange import DirectChannel
from launcher.protocol.render import to_fields
from launcher.table.match.cards.happened import Launch
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.store.match_file import MatchFile
from launcher.table.match.table import Table
from launcher.table.web.view import View
from tests.table.virtual_table import PACK

GATHERS = ("start", "score", "redeal")
SWEEPS = ("take_cards", "put_back")
ABOUT_THE_HOPPER = ("deal", "dealt_by_hand", "put_back")


@dataclass
class Flew:
    cards: int
    what: (
        str  # "hand of ann", "first card", "draw 17" for its missing cards, "hold", "owed", "draw" or "other"
    )
    unheard: bool


@dataclass
class Tapped:
    name: str
    fields: dict = field(default_factory=dict)
    true: bool = False
    drawn: int = 0  # in the match, as the page showed just afterwards
    stands: bool = True


@dataclass
class Reloaded:
    seen: bool  # by a lid switch


class Referee:
    def __init__(self, home):
        self.home, self.story = home, []
        self._steps, self._undone = [], []
        self._asked_for = {}  # by job
        self._won, self._removed = {}, set()  # the winner's name and the scores, by the match's id
        self._deaf_until = 0
        self._lost = 0  # cards that nothing could count, as the daemon died under them
        self._counted = 0  # by the daemon
        self._owed_for = "owed"
        DirectChannel(home._exchange, lambda event: self._heard(to_fields(event)))

    def _heard(self, event):
        home = self.home
        if pending := home.table.notes.pending:
            self._asked_for[pending.job] = pending.due or "other"
        if event["name"] == "launched":
            kind = event.get("kind", "draw")
            what = self._asked_for.get(event.get("id"), "other") if event["source"] != "button" else kind
            if what in ("hand", "draw"):
                what, self._owed_for = ("hold", "hold") if what == "hand" else ("draw", "owed")
            elif what == "owed":
                what = self._owed_for
            self._counted += event["cards"]
            self.story.append(Flew(event["cards"], what, not home.is_serving or home.now < self._deaf_until))

    # What it is told

    def tap(self, name, fields, true):
        home, before = self.home, self.home.state()["undo"]
        if refusal := home.try_tap(name, **fields):
            if true:
                self.reloaded(seen=False)
            return refusal
        self._follow_the_wins(name, fields)
        if name in ("undo_step", "redo_step"):
            source, target = (
                (self._steps, self._undone) if name == "undo_step" else (self._undone, self._steps)
            )
            target.append(step := source.pop())
            step.stands = name == "redo_step"
        elif name == "load" or home.state()["undo"] != before:
            self.story.append(step := Tapped(name, fields, true, (home.match or {}).get("cards", 0)))
            if name != "load":
                self._steps, self._undone = [*self._steps, step], []
        return None

    def _follow_the_wins(self, name, fields):
        if name in ("remove_past", "restore_past"):
            meant = self.home.table.past.entries[fields["number"]].match
            (self._removed.add if name == "remove_past" else self._removed.discard)(meant)
        elif match := self.home.match:
            winner = match["winner"]
            self._won[match["id"]] = (
                None if winner is None else (match["players"][winner]["name"], max(match["scores"]))
            )

    def reloaded(self, seen):
        self.story.append(Reloaded(seen))

    def kill_table(self):
        """Launches that had yet to reach its disk are as good as unheard."""
        if self.home.is_saving:
            for flew in self._only(Flew, self.story)[-4:]:
                flew.unheard = True
        self.home.kill_table()

    def drop_link(self, seconds):
        self._deaf_until = max(self._deaf_until, self.home.now + seconds + 0.1)
        self.home.drop_link(seconds)

    def restart_daemon(self, crash):
        if not crash:
            return self.home.restart()
        in_flight = self.home.daemon.motor_in_use
        self._deaf_until = max(self._deaf_until, self.home.now + 1.1)
        self.home.crash_daemon()
        if in_flight:
            self.home.wait(0.5)
            self._lost = self.home.cards_out - self._counted
            self.story.append(Flew(0, "crash", True))
        return None

    # Its checks

    def is_at_rest(self):
        home, state = self.home, self.home.state()
        pending, daemon = home.table.notes.pending, home.daemon
        return (
            home.now > self._deaf_until + 2.5
            and home.table.connection.is_fresh
            and home.table.notes.bookmark.boot_id == home.table.connection.status.boot_id == home.boot_id
            and (
                (daemon.waiting and pending and daemon.job_id == pending.job)
                or (daemon.at_rest and not pending)
            )
            and not (home.is_saving or home.table.drumming.running or home.table.telling.locked())
            and not (state["test_throw"]["asked"] or state["lamps"] is not None)
        )

    def check(self, also_the_file):
        state = self.home.state()
        self._check_all_is_heard()
        self._check_the_hopper(state["launcher"])
        self._check_the_button(state)
        self._check_the_past(state["past"])
        if (match := state["match"]) and match["winner"] is None and not match["counting"]:
            self._check_the_cards(match, self.home.nobodys)
        if also_the_file:
            reopened = View(Table(MatchFile(self.home.folder), Soundtrack(PACK), str))()
            for one in (state, reopened):
                (one["match"] or {}).pop("armed", None)
            keys = ("serial", "match", "nobodys", "undo", "redo", "past")
            assert [reopened[key] for key in keys] == [state[key] for key in keys]

    def _check_the_past(self, past):
        """A removed match that was undone, and then won in another way, is a new win."""
        entries, kept = self.home.table.past.entries, []
        for one in reversed(past):
            kept.append(
                (entries[one["number"]].match, (one["winner"], max(p["score"] for p in one["players"])))
            )
        won = [(match, result) for match, result in self._won.items() if result]
        assert [one for one in won if one[0] not in self._removed or one in kept] == kept

    def _check_all_is_heard(self):
        heard = sum(launch.cards for launch in self._only(Launch, self.home.table.match.happened))
        assert self._counted - self._lost <= heard <= self._counted + self._lost
        if not any(launch.doubt for launch in self._only(Launch, self.home.table.match.happened)):
            assert heard == self.home.cards_out or self._lost or self.home.has_doubted

    def _check_the_button(self, state):
        home, match = self.home, state["match"]
        if not (match and match["throws"]):
            home.until(
                lambda: not home.daemon.claimed, seconds=3.5
            )  # a dead table's claim may have to run out
        elif match["armed"]:
            home.until(
                lambda: home.launcher["armed"] or home.launcher["trouble"] or not home.match["armed"],
                seconds=5,
            )
        elif home.table.paused and not home.table.watched.running:
            home.until(lambda: not home.daemon.claimed or home.table.watched.running, seconds=3.5)

    def _check_the_hopper(self, launcher):
        if launcher["remaining"] is None or launcher["about"]:
            return
        flown_since = False
        for entry in reversed(self.story):
            if isinstance(entry, Flew):
                flown_since |= entry.what.startswith(("hand", "first"))
                if entry.unheard and self.home.has_doubted:
                    return
            elif isinstance(entry, Reloaded):
                if not entry.seen:
                    return
            elif entry.name == "load" or (entry.true and entry.stands and entry.name != "put_back"):
                break
            elif entry.name in ABOUT_THE_HOPPER and (
                entry.true != entry.stands or (entry.name == "deal" and flown_since)
            ):
                return
        assert launcher["remaining"] == self.home.in_hopper, (launcher["remaining"], self.home.in_hopper)

    def _check_the_cards(self, match, nobodys):
        story = [entry for entry in self.story if not isinstance(entry, Tapped) or entry.stands]
        start = max(n for n, entry in enumerate(story) if isinstance(entry, Tapped) and entry.name in GATHERS)
        gather, story = story[start], story[start + 1 :]
        launches, taps = self._only(Flew, story), self._only(Tapped, story)
        thrown = Counter()
        for flew in launches:
            thrown[flew.what] += flew.cards
        swept = sum(tap.fields["count"] for tap in taps if tap.name in SWEEPS)
        asked_more = Counter()
        for tap in taps:
            if tap.name == "resume":
                asked_more[tap.fields["id"]] += max(0, tap.fields["count"] - tap.fields["due"])

        for due in match["throws"] + match["holds"]:
            if due["what"] != "missing":
                surplus = thrown[due["id"]] - due["got"] - asked_more[due["id"]]
                assert surplus <= nobodys + swept, f"The {due['id']} is dealt twice."

        # Those who left in the middle of play took their hands with them.
        players = (
            range(len(match["players"])) if match["stage"] == "play" or thrown["hold"] else match["seating"]
        )
        hands = {f"hand of {match['players'][player]['name'].lower()}": 7 for player in players} | {
            "first card": 1
        }
        by_the_table = sum(min(thrown[key], size + asked_more[key]) for key, size in hands.items())
        in_hands = min(by_the_table + thrown["hold"], sum(hands.values()) + asked_more.total())
        drawn = (
            match["cards"]
            - gather.drawn
            + sum(n for what, n in thrown.items() if what.startswith(("draw ", "owed")))
        )
        if match["stage"] == "play" or thrown["hold"]:
            drawn += sum(flew.cards for flew in launches if flew.unheard)
        unexplained = thrown.total() - in_hands - drawn - swept - self._gathered_unsaid(story, match)
        assert unexplained <= nobodys, f"{unexplained - nobodys} cards are nowhere."

    def _gathered_unsaid(self, story, match):
        """Cards that strayed before the deck was loaded for the deal, or before everybody held for a new hand."""
        gathered = flown = holds = 0
        dealt = False
        for entry in story:
            if isinstance(entry, Flew):
                flown += entry.cards
                holds = (
                    holds + 1 if entry.what == "hold" else holds * (entry.what != "draw" or not entry.cards)
                )
                dealt |= (
                    entry.what.startswith(("hand", "first", "hold")) and entry.cards > 0 and not entry.unheard
                )
                if holds >= 2:  # the fewest who can play
                    gathered = flown
            elif isinstance(entry, Reloaded) or entry.name == "load":
                gathered = gathered if dealt else flown
            else:
                dealt |= entry.name in ("deal", "dealt_by_hand")
        return gathered

    @staticmethod
    def _only(kind, entries):
        return [entry for entry in entries if isinstance(entry, kind)]
