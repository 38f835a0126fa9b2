"""Inside the guest: a router and a phone's radio. Each has the network namespace that radios.sh made for it."""

import hashlib
import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

from guest import eventually, sh

QUIET = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
SECURITY = {
    "open": "",
    "wpa2": "wpa=2\nrsn_pairwise=CCMP\nwpa_key_mgmt=WPA-PSK\nwpa_passphrase={}\n",
    "wpa3": "wpa=2\nrsn_pairwise=CCMP\nwpa_key_mgmt=SAE\nieee80211w=2\nsae_password={}\n",
}


class Neighbour:
    def __init__(self, namespace, interface):
        self.namespace, self.interface, self.processes = namespace, interface, []
        self.settings = Path(f"/run/{namespace}.conf")

    def sh(self, command):
        return sh(f"ip netns exec {self.namespace} {command}")

    def start(self, *command):
        self.processes.append(subprocess.Popen(["ip", "netns", "exec", self.namespace, *command], **QUIET))

    def configure(self, text):
        self.settings.touch(0o600)
        self.settings.write_text(text)

    def off(self):
        while self.processes:
            (process := self.processes.pop()).terminate()
            process.wait()
        self.sh(f"ip address flush dev {self.interface}")

    @contextmanager
    def in_use(self):
        """This thread's new connections go through the air."""
        with open("/proc/thread-self/ns/net") as home, open(f"/run/netns/{self.namespace}") as away:
            os.setns(away)
            try:
                yield
            finally:
                os.setns(home)


class Router(Neighbour):
    def on(self, name, password, security="wpa2", hidden=False, guests_apart=False):
        self.off()
        self.configure(
            f"interface={self.interface}\nhw_mode=g\nchannel=1\nssid2={name.encode().hex()}\n"
            f"ignore_broadcast_ssid={int(hidden)}\nap_isolate={int(guests_apart)}\n"
            + SECURITY[security].format(password)
        )
        self.start("hostapd", self.settings)
        eventually(lambda: "ssid" in self.sh(f"iw dev {self.interface} info"), every=1)
        self.sh(f"ip address add 192.168.7.1/24 dev {self.interface}")
        self.start(
            "dnsmasq", "--no-daemon", "--port=0", "--leasefile-ro", "--dhcp-range=192.168.7.9,192.168.7.99"
        )


class PhoneRadio(Neighbour):
    def join(self, name, password):
        self.off()
        key = hashlib.pbkdf2_hmac(
            "sha1", password.encode(), name.encode(), 4096, 32
        )  # which needs no quoting
        self.configure(f"network={{\nssid={name.encode().hex()}\npsk={key.hex()}\n}}\n")
        self.start("wpa_supplicant", "-i", self.interface, "-c", self.settings)
        eventually(lambda: "Connected" in self.sh(f"iw dev {self.interface} link"), every=1)
        said = self.sh(f"busybox udhcpc -i {self.interface} -f -q -n -t 20 -T 1 -s /bin/true")
        address = re.search(r"lease of (\S+)", said)[1]
        self.sh(f"ip address add {address}/24 dev {self.interface}")


router, phone_radio = Router("router", "wlan1"), PhoneRadio("phone", "wlan2")
