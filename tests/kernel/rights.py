"""Inside the guest: what each service and each person may do, and what they may not."""

import cmath
import io
import json
import re
import subprocess
import time
import zipfile
from array import array
from contextlib import suppress
from operator import mul
from pathlib import Path
from urllib.error import HTTPError

from guest import CONFIG, SERVICES, as_service, cgroup, daemon, eventually, goes_off, sh, unit
from phone import Phone, printed_token
from wiring import deal_exactly, wired

POWER_OFF = {"org.freedesktop.login1.power-off", "org.freedesktop.login1.power-off-multiple-sessions"}
RATE, TONE = 48000, 1230
CHECKS = []
wired()


def check(function):
    CHECKS.append(function)
    return function


def allowed(name, actions):
    """Which of these polkit grants to the running service."""
    ask = ["pkcheck", "--process", unit("MainPID", name), "--action-id"]
    return {
        action for action in actions if not subprocess.run([*ask, action], capture_output=True).returncode
    }


@check
def each_unit_is_hardened_and_has_its_share_of_the_processor():
    daemon()
    ratings = []
    for name in (*SERVICES, "launcher-log", "launcher-config", "launcher-wifi"):
        ratings.append(
            float(re.search(r"level for \S+: ([\d.]+)", sh(f"systemd-analyze security {name}"))[1])
        )
    assert max(ratings) <= 2.5, ratings
    weights = [int((cgroup(name) / "cpu.weight").read_text()) for name in SERVICES]
    assert weights[0] >= 5 * weights[1], weights
    return f"exposures {ratings}, weights {weights}"


@check
def the_printed_code_opens_the_page_and_stays_out_of_the_log():
    sh("cat /etc/launcher/table-code.svg", "maker")
    sh("cat /etc/launcher/table-code.svg", "stranger", 1)
    Phone().score_a_round()
    try:
        Phone("wrong").state()
    except HTTPError as refusal:
        assert refusal.code in (401, 403)  # noqa: PT017  (the guest has no pytest)
    else:
        raise AssertionError("a wrong token got in")
    log = sh("journalctl -u launcher-table")
    assert "The table is at" in log, log
    assert "keeps looking" not in log, log
    assert printed_token() not in log


@check
def the_page_reads_what_a_report_needs_and_writes_only_its_own_folders():
    page = "launcher-table"
    assert as_service(page, "id -un") == page
    deal_exactly([2])
    assert "2 of 2" in as_service(page, "launcher history")
    for folder in ("/etc/launcher", "/var/lib/launcher", "/run/launcher"):
        as_service(page, f"touch {folder}/new", 1)
    as_service(page, "test -w /etc/launcher/config.toml", 1)
    as_service(page, "test -e /dev/gpiochip0", 1)
    as_service(page, "touch /var/lib/launcher-sounds/note")
    as_service("launcher-sounds", "cat /var/lib/launcher-sounds/note")
    as_service("launcher-sounds", "rm -f /var/lib/launcher-sounds/note", 1)
    sh("rm -f /var/lib/launcher-sounds/note", "maker")


@check
def the_page_sees_the_settings_and_no_mqtt_password_also_one_that_comes_later():
    page, before = "launcher-table", CONFIG.read_text()
    files = [CONFIG.parent / name for name in ("config.toml.new", "mqtt-password", "sounds/press.txt")]
    draft, password_file, in_a_pack = files
    in_a_pack.parent.mkdir()
    in_a_pack.write_text("ours")
    password_file.write_text("hunter2")
    draft.write_text(f'mqtt.username = "den"\nmqtt.password = "hunter2"\n{before}')
    sh(f"chmod 660 {draft} && mv {draft} {CONFIG}")  # as an editor saves it
    try:
        for _ in ("while it runs", "and after a restart"):
            eventually(lambda: 'mqtt.username = "den"' in as_service(page, f"cat {CONFIG}"), every=1)
            as_service(page, "grep -Rq hunter2 /etc/launcher /run/launcher-config", 1)
            sh(f"systemctl restart {page}")
        assert as_service(page, f"cat {in_a_pack}") == "ours"
    finally:
        CONFIG.write_text(before)
        sh(f"rm -r {password_file} {in_a_pack.parent} && systemctl restart {page}")
    eventually(lambda: Phone().state(), every=1)


@check
def group_gpio_gets_our_log_and_no_other():
    read = "cat /var/log/launcher/log"
    sh("systemd-cat echo somebody elses secret")
    for log in (as_service("launcher-table", read), sh(read, "maker")):
        assert "The table is at" in log, log
        assert "secret" not in log
    assert "secret" not in as_service("launcher-table", "journalctl", None)
    assert "Permission denied" in sh(f"{read} 2>&1 | tail -n 1", "stranger")


