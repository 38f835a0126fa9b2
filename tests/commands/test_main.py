"""The commands, as a person runs them."""

import io
import json
import os
import signal
import subprocess
import sys
import termios

import pytest

from launcher.commands.main import COMMANDS, main
from launcher.commands.shared.terminal import wrapped
from tests.support.waiting import eventually
from tests.support.wire import Wire


def test_talking_to_the_daemon(site):
    site.configure("[odds]\nweights = { 2 = 1 }\n[sim]\nspeed = 30\ncards = 9").start()
    assert site.cli("load", 9).stdout == "The hopper holds 9 cards.\n"
    assert site.cli("hit", 2).stdout == "4 cards (2 + 2).\n"
    reply = json.loads(site.cli("deal", 2, "--json", "--id", "x", "--url", site.url).stdout)
    assert reply == {"type": "ok", "id": "x", "cmd": "deal", "cards": 2, "wanted": 2}
    assert "hopper   3 cards" in site.cli("status").stdout
    failed = site.cli("deal", 7, "--json")
    assert (failed.returncode, json.loads(failed.stdout)["code"]) == (1, "empty")
    assert "3 of 7 cards came out" in failed.stderr
    assert site.cli("stop").returncode == 0
    assert "3 of 7   empty" in site.cli("history", "-n", 1).stdout


def test_watch_prints_events_as_they_come(site):
    site.start()
    watch = site.spawn("watch", "--json", stdout=subprocess.PIPE)
    out, wire = Wire(watch.stdout.fileno()), site.wire()
    line = eventually(lambda: wire.ask("load 5") and out.line(0.1))
    assert json.loads(line) == {"type": "event", "name": "hopper", "remaining": 5}


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_command_stops_its_job(site, how):
    site.start()
    waiting = site.spawn(
        "deal", 7, "--by", "button", preexec_fn=lambda: signal.signal(2, signal.default_int_handler)
    )
    eventually(lambda: site.status()["state"] == "waiting")
    waiting.send_signal(how)
    assert (waiting.wait(15), site.status()["state"]) == (130, "ready")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["hit"], 3, "Start launcher run"),
        (["deal", "7"], 3, "installed the service, run launcher doctor"),
        (["hit", "0"], 2, "from 1 to 20"),
        (["stauts"], 2, "the nearest is status"),
        (["--config", "c.toml", "check"], 2, "as in launcher check --config"),
        (["trace"], 1, "no trace yet"),
        (["deal"], 2, "COUNT"),
        (["status", "--url", "localhost"], 2, "must look like"),
        (["status", "--url", "serial:///absent"], 3, "/absent"),
    ],
)
def test_an_expected_error_is_one_line(site, words, status, cause):
    result = site.cli(*words)
    assert (result.returncode, result.stderr.count("\n")) == (status, 1)
    assert cause in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_a_config(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert "--config FILE" in capsys.readouterr().out


def test_the_keys_of_the_simulator(site):
    site.configure("[odds]\nweights = { 2 = 1 }\n[sim]\nspeed = 30")
    master, slave = os.openpty()
    command = (
        f"import os; os.login_tty({slave}); from launcher.commands.main import main; raise SystemExit(main())"
    )
    site.command = [sys.executable, "-c", command]
    daemon = site.spawn("run", "--sim", stdout=slave, pass_fds=[slave])
    os.close(slave)
    with Wire(master) as screen:

        def shows(keys, text):
            screen.write(keys)
            assert any(text in line for line in iter(screen.line, None)), screen.heard

        shows("", "holds 112 cards")
        shows(" ", "[#] [#] 2 cards")
        shows("l", "lid is open")
        shows("l", "lid is closed")
        shows("j", "will stick")
        shows(" ", "0 cards, 2 wanted. ")
        shows("r", "holds 112 cards")
        # The advice has two forms, as the card may have come to rest in the beam before it stuck.
        assert "stuck" in " ".join(screen.heard)
        shows(" ", "2 cards")
        shows("h", "2 cards")  # plain mode knows no holds
        screen.write("q")
        assert daemon.wait(15) == 0
        assert max(len(line.rstrip("\r")) for line in screen.heard) < 80


def test_the_daemon_imports_only_what_it_uses(site):
    site.on_outside_pins()
    site.env["PYTHONPROFILEIMPORTTIME"] = "1"
    site.start()
    imported = {line.rpartition("|")[2].strip() for line in site.log.splitlines()}
    assert {"gpiozero", "sqlite3"} <= imported
    unused = {
        "rich",
        "tomlkit",
        "aiohttp",
        "paho",
        "serial",
        "launcher.sim",
        "launcher.client",
        "launcher.game",
    }
    assert not imported & unused


@pytest.mark.parametrize(("words", "usage"), [([], "launcher [-h]"), (["deal"], "launcher deal")])
def test_help_is_a_word_too(words, usage, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["help", *words])
    assert f"usage: {usage}" in capsys.readouterr().out


def test_a_terminal_gets_whole_words_and_whole_commands():
    text = "It reads its config only at start. For the service, run: sudo systemctl restart launcher"
    master, slave = os.openpty()
    termios.tcsetwinsize(slave, (24, 40))
    with open(master), open(slave, "w") as terminal:
        assert wrapped(text, "WARN  ", terminal).split("\n") == [
            "WARN  It reads its config only at",
            "      start. For the service, run:",
            "      sudo systemctl restart launcher",
        ]
    assert wrapped(text, "WARN  ", io.StringIO()) == f"WARN  {text}"
