"""Choosing the command: help, and errors that are one line."""

import re

import pytest

from launcher.commands.main import COMMANDS, main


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
def test_an_expected_error_is_one_line(cli, words, status, cause):
    result = cli(*words)
    assert (result.returncode, result.stderr.count("\n")) == (status, 1)
    assert cause in result.stderr


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_takes_a_config(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert "--config FILE" in capsys.readouterr().out


@pytest.mark.parametrize(("words", "usage"), [([], "launcher [-h]"), (["deal"], "launcher deal")])
def test_help_is_a_word_too(words, usage, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(["help", *words])
    assert f"usage: {usage}" in capsys.readouterr().out


def test_the_process_ends_with_the_errors_status(site):
    result = site.cli("hit")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (3, "", 1)


def test_no_command_shows_a_password(cli):
    bad = "mqtt://me:sesame/tulip@127.0.0.1"
    for words in (["status", "--url"], ["conform", "--url"], ["play", "--url"], ["status"]):
        done = cli(*words, bad)
        assert (done.returncode, re.search("sesame|tulip", done.stdout + done.stderr)) == (2, None)
        assert "percent-encode" in done.stderr or "--url" not in words
