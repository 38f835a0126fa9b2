"""The one table from verb to handler, and the checks that keep it and the layers whole."""

import shutil
import subprocess
import sys
from pathlib import Path
from typing import get_args

import pytest

from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.exchange import DirectChannel
from launcher.protocol.parse import VERBS
from launcher.protocol.requests import EventLevel, Request
from launcher.testing import Mechanism, Rig
from tests.support.wire import Wire

ROOT = Path(__file__).parents[2]


@pytest.fixture
def source(tmp_path):
    """A copy of the package, to spoil."""
    shutil.copytree(ROOT / "launcher", tmp_path / "launcher", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "pyproject.toml", tmp_path)
    return tmp_path


def run_tool(folder, name, *arguments):
    tool = Path(sys.executable).with_name(name)
    return subprocess.run([tool, *arguments], cwd=folder, capture_output=True, text=True)


def test_mypy_fails_on_a_verb_that_has_no_handler(source):
    requests = source / "launcher/protocol/requests.py"
    verb = 'class Fly(BaseRequest):\n    verb = "fly"\n\n\nRequest = Fly | '
    requests.write_text(requests.read_text().replace("\nRequest = ", f"\n{verb}"))
    done = run_tool(source, "mypy", "launcher/daemon/dispatch.py")
    [error] = [line for line in done.stdout.splitlines() if ": error: " in line]
    assert error.startswith("launcher/daemon/dispatch.py")
    assert 'has incompatible type "Fly' in error


def test_the_contracts_fail_if_the_machine_or_the_daemon_names_the_simulator(source):
    for folder in ("machine", "daemon"):
        text = "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import launcher.sim.pins\n"
        (source / "launcher" / folder / "spoilt.py").write_text(text)
    done = run_tool(source, "lint-imports", "--no-cache")
    assert done.returncode == 1
    for folder in ("machine", "daemon"):
        assert f"launcher.{folder} is not allowed to import launcher.sim" in done.stdout


def test_every_request_can_be_spelt():
    assert {syntax.request for syntax in VERBS.values()} == set(get_args(Request))


def test_a_refused_set_does_not_mute_the_line(launcher_daemon):
    with Wire.to_socket(launcher_daemon.socket_url) as wire:
        assert "code=bad_request" in wire.ask("set events=off odds=nope")
        wire.ask("load 5")
        wire.ask("status")
        assert "event name=hopper remaining=5" in wire.heard


def test_a_load_during_a_launch_loses_only_the_cards_that_leave_after_it(launcher_rig):
    launcher_rig.send("deal 7")
    launcher_rig.wait_until(lambda: any(event.get("n") == 3 for event in launcher_rig.events))
    launcher_rig.ask("load 30")
    launcher_rig.settle()
    assert (launcher_rig.cards_out, launcher_rig.ask("status")["remaining"]) == (7, 26)


BUILD = ({"odds": {"profile": "wild"}}, Mechanism(speed=20), 5)


@pytest.mark.launcher(*BUILD)
def test_all_three_arguments_of_the_marker_count_by_position(launcher_rig):
    def history(rig):
        rig.ask("hit until=cards")
        return rig.motor_history

    found = history(launcher_rig)
    assert found == history(Rig(*BUILD))
    assert found != history(Rig(*BUILD[:2]))
    assert found != history(Rig(BUILD[0], seed=BUILD[2]))


def test_a_row_of_requests_on_a_slow_computer_does_not_hold_up_the_brake():
    def power_lasts(flooded):
        rig = Rig({"sim": {"speed": 5}}, seed=1)
        slow = DirectChannel(rig._exchange, lambda _: rig._sim.advance(rig.now + 0.0005))  # for each reply
        slow.events = EventLevel.OFF
        rig.send("deal 1")
        rig.wait(0.02)
        slow.inbox.extend([b"status"] * 1000 * flooded)
        rig.settle()
        return next(at for at, motor in rig._sim.history if motor is MotorState.BRAKE)

    assert power_lasts(flooded=True) - power_lasts(flooded=False) < 0.0012