@check
def the_page_may_power_off_and_nothing_else_and_the_other_services_may_not():
    actions = sh("pkaction").split()
    granted = allowed("launcher-table", actions)
    # logind's policy adds the right to word the shutdown's notice.
    assert granted == POWER_OFF | {"org.freedesktop.login1.set-wall-message"}, granted
    for name in ("launcher", "launcher-sounds", "launcher-wifi", "launcher-log"):
        assert not allowed(name, POWER_OFF)
    for name in SERVICES:
        assert "denied" in as_service(name, "systemctl --no-ask-password stop launcher", None)
    for user in ("maker", "stranger"):
        sh("systemctl --no-ask-password poweroff", user, 1)
    return f"of {len(actions)} actions"


@check
def group_gpio_restarts_our_services_and_no_other_with_no_password():
    before = [unit("MainPID", name) for name in SERVICES]
    for name in SERVICES:
        sh(f"systemctl --no-ask-password restart {name}", "maker")
    for user, request in (
        ("stranger", "stop launcher"),
        ("maker", "restart systemd-journald"),
        ("maker", "set-property launcher CPUWeight=1"),
        ("maker", "disable launcher"),
    ):
        said = sh(f"systemctl --no-ask-password {request}", user, None)
        assert re.search("denied|authentication", said), (request, said)
    assert not {"0", *before} & {unit("MainPID", name) for name in SERVICES}


def record(during):
    """The samples at the far end of the loopback card."""
    tape = Path("/tmp/heard.raw")
    tape.unlink(missing_ok=True)
    command = ["arecord", "-q", "-D", "plughw:Loopback,1", "-t", "raw", "-f", "S16_LE", "-r", f"{RATE}", tape]
    with subprocess.Popen(command) as recorder:
        eventually(lambda: tape.exists() and tape.stat().st_size)
        during()
        time.sleep(3)
        recorder.terminate()
    return array("h", tape.read_bytes())


def loudest_sound(during):
    return max(map(abs, record(during))) / 2**15


def seconds_of_tone(samples):
    """How long a tone of TONE Hz was most of the sound."""
    wave = [cmath.exp(2j * cmath.pi * TONE * n / RATE) for n in range(RATE // 10)]
    tenths = [samples[start : start + len(wave)] for start in range(0, len(samples), len(wave))]
    return (
        sum(
            4 * abs(sum(map(mul, tenth, wave))) ** 2 > len(wave) * sum(map(mul, tenth, tenth))
            for tenth in tenths
        )
        / 10
    )


@check
def the_sounds_play_from_their_hardened_unit():
    daemon()
    deal_exactly([1])  # at boot it may have looked for the card before udev had come to it
    eventually(lambda: "closed" not in Path("/proc/asound/Loopback/pcm0p/sub0/status").read_text(), every=1)
    pid = unit("MainPID", "launcher-sounds")
    assert "Seccomp:\t2" in Path(f"/proc/{pid}/status").read_text()
    eventually(lambda: loudest_sound(during=lambda: None) < 0.01)  # it may greet
    peaks = [loudest_sound(during=lambda: deal_exactly([3]))]
    sh("systemctl restart launcher")
    time.sleep(10)  # for it to find the new daemon
    peaks.append(loudest_sound(during=lambda: deal_exactly([3])))
    assert all(0.1 < peak < 1 for peak in peaks), peaks
    assert unit("MainPID", "launcher-sounds") == pid
    found = json.loads(sh("launcher doctor --json"))["checks"]
    assert {each["status"] for each in found if each["check"].startswith("sound")} == {"ok"}, found
    return f"peaks of {peaks[0]:.2f} and, after the daemon's restart, {peaks[1]:.2f}"


@check
def a_recording_from_a_phone_reaches_the_speaker():
    def press():
        wired().do(lambda sim: sim.press(0.1))

    sh(f"ffmpeg -f lavfi -i sine={TONE}:duration=2 /tmp/memo.m4a")
    assert seconds_of_tone(record(during=press)) < 0.3
    Phone().post("launcher/sounds/press", Path("/tmp/memo.m4a").read_bytes())
    time.sleep(5)
    heard = seconds_of_tone(record(during=press))
    assert heard >= 0.5, heard
    return f"{heard} s of it stood out"


@check
def the_pages_report_has_the_log_the_journal_and_a_trace():
    deal_exactly([2])
    with zipfile.ZipFile(io.BytesIO(Phone().post("launcher/report", b"").read())) as report:
        files = {name: report.read(name).decode() for name in report.namelist()}
    assert "The table is at" in files["log.txt"], files["log.txt"]
    assert any(name.endswith(".trace") for name in files), list(files)
    for name, text in files.items():
        assert not re.search(f"{printed_token()}|Permission denied|Traceback|FAIL ", text), f"{name}:\n{text}"
    return ", ".join(files)


@check
def the_page_switches_off_while_somebody_is_logged_in():
    login = "--property=PAMName=login --setenv=XDG_SESSION_CLASS=user --setenv=XDG_SESSION_TYPE=tty"
    sh(f"systemd-run --uid=maker {login} sleep infinity")
    eventually(lambda: re.search(r"maker .* user ", sh("loginctl list-sessions")), every=1)
    phone = Phone()

    def switch_off():
        with suppress(ConnectionError):  # the shutdown may cut the reply short
            return phone.post("launcher/switch-off", b"").status

    goes_off("Switch off, on the page", switch_off)
