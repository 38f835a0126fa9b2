"""The commands that use the client, as real processes."""

import re
import signal
import subprocess

import pytest

from launcher.client import Launcher, Unreachable
from launcher.client.url import read_url
from tests.support.mosquitto import Mosquitto, free_port
from tests.support.waiting import eventually
from tests.support.wire import Wire

DEAL = ("deal", 30, "--by", "button")


def waiting(site, *words, ignoring=None):
    def set_signals():
        for number in (signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, signal.SIG_IGN if number == ignoring else signal.SIG_DFL)

    command = site.spawn(*words, preexec_fn=set_signals, stdout=subprocess.DEVNULL)
    eventually(lambda: site.status()["state"] == "waiting")
    return command


def test_a_hangup_stops_the_job_that_waits_for_the_button(site):
    site.configure('[safety]\nremote = "button"').start()
    for words, number in (
        (DEAL, signal.SIGHUP),
        (("hit", "--by", "button"), signal.SIGQUIT),
        (("play", "--bots", 2, "--url", site.url), signal.SIGHUP),
    ):
        command = waiting(site, *words)
        command.send_signal(number)
        assert (command.wait(15), site.status()["state"]) == (130, "ready"), words


def test_a_second_hangup_does_not_cut_the_stop_short(site):
    site.start()
    command = waiting(site, *DEAL)
    eventually(lambda: command.send_signal(signal.SIGHUP) or command.poll() is not None)
    assert site.status()["state"] == "ready"


def test_under_nohup_the_job_outlasts_a_hangup(site):
    site.start()
    command = waiting(site, "deal", 1, "--by", "button", ignoring=signal.SIGHUP)
    command.send_signal(signal.SIGHUP)
    site.wire().ask("sim press")
    assert (command.wait(15), site.status()["total_cards"]) == (0, 1)


def test_watch_has_timestamps_on_a_terminal_and_none_in_a_pipe(site):
    site.start()
    wire = site.wire()
    with Wire.pty() as screen, open(screen.device, "w") as terminal:
        site.spawn("watch", stdout=terminal)
        pipe = Wire(site.spawn("watch", stdout=subprocess.PIPE).stdout.fileno())
        shown = eventually(lambda: wire.ask("load 5") and screen.line(0.1))
        piped = eventually(lambda: wire.ask("load 5") and pipe.line(0.1))
    assert piped == "event name=hopper remaining=5"
    assert re.fullmatch(rf"\d\d:\d\d:\d\d\.\d{{3}}  {piped}", shown.strip())


@pytest.mark.parametrize(
    "url",
    [
        *(f"mqtt://me:sesame{mark}tulip@127.0.0.1" for mark in ("/", "?", "#", "[", "]", "\N{ACCOUNT OF}")),
        "mqtt://me:sesame/tulip=1+@127.0.0.1:1883/launcher/a",
        "mqtt://me:1?sesame=tulip@127.0.0.1",
        "mqtt://me:1#sesame@127.0.0.1",
        "mqtt://me:sesame@127.0.0.1:tulip",
        "mqt://me:sesame/tulip@127.0.0.1",
    ],
)
def test_a_password_that_breaks_the_url_is_not_shown_and_the_cure_is(url):
    with pytest.raises(ValueError, match="percent-encode") as error:
        read_url(url)
    assert not re.search("sesame|tulip", repr((error.value, error.value.__context__)))


@pytest.mark.parametrize("url", ["mqtt://me:sesame", "unix://me:sesame@host", "me:sesame@host"])
def test_no_other_bad_url_shows_its_password(url):
    with pytest.raises(ValueError, match="URL") as error:
        read_url(url)
    assert "sesame" not in repr((error.value, error.value.__context__))


def test_a_password_that_reads_as_a_port_and_a_topic_is_not_shown():
    port = free_port()
    with pytest.raises(Unreachable, match="percent-encode") as error:
        Launcher.connect(f"mqtt://127.0.0.1:{port}/sesame@somewhere")
    assert not re.search(f"sesame|{port}", repr(error.value))


def test_no_command_shows_a_password(site):
    bad = "mqtt://me:sesame/tulip@127.0.0.1"
    for words in (["status", "--url"], ["conform", "--url"], ["play", "--url"], ["status"]):
        done = site.cli(*words, bad)
        assert (done.returncode, re.search("sesame|tulip", done.stdout + done.stderr)) == (2, None)
        assert "percent-encode" in done.stderr or "--url" not in words


def test_an_encoded_password_logs_in_and_a_wrong_one_is_not_shown(tmp_path):
    passwords = tmp_path / "passwords"
    subprocess.run(["mosquitto_passwd", "-b", "-c", passwords, "me", "sesame/tulip"], check=True)
    with Mosquitto(tmp_path, f"password_file {passwords}") as broker:
        for password, cause in (("sesame%2Ftulip", "does not answer"), ("sesame", "refused the login")):
            url = f"mqtt://me:{password}@{broker.address}"
            with pytest.raises(Unreachable, match=cause) as error:
                Launcher.connect(url, timeout=1)
            assert "sesame" not in repr((error.value, read_url(url)))


@pytest.mark.parametrize("url", ["serial://COM3", "serial:///COM3?baud=9600"])
def test_a_com_port(url):
    assert read_url(url).device == "COM3"


def test_an_at_sign_in_a_topic_or_a_path_is_no_password():
    assert read_url("mqtt://host:1883/launcher/den@home").topic == "launcher/den@home"
    assert read_url("unix:///run/a:b@c").path == "/run/a:b@c"
