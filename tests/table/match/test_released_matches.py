"""Matches that earlier releases saved."""

import json
import shutil
from contextlib import closing
from pathlib import Path

import pytest

from launcher.sounds.pack import Pack
from launcher.table.match.match_file import MatchFile
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.table import Table
from launcher.table.web.view import view
from tests.support.formats import only
from tests.table.running_table import RunningTable

FIRST, SECOND = (Path(__file__).parents[2] / "formats" / commit for commit in ("b1799d6", "f08c991"))
STAGES = [json.loads(line) for line in (FIRST / "table.jsonl").read_text().splitlines()]


def without_old_keys(match):
    gone = ("serial", "hand_points", "tally_points", "late", "odds", "reopened")
    match = match and {key: value for key, value in match.items() if key not in gone}
    match = json.loads(json.dumps(match))
    for count in filter(None, [match["tally"], *match["rounds"]] if match else []):
        for key in ("late", "dealer"):
            count.pop(key, None)
    return match


def corrected(stage):
    match = without_old_keys(stage["match"])
    if stage["stage"] == "hit-fire":  # it now counts down from its cap
        match["owed"][0]["left"] = 19
    if stage["stage"] == "reopened late":  # the round stays on the scoreboard while it is corrected
        match |= {"rounds": [{"winner": 2, "points": 100}], "scores": [0, 0, 100], "tally": None}
    return match


@pytest.mark.parametrize("stage", STAGES, ids=[stage["stage"] for stage in STAGES])
def test_a_saved_match_opens_whole_and_is_saved_again_whole(tmp_path, stage):
    file = MatchFile(tmp_path)
    file.path.write_text(stage["file"])
    saved = file.load()
    assert only(view(Table(file, Soundtrack(Pack()), str))["match"], corrected(stage)) == corrected(stage)
    file.save(saved)
    assert (file.load().history.sheet, file.warning) == (saved.history.sheet, "")


def test_the_match_opens_whole(tmp_path):
    shutil.copy(FIRST / "match.json", tmp_path)
    file = MatchFile(tmp_path)
    file.save(file.load())
    history, pending = file.load()
    sheet = history.sheet
    assert ([player.name for player in sheet.players], sheet.scores()) == (["Ann", "Bén", "Cy"], [0, 83, 0])
    assert [(debt.player, debt.left, debt.drawn) for debt in sheet.owed()] == [(1, 2, [4]), (2, 3, [])]
    assert (sheet.throws[0].count, sheet.house_cards[0].presses, sheet.counting) == (3, 3, True)
    assert (pending.job, pending.throw, history.serial) == ("table-1", sheet.throws[0].id, 2)


def test_the_table_starts_on_a_saved_match_and_token(site, tmp_path):
    """table.json has the state that was served for match.json."""
    then = json.loads((SECOND / "table.json").read_text())
    (tmp_path / "table").mkdir()
    for name in ("match.json", "token.json"):
        shutil.copy(SECOND / name, tmp_path / "table")
    site.start()
    with closing(RunningTable(tmp_path)) as table:
        state = table.start("--url", site.url, network=True).online()
        assert table.token == json.loads((SECOND / "token.json").read_text())["token"]
        match = without_old_keys(then["state"]["match"])
        assert only(state["match"], match) == match
