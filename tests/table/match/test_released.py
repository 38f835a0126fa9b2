"""A match that release b1799d6 played: the requests it took, the state it served, and the files it saved."""

import json
from pathlib import Path

import pytest

from launcher.sounds.pack import Pack
from launcher.table.match.match_file import MatchFile
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.table import Table
from launcher.table.web.view import view
from tests.support.waiting import eventually

RECORD = Path(__file__).parents[2] / "formats/b1799d6/table.jsonl"
STAGES = [json.loads(line) for line in RECORD.read_text().splitlines()]


def only(now, then, skip=()):
    """`now` without the keys that have been added since. Keys in `skip` need only be there."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {
            key: then[key] if key in skip else only(now[key], then[key], skip) for key in then if key in now
        }
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [only(*pair, skip) for pair in zip(now, then, strict=True)]
    return now


def corrected(stage):
    match = json.loads(json.dumps(stage["match"]))
    if stage["stage"] == "hit-fire":  # it now counts down from its cap
        match["owed"][0]["left"] = 19
    if stage["stage"] == "reopened late":  # the round stays on the scoreboard while it is corrected
        match |= {"rounds": [{"winner": 2, "points": 100}], "scores": [0, 0, 100]}
    return match


@pytest.mark.parametrize("stage", STAGES, ids=[stage["stage"] for stage in STAGES])
def test_a_saved_match_opens_whole_and_is_saved_again_whole(tmp_path, stage):
    file = MatchFile(tmp_path)
    file.path.write_text(stage["file"])
    saved = file.load()
    assert only(view(Table(file, Soundtrack(Pack()), str))["match"], corrected(stage)) == corrected(stage)
    file.save(saved)
    assert (file.load().history.sheet, file.warning) == (saved.history.sheet, "")


def test_its_requests_still_give_its_states(home):
    table, launcher = home
    for stage in STAGES:
        for name, fields in stage["steps"]:
            state = table.when(
                lambda state: state["launcher"]["armed"] == bool(state["match"] and state["match"]["armed"])
            )
            match = state["match"]
            if stage["stage"] == "stray press":  # a paused deal now keeps the button
                out = launcher.cards_out
                launcher.press()
                assert (launcher.cards_out, table.online()["launcher"]["state"]) == (out, "ready")
            elif name == "hopper":
                launcher.load(fields)
            elif name == "press":
                if not match["armed"]:
                    launcher.fix_odds(fields)
                launcher.press()
                table.match(lambda now, before=match: now["serial"] > before["serial"])
            else:
                ids = {
                    "THROW": match and [one["id"] for one in match["throws"]],
                    "TAP": match and [one["tap"] for one in match["owed"]],
                }
                table.tap(
                    name,
                    **{
                        key: ids[value][0] if value in ("THROW", "TAP") else value
                        for key, value in fields.items()
                    },
                )
                if name == "sim":  # a reload, which the table hears of a moment later
                    table.when(lambda state: not state["launcher"]["trouble"])
        then = corrected(stage) | {"notice": ""}
        eventually(
            lambda then=then: only(table.match(), then, ("id", "tap", "serial")) == then, what=table.match
        )
    then = STAGES[-1]["state"]
    then["flight"]["serial"] -= 1  # the stray press
    assert only(table.when(bool), then, ("remaining",)) == then
