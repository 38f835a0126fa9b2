"""Decides which network the box is on."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from launcher.common.errors import CurableError
from launcher.table.wifi.hotspot import Hotspot
from launcher.table.wifi.networks import (
    Failure,
    Link,
    Network,
    Profile,
    RadioError,
    Security,
    State,
    check_login,
)

if TYPE_CHECKING:
    from launcher.table.wifi.network_manager import NetworkManager

# In seconds.
STEP = 5
PATIENCE = 45  # with no network, before the hotspot
RETRY_AFTER = 180  # with nobody on the hotspot, before the known networks are tried again
GAME_PAUSE = 20 * 60  # the longest in which no card flies and nobody taps, in a game that goes on
VISITOR_WAIT = 300  # for a phone to follow the box to a new network
SCAN_EVERY = 20  # while a phone shows the list
LAST_WORD = 1  # for the page's answer to reach the phone, before the radio leaves it

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Change:
    """The latest that a phone asked for."""

    name: str
    done: bool = False
    failure: Failure | None = None
    address: str | None = None  # that the network last gave the box, for a phone that can't find it by name


class Keeper:
    """Only `run` and `step` touch the radio. The other methods answer at once, from any thread."""

    def __init__(
        self,
        radio: "NetworkManager",
        hotspot: Callable[[], Hotspot | None],
        now: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """`hotspot` gives None while it is switched off."""
        self._radio, self._find_hotspot, self._now, self._sleep = radio, hotspot, now, sleep
        self._hotspot: Hotspot | None = None
        self._link = Link(State.NO_RADIO)
        self._profiles: list[Profile] = []
        self._in_sight: dict[str, Network] = {}  # kept on the hotspot, where a scan would hold up phones
        self._change: Change | None = None
        self._addresses: dict[str, str | None] = {}  # by the network's name
        self._task: Callable[[], None] | None = None
        self._asked = threading.Event()
        self._needed_at = now()  # when the box last had a network, or its hotspot a phone
        self._had_a_phone = False
        self._played_at = self._visited_at = self._looked_at = self._scanned_at = -inf
        self._logged = ""

    def view(self) -> dict[str, Any]:
        self._looked_at = self._now()
        link, profiles, in_sight = self._link, self._profiles, self._in_sight.values()
        return {
            "state": link.state,
            "wired": link.wired,
            "current": next((profile.name for profile in profiles if profile.path == link.profile), None),
            "hotspot": self._hotspot and self._hotspot.name,
            "in_sight": [asdict(network) for network in sorted(in_sight, key=lambda seen: -seen.strength)],
            "known": sorted({profile.name for profile in profiles}),
            "ours": sorted({profile.name for profile in profiles if profile.ours}),
            "change": self._change and asdict(self._change),
        }

    def join(self, name: str, password: str | None) -> None:
        """With no password, it is a known network's. Raises CurableError."""
        check_login(name, password or "")
        if password is None:
            if not (known := self._named(name)):
                raise CurableError("The launcher does not know that network.", "Give its password.")
            attempt = partial(self._radio.connect, max(known, key=lambda profile: profile.ours).path)
        else:
            attempt = partial(self._try_new, name, password, self._security(name, password))
        self._check_free()
        self._change = Change(name, address=self._addresses.get(name))
        self._begin(partial(self._change_to, name, attempt))

    def forget(self, name: str) -> None:
        """Raises CurableError."""
        ours = [profile for profile in self._named(name) if profile.ours]
        if not ours:
            raise CurableError("The page can forget only a network that was added from it.")
        if not self._hotspot and any(profile.path == self._link.profile for profile in ours):
            raise CurableError("No phone could reach the launcher after that.", "Join another network first.")
        self._check_free()
        self._change = None
        self._begin(partial(self._delete, ours))

    def playing(self) -> None:
        self._played_at = self._now()

    def visited(self) -> None:
        """A request has just reached the page from another machine."""
        self._visited_at = self._now()

    def run(self) -> None:
        while True:
            self.step()
            self._asked.wait(STEP)
            self._asked.clear()

    def step(self) -> None:
        try:
            if self._task:
                try:
                    self._sleep(LAST_WORD)
                    self._task()
                finally:
                    self._task = None
            self._look()
            self._keep_reachable()
        except (RadioError, CurableError) as problem:
            self._note(str(problem))

    # What a phone asks for

    def _named(self, name: str) -> list[Profile]:
        return [profile for profile in self._profiles if profile.name == name]

    def _security(self, name: str, password: str) -> Security:
        seen = self._in_sight.get(name)
        if not seen:
            return Security.WPA if password else Security.OPEN
        if seen.security is Security.UNSUPPORTED:
            raise CurableError("That network needs more than a password, or is too old.", "Choose another.")
        if (seen.security is Security.OPEN) == bool(password):
            raise CurableError(
                "That network has no password." if password else "That network needs a password."
            )
        return seen.security

    def _check_free(self) -> None:
        if self._link.state is State.NO_RADIO:
            raise CurableError("The launcher's Wi-Fi is off.", "Ask whoever built it to run launcher doctor.")
        if self._task:
            raise CurableError("The launcher is changing its Wi-Fi already.", "Wait a minute.")

    def _begin(self, task: Callable[[], None]) -> None:
        self._task = task
        self._asked.set()

    def _change_to(self, name: str, attempt: Callable[[], Failure | None]) -> None:
        before = self._link
        try:
            failure = attempt()
        except RadioError as problem:
            failure = Failure.OTHER
            self._note(str(problem))
        self._change = Change(name, done=True, failure=failure)
        self._needed_at = self._now()
        if not failure:
            return
        self._note(f"The network that a phone named could not be joined: {failure}.")
        went_back = (
            before.state is State.CONNECTED and before.profile and not self._radio.connect(before.profile)
        )
        if not went_back:
            self._start_hotspot()

    def _try_new(self, name: str, password: str, security: Security) -> Failure | None:
        """What worked before stays on the card until this has worked too, all the way to a phone."""
        older = [profile for profile in self._named(name) if profile.ours]
        profile = self._radio.add(name, password, security)
        if failure := self._radio.connect(profile.path) or self._wait_for_a_visitor(name):
            self._radio.delete(profile)
            return failure
        self._radio.save(profile)
        self._delete(older)
        return None

    def _wait_for_a_visitor(self, name: str) -> Failure | None:
        """A network that keeps its guests apart would otherwise hold the box where nobody can reach it."""
        joined_at = self._now()
        self._addresses[name] = self._radio.link().address
        while self._visited_at < joined_at:
            if self._now() >= joined_at + VISITOR_WAIT:
                return Failure.NO_VISITOR
            self._sleep(1)
        return None

    def _delete(self, profiles: list[Profile]) -> None:
        for profile in profiles:
            self._radio.delete(profile)

    # By itself

    def _look(self) -> None:
        profiles = self._radio.profiles()
        self._delete([profile for profile in profiles if not profile.saved])  # of a change that was cut short
        self._profiles = [profile for profile in profiles if profile.saved]
        link = self._radio.link()
        if link.state is State.CONNECTED:
            self._had_a_phone = False
        if link.state not in (self._link.state, State.OFFLINE):
            self._note(f"The Wi-Fi's state is {link.state}.")
        self._link = link
        self._hotspot = self._find_hotspot()
        wanted = self._looked_at > self._scanned_at + SCAN_EVERY
        if wanted and link.state in (State.CONNECTED, State.OFFLINE):
            self._scan()

    def _keep_reachable(self) -> None:
        link, waited = self._link, self._now() - self._needed_at
        if link.state is State.HOTSPOT:
            if not self._hotspot:
                self._radio.stop_hotspot()
            elif self._radio.phones():
                self._needed_at, self._had_a_phone = self._now(), True
            elif waited >= RETRY_AFTER and not self._game_on_hotspot:
                self._look_from_the_hotspot()
        elif link.state is not State.OFFLINE or link.wired:
            self._needed_at = self._now()
        elif self._hotspot and waited >= PATIENCE:
            self._find_a_network()

    @property
    def _game_on_hotspot(self) -> bool:
        """A phone whose screen is dark may leave the network for a whole round."""
        return self._had_a_phone and self._now() < self._played_at + GAME_PAUSE

    def _look_from_the_hotspot(self) -> None:
        """It stays up among unknown networks, as stopping it makes NetworkManager write to the card."""
        self._needed_at = self._now()
        if heard := self._radio.glance():
            self._list(heard)
        worth_a_try = any(not heard or profile.name in self._in_sight for profile in self._profiles)
        if (worth_a_try or self._link.wired) and not self._radio.phones():  # one may have just come
            self._radio.stop_hotspot()
            self._find_a_network()

    def _find_a_network(self) -> None:
        """NetworkManager gives up for good on a profile that has failed, so each in sight is asked for anew."""
        self._had_a_phone = False
        self._scan()
        if self._radio.link().state is State.CONNECTED:
            return
        for profile in self._profiles:
            if profile.name in self._in_sight and not self._radio.connect(profile.path):
                return
        if not self._link.wired:
            self._start_hotspot()

    def _start_hotspot(self) -> None:
        if self._hotspot and self._radio.start_hotspot(self._hotspot):
            self._note("The hotspot would not start. See why with: journalctl -u NetworkManager")
        self._needed_at = self._now()

    def _scan(self) -> None:
        self._list(self._radio.scan())

    def _list(self, networks: list[Network]) -> None:
        weakest_first = sorted(networks, key=lambda network: network.strength)
        self._in_sight = {network.name: network for network in weakest_first}
        self._scanned_at = self._now()

    def _note(self, text: str) -> None:
        """Once, as the log is on the card. It goes into reports, so it names no network."""
        if text != self._logged:
            log.info(text)
            self._logged = text
