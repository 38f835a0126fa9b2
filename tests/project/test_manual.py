"""The manual's programs print what it shows them printing. Most run in virtual time."""

import io
import re
import runpy
import shlex
import subprocess
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest

from launcher import config
from launcher.client import AsyncLauncher, Launcher
from launcher.commands.main import main
from launcher.testing import LiveDaemon
from scripts import manual_drawings
from tests.support.waiting import eventually
from tests.support.wire import Wire

ROOT = Path(__file__).parents[2]
PAGES = sorted(ROOT.glob("docs/*.md"))
PROGRAMS = {
    path.name: path
    for folder in ("first_game", "recipes")
    for path in ROOT.glob(f"examples/{folder}/*.py")
    if not path.name.startswith("test_")
}
TRANSCRIPTS = {
    command.split()[0]: (shlex.split(command), output)
    for page in PAGES
    for command, output in re.findall(
        r"```console\n\$ python (\w[^\n]*)\n(.*?)```", page.read_text(), re.DOTALL
    )
}


def presses(*cards, hold=0.25):
    def scene(rig):
        rig.fix_odds(*cards)
        for turn in range(len(cards)):
            rig.press_in(10 * turn + 5, hold=hold)

    return scene


def the_hopper_runs_out(rig):
    rig.load(2)
    rig.later(10, lambda: rig.load(112))
    presses(0, 0)(rig)


def a_pair_sticks_together(rig):
    rig.client.deal(30)  # so that it knows one card's shadow
    rig.stick_together(after=2)


# What happens at the table while each program runs, and how many cards really leave.
SCENES = {
    "one_press.py": (lambda rig: rig.fix_odds(3), 3),
    "take_turns.py": (presses(0, 5), 5),
    "ten_and_out.py": (presses(4, 0, 6), 10),
    "deal_hands.py": (presses(0, 0), 14),
    "finish_a_deal.py": (the_hopper_runs_out, 7),
    "check_the_count.py": (a_pair_sticks_together, 5),
    "commentator.py": (presses(0, 8), 8),
    "tap_or_hold.py": (presses(0, hold=2.2), 3),
    "sudden_death.py": (lambda rig: rig.fix_odds(0, 0, 0, 12), 12),
    "with_asyncio.py": (lambda rig: (rig.fix_odds(0), rig.press_in(4.1)), 0),
    "only_once.py": (lambda rig: None, 7),
}


def test_each_program_has_a_transcript():
    assert PROGRAMS.keys() == TRANSCRIPTS.keys()


@pytest.mark.parametrize("name", sorted(PROGRAMS))
@pytest.mark.launcher(config='button.mode = "game"')  # as after `make run`
def test_a_program_prints_what_the_manual_shows(name, launcher_rig, monkeypatch, capsys):
    (words, shown), (scene, cards) = TRANSCRIPTS[name], SCENES[name]
    monkeypatch.setattr("sys.argv", words)
    monkeypatch.setattr(Launcher, "connect", {"$URL": nullcontext(launcher_rig.client)}.get)
    monkeypatch.setattr(AsyncLauncher, "connect", lambda url: nullcontext(launcher_rig.async_client))
    monkeypatch.setattr("asyncio.run", launcher_rig.run)
    scene(launcher_rig)
    before = launcher_rig.cards_out
    runpy.run_path(str(PROGRAMS[name]), run_name="__main__")
    assert capsys.readouterr().out == shown
    assert launcher_rig.cards_out - before == cards


def test_the_first_games_test_passes_where_the_manual_runs_it():
    pytest_itself = Path(sys.executable).with_name("pytest")  # `python -m` would put the folder on the path
    command = [pytest_itself, "-p", "no:cacheprovider"]
    done = subprocess.run(command, cwd=ROOT / "examples/first_game", capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_plain_script():
    page = (ROOT / "docs/testing.md").read_text()
    words, shown = re.search(r"```console\n\$ python (-m .*?)\n(.*?)```", page, re.DOTALL).groups()
    done = subprocess.run(
        [sys.executable, *words.split()], cwd=ROOT / "examples", capture_output=True, text=True
    )
    assert done.stdout + done.stderr == shown


def test_the_protocols_conversations(launcher_daemon):
    launcher_daemon.load(8)
    launcher_daemon.fix_odds(0, 5)
    exchanges = re.findall(r"^> (.*)\n< (.*)", (ROOT / "docs/protocol.md").read_text(), re.MULTILINE)
    assert len(exchanges) > 2
    with Wire.to_device(launcher_daemon.serial_url) as wire:
        for request, shown in exchanges:
            wire.write(request + "\n")
            while re.match(r'event |{"type": ?"event"', reply := wire.line()):
                pass
            assert re.fullmatch(re.escape(shown).replace(re.escape("..."), ".*"), reply)


def test_the_turn_that_the_games_page_shows(monkeypatch, capsys):
    page = (ROOT / "docs/game.md").read_text()
    command, shown = re.search(
        r"```console\n\$ launcher (play.*?)\n\.\.\.\n(.*?)```", page, re.DOTALL
    ).groups()
    monkeypatch.setattr("sys.stdin", io.StringIO())
    monkeypatch.setenv("NO_COLOR", "1")
    main(command.split())
    assert shown.strip() in re.sub(" +\n", "\n", capsys.readouterr().out)


def test_the_mqtt_pages_first_request(broker):
    command = shlex.split(
        re.search(r"^mosquitto_pub .*", (ROOT / "docs/mqtt.md").read_text(), re.MULTILINE)[0]
    )
    with LiveDaemon({"mqtt": {"topic": config.Config().topic}}, broker=broker.address) as daemon:
        subprocess.run([*command, "-h", "127.0.0.1", "-p", str(broker.port)], check=True)
        eventually(lambda: daemon.cards_out == 3)


def test_each_config_that_a_page_shows_is_valid(tmp_path):
    blocks = [
        text for page in PAGES for text in re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)
    ]
    assert len(blocks) > 2
    for text in blocks:
        (tmp_path / "config.toml").write_text(text)
        assert config.load(tmp_path / "config.toml") != config.Config()


@pytest.mark.parametrize("page", ["phone.md", "parents.md", "wifi.md", "sounds.md"])
def test_each_button_that_a_family_is_told_to_tap_is_on_the_page(page):
    source = "".join(path.read_text() for path in ROOT.glob("launcher/table/web/static/**/*.js"))
    taps = re.findall(r"(?:[Tt]ap|then)\s\*\*([^*\d]+)\*\*", (ROOT / "docs" / page).read_text())
    assert taps
    assert [label for label in taps if " ".join(label.split()) not in source] == []


def test_the_drawings_are_up_to_date():
    drawn = {path.name: path.read_text(encoding="utf-8") for path in manual_drawings.FOLDER.glob("*.svg")}
    assert drawn.items() >= manual_drawings.files().items(), "python -m scripts.manual_drawings"
