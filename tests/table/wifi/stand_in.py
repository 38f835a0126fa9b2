"""A stand-in for NetworkManager and the air around it, on a virtual clock. tests/kernel has the real one."""

from dataclasses import replace
from itertools import count

from launcher.table.wifi.hotspot import Hotspot
from launcher.table.wifi.keeper import STEP, Keeper
from launcher.table.wifi.networks import Failure, Link, Network, Profile, RadioError, Security, State

OWN = Hotspot("Card launcher TEST", "abcd-efgh-jkmn")
ADDRESS = "192.168.7.9"


class PowerCut(BaseException):
    pass


class Box:
    """Like many a Pi's radio, it can't scan on its hotspot. At worst, NetworkManager joins nothing by itself."""

    def __init__(self, routers=(), known=(), hotspot=OWN):
        self.routers, self.hotspot = dict(routers), hotspot  # each name with its password
        self.now, self.visitors, self.wired = 0.0, 0, False
        self.scans_on_hotspot, self.phones_follow = False, True
        self.calls_left = None  # before the power is cut
        self.away = False  # NetworkManager is
        self.hotspot_starts, self._paths = 0, map(str, count())
        self.stored = {}  # by path: the profile and its password
        for name, password in dict(known).items():
            self._store(name, password, ours=False, saved=True)
        self.switch_on()

    def switch_on(self):
        self.stored = {path: kept for path, kept in self.stored.items() if kept[0].saved}
        self.calls_left, self._on = None, next(filter(self._works, self.stored), None)
        self.keeper = Keeper(self, lambda: self.hotspot, lambda: self.now, self._sleep)
        self.keeper.step()

    def wait(self, seconds):
        ends = self.now + seconds
        while self.now < ends:
            self.keeper.step()
            self.now += STEP
        return self.on

    def join(self, name, password):
        self.keeper.join(name, password)
        self.keeper.step()
        return self.keeper.view()["change"]["failure"]

    @property
    def on(self):
        if self._on != "hotspot" and not self._works(self._on):
            self._on = None
        return self.stored[self._on][0].name if self._on in self.stored else self._on

    @property
    def saved(self):
        return sorted((profile.name, password) for profile, password in self.stored.values() if profile.saved)

    def _works(self, path):
        return path in self.stored and self.routers.get(self.stored[path][0].name) == self.stored[path][1]

    def _store(self, name, password, **kind):
        profile = Profile(next(self._paths), name, **kind)
        self.stored[profile.path] = profile, password
        return profile

    def _sleep(self, seconds):
        self._pass(seconds)
        if self.phones_follow:
            Keeper.visited(self.keeper)

    def _pass(self, seconds=0):
        self.now += seconds
        if self.away:
            raise RadioError("NetworkManager is away.")
        if self.calls_left is not None:
            self.calls_left -= 1
            if self.calls_left < 0:
                raise PowerCut

    # What the keeper calls

    def link(self):
        self._pass()
        state = State.OFFLINE if not self.on else State.HOTSPOT if self._on == "hotspot" else State.CONNECTED
        return Link(state, self._on, self.wired, self.on and ADDRESS)

    def phones(self):
        return self.visitors

    def scan(self):
        self._pass(4)
        routers = {} if self._on == "hotspot" and not self.scans_on_hotspot else self.routers
        return [Network(name, 70, Security.WPA if key else Security.OPEN) for name, key in routers.items()]

    glance = scan

    def profiles(self):
        self._pass()
        return [profile for profile, _ in self.stored.values()]

    def add(self, name, password, _security):
        self._pass()
        return self._store(name, password, ours=True, saved=False)

    def save(self, profile):
        self._pass()
        self.stored[profile.path] = replace(profile, saved=True), self.stored[profile.path][1]

    def delete(self, profile):
        self._pass()
        del self.stored[profile.path]

    def connect(self, path):
        self._pass(10)
        self._on = path
        if self.on:
            return None
        return Failure.WRONG_PASSWORD if self.stored[path][0].name in self.routers else Failure.NOT_FOUND

    def start_hotspot(self, _hotspot):
        self._pass(3)
        self._on, self.hotspot_starts = "hotspot", self.hotspot_starts + 1

    def stop_hotspot(self):
        self._pass()
        self._on = None
