"""A copy of the family's things, made on one launcher and taken back on another, over HTTP."""

import io
import json
import random
import zipfile
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

import pytest

from launcher.client import Launcher
from launcher.common.errors import CurableError
from launcher.table.box import backup_file
from launcher.table.box.backup_file import CONTENTS, MAX_BYTES, unpack
from launcher.table.match.export import InPlay, matches_of, read_matches, take_back, write_matches
from launcher.testing import LiveDaemon
from tests.support.audio import tone_file
from tests.table.running_table import RunningTable
from tests.table.virtual_table import VirtualTable

FORMAT_1 = Path(__file__).parents[2] / "formats/launcher-copy-1.zip"
CONFIG = "[motor]\nforward = 20\n"
SECRET = "correct horse"


class Box(RunningTable):
    """A table with a sounds folder of its own."""

    def on(self, launcher, before=""):
        self.sounds = self.folder / "sounds"
        self.sounds.mkdir(exist_ok=True)
        config = self.folder / "config.toml"
        mqtt = f'[mqtt]\nhost = "127.0.0.1"\nusername = "toy"\npassword = "{SECRET}"\n'
        config.write_text(f'{mqtt}[sound]\npack = "{self.sounds}"\n')
        self.start("--url", launcher.socket_url, "--config", config, network=True, before=before).online()
        return self

    def post(self, path, body=b""):
        headers = {"Origin": f"http://127.0.0.1:{self.port}", "Cookie": f"launcher_table={self.token}"}
        with closing(HTTPConnection("127.0.0.1", self.port, timeout=20)) as line:
            line.request("POST", f"/launcher/{path}", body, headers)
            reply = line.getresponse()
            return reply.status, reply.read()

    def take_back(self, copy):
        status, said = self.post("restore", copy)
        assert status == 200, said
        return " ".join(json.loads(said)["said"])

    def things(self):
        state = self.online()
        settings = state["launcher_screen"]["settings"]
        backup = unpack(self.post("backup")[1])
        return {
            "winners": [one["winner"] for one in state["past"]],
            "scores": state["match"] and self.scores(),
            "recordings": [(one.name, one.title, one.wav) for one in backup.recordings],
            "settings": [
                *(settings[key] for key in ("volume", "mode", "speed_percent")),
                state["launcher"]["odds"],
            ],
        }


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """The copy from a launcher that a family has used, its things, and its token."""
    with LiveDaemon(CONFIG) as launcher, closing(Box(tmp_path_factory.mktemp("old"))) as box:
        box.on(launcher)
        for winner in (0, 1):
            box.begin(("Ann", "Zoë", "Cy"))
            box.win_round(winner, 500)
        box.begin(("Ann", "Ben"))
        box.win_round(1, 45)
        wav = tone_file(box.folder / "a.wav", 500).read_bytes()
        assert box.post("sounds/press?title=Gran%27s%20%C3%A9h", wav)[0] == 200
        tone_file(box.sounds / "jam (Dad).wav", 900)  # put there by the maker
        with Launcher.connect(launcher.socket_url) as client:
            client.set(volume=40, mode="game", speed=0.8, odds="wild", save=True)
        box.when(lambda state: state["launcher"]["odds"] == "wild")
        return box.post("backup")[1], box.things(), box.token


@pytest.fixture
def new(tmp_path):
    with closing(Box(tmp_path)) as box:
        yield box


def at_the_second_recording(action):
    """Python for the table to run first."""
    return (
        "import itertools, os, launcher.sounds.library as library; "
        "write, calls = library.write_atomically, itertools.count(); "
        f"library.write_atomically = lambda *a, **k: {action} if next(calls) == 1 else write(*a, **k); "
    )


@pytest.fixture(scope="module")
def untouched(tmp_path_factory):
    """For what must change nothing. Its card has room for one recording."""
    with LiveDaemon() as launcher, closing(Box(tmp_path_factory.mktemp("untouched"))) as box:
        yield box.on(launcher, at_the_second_recording("os.write(os.open('/dev/full', os.O_WRONLY), b'x')"))


