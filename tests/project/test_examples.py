"""Each example runs against a live daemon, and its answer is held to the simulator's own count."""

import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
from playwright.sync_api import expect

from launcher.client import Launcher
from launcher.testing import LiveDaemon, Mechanism
from tests.support.mosquitto import Mosquitto, free_port
from tests.support.waiting import eventually
from tests.support.wire import Wire

EXAMPLES = Path(__file__).parents[2] / "examples"
SKETCH = EXAMPLES / "arduino/front_end/front_end.ino"

pytestmark = pytest.mark.launcher(mechanism=Mechanism(speed=30))


@pytest.fixture
def launcher_broker(broker):
    return broker.address


@pytest.fixture
def topic(launcher_daemon):
    return launcher_daemon.mqtt_url.split("/", 3)[3]


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120, **options)


def test_python(launcher_daemon):
    launcher_daemon.load(4)
    launcher_daemon.fix_odds(0, 3, 2)
    command = (sys.executable, EXAMPLES / "hit.py", launcher_daemon.socket_url)
    assert (run(*command).stdout, launcher_daemon.cards_out) == ("3 cards: [0, 3]\n", 3)
    assert run(*command).stderr.endswith(" 1 cards came out.\n")


@pytest.mark.parametrize("example", ["hit.py", "blackjack/blackjack.py"])
def test_a_python_example_says_what_is_wrong_with_its_url(example, tmp_path):
    for words, advice in (
        ([], "Run: python"),
        (["Ann"], "must look like"),
        ([f"unix://{tmp_path}/x"], "No launcher"),
    ):
        done = run(sys.executable, EXAMPLES / example, *words)
        assert (done.returncode, advice in done.stderr, "Traceback" in done.stderr) == (1, True, False)


def test_shell(launcher_daemon, broker, topic):
    launcher_daemon.fix_odds(2)
    command = (EXAMPLES / "hit.sh", "127.0.0.1", broker.port, topic)
    done = run(*command)
    assert (done.returncode, json.loads(done.stdout)["cards"], launcher_daemon.cards_out) == (0, 2, 2)
    launcher_daemon.open_lid()
    done = run(*command)
    assert (done.returncode, json.loads(done.stdout)["code"]) == (1, "lid_open")


@pytest.fixture(scope="module")
def with_mqtt_js(tmp_path_factory):
    """A folder with both JavaScript examples. They need the same package, so it is installed once."""
    assert (EXAMPLES / "node/package.json").read_text() == (EXAMPLES / "web/package.json").read_text()
    folder = tmp_path_factory.mktemp("js")
    for name in ("node/package.json", "node/deal.mjs", "web/index.html"):
        shutil.copy(EXAMPLES / name, folder)
    installed = run("npm", "install", "--no-audit", "--no-fund", "--prefer-offline", cwd=folder)
    assert installed.returncode == 0, installed.stderr
    return folder


def test_node(launcher_daemon, broker, topic, with_mqtt_js):
    done = run("node", "deal.mjs", f"mqtt://{broker.address}", topic, cwd=with_mqtt_js)
    assert done.stdout.splitlines() == [*(f"card {n}" for n in range(1, 8)), "7 cards"], done.stderr
    assert (done.returncode, launcher_daemon.cards_out) == (0, 7)


def test_the_web_page_hits_through_the_websocket_listener(with_mqtt_js, chromium, tmp_path):
    port, passwords = free_port(), tmp_path / "passwords"
    assert run("mosquitto_passwd", "-b", "-c", passwords, "me", "sesame").returncode == 0
    listener = (f"listener {port} 127.0.0.1", "protocol websockets", "socket_domain ipv4")
    config = {"mqtt": {"username": "me", "password": "sesame", "topic": "launcher/den"}}
    with (
        Mosquitto(tmp_path, *listener, f"password_file {passwords}") as broker,
        LiveDaemon(config, broker=broker.address) as daemon,
        chromium.new_page() as page,
    ):
        page.goto(f"{with_mqtt_js.as_uri()}/index.html?broker=ws://127.0.0.1:{port}&topic=launcher/den")
        hit, news = page.get_by_role("button", name="Hit"), page.get_by_role("status")
        page.get_by_label("User").fill("me")
        for password, answer in (("wrong", "refused"), ("sesame", "Ready.")):
            expect(hit).to_be_disabled()
            page.get_by_label("Password").fill(password)
            page.get_by_role("button", name="Connect").click()
            expect(news).to_contain_text(answer)
        daemon.fix_odds(3)
        hit.click()
        expect(news).to_have_text("3 cards.")
        daemon.open_lid()
        hit.click()
        expect(news).to_contain_text("lid")
        broker.stop()
        expect(hit).to_be_disabled()
        assert daemon.cards_out == 3


def test_blackjack_as_a_command(launcher_daemon):
    command = [sys.executable, "-u", EXAMPLES / "blackjack/blackjack.py", launcher_daemon.socket_url]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as game,
        Launcher.connect(launcher_daemon.socket_url) as other,
    ):
        screen = Wire(game.stdout.fileno())
        assert screen.line() == "House, press for your two cards."
        eventually(lambda: other.status().state == "waiting")
        launcher_daemon.press()
        assert screen.line().startswith("Tap")
        launcher_daemon.wait(0.5)
        launcher_daemon.press(hold=1.1)
        assert screen.line() == "House stands on 2 cards."
        assert (game.wait(15), launcher_daemon.cards_out, other.status().claimed) == (0, 2, False)


def switch_on(sketch, folder, daemon):
    uno = folder / sketch.stem
    if not uno.exists():
        flags = (
            "-std=gnu++11",
            "-Wall",
            "-Wextra",
            "-Werror",
            "-Wno-format-truncation",
            f'-DSKETCH="{sketch}"',
        )
        built = run("g++", *flags, EXAMPLES / "arduino/host/uno.cpp", "-o", uno)
        assert built.returncode == 0, built.stderr
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen([uno, daemon.serial_url.removeprefix("serial://")], bufsize=0, **pipes)


def press_until_a_card_leaves(uno, daemon):
    """The sketch takes no press until it has its id prefix. A blink comes too late to go by: it follows the
    reply, and a press after that is a second hit."""
    before = daemon.cards_out

    def press():
        uno.stdin.write(b"\n")
        time.sleep(0.7)
        return daemon.cards_out > before

    eventually(press)


def test_arduino_gets_cards_also_after_its_own_reset(launcher_daemon, tmp_path):
    launcher_daemon.fix_odds(3, 2, *[0] * 100)
    for cards, in_all in ((3, 3), (2, 5)):
        with Wire.to_device(launcher_daemon.serial_url) as line:
            line.write("deal 1")  # the reset came in mid-line
        with switch_on(SKETCH, tmp_path, launcher_daemon) as uno:
            led = Wire(uno.stdout.fileno())
            press_until_a_card_leaves(uno, launcher_daemon)
            assert [led.line() for _ in range(cards)] == ["blink"] * cards
            assert led.line(0.5) is None
            uno.stdin.close()
            assert (uno.wait(15), uno.stderr.read()) == (0, b"")
        assert launcher_daemon.cards_out == in_all


def test_the_stand_in_fails_a_sketch_that_lets_the_buffer_overflow(launcher_daemon, tmp_path):
    sketch = tmp_path / "dawdler.ino"
    sketch.write_text(SKETCH.read_text().replace("  blink();", "  blink();\n  delay(50);"))
    with switch_on(sketch, tmp_path, launcher_daemon) as uno:
        assert (uno.wait(15), uno.stderr.read()) == (1, b"The receive buffer overflowed.\n")
