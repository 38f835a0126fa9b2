"""Matches that earlier releases saved."""

import json
import shutil
from contextlib import closing
from pathlib import Path

from launcher.table.match.match_file import MatchFile
from tests.support.formats import only
from tests.table.running_table import RunningTable

FIRST, SECOND = (Path(__file__).parents[2] / "formats" / commit for commit in ("b1799d6", "f08c991"))


def test_the_match_opens_whole(tmp_path):
    """tests/table/match/test_released.py opens one from each stage of a match."""
    shutil.copy(FIRST / "match.json", tmp_path)
    file = MatchFile(tmp_path)
    file.save(file.load())
    history, pending = file.load()
    sheet = history.sheet
    assert ([player.name for player in sheet.players], sheet.scores()) == (["Ann", "Bén", "Cy"], [0, 83, 0])
    assert [(debt.player, debt.left, debt.drawn) for debt in sheet.owed()] == [(1, 2, [4]), (2, 3, [])]
    assert (sheet.throws[0].count, sheet.house_cards[0].presses, sheet.counting) == (3, 3, True)
    assert (pending.job, pending.throw, history.serial) == ("table-1", sheet.throws[0].id, 2)


def test_the_tables_match_and_routes(site, tmp_path):
    """table.json has the taps that made match.json, the state that was served, and a body for every route."""
    then = json.loads((SECOND / "table.json").read_text())
    (tmp_path / "table").mkdir()
    for name in ("match.json", "token.json"):
        shutil.copy(SECOND / name, tmp_path / "table")
    site.start()
    with closing(RunningTable(tmp_path)) as table:
        state = table.start("--url", site.url, network=True).online()
        assert table.token == json.loads((SECOND / "token.json").read_text())["token"]
        assert state.keys() >= then["state"].keys()
        assert state["launcher"].keys() >= then["state"]["launcher"].keys()
        match = then["state"]["match"]
        assert only(state["match"], match) == match
        for name, fields in then["steps"]:
            table.tap(name, **fields | {"replace": True} if name == "start" else fields)
        assert only(table.match(), match, ("id", "tap", "serial")) == match
        for name, body in then["taps"]:
            reply = table.request(f"/tap/{name}", json.dumps(body), Cookie=f"launcher_table={table.token}")
            assert reply.status in (204, 409), (name, body)  # done, or understood and refused
