import json
import tomllib

import pytest
from gpiozero.pins.mock import MockFactory

from launcher.commands.main import main
from launcher.config import Config, find, load, paths, values
from launcher.config.reader import from_document
from launcher.config.toml_file import read_text

CLEAN = '# Küche\nname = "Küche"\n[button]\npin = 17\n[counter]\nblocked = "low"\n[odds]\nweights = { 0 = 6, 5 = 1 }\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "config.toml"


@pytest.fixture
def check(file, capsys):
    def run(text, *flags):
        file.write_bytes(text.encode() if isinstance(text, str) else text)
        status = main(["check", "--config", str(file), *flags])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "saved",
    [
        *(
            CLEAN.replace("\n", "\r\n").encode(code)
            for code in ["utf-8-sig", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "cp1252"]
        ),
        *(
            CLEAN.replace("17", pin)
            for pin in [
                '"17"',
                '"GPIO17"',
                '"gpio 17"',
                '"BCM17"',
                '"BOARD11"',
                '"J8:11"',
                '"Pin 11"',
                '"GPIO pin 17"',
            ]
        ),
        CLEAN.replace('"low"', '"LOW"'),
        CLEAN.replace('"low"', "\u201clow\u201d"),
        CLEAN.replace("[button]\npin", "[Button]\nPIN"),
    ],
    ids=lambda saved: ascii(saved)[-60:],
)
def test_a_config_as_people_save_it(check, saved):
    assert check(saved, "--json") == check(CLEAN, "--json")
    assert json.loads(check(saved, "--json")[1])["name"] == "Küche"


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[motor]\nfoward = 5", "'motor.foward'. Did you mean motor.forward?"),
        ("[moter]\nforward = 5", "Did you mean motor?"),
        ("baud = 9600", "Did you mean serial.baud?"),
        ("[button]\npin = 23", "button.pin and motor.forward are both GPIO 23. Give each"),
        (
            "[odds]\nweights = { 0 = 0, 1 = 0 }",
            "odds.weights is {'0': 0, '1': 0}, but must be a table with at least",
        ),
        ("[odds]\nweights = { 1 = -1 }", "odds.weights"),
        ("[odds]\nweights = { 1 = nan }", "odds.weights"),
        ("[odds]\nweights = { 500 = 1 }", "odds.weights"),
        ("[odds]\nweights = { 0 = 1 }\nmax_blanks = 2", "only blanks"),
        ("[button]\npin = true", "button.pin"),
        ("[motor]\nbackward = true", "motor.backward"),
        ("[button]\npin = 28", "0 to 27"),
        ('[button]\npin = "BOARD6"', "ground"),
        ("button = 17", "[button]"),
        ("[button]\npin = 17\npin = 18", "line 3"),
        ('name = "a/#"', "name"),
        ('[gpio]\nbackend = "gpiodd"', "not installed"),
        ('[mqtt]\nhost = "mqtt://box:1883"', "bare host name"),
        ('[mqtt]\nhost = "localhost"\nusername = "u"\npassword_file = "absent"', "mqtt.password_file"),
        ('[mqtt]\nhost = "localhost"\nca_file = "config.toml"', "PEM"),
        ('[mqtt]\nca_file = "ca.pem"\ntls = false', "mqtt.tls"),
        ("[safety]\nmax_run = inf", "safety.max_run"),
        ("version = 2\nnew_key = 1", "Upgrade"),
        ("#" * 70000, "64 KiB"),
    ],
    ids=lambda text: ascii(text)[:40],
)
def test_a_bad_config_exits_2_naming_the_key_and_the_cure(check, text, named):
    status, out, err = check(text)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert named in err


def test_check_prints_a_config_that_means_the_same_and_hides_the_password(check):
    text = CLEAN + '[motor]\nforward = 4\nbackward = false\n[mqtt]\nusername = "u"\npassword = "hunter2"'
    _, out, _ = check(text)
    assert "hunter2" not in out + check(text, "--json")[1] + check("[mqtt]\npassword = ['hunter2']")[2]
    assert "pulled up at boot" in out
    assert tomllib.loads(out)["motor"] == {"forward": 4, "backward": False, "speed": 1.0}
    assert check(out, "--json") == check(text, "--json")


def test_check_shows_that_there_is_no_sensor(check):
    assert tomllib.loads(check("counter.pin = false")[1])["counter"]["pin"] is False


def test_header_positions_agree_with_gpiozero():
    factory = MockFactory()
    for number, position in enumerate(values.HEADER):
        assert factory.pin(f"BOARD{position}").info.name == f"GPIO{number}"


