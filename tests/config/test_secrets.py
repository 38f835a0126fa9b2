"""A password in the wrong place is refused without being shown."""

import pytest

from launcher.commands.main import main

MISPLACED = [
    'mqtt.host = "mqtt://me:hunter2@box"',
    'mqtt.host = "me:hunter2@box:1883"',
    'mqtt.host = "me:hunter2"',
    'mqtt.host = "box:1883:hunter2"',
    'mqtt.host = "box?password=hunter2"',
    'mqtt.host = ["me", "hunter2"]',
    'mqtt = "mqtt://me:hunter2@box"',
    'mqtt.port = "me:hunter2@box"',
    'mqtt.topic = "mqtt://me:hunter2@box/den"',
    'mqtt.username = "mqtt://me:hunter2@box"',
    'mqtt.tls = { password = "hunter2" }',
    'serial.port = "mqtt://me:hunter2@box"',
    'mqtt."me:hunter2@box" = true',
    'mqtt = { host = "box", username = "me", password_file = "hunter2" }',
    "mqtt.password = hunter2",
    'mqtt.password = "hunter2',
    'mqtt.password = "hunter2\\q"',
    'mqtt.password = "a\x02hunter2"',
    "mqtt.password = { hunter2 = 1, hunter2 = 2 }",
    '["mqtt://me:hunter2@box"]\n["mqtt://me:hunter2@box"]',
]


@pytest.mark.parametrize("text", MISPLACED)
def test_a_password_in_the_config_reaches_no_message(text, tmp_path, capsys):
    (tmp_path / "config.toml").write_text(text)
    for command in (["check"], ["doctor", "--sim", "--json"]):
        status = main([*command, "--config", str(tmp_path / "config.toml")])
        shown = "".join(capsys.readouterr())
        assert status in (1, 2)
        assert "hunter2" not in shown
        assert "x02" not in shown


def test_nor_the_daemons_log(site):
    done = site.configure(MISPLACED[0]).cli("run", "--sim")
    assert (done.returncode, "hunter2" in done.stdout + done.stderr) == (2, False)
    assert "username and password have their own keys" in done.stderr
