"""Installs the launcher on Debian, and tests it on a real kernel. docs/safety.md says what each part checks."""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from tests.kernel import chroots
from tests.kernel.boot import boot, console_log
from tests.kernel.disks import HERE, Root

CUTS = 20
BETWEEN_CUTS = ["power_cuts.recover", "power_cuts.play"]


@dataclass
class Part:
    preparations: list  # of its disk
    boots: list  # each with its stages: a list of checks in a module of the guest's
    debian: str = "trixie"
    cpu: str = "qemu64,+rdrand"  # a Pi has random numbers from the start, too
    radios: int = 1  # the box's, with no network in reach; with three, a router's and a phone's too


BUILT = [Root.join_gpio, Root.make_deb]
INSTALLED = [*BUILT, Root.install_deb]
RELEASED = [*BUILT, Root.add_release, Root.install_released_deb]
RELEASED_AS_CLONE = [Root.make_deb, Root.add_release, Root.install_released_clone]
GUESTS = {
    "walk": Part(BUILT, [["walk.software"], ["walk.first_cards"], ["walk.first_game"]]),
    "service": Part(INSTALLED, [["service.CHECKS"]]),
    "rights": Part(INSTALLED, [["rights.CHECKS"]]),
    "cuts": Part(
        INSTALLED,
        [["power_cuts.play"], *[BETWEEN_CUTS] * (CUTS - 1), ["power_cuts.recover", "power_cuts.sum_up"]],
    ),
    "wifi": Part(
        [*INSTALLED, Root.switch_on_hotspot], [["wifi.first_visit"], ["wifi.after_the_cut"]], radios=3
    ),
    # A first boot has chores of its own, so the one after it is timed.
    "start": Part(
        RELEASED, [["start.settle"], ["start.the_release"], ["start.settle"], ["start.THIS_VERSION"]]
    ),
    "upgrade": Part([*RELEASED, Root.make_newer_deb], [["upgrade.with_the_package"]]),
    "takeover": Part([Root.join_gpio, *RELEASED_AS_CLONE], [["upgrade.from_a_clone_to_the_package"]]),
    # lgpio's wheel uses instructions that the plain processor lacks.
    "clone": Part(RELEASED_AS_CLONE, [["upgrade.with_a_clone"]], "bookworm", cpu="max"),
}
PARTS = [*GUESTS, *chroots.ARCHITECTURES]


def run_guest(part, cache, folder, only):
    subprocess.run([HERE / "build_kernel.sh", cache], check=True)
    root = Root(cache, part.debian, folder / "root")
    for prepare in part.preparations:
        prepare(root)
    root.write_disks(folder)
    print(f"Booting. The guest's console goes to {console_log(cache, folder)}.", flush=True)
    results = []
    for stages in part.boots:
        machine = {"systemd": stages != BETWEEN_CUTS, "cpu": part.cpu, "radios": part.radios}
        results.append(boot(cache, folder, stages, only, **machine))
        if results[-1] is None:
            break
    return all(results)


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.kernel", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)}; else all")
    parser.add_argument("--cache", type=Path, default=".cache/kernel", help="keeps the kernel and Debian")
    parser.add_argument(
        "--check", default="", metavar="WORD", help="run only the checks with it in their name"
    )
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()}")
    if os.geteuid():
        sys.exit("The guest's files need their real owners. Run: sudo make test-kernel")
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the guest is ended too
    os.umask(0o022)
    args.cache.mkdir(parents=True, exist_ok=True)
    failed = []
    for name in args.parts or PARTS:
        print(f"== {name}", flush=True)
        began, used = time.monotonic(), os.times()
        with tempfile.TemporaryDirectory(prefix="launcher-kernel-") as folder:
            if name in GUESTS:
                passed = run_guest(GUESTS[name], args.cache.resolve(), Path(folder), args.check)
            else:
                passed = chroots.install_and_deal(name, args.cache.resolve(), Path(folder))
        failed += [name] * (not passed)
        minutes, work = (time.monotonic() - began) / 60, (sum(os.times()[:4]) - sum(used[:4])) / 60
        print(
            f"== {name} {'passed' if passed else 'FAILED'} in {minutes:.1f} min, with {work:.1f} min of CPU"
        )
    sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)


if __name__ == "__main__":
    main()
