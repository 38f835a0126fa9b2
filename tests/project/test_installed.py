"""The package as users get it: installed outside the checkout, from a wheel."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from launcher.daemon.journal import database
from launcher.testing import Mechanism
from tests.support.mosquitto import Spy
from tests.support.waiting import eventually
from tests.support.wire import Wire

ROOT = Path(__file__).parents[2]


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def install(folder, *what):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    run(sys.executable, "-m", "pip", "--python", folder / "bin/python", "install", "--no-compile", *what)
    return folder / "bin"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the working tree as it is now, committed or not."""
    copy = tmp_path_factory.mktemp("source")
    for name in ("launcher", "pytest_card_launcher", "systemd"):
        shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy


@pytest.fixture(scope="module")
def from_wheel(source, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    return install(folder / "venv", *folder.glob("*.whl"), "pytest")


def test_serial_mqtt_and_the_button_all_launch(from_wheel, site, broker):
    site.command = [from_wheel / "launcher"]
    with Wire.pty() as pty, Spy(broker) as spy:
        links = f'[serial]\nport = "{pty.device}"\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}'
        site.configure(f"[odds]\nweights = {{ 2 = 1 }}\n{links}").start()
        assert pty.ask("hit") == "ok cmd=hit cards=2 wanted=2 presses=2"
        eventually(lambda: spy.on("launcher/launcher/availability"))
        assert spy.ask("launcher/launcher", "hit")["cards"] == 2
        pty.send("sim press")  # pulls the button's mock pin low
        while (line := pty.line()) != "event name=launched source=button cards=2 wanted=2 blanks=0":
            assert line


@pytest.mark.parametrize("motor", ["", "[motor]\nbackward = false"], ids=["bridge", "transistor"])
def test_run_learns_a_heavy_roller_in_real_time_through_the_guard_and_remembers(from_wheel, site, motor):
    site.command = [from_wheel / "launcher"]
    heavy = Mechanism(22, shadow=0.65, coast=0.3, spin_up=0.09, braking=0.06, reverse_grip=0, chatter=0.005)
    world = site.on_outside_pins(f"{motor}\n[sim]\ncards = 200", heavy)

    def deal(wanted):
        before = world.cards_out
        reply = site.wire().ask({"cmd": "deal", "count": wanted})
        eventually(lambda: world.do(lambda sim: sim.roller.velocity) == 0)
        assert reply["cards"] == world.cards_out - before or reply["uncertain"]
        return world.cards_out - before == wanted and "uncertain" not in reply

    site.start()
    for wanted in (6, 3, 7, 2):
        deal(wanted)
    site.stop()
    assert database.read_memory(site.state / database.NAME).learned.figures.pitch == pytest.approx(
        1 / 22, rel=0.25
    )
    site.start()
    assert sum(map(deal, (8, 5, 6, 4, 7))) >= 1  # a busy machine holds up the mechanism too
    world.do(lambda sim: sim.roller.double(2, 1.8))
    assert site.wire().ask({"cmd": "deal", "count": 7})["uncertain"]


def test_the_wheel_carries_its_data(from_wheel):
    [package] = from_wheel.parent.glob("lib/*/site-packages/launcher")
    for name in ("py.typed", "systemd/launcher.service", "protocol/schema.json"):
        assert (package / name).is_file()
    assert list(package.glob("table/**/index.html"))


def test_the_ten_line_test_of_a_jam_passes_in_an_empty_folder(from_wheel, tmp_path):
    shutil.copy(ROOT / "examples/test_jam.py", tmp_path)
    out = run(from_wheel / "pytest", cwd=tmp_path)
    assert float(re.search(r"1 passed in ([\d.]+)s", out)[1]) < 2 + 3  # slack for a busy machine


def test_the_blackjack_tests_pass_in_an_empty_folder(from_wheel, tmp_path):
    for name in ("blackjack.py", "test_blackjack.py"):
        shutil.copy(ROOT / "examples/blackjack" / name, tmp_path)
    out = run(from_wheel / "pytest", cwd=tmp_path)
    assert float(re.search(r"6 passed in ([\d.]+)s", out)[1]) < 1 + 4  # slack for a busy machine


def test_a_naive_counter_passes_on_a_clean_beam_and_is_caught_on_a_chattering_one(from_wheel, tmp_path):
    for name in ("counter.py", "test_counter.py"):
        shutil.copy(ROOT / "examples/counter" / name, tmp_path)
    done = subprocess.run([from_wheel / "pytest", "--runxfail"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 failed, 2 passed" in done.stdout, done.stdout
    assert "FAILED test_counter.py::test_on_a_chattering_beam" in done.stdout
    counted, left = re.search(r"^E +assert (\d+) == (\d+)", done.stdout, re.MULTILINE).groups()
    assert int(counted) > int(left)
    assert f"Cards that really left: {left}." in done.stdout
    assert not list(from_wheel.parent.glob("lib/*/site-packages/RPi*"))


def test_the_plugin_loads_nothing_until_it_is_used(from_wheel, tmp_path):
    (tmp_path / "test_other.py").write_text(
        "import sys\n"
        "def test_other():\n"
        "    ours = {name for name in sys.modules if name.startswith(('launcher', 'gpio', 'paho', 'serial'))}\n"
        "    assert not ours\n"
    )
    assert "1 passed" in run(from_wheel / "pytest", cwd=tmp_path)
