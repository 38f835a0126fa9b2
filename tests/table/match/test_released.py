"""A match that release b1799d6 played: the files that it saved, and what it showed of each."""

import json
from pathlib import Path

import pytest

from launcher.sounds.pack import Pack
from launcher.table.match.match_file import MatchFile
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.table import Table
from launcher.table.web.view import view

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
    for gone in ("serial", "hand_points", "tally_points", "shuffle"):
        (match or {}).pop(gone, None)
    for gone in ("dealer", "late"):
        ((match and match["tally"]) or {}).pop(gone, None)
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
