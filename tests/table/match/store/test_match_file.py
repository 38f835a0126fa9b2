import errno
import os
import resource
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from benchmarks import long_match
from launcher.table.match import match as match_module
from launcher.table.match.store.match_file import MatchFile, MatchFileError, locked_match_file
from launcher.table.match.store.rows import LauncherNotes
from tests.table.match.game import ANN, BEN, CY, Game

SAMPLE = Path(__file__).parents[3] / "formats/match-4.sql"


def save(file, game):
    file.note(game.match, LauncherNotes())
    file.write()


def opened(folder):
    file = MatchFile(folder)
    return file, Game(match=file.load()[0])


def whole(game):
    match = game.match
    return (
        [(step.serial, step.label, step.sheet) for step in match.steps],
        match.sheet,
        match.undone,
        game.due(),
        game.owed(),
    )


@pytest.fixture
def saved(tmp_path):
    game = Game()
    game.tap("force", card="hit2", player=BEN)
    game.press(1, wanted=3)
    with closing(MatchFile(tmp_path)) as file:
        file.load()
        save(file, game)
    return game


def test_format_4_opens_whole(tmp_path):
    """The sample has every kind of row. If this fails, a field was renamed, and that needs a migration."""
    with closing(sqlite3.connect(tmp_path / "match.db")) as db:
        db.executescript(SAMPLE.read_text())
    file, game = opened(tmp_path)
    assert (file.warning, game.sheet.scores(), game.owed(), game.due()) == (
        "",
        [45, 0, 0],
        [(CY, 1)],
        [(CY, 2)],
    )
    assert (game.cards.hopper.count, game.match.to_redo.label) == (58, "Cy is now Zoë")
    while game.match.to_undo.label != "The deal":
        game.undo()
    assert game.cards.nobodys() > 0


def test_steps_that_are_too_old_to_undo_are_merged_and_the_match_is_the_same(tmp_path, monkeypatch):
    monkeypatch.setattr(match_module, "MAX_STEPS", 6)
    monkeypatch.setattr(match_module, "MAX_HAPPENINGS", 9)
    game = Game()
    with closing(MatchFile(tmp_path)) as file:
        file.load()
        for round in range(30):
            for move in (
                *[lambda: game.press(1)] * (round % 12),
                lambda: game.tap("force", card="hit2", player=BEN),
                game.undo,
                lambda: game.win(ANN, 5),
                lambda: game.tap("dealt_by_hand"),
            ):
                move()
                save(file, game)
            file.tidy()
            assert whole(opened(tmp_path)[1]) == whole(game)
        assert Path(f"{file.path}-wal").stat().st_size == 0
    with closing(sqlite3.connect(file.path)) as db:
        assert db.execute("SELECT count(*) FROM steps").fetchone()[0] < 60


def test_with_ten_players_a_tap_in_round_200_writes_what_it_did_in_round_1(tmp_path):
    first, last = long_match.bytes_for_a_tap(tmp_path)
    assert last < min(2 * first, 40_000)


def test_a_power_cut_takes_back_nothing_that_a_phone_has_shown(table, launcher_daemon):
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin()
    table.tap("force", card="hit4", player=BEN)
    launcher_daemon.press()
    shown = table.match(lambda match: match["presses"])
    table.kill()
    assert table.start("--url", launcher_daemon.socket_url).match() == shown


def test_a_save_that_failed_is_tried_again_once_there_is_room(table, launcher_daemon):
    """A limit on the size of its files is as good as a full disk, and holds for root too."""
    table.start("--url", launcher_daemon.socket_url).online()
    table.begin()
    limits = resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, (500, limits[1]))
    table.tap("force", card="hit4", player=BEN)
    table.tap("force", card="hit2", player=CY)
    table.when(lambda state: "not being saved" in state["warning"])
    resource.prlimit(table.process.pid, resource.RLIMIT_FSIZE, limits)
    table.when(lambda state: not state["warning"])
    table.kill()
    assert opened(table.folder / "table")[1].owed() == [(BEN, 4), (CY, 2)]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database at all" * 9,
        lambda data: data[:2000],
        lambda data: data.replace(b'"presses":2', b'"presses":""'[:11]),
        lambda data: data.replace(b'"2020"', b'"1971"'),
        lambda data: data.replace(b'"players":[1]', b'"players":[7]'),
        lambda data: data.replace(b'"launch"', b'"l\xffunch"'),
    ],
)
def test_a_damaged_match_is_kept_aside_and_told_of_until_the_next_tap(tmp_path, saved, damage):
    path = tmp_path / "match.db"
    path.write_bytes(data := damage(path.read_bytes()))
    file, game = opened(tmp_path)
    with closing(file):
        game.press(0)
        save(file, game)
        (aside,) = tmp_path.glob("match.damaged-*.db")
        assert (game.sheet.players, aside.read_bytes(), aside.name in file.warning) == ([], data, True)
        game.tap("start", names=["Ann", "Ben"], edition="2020")
        save(file, game)
        assert file.warning == ""


def test_a_match_json_that_turns_up_later_is_taken_and_the_database_is_kept(tmp_path, saved):
    shutil.copy(SAMPLE.with_name("match-2.json"), tmp_path / "match.json")
    file, game = opened(tmp_path)
    file.close()
    assert game.match.to_redo.label == "Zoë's 7"
    assert len(list(tmp_path.glob("match.replaced-*.db"))) == 1


def test_a_read_only_folder_opens_with_a_warning(tmp_path, saved, monkeypatch):
    def read_only(*_, **__):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr(tempfile, "mkstemp", read_only)  # permissions would not stop root
    with locked_match_file(tmp_path) as file:
        assert whole(Game(match=file.load()[0])) == whole(saved)
    assert "not being saved: Read-only" in file.warning
    assert os.listdir(tmp_path) == ["match.db"]


def test_a_newer_match_is_refused_and_left_alone(tmp_path, saved):
    with closing(sqlite3.connect(tmp_path / "match.db")) as db:
        db.execute("PRAGMA user_version = 5")
    with pytest.raises(MatchFileError, match="newer version"):
        opened(tmp_path)
    assert os.listdir(tmp_path) == ["match.db"]


def test_one_table_to_a_folder(tmp_path):
    with (
        locked_match_file(tmp_path),
        pytest.raises(MatchFileError, match="Another table"),
        locked_match_file(tmp_path),
    ):
        pass
