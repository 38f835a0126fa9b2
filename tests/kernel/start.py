"""Inside the guest, with NetworkManager and no network in reach: the time to ready, and what is written."""

import json
import time
from pathlib import Path

from guest import CLONE, SHARE, ask, daemon, eventually, nothing_is_written, say, sh, unit
from phone import Phone
from wiring import wired

RELEASES_TIMES = SHARE / "release.json"
LOG = Path("/var/log/launcher/log")


def times():
    """Seconds from the kernel's start."""
    daemon()
    Phone().state()
    moments = {
        "systemd": unit("UserspaceTimestampMonotonic", ""),
        "started": unit("ExecMainStartTimestampMonotonic"),
        "ready": unit("ActiveEnterTimestampMonotonic"),
        "network": unit("ActiveEnterTimestampMonotonic", "network.target"),
    }
    assert unit("NRestarts") == "0"
    return {name: round(int(micros) / 1e6, 2) for name, micros in moments.items()}


def the_first_boot_ends():
    daemon()
    Phone().state()
    sh("systemctl stop launcher launcher-table")


def the_release_is_timed_and_upgraded():
    RELEASES_TIMES.write_text(json.dumps(seen := times()))
    sh(f"apt-get install --yes --reinstall {CLONE}/dist/*.deb && launcher install --hotspot")
    return seen


def the_button_is_ready_before_the_network():
    ours, release = times(), json.loads(RELEASES_TIMES.read_text())
    say(sh("systemd-analyze critical-chain launcher.service | tail -n +4"))
    assert ours["ready"] < min(ours["network"], release["ready"]), (ours, release)
    return f"{ours}, which is {ours['ready'] / release['ready']:.0%} of the release's time"


def an_idle_box_writes_nothing():
    eventually(lambda: "hotspot" in LOG.read_text().rpartition("Started launcher-wifi")[2], 120, every=2)
    return nothing_is_written()


def a_press_throws():
    wiring = wired()
    time.sleep(1)
    wiring.do(lambda sim: sim.press(0.1))
    eventually(lambda: wiring.cards_out == 2 and ask(cmd="status")["state"] == "ready")


def only_our_log_is_on_the_card_and_it_has_a_cap():
    sh("systemd-cat echo somebody elses line; journalctl --sync")
    sh("grep -rq 'somebody elses line' /run/log")
    sh("grep -rq 'somebody elses line' /var/log", status=1)
    flood = "for n in $(seq 120); do printf '%030000d\\n' $n; sleep 0.1; done; echo the last line"
    drop_in = Path("/run/systemd/system/launcher-config.service.d/flood.conf")
    drop_in.parent.mkdir()
    Path("/run/flood.sh").write_text(flood)
    drop_in.write_text("[Service]\nExecStartPost=sh /run/flood.sh\n")
    sh("systemctl daemon-reload && systemctl start launcher-config")
    eventually(lambda: LOG.exists() and "the last line" in LOG.read_text(), every=1)
    sizes = {path.name: path.stat().st_size for path in LOG.parent.iterdir()}
    assert sizes.keys() == {"log", "log.old"}, sizes
    assert sum(sizes.values()) <= 2 * 2**20, sizes
    return f"of 3.6 MB, it kept {sizes}"


def settle():
    yield the_first_boot_ends


def the_release():
    yield the_release_is_timed_and_upgraded


THIS_VERSION = [
    the_button_is_ready_before_the_network,
    an_idle_box_writes_nothing,
    a_press_throws,
    only_our_log_is_on_the_card_and_it_has_a_cap,
]
