"""macOS and Windows, as far as Linux can play them: real commands, with what those systems lack hidden."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from launcher.commands.main import COMMANDS
from tests.support.waiting import eventually
from tests.support.wire import Wire

ROOT = Path(__file__).parents[2]
TRACE = ROOT / "tests/formats/b1799d6/trace.jsonl"


def as_if_on(system):
    return {"PYTHONPATH": str(ROOT / "tests/support/other_systems"), "AS_IF_ON": system}


def python(system, *words, cwd=None):
    command = [sys.executable, *map(str, words)]
    env = os.environ | as_if_on(system) | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run(command, env=env, cwd=cwd, capture_output=True, text=True, timeout=120)


PINS_TEST = """
def test_pins(launcher_pins):
    import RPi.GPIO as GPIO
    GPIO.setmode(GPIO.BCM)
    GPIO.setup(23, GPIO.OUT, initial=1)
    launcher_pins.wait(0.2)
    assert launcher_pins.cards_out
"""


def pytest_on(system, folder, test):
    for name in ("test_jam.py", "blackjack/blackjack.py", "blackjack/test_blackjack.py"):
        shutil.copy(ROOT / "examples" / name, folder)
    (folder / "test_more.py").write_text(
        f"def test_replay(launcher_rig):\n    launcher_rig.replay({str(TRACE)!r})\n{PINS_TEST}{test}"
    )
    return python(system, "-m", "pytest", "-p", "pytest_card_launcher", cwd=folder).stdout


LIVE_TEST = """
from launcher.client import Launcher
def test_live(launcher_daemon):
    for url in (launcher_daemon.socket_url, launcher_daemon.serial_url):
        with Launcher.connect(url) as shooter:
            assert shooter.deal(1).cards == 1
"""


@pytest.mark.parametrize(
    ("system", "code", "error"),
    [
        ("macos", "import os; os.pipe2", "AttributeError"),
        ("macos", "open('/proc/self/comm')", "FileNotFoundError"),
        ("windows", "import fcntl", "ModuleNotFoundError"),
        ("windows", "import socket; socket.AF_UNIX", "AttributeError"),
    ],
)
def test_the_hiding_works(system, code, error):
    assert error in python(system, "-c", code).stderr


class TestMacos:
    @pytest.fixture(autouse=True)
    def hide(self, site, monkeypatch):
        monkeypatch.delenv("XDG_RUNTIME_DIR")
        site.env |= as_if_on("macos")

    def test_the_simulated_daemon_and_its_commands(self, site, broker):
        with Wire.pty() as pty:
            links = f'[serial]\nport = "{pty.device}"\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}'
            site.configure(links).start("--record", "bug.trace")
            assert pty.ask("deal 1") == "ok cmd=deal cards=1 wanted=1"
            assert site.cli("deal", 1).stdout == "1 card.\n"
            assert site.cli("deal", 1, "--url", f"mqtt://{broker.address}").stdout == "1 card.\n"
            assert (site.status()["durable"], site.stop()) == (True, 0)
        assert "Traceback" not in site.log

    def test_play(self, site):
        done = site.cli("play", "--bots", 2, "--target", 1, "--seed", 1, "--json")
        assert json.loads(done.stdout)["winner"]

    def test_the_table(self, site):
        words = ("table", "--sim", "--listen", "127.0.0.1:0", "--state-dir", "table")
        table = site.spawn(*words, stdout=subprocess.PIPE, stderr=subprocess.PIPE)
        screen = Wire(table.stdout.fileno())
        url = eventually(lambda: [word for word in screen.line().split() if word.startswith("http://")])[0]

        def state():
            with urlopen(f"{url.rstrip('/')}/state") as reply:
                return json.load(reply)["launcher"]["state"]

        eventually(lambda: state() == "ready")
        table.terminate()
        assert (table.wait(15), "Traceback" in table.stderr.read()) == (0, False)

    def test_the_plugin(self, tmp_path):
        assert " 10 passed" in (out := pytest_on("macos", tmp_path, LIVE_TEST)), out


class TestWindows:
    @pytest.fixture
    def launcher_broker(self, broker):
        return broker.address

    @pytest.fixture(autouse=True)
    def hide(self, site):
        site.env |= as_if_on("windows")

    def test_the_clients_on_mqtt_and_a_port(self, site, launcher_daemon):
        assert site.cli("deal", 1, "--url", launcher_daemon.serial_url).stdout == "1 card.\n"
        code = """
import asyncio, sys
import launcher.game
from launcher.client import AsyncLauncher
async def main():
    async with AsyncLauncher.connect(sys.argv[1]) as shooter, shooter.claim():
        print((await shooter.deal(2)).cards)
asyncio.run(main())
"""
        done = python("windows", "-c", code, launcher_daemon.mqtt_url)
        assert (done.stdout, done.stderr, launcher_daemon.cards_out) == ("2\n", "", 3)

    def test_conform_on_a_port(self, site, launcher_daemon):
        done = site.cli("conform", "--url", launcher_daemon.serial_url, "--timeout", 15)
        assert (done.returncode, done.stderr) == (0, ""), done.stdout
        assert "ok    status has every field" in done.stdout

    def test_the_rig_works_and_the_live_daemon_says_what_it_needs(self, tmp_path):
        out = pytest_on("windows", tmp_path, LIVE_TEST)
        assert " 9 passed, 1 error" in out, out
        assert "needs Linux or macOS" in out

    def test_every_command_works_or_says_in_one_line_what_it_needs(self, tmp_path):
        arguments = {
            "deal": ["1"],
            "load": ["1"],
            "set": ["odds=wild"],
            "trace": [str(TRACE)],
            "play": ["--bots", "2"],
        }
        lines = [[name, *arguments.get(name, [])] for name in COMMANDS] + [["status", "--url", "unix:///x"]]
        code = """
import contextlib, io, json, sys
from launcher.commands.main import main
for words in json.loads(sys.argv[1]):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()) as said:
        status = main(words)
    print(json.dumps([words[0], status, said.getvalue()]))
"""
        done = python("windows", "-c", code, json.dumps(lines), cwd=tmp_path)
        results = [json.loads(line) for line in done.stdout.splitlines()]
        assert (len(results), done.stderr) == (len(lines), "")
        for name, status, said in results:
            if name in ("odds", "trace", "check"):
                assert (status, said) == (0, ""), name
            else:
                assert (status, said.count("\n"), "Linux" in said) == (2, 1, True), (name, said)
