import errno
import json
import os
import stat
import tempfile
from pathlib import Path

import pytest

from launcher.commands.table import command
from launcher.table.match.match_file import MatchFile, MatchFileError, locked_match_file
from launcher.table.match.match_format import SavedMatch, decode, encode
from launcher.table.match.undo_history import UndoHistory

FORMAT_2 = Path(__file__).parents[2] / "formats/match-2.json"
HANDS_LEFT = [(0, 7), (None, 1)]
NO_MATCH = encode(SavedMatch(UndoHistory()))


@pytest.fixture
def saved():
    return decode(json.loads(FORMAT_2.read_text()))


def test_format_2_opens_with_its_history_and_is_saved_whole(saved):
    then = json.loads(FORMAT_2.read_text())
    history = decode(json.loads(json.dumps(encode(saved)))).history
    assert (history.sheet, history.presses, history.thrown) == (
        saved.history.sheet,
        saved.history.presses,
        saved.history.thrown,
    )
    assert [(step.serial, step.label) for step in history.steps] == [
        (step["serial"], step["label"]) for step in then["steps"]
    ]
    assert [(one.id, history.sheet.short(one)) for one in history.sheet.due()] == [(16, 2)]
    while history.to_undo.label != "The deal":
        history = history.undo()
    assert [
        (one.player, history.sheet.short(one)) for one in history.sheet.due() if one.purpose != "missing"
    ] == HANDS_LEFT
    assert (saved.history.to_undo.label, saved.history.to_redo.label) == ("Ann went out", "Zoë's 7")


def test_the_file_is_on_disk_before_it_replaces_the_old_one(tmp_path, saved, monkeypatch):
    file, synced = MatchFile(tmp_path), []
    monkeypatch.setattr(
        os,
        "fsync",
        lambda handle: synced.append((stat.S_ISDIR(os.fstat(handle).st_mode), file.path.exists())),
    )
    file.save(saved)
    assert synced == [(False, False), (True, True)]
    assert encode(MatchFile(tmp_path).load()) == encode(saved)


def test_a_full_disk_keeps_the_old_match_and_warns(tmp_path, saved, monkeypatch):
    def full(_handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    file = MatchFile(tmp_path)
    file.save(saved)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        file.save(SavedMatch(UndoHistory()))
    assert "No space left" in file.warning
    assert (encode(file.load()), os.listdir(tmp_path)) == (encode(saved), ["match.json"])
    file.save(saved)
    assert file.warning == ""


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: "",
        lambda text: text[:90],
        lambda text: "[]",
        lambda text: text.replace('"left":3', '"left":"3"'),
        lambda text: text.replace('"player":1', '"player":2'),
        lambda text: text.replace('"undone":1', '"undone":99'),
        lambda text: text.replace('"format":3', '"format":1'),
        lambda text: text.replace('"2020"', '"1971"'),
    ],
)
def test_a_damaged_match_is_kept_aside(tmp_path, saved, damage):
    file = MatchFile(tmp_path)
    file.save(saved)
    text = damage(file.path.read_text())
    file.path.write_text(text)
    assert encode(file.load()) == NO_MATCH
    (aside,) = tmp_path.iterdir()
    assert aside.read_text() == text
    assert aside.name in file.warning


def test_a_read_only_folder_opens_with_a_warning_and_a_token_for_the_evening(tmp_path, saved, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    MatchFile(tmp_path).save(saved)
    monkeypatch.setattr(tempfile, "mkstemp", read_only)  # permissions would not stop root
    with locked_match_file(tmp_path) as file:
        assert encode(file.load()) == encode(saved)
    assert "not being saved: Read-only" in file.warning
    assert len(command._token(tmp_path)) >= 16
    assert os.listdir(tmp_path) == ["match.json"]


def test_a_newer_match_is_refused_and_left_alone(tmp_path):
    file = MatchFile(tmp_path)
    file.path.write_text('{"format": 4}')
    with pytest.raises(MatchFileError, match="newer version"):
        file.load()
    assert json.loads(file.path.read_text()) == {"format": 4}


def test_one_table_to_a_folder(tmp_path):
    with (
        locked_match_file(tmp_path),
        pytest.raises(MatchFileError, match="Another table"),
        locked_match_file(tmp_path),
    ):
        pass
