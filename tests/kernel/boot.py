"""Boots a guest under QEMU, and follows its report until its power goes off."""

import json
import random
import re
import subprocess
import time

from tests.kernel.guest import DONE, GOING_OFF, PLAYING

LONGEST = 3600  # seconds for one boot, on a host that is busy too


def console_log(cache, folder):
    """Each run has its own, so that two parts can run side by side."""
    return cache / f"{folder.name}.log"


def start(cache, folder, *, systemd, cpu, radios):
    kernel_line = "root=/dev/vda rw console=ttyS0 panic=-1 quiet init=/checks/init.sh "
    kernel_line += f"mac80211_hwsim.radios={radios} "
    if systemd:
        kernel_line += "systemd.wants=radios.service systemd.wants=checks.service -- /sbin/init"
    else:
        kernel_line += "-- /usr/bin/python3 /checks/stages.py"
    options = [
        # Emulation, with a clock that counts instructions: a busy host slows the guest's time, not its daemon.
        ("-accel", "tcg"),
        ("-icount", "shift=0,sleep=on"),
        ("-cpu", cpu),
        ("-m", "1024"),
        ("-nic", "none"),
        ("-display", "none"),
        ("-kernel", cache / "bzImage"),
        ("-append", kernel_line),
        # A cut ends QEMU and not the host, so the host need not wait for its own disk.
        ("-drive", f"file={folder / 'root.img'},format=raw,if=virtio,cache=unsafe"),
        ("-drive", f"file={folder / 'boot.img'},format=raw,if=virtio,cache=unsafe"),
        ("-virtfs", f"local,path={folder / 'share'},mount_tag=share,security_model=none"),
        ("-serial", f"file:{console_log(cache, folder)}"),
        # A null-modem cable from ttyS1 to ttyS2.
        ("-chardev", f"socket,id=near,path={folder / 'cable'},server=on,wait=off"),
        ("-chardev", f"socket,id=far,path={folder / 'cable'}"),
        ("-serial", "chardev:near"),
        ("-serial", "chardev:far"),
    ]
    words = [str(word) for option in options for word in option]
    return subprocess.Popen(["qemu-system-x86_64", "-no-reboot", *words], stdin=subprocess.DEVNULL)


def follow(guest, report):
    """Print the report as it grows, until the guest is off or its power is to be cut. Return all of it."""
    ends, text, playing = time.monotonic() + LONGEST, "", False
    with report.open(errors="replace") as lines:
        while True:
            over = guest.poll() is not None or time.monotonic() > ends
            text += (news := lines.read())
            print(news.replace(PLAYING, "").replace(DONE, ""), end="", flush=True)
            if over:
                return text
            if PLAYING in text and not playing:
                ends, playing = time.monotonic() + random.uniform(0, 10), True
            time.sleep(0.05)


def boot(cache, folder, stages, only, **machine):
    """Run these stages in one boot. Return whether all passed, or None if the next boot can't follow."""
    (share := folder / "share").mkdir(exist_ok=True)
    (share / "plan.json").write_text(json.dumps({"stages": stages, "only": only}))
    (share / "report").write_text("")
    guest = start(cache, folder, **machine)
    try:
        report = follow(guest, share / "report")
    finally:
        guest.kill()
        guest.wait()
    if report.endswith(GOING_OFF):
        console = console_log(cache, folder).read_text(errors="replace")
        last_words = re.search("reboot: (Power down|Restarting system)", console)
        if guest.returncode or not last_words:
            return None
        print(f"ok    the kernel says: {last_words[1]}", flush=True)
    elif not report.endswith((DONE, PLAYING)):
        return None
    return "FAIL  " not in report
