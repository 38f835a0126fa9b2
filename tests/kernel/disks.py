"""Makes a guest's disk: Debian, with the users and defaults of Raspberry Pi OS, and this checkout in a home folder.

Whatever a part does not test is done here in a chroot, where it takes seconds and not minutes.
"""

import shutil
import subprocess
import sys
from pathlib import Path

from deb import libraries
from tests.kernel.guest import CLONE, NEWER_DEB, PASSWORD, RELEASED_CLONE, SETTINGS

HERE = Path(__file__).resolve().parent
CHECKOUT = HERE.parents[1]
RELEASE = "6b3410c"
BASE = "systemd systemd-sysv udev dbus polkitd sudo login passwd make python3-venv alsa-utils ffmpeg"
# The first row is in Raspberry Pi OS too. The second is for the router and the phone.
WIFI = """network-manager wpasupplicant dnsmasq-base iw wireless-regdb iproute2
hostapd busybox"""
DEPENDS = [need.split()[0] for need in libraries.depends()]
FILES = {
    "etc/hostname": "cards\n",
    "etc/hosts": "127.0.0.1 localhost cards\n",
    "etc/fstab": "share /share 9p trans=virtio,version=9p2000.L\n/dev/vdb /boot/firmware vfat defaults\n",
    "etc/sudoers.d/maker": 'Defaults passprompt="Password (sudo): "\nmaker ALL=(ALL) ALL\n',
    "usr/lib/systemd/journald.conf.d/40-rpi-volatile-storage.conf": "[Journal]\nStorage=volatile\n",
    # The guest has no network, and a progress bar would look like a question.
    "etc/pip.conf": "[global]\nno-index = true\nfind-links = /wheels\n",
    "etc/apt/apt.conf.d/quiet": 'quiet "1";\nDpkg::Progress-Fancy "0";\n',
    "etc/systemd/system/checks.service": (
        "[Unit]\nAfter=multi-user.target\n"
        "[Service]\nExecStart=/usr/bin/python3 /checks/stages.py\nStandardOutput=append:/share/report\n"
    ),
    "etc/systemd/system/radios.service": (
        "[Unit]\nBefore=NetworkManager.service checks.service\nConditionPathExists=/sys/class/ieee80211/phy2\n"
        "[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=sh /checks/radios.sh\n"
    ),
}


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), text=True, capture_output=True, **options)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def debian(folder, release, packages, flags=(), runner=run):
    """A root folder, which is made again only when its list of packages changes."""
    wanted, made_with = ",".join(sorted(set(packages))), folder.with_suffix(".packages")
    if not made_with.exists() or made_with.read_text() != wanted:
        print(f"Making {folder}: some minutes, once.", flush=True)
        made_with.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        runner(
            "unshare",
            "--mount",
            "mmdebstrap",
            "--variant=apt",
            *flags,
            f"--include={wanted}",
            release,
            folder,
        )
        made_with.write_text(wanted)
    return folder


class Root:
    """A copy of a root folder, on its way to becoming a disk."""

    def __init__(self, cache, release, folder):
        self.path = folder
        packages = BASE.split() + (DEPENDS + WIFI.split()) * (release == "trixie")
        run("cp", "--archive", debian(cache / f"root-{release}", release, packages), folder)
        for name, text in FILES.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)
        self.sh("mkdir -p /share /boot/firmware && useradd -m -G audio,dialout maker && useradd -m stranger")
        self.sh(f"echo maker:{PASSWORD} | chpasswd")
        # First-boot chores and timers would only take the emulator's time.
        self.sh(
            "systemd-machine-id-setup; systemctl mask timers.target getty.target ldconfig systemd-hwdb-update"
            " hostapd"
        )
        self._add_checkout()
        self._add_wheels(cache)

    def sh(self, command, user="root"):
        apart = ["unshare", "--mount", "--net", "--pid", "--fork", f"--mount-proc={self.path}/proc"]
        login = ["setpriv", f"--reuid={user}", f"--regid={user}", "--init-groups", "--reset-env"]
        return run(
            *apart, "chroot", self.path, *login, "sh", "-ec", command, env={"PATH": "/usr/sbin:/usr/bin"}
        )

    def at(self, path):
        return self.path / str(path).lstrip("/")

    def _add_checkout(self):
        listing = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
        for name in listing.split("\0"):
            if (CHECKOUT / name).is_file():
                (copy := self.at(CLONE) / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(CHECKOUT / name, copy)
        shutil.copytree(self.at(CLONE) / "tests/kernel", self.at("checks"))
        shutil.copy(CHECKOUT / "tests/support/maker.py", self.at("checks"))
        self.sh(f"python3 -m compileall -q /checks {CLONE}/launcher && chown -R maker: {CLONE}")

    def _add_wheels(self, cache):
        version = self.sh("python3 --version").split()[1]
        wheels = cache / f"wheels-{version}"
        needs = [*libraries.requirements(), "hatchling", *["lgpio"] * version.startswith("3.11.")]
        download = [sys.executable, "-m", "pip", "download", "--only-binary=:all:", f"--dest={wheels}"]
        run(*download, f"--python-version={version}", f"--constraint={libraries.LOCK}", *needs)
        shutil.copytree(wheels, self.at("wheels"))

    def join_gpio(self):
        self.sh("groupadd --system gpio && usermod --append --groups gpio maker")

    def make_deb(self):
        self.sh(f"make -C {CLONE} deb", "maker")

    def install_deb(self, clone=CLONE):
        self.sh(f"apt-get install --yes {clone}/dist/*.deb")
        self.at("/etc/launcher/config.toml").write_text(SETTINGS)
        self.sh("launcher install --table --sound")

    def switch_on_hotspot(self):
        self.sh("launcher install --hotspot")

    def make_newer_deb(self):
        """As version 99, and with one more module."""
        package = "/tmp/newer/usr/share/card-launcher/launcher"
        self.sh(f"""
            dpkg-deb --raw-extract {CLONE}/dist/*.deb /tmp/newer
            sed -i 's/^Version: .*/Version: 99/' /tmp/newer/DEBIAN/control
            sed -i 's/^__version__ = .*/__version__ = "99"/' {package}/__init__.py
            touch {package}/newer.py
            rm /tmp/newer/DEBIAN/md5sums
            dpkg-deb -z1 --build /tmp/newer {NEWER_DEB}
        """)

    def add_release(self):
        self.at(RELEASED_CLONE).mkdir()
        run("git", "archive", f"--output={self.at('release.tar')}", RELEASE, cwd=CHECKOUT)
        self.sh(f"tar -xf /release.tar -C {RELEASED_CLONE} && chown -R maker: {RELEASED_CLONE}")

    def install_released_deb(self):
        self.sh(f"make -C {RELEASED_CLONE} deb", "maker")
        self.install_deb(RELEASED_CLONE)

    def install_released_clone(self):
        self.sh(f"SUDO_USER=maker make -C {RELEASED_CLONE} install TABLE=1 SOUND=1")
        self.at("/etc/launcher/config.toml").write_text(SETTINGS)

    def write_disks(self, folder):
        run(
            "/usr/sbin/mkfs.ext4",
            "-q",
            "-E",
            "lazy_itable_init=0",
            "-d",
            self.path,
            folder / "root.img",
            "3G",
        )
        run("/usr/sbin/mkfs.vfat", "-C", folder / "boot.img", "4096")
        shutil.rmtree(self.path)