def test_which_file_is_used(monkeypatch, tmp_path, file):
    system = tmp_path / "system.toml"
    monkeypatch.setattr("launcher.config.reader.SYSTEM_CONFIG", system)
    assert (find(), load(None)) == (None, Config())
    system.touch()
    assert find() == system
    paths.user_config().parent.mkdir()
    paths.user_config().touch()
    assert find() == paths.user_config()
    monkeypatch.setenv("LAUNCHER_CONFIG", str(file))
    assert (find(), find(system)) == (file, system)
    assert main(["check"]) == 2


def test_systemds_folders_are_the_default(monkeypatch):
    monkeypatch.setenv("STATE_DIRECTORY", "/var/lib/launcher")
    monkeypatch.setenv("RUNTIME_DIRECTORY", "/run/launcher")
    assert (paths.state_dir(Config()), paths.socket_path(Config())) == (
        paths.SYSTEM_STATE,
        paths.SYSTEM_SOCKET,
    )


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("[motor]\nforward = 23\n[motor]\nspeed = 0.7", "Move these keys there"),
        ("[motor]\nspeed = 1\nspeed = 0.7", "Keep one of the two lines"),
        ("[timing]\npatience = 1\nmotor.speed = 0.7", 'under [motor], and leave out "motor."'),
        *((f"[motor]\nspeed = {value} # slower", "like 0.7") for value in ("0,7", ".7", "70%")),
        *((f"[counter]\npin = {value}", "true or false") for value in ("False", "no")),
        ("[led]\npin = 05", "leading 0"),
        ("[led]\npin =", "Give the key a value"),
        ("[led\npin = 5", "with ]"),
        ("[timing]\npatience = 600 ms", "seconds alone"),
        ("[odds]\nprofile = gentle", '"quotes"'),
        ('[sound]\npack = "C:\\Users"', "single quotes"),
        ("```toml\n[led]\n```", "Remove the lines of ```"),
        ("; mine", "with #"),
        ("name: den", "key = value"),
        ("{\\rtf1\\ansi\n[led]\\\npin = 5}", "plain text"),
        ("[led]\npin = 5\n\0\0\0", "NUL bytes"),
    ],
)
def test_a_slip_of_the_hand_gets_its_own_cure(check, text, cure):
    status, _, error = check(text)
    assert status == 2
    assert cure in error


def test_an_editor_has_added_txt_to_the_name(tmp_path, capsys):
    (tmp_path / "config.toml.txt").touch()
    assert main(["check", "--config", str(tmp_path / "config.toml")]) == 2
    assert "with .txt after its name" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("timing.speed = 0.7", "Put speed under [motor]"),
        ("counter.pin = false", "no timing.card_time, launches are a guess. Run launcher setup."),
        ("counter.pin = false\nmotor.speed = 0.7\ntiming.card_time = 0.1", "a guess. Run launcher setup."),
        ("timing = { card_time = 0.1, break_time = 0.05, speed = 0.7 }", ""),  # it learns the new speed
        ("counter.pin = false\nmotor.speed = 0.7\ntiming = { card_time = 0.1, speed = 0.7 }", ""),
        ("motor.speed = 0.7", ""),
    ],
)
def test_timings_that_do_not_fit_the_rest_are_a_warning(check, text, warning):
    status, shown, _ = check(text)
    assert (status, "Warning" in shown) == (0, bool(warning))
    assert warning in shown


@pytest.mark.parametrize("code", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("password", ["pw\u00a7", "gro\u00df\u20ac\u00fc", "x\u00a35\u2019"])
def test_a_short_password_file_is_read_letter_for_letter(file, password, code):
    """Detectors that go by statistics misread some of these."""
    file.write_bytes(f"{password}\r\n".encode(code))
    assert read_text(file) == f"{password}\n"


def test_a_name_that_the_locale_cannot_print_fails_no_command(site):
    site.configure('name = "Ben\u2019s launcher"').env["PYTHONIOENCODING"] = "iso-8859-1"
    checked = site.cli("check")
    assert checked.returncode == 0
    assert tomllib.loads(checked.stdout)["name"] == "Ben\u2019s launcher"


@pytest.mark.parametrize("text", ["a." * 30000 + "a=1", "[" + '"#".' * 15000 + "a]"], ids=["key", "heading"])
def test_a_key_of_endless_dots_is_refused_in_little_memory(site, text):
    site.config.write_text(text)
    site.command = ["prlimit", "--as=450000000", *site.command]
    checked = site.cli("check")
    assert checked.returncode == 2
    assert "dots in line 1" in checked.stderr


def test_a_pasted_space_beside_a_key_changes_no_password(file):
    file.write_text('[mqtt]\nusername\u00a0= \u201cme\u201d\npassword = "Ben\u2019s\u00a0own"', "utf-8")
    assert (load(file).mqtt.username, load(file).mqtt.password) == ("me", "Ben\u2019s\u00a0own")


def test_a_file_with_timing_settle_opens_as_if_it_had_none():
    assert from_document({"timing": {"Settle": 0.5}}) == Config()
