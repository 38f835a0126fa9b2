"""Past matches follow the scoresheet, and outlast restarts, upgrades and damage."""

import json
import sqlite3
from contextlib import closing

import pytest

from launcher.table import clock
from launcher.table.match.store.match_file import MatchFile
from tests.table.match.store.test_from_json_file import FORMATS, SAMPLES, opened
from tests.table.virtual_table import ANN, BEN, CAT, DAN


def winners(table):
    return [match["winner"] for match in table.state()["past"]]


def wins(table):
    return [(one.name, one.won, one.played) for one in table.table.past.wins()]


def on(day, table, name, /, **fields):
    """A tap from a phone whose calendar says `day`."""
    stamp = {"phone": "a", "seen": table.state()["serial"], "at": table.do(clock.now), "today": day}
    table.tap(name, **fields, stamp=stamp)


def about_to_win(table, winner, points=500):
    table.tap("dealt_by_hand")
    table.tap("end_round")
    table.tap("went_out", player=winner)
    table.tap("type_points", player=(winner + 1) % 2, points=points, was=0)


def win(table, winner, names=("Ann", "Ben"), day=None):
    table.begin(names=names)
    about_to_win(table, winner)
    on(day, table, "score") if day else table.tap("score")


def restart(table):
    table.kill_table()
    table.start_table()


@pytest.fixture
def table(virtual):
    return virtual()


def test_a_won_match_is_kept_with_its_players_scores_and_the_phones_date(table):
    table.begin("dealt_by_hand", edition="mega")
    table.win_round(DAN, 40)
    table.tap("remove_player", player=DAN)
    table.tap("add_player", name="Eve")
    table.tap("remove_player", player=4)  # she played no round
    table.tap("reseat", seating=[CAT, BEN, ANN], was=[ANN, BEN, CAT])
    assert table.state()["past"] == []
    about_to_win(table, BEN, 512)
    on("2027-01-02", table, "score")
    restart(table)
    [match] = table.state()["past"]
    assert [match[key] for key in ("winner", "date", "rounds", "edition")] == ["Ben", "2027-01-02", 2, "mega"]
    assert [tuple(one.values()) for one in match["players"]] == [
        ("Cat", 0, False),
        ("Ben", 512, False),
        ("Ann", 0, False),
        ("Dan", 40, True),
    ]


def test_a_programs_win_has_no_date_and_a_later_tap_gives_it_none(table):
    win(table, ANN)
    on("2027-03-01", table, "rename_player", player=ANN, name="Annie")
    assert [(one["winner"], one["date"]) for one in table.state()["past"]] == [("Annie", None)]


def test_the_tally_goes_by_name_and_leaves_out_a_match_that_was_given_up(table):
    win(table, 0, ("ann", "Ben"))
    table.begin("dealt_by_hand")
    table.win_round(CAT, 499)
    win(table, 0, ("Cat", "Ben"))
    win(table, 1, ("Ben", "Ann"))
    assert winners(table) == ["Ann", "Cat", "ann"]
    assert wins(table) == [("Ann", 2, 2), ("Cat", 1, 1), ("Ben", 0, 3)]


def test_undo_of_the_winning_round_takes_the_win_back_and_redo_keeps_its_date(table):
    win(table, ANN, day="2027-01-02")
    before = table.state()["past"]
    table.begin()
    table.undo()
    assert table.state()["past"] == before
    table.undo()
    restart(table)
    assert (winners(table), wins(table)) == ([], [])
    on("2027-01-09", table, "redo_step", step=table.state()["redo"]["step"])
    assert table.state()["past"] == before


def test_a_match_that_is_won_again_by_somebody_else_counts_once_on_that_day(table):
    win(table, ANN, day="2027-01-02")
    table.undo()
    table.tap("type_points", player=BEN, points=50, was=500)
    table.tap("score")
    about_to_win(table, BEN)
    on("2027-01-09", table, "score")
    assert [(one["winner"], one["date"]) for one in table.state()["past"]] == [("Ben", "2027-01-09")]


def test_a_correction_changes_the_scores_or_takes_the_win_back(table):
    win(table, ANN, day="2027-01-02")
    on("2027-01-09", table, "type_points", player=BEN, points=520, was=500, round=1)
    [match] = table.state()["past"]
    assert (match["players"][ANN]["score"], match["date"]) == (520, "2027-01-02")
    table.tap("type_points", player=BEN, points=52, was=520, round=1)
    assert winners(table) == []


def test_a_removed_match_stays_away_until_it_is_put_back(table):
    win(table, ANN)
    win(table, BEN)
    number, undo = table.state()["past"][0]["number"], table.state()["undo"]
    for _ in range(2):  # two phones
        table.tap("remove_past", number=number)
    assert (winners(table), table.state()["undo"], table.match["winner"]) == (["Ann"], undo, BEN)
    table.undo()
    table.redo()
    restart(table)
    table.begin()
    assert wins(table) == [("Ann", 1, 1), ("Ben", 0, 1)]
    table.tap("restore_past", number=number)
    assert winners(table) == ["Ben", "Ann"]
    assert "no such past match" in table.try_tap("remove_past", number=99)


@pytest.mark.parametrize("today", ["2027-02-30", "20270102", "", 5])
def test_a_date_that_is_none_is_refused(table, today):
    with pytest.raises(ValueError, match="Stamp"):
        on(today, table, "pause")


def test_past_matches_outlast_damage_to_the_match_in_play(table):
    win(table, ANN)
    table.kill_table()
    with closing(sqlite3.connect(table.folder / "match.db")) as db, db:
        db.execute("UPDATE place SET place = 'torn'")
    table.start_table()
    assert list(table.folder.glob("match.damaged-*.db"))
    win(table, BEN)  # with the same id as the first, since the new file counts from 1 again
    restart(table)
    assert winners(table) == ["Ben", "Ann"]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_match_won_under_an_earlier_release_is_a_past_match(tmp_path, name):
    text, match = SAMPLES[name]
    won = match and match["winner"] is not None and match["players"][match["winner"]]["name"]
    for _ in range(2):  # as when the power goes before the old file is renamed
        shown = opened(tmp_path, text).past.shown()
        assert [(one.result.names[one.result.winner], one.date) for one in shown] == [(won, None)] * bool(won)


def test_a_win_that_is_only_in_an_earlier_releases_undo_history_is_kept(tmp_path):
    (tmp_path / "match.json").write_text((FORMATS / "6b3410c/two-wins.json").read_text())
    assert json.loads((tmp_path / "match.json").read_text())["format"] == 3
    with closing(MatchFile(tmp_path)) as file:
        assert file.load()[0].sheet.winner() is None
        assert [one.result.names[one.result.winner] for one in file.past.shown()] == ["Cy", "Ann"]