def members(copy):
    with zipfile.ZipFile(io.BytesIO(copy)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def packed(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def edited(copy, **changes):
    files = members(copy)
    return packed(files | {CONTENTS: json.dumps(json.loads(files[CONTENTS]) | changes)})


def test_a_new_sd_card_takes_everything_back_once_and_keeps_it(old, new, launcher_daemon):
    copy, things, _ = old
    assert (things["winners"], things["scores"]) == (["Zoë", "Ann"], {"Ann": 0, "Ben": 45})
    assert [one[:2] for one in things["recordings"]] == [("jam", "jam (Dad)"), ("press", "Gran's éh")]
    assert things["settings"] == [40, "game", 80, "wild"]
    assert "Added 2 past matches and 2 recordings" in new.on(launcher_daemon).take_back(copy)
    assert "not here already" in new.take_back(copy)
    new.kill()
    launcher_daemon.restart()
    assert new.on(launcher_daemon).things() == things
    assert launcher_daemon.cards_out == 0


def test_a_copy_holds_no_password_token_or_pin(old):
    copy, _, token = old
    files = members(copy)
    assert set(files) == {CONTENTS, "recordings/jam-1.wav", "recordings/press-2.wav"}
    assert not [data for data in files.values() if token.encode() in data or SECRET.encode() in data]
    contents = json.loads(files[CONTENTS])
    assert set(contents) == {"format", "version", "settings", "recordings", "matches"}
    assert set(contents["settings"]) == {"volume", "mode", "odds", "speed_percent"}


@pytest.mark.launcher("[motor]\nspeed = 0.75\n")
def test_it_loses_nothing_that_is_here_and_overrules_no_maker(old, new, launcher_daemon):
    new.on(launcher_daemon).begin(("Eve", "Fay"))
    new.win_round(0, 500)
    new.begin(("Eve", "Fay"))
    new.win_round(1, 7)
    settings = {"volume": 20, "mode": "plain", "odds": "ours", "speed_percent": 80}
    said = new.take_back(edited(old[0], settings=settings))
    assert all(words in said for words in ("was left out", "lacks the copy's odds", "the copy's speed"))
    things = new.things()
    assert (things["winners"], things["scores"]) == (["Eve", "Zoë", "Ann"], {"Eve": 0, "Fay": 7})
    assert things["settings"] == [20, "plain", 75, "classic"]


def test_a_bad_file_is_refused_and_changes_nothing(old, untouched):
    new = untouched
    copy, files = old[0], members(old[0])
    wav = "recordings/press-2.wav"
    before = new.things()
    for upload, words in [
        (b"", "not a copy"),
        (files[CONTENTS], "not a copy"),
        ((FORMAT_1.parent / "6b3410c/report.zip").read_bytes(), "not a copy"),
        (packed({str(number): "" for number in range(7000)}), "not a copy"),
        (copy[: len(copy) // 2], "damaged"),
        (copy.replace(files[wav][200:216], bytes(16)), "damaged"),
        (packed({name: data for name, data in files.items() if name != wav}), "damaged"),
        (packed(files | {wav: files[wav][:100]}), "damaged"),
        (packed(files | {CONTENTS: "[" * 100_000}), "damaged"),
        (edited(copy, recordings=[{"name": "../press", "title": "", "file": wav}]), "damaged"),
        (
            edited(copy, settings={"volume": 101, "mode": "game", "odds": "wild", "speed_percent": 80}),
            "damaged",
        ),
        (edited(copy, matches={"past": [{}], "in_play": None}), "damaged"),
        (edited(copy, format=2, settings="of another kind"), "newer version"),
        (packed(files, zipfile.ZIP_BZIP2), "plain zip"),
        (packed(files | {CONTENTS: bytes(5 * 10**6)}), "more than a launcher can keep"),
        (packed(files | {wav: bytes(10**6)}), "more than a launcher can keep"),
    ]:
        status, said = new.post("restore", upload)
        assert (status, words in said.decode(), b"Nothing was changed" in said) == (409, True, True), said
    cookie = f"launcher_table={new.token}"
    too_large = new.request(
        "/launcher/restore", method="POST", Cookie=cookie, Content_Length=str(MAX_BYTES + 1)
    )
    assert "too large" in too_large.text
    assert (new.things(), [*new.sounds.iterdir()]) == (before, [])


def test_a_full_card_changes_nothing(old, untouched):
    before = untouched.things()
    assert b"full or failing. Nothing was changed" in untouched.post("restore", old[0])[1]
    assert untouched.things() == before


def test_a_power_cut_in_the_middle_loses_nothing_and_a_second_try_finishes(old, new, launcher_daemon):
    new.on(launcher_daemon, at_the_second_recording("os._exit(9)")).begin(("Eve", "Fay"))
    new.win_round(0, 500)
    with pytest.raises(ConnectionError):
        new.post("restore", old[0])
    new.kill()
    assert new.on(launcher_daemon).things()["winners"] == ["Eve"]
    assert "Added 2 past matches and 1 recording" in new.take_back(old[0])
    assert new.things() == old[1] | {"winners": ["Eve", "Zoë", "Ann"]}


def test_one_that_was_unpacked_and_packed_again_is_the_same(old):
    files = members(old[0])
    text = json.dumps(json.loads(files[CONTENTS]), indent=2, ensure_ascii=False).replace("\n", "\r\n")
    by_a_mac = {"copy é/": "", "copy é/.DS_Store": "x"} | {
        f"copy é/{name}": data for name, data in files.items()
    }
    by_a_mac |= {f"__MACOSX/copy é/._{CONTENTS}": "x"}
    by_windows = {f"copy/{name}".replace("/", "\\"): data for name, data in reversed(files.items())}
    for again in (by_a_mac, by_windows, files | {CONTENTS: text.encode("utf-8-sig")}):
        assert unpack(packed(again)) == unpack(old[0])


def test_no_damage_to_a_byte_is_taken_or_is_a_crash(old):
    copy, dice, whole = old[0], random.Random(1), unpack(old[0])
    for place in [*range(120), *range(len(copy) - 240, len(copy)), *dice.sample(range(len(copy)), 100)]:
        with suppress(CurableError):
            assert (
                unpack(copy[:place] + bytes([copy[place] ^ dice.randrange(1, 256)]) + copy[place + 1 :])
                == whole
            )


def test_a_copy_of_format_1_opens():
    backup = unpack(FORMAT_1.read_bytes())
    assert [(one.result.names, one.result.scores) for one in backup.matches.past] == [
        (["Ann", "Zoë", "Cy"], [500, 0, 0]),
        (["Ann", "Zoë", "Cy"], [0, 500, 0]),
    ]
    assert backup.matches.in_play.scores() == [0, 45]
    assert [(one.name, one.title) for one in backup.recordings] == [
        ("jam", "jam (Dad)"),
        ("press", "Gran's éh"),
    ]
    assert backup.settings == backup_file.Settings(40, "game", "wild", 80)


@pytest.fixture
def in_a_count(tmp_path):
    """The matches of a table at which a second round is being counted."""
    with closing(VirtualTable(tmp_path / "first")) as table:
        for points in (500, 45):
            table.begin("dealt_by_hand")
            table.win_round(1, points)
        table.tap("dealt_by_hand")
        table.tap("force", card="hit2", player=0)
        table.draw(3)
        table.tap("end_round")
        table.tap("went_out", player=2)
        table.tap("type_points", player=0, points=12, was=0)
        return json.loads(json.dumps(write_matches(matches_of(table.table))))


def test_a_count_goes_on_where_it_was_and_undo_brings_back_what_was_here(in_a_count, virtual):
    virtual = virtual()
    virtual.begin(names=("Eve", "Fay"))
    assert virtual.do(lambda: take_back(virtual.table, read_matches(in_a_count))) == (1, InPlay.TAKEN)
    virtual.undo()
    assert [player["name"] for player in virtual.match["players"]] == ["Eve", "Fay"]
    virtual.redo()
    virtual.tap("score")
    assert virtual.match["scores"] == [0, 45, 12, 0]


def test_every_released_match_can_be_copied(tmp_path):
    releases = FORMAT_1.parent
    stages = [
        json.loads(line) for path in releases.glob("*/table.jsonl") for line in path.read_text().splitlines()
    ]
    assert stages
    for number, saved in enumerate(stage["file"] for stage in stages):
        (folder := tmp_path / str(number)).mkdir()
        (folder / "match.json").write_text(saved)
        with closing(VirtualTable(folder)) as virtual:
            ours = matches_of(virtual.table)
        copy = read_matches(json.loads(json.dumps(write_matches(ours))))
        assert copy.in_play == ours.in_play
        assert [one.result for one in copy.past] == [one.result for one in ours.past]


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


def test_no_wrong_value_in_the_matches_breaks_the_page(in_a_count, virtual):
    virtual, taken, refused = virtual(), 0, 0
    for *path, last in filter(None, places(in_a_count)):
        for wrong in (None, -1, 99, 10**400, "", "\ud800", [], {}):
            holder = data = json.loads(json.dumps(in_a_count))
            for key in path:
                holder = holder[key]
            holder[last] = wrong
            try:
                matches = read_matches(data)
            except ValueError:
                refused += 1
                continue
            if virtual.do(lambda matches=matches: take_back(virtual.table, matches))[1] is InPlay.TAKEN:
                taken += 1
                assert virtual.match["players"]
                virtual.try_tap("score")
                virtual.begin(names=("Eve", "Fay"))
    assert taken > 10 < refused
