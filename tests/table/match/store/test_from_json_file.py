"""The matches that earlier releases saved, beside what those releases showed of them."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from launcher.sounds.pack import Pack
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.store.match_file import MatchFile
from launcher.table.match.table import Table
from launcher.table.web.view import View
from tests.table.match.game import ANN, BEN, Game
from tests.table.running_table import RunningTable

FORMATS = Path(__file__).parents[3] / "formats"


def lines(name):
    return [json.loads(line) for line in (FORMATS / name).read_text().splitlines()]


SAMPLES = {
    **{f"1, {one['stage']}": (one["file"], one["match"]) for one in lines("b1799d6/table.jsonl")},
    "2": ((FORMATS / "f08c991/match.json").read_text(), lines("f08c991/table.json")[0]["state"]["match"]),
    **{f"3, {one['stage']}": (one["file"], one["state"]["match"]) for one in lines("6b3410c/table.jsonl")},
}


def opened(folder, text):
    """A table on what the migration saved, and not on what it had in memory."""
    (folder / "match.json").write_text(text)
    with closing(MatchFile(folder)) as file:
        file.load()
        assert (file.warning, (folder / "match.migrated.json").read_text()) == ("", text)
    return Table(MatchFile(folder), Soundtrack(Pack()), str)


def gist(match):
    """What people would miss, in terms that every release's state has."""
    tally = match and not match.get("reopened") and not (match["tally"] or {}).get("late") and match["tally"]
    return match and {
        **{
            key: match[key]
            for key in ("edition", "dealer", "stage", "house_cards", "presses", "cards", "biggest")
        },
        "players": [(one["name"], one["presses"], one["cards"]) for one in match["players"]],
        "scores": (
            match["scores"],
            match["winner"],
            [(one["winner"], one["points"]) for one in match["rounds"]],
        ),
        "owed": [
            (one["player"], one["card"], one["drawn"], one["card"] == "hitfire" or one["left"])
            for one in match["owed"]
        ],
        "due": [(one["player"], one["what"], one["count"] - one["got"]) for one in match["throws"]],
        "count": (tally["winner"], [(hand["cards"], hand["typed"]) for hand in tally["hands"]])
        if tally
        else None,
    }


@pytest.mark.parametrize("sample", SAMPLES)
def test_a_saved_match_opens_whole(tmp_path, sample):
    text, then = SAMPLES[sample]
    expected = gist(then)
    if sample == "1, reopened late":  # the round stays on the scoreboard while it is corrected
        expected["scores"] = ([0, 0, 100], None, [(2, 100)])
    assert gist(View(opened(tmp_path, text))()["match"]) == expected


def test_every_undo_and_redo_shows_what_the_release_showed(tmp_path):
    """undo-walk.json has a file, and the release's state after each Undo to the start and each Redo to the end."""
    (walk,) = lines("6b3410c/undo-walk.json")
    table = opened(tmp_path, walk["file"])
    view = View(table)
    for move, then in walk["moves"]:
        getattr(table.match, move, lambda: None)()
        now = view()
        shown, expected = gist(now["match"]), gist(then["match"])
        if (
            shown and now["nobodys"]
        ):  # a draw that an Undo has put inside a deal. The release lost sight of its cards.
            shown, expected = (
                {
                    **one,
                    "stage": None,
                    "presses": 0,
                    "cards": 0,
                    "biggest": 0,
                    "due": [due for due in one["due"] if due[1] != "missing"],
                }
                for one in (shown, expected)
            )
        assert (now["undo"], now["redo"], shown) == (then["undo"], then["redo"], expected)


def test_format_2_keeps_its_history_and_the_cards_that_flew(tmp_path):
    game = Game(match=opened(tmp_path, (FORMATS / "match-2.json").read_text()).match)
    assert (game.match.to_undo.label, game.match.to_redo.label) == ("Ann went out", "Zoë's 7")
    assert [short for _, short in game.due()] == [2]
    while game.match.to_undo.label != "The deal":
        game.undo()
    assert game.due() == [(ANN, 7), (None, 1)]


def test_a_throw_that_was_waiting_is_still_asked_after(tmp_path):
    table = opened(tmp_path, (FORMATS / "b1799d6/match.json").read_text())
    assert (table.notes.pending.job, table.notes.pending.due) == ("table-1", table.account.due()[0].key)
    assert Game(match=table.match).owed() == [(BEN, 2), (2, 3)]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('"left":1', '"left":"1"'),
        ('"player":1', '"player":9'),
        ('"undone":0', '"undone":99'),
        ('"format":3', '"format":1'),
        ('"2020"', '"1971"'),
        ("}", ""),
    ],
)
def test_a_damaged_file_is_kept_aside(tmp_path, old, new):
    text = SAMPLES["3, one press of a hit 2 is made"][0].replace(old, new)
    (tmp_path / "match.json").write_text(text)
    with closing(MatchFile(tmp_path)) as file:
        assert not file.load()[0].sheet.players
    (aside,) = tmp_path.glob("*.json")
    assert (aside.read_text(), aside.name in file.warning) == (text, True)


def test_the_command_starts_on_an_old_folder_and_hands_its_odds_to_the_launcher(site, tmp_path):
    saved = json.loads(SAMPLES["2"][0])
    saved["match"]["odds"] = "wild"
    (tmp_path / "table").mkdir()
    (tmp_path / "table/match.json").write_text(json.dumps(saved))
    shutil.copy(FORMATS / "f08c991/token.json", tmp_path / "table")
    site.start()
    with closing(RunningTable(tmp_path)) as table:
        state = table.start("--url", site.url, network=True).when(
            lambda state: state["launcher"]["odds"] == "wild"
        )
        assert table.token == lines("f08c991/token.json")[0]["token"]
        assert gist(state["match"]) == gist(SAMPLES["2"][1])
