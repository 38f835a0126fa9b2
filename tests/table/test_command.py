import os
import socket
import sys

import pytest

from launcher.commands.main import main, parse
from launcher.commands.table import command
from launcher.config import Config
from launcher.table.invite import Code
from launcher.table.web.access import Access, is_loopback
from tests.support.waiting import eventually


@pytest.mark.parametrize(
    ("words", "address", "open_to_all"),
    [
        ([], ("127.0.0.1", 8080), True),
        (["--listen", "9000"], ("127.0.0.1", 9000), True),
        (["--listen", "[::1]:81"], ("::1", 81), True),
        (["--listen", "http://localhost:81/"], ("localhost", 81), True),
        (["--listen", "0.0.0.0"], ("0.0.0.0", 8080), False),
        (["--listen", "pi.local:81"], ("pi.local", 81), False),
    ],
)
def test_only_loopback_goes_without_a_token(words, address, open_to_all):
    assert parse(["table", *words]).listen == address
    assert is_loopback(address[0]) is open_to_all


@pytest.mark.parametrize("text", ["", "a:b", "pi:70000", "::1:80", "a..b:80"])
def test_a_bad_address_is_bad_usage(text, capsys):
    with pytest.raises(SystemExit, match="2"):
        parse(["table", "--listen", text])
    assert capsys.readouterr().err.count("\n") == 1


def test_a_missing_extra_says_what_to_install(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert main(["table", "--sim", "--listen", "127.0.0.1:0"]) == 2
    assert "pip install '.[table]'" in capsys.readouterr().err


def test_a_port_in_use_is_one_line(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["table", "--sim", "--listen", f"127.0.0.1:{taken.getsockname()[1]}"]) == 1
    assert "the port is in use" in capsys.readouterr().err


def test_a_token_file_from_a_newer_version_is_one_line_and_is_kept(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("launcher.table.web.access.is_loopback", lambda host: False)
    (tmp_path / "token.json").write_text('{"format": 2}')
    assert main(["table", "--listen", "127.0.0.1:0", "--state-dir", str(tmp_path)]) == 2
    assert "token.json is from a newer version" in capsys.readouterr().err
    assert (tmp_path / "token.json").read_text() == '{"format": 2}'


def test_a_bad_url_is_bad_usage(capsys):
    assert main(["table", "--url", "nonsense", "--listen", "127.0.0.1:0"]) == 2
    assert "--url" in capsys.readouterr().err


def test_the_simulator_and_the_service_have_folders_of_their_own(tmp_path, monkeypatch):
    config = Config(state_dir=tmp_path)
    assert command._folder(parse(["table"]), config) == tmp_path / "table"
    assert command._folder(parse(["table", "--sim"]), config) == tmp_path / "table-sim"
    monkeypatch.setenv("STATE_DIRECTORY", str(tmp_path / "unit"))
    assert command._folder(parse(["table"]), config) == tmp_path / "unit"


def test_the_token_stays_out_of_the_journal(monkeypatch, capfd, tmp_path):
    monkeypatch.setenv("JOURNAL_STREAM", f"{os.fstat(1).st_dev}:{os.fstat(1).st_ino}")
    command._announce(Access("192.0.2.7", Code("secret"), tmp_path), 8080)
    (line,) = capfd.readouterr().out.splitlines()
    assert "http://192.0.2.7:8080/" in line
    assert "secret" not in line


def test_open_hands_the_address_to_the_browser(table, tmp_path):
    opened, browser = tmp_path / "opened", tmp_path / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > {opened}\n')
    browser.chmod(0o755)
    table.start("--sim", "--open", env=os.environ | {"BROWSER": str(browser)})
    eventually(lambda: opened.exists() and opened.read_text().strip() == table.url)
