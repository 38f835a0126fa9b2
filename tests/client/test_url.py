"""A launcher's URL is read as it was meant, and no error shows its password."""

import re
import subprocess

import pytest

from launcher.client import Launcher, Unreachable
from launcher.client.url import read_url
from tests.support.mosquitto import Mosquitto, free_port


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


@pytest.mark.parametrize("url", ["unix:///run/launcher/launcher.sock", "serial:///dev/ttyUSB0"])
def test_a_bare_path_is_told_what_to_put_in_front(url):
    scheme, path = url.split("://")
    with pytest.raises(ValueError, match=f"Put {scheme}:// in front: {url}$"):
        read_url(path)
