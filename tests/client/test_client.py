"""launcher.client on each transport, and with real daemons and brokers that fail."""

import gc
import re
import signal
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import takewhile

import pytest

from launcher.client import Launcher, LauncherError, Unreachable, session
from launcher.client.link import link_for
from launcher.testing.cable import null_modem
from tests.support.waiting import eventually
from tests.support.wire import Wire


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(session, "ASK_AGAIN", 0.1)


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


class TestEachTransport:
    @pytest.fixture
    def launcher_broker(self, broker):
        return broker.address

    @pytest.fixture(params=["socket_url", "serial_url", "mqtt_url"])
    def launcher(self, request, launcher_daemon):
        with Launcher.connect(getattr(launcher_daemon, request.param)) as launcher:
            yield launcher

    def test_every_call(self, launcher, launcher_daemon):
        launcher_daemon.fix_odds(0, 2, 0, 1)
        events = launcher.events(timeout=15)
        assert launcher.load(20) == 20
        launcher.set_odds("gentle")
        result = launcher.hit(times=2)
        assert (result.cards, result.wanted, result.presses, result.uncertain) == (2, 2, [0, 2], False)
        assert launcher.hit(until="cards").presses == [0, 1]
        status = launcher.status()
        assert (status.state, status.remaining, status.odds, status.total_cards) == ("ready", 17, "gentle", 3)
        card = next(event for event in events if event.name == "card")
        assert (card.n, card.id) == (1, result.id)
        launcher_daemon.open_lid()
        with pytest.raises(LauncherError) as error:
            launcher.deal(3)
        assert (error.value.code, error.value.cards, launcher_daemon.cards_out) == ("lid_open", 0, 3)

    def test_stop_from_another_thread(self, launcher, pool):
        waiting = pool.submit(launcher.deal, 7, by="button", timeout=0, id="mine")
        eventually(lambda: launcher.status().job == "mine")
        launcher.stop("mine")
        assert waiting.exception(15).code == "stopped"


class Relay:
    """Stands between client and daemon. It keeps the lines of both directions in `seen`."""

    def __init__(self, folder, target):
        self.url = f"unix://{folder}/m.sock"
        self.seen = []
        self._target = target.removeprefix("unix://")
        self._listener = socket.create_server(f"{folder}/m.sock", family=socket.AF_UNIX)
        threading.Thread(target=self._serve, daemon=True).start()

    def sent(self, text):
        return sum(text in line for line in self.seen)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with suppress(OSError):
            while True:
                near, far = self._listener.accept()[0], socket.socket(socket.AF_UNIX)
                far.connect_ex(self._target)
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=self._carry, args=ends, daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError), source, source.makefile("r") as lines:
            for line in lines:
                self.seen.append(line)
                sink.sendall(line.encode())
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


REQUEST = '"cmd":"deal"'


@pytest.fixture
def relay(site):
    relay = Relay(site.folder, site.url)
    yield relay
    relay.close()


def test_a_frozen_daemon_is_given_no_job(site):
    site.start()
    with Launcher.connect(site.url, timeout=0.5) as launcher:
        site.daemon.send_signal(signal.SIGSTOP)
        with pytest.raises(Unreachable) as error:
            launcher.deal(3)
        site.daemon.send_signal(signal.SIGCONT)
    assert (error.value.code, site.wire().ask("deal 1")) == ("unreachable", "ok cmd=deal cards=1 wanted=1")


@pytest.mark.parametrize("durable", [True, False])
def test_a_restart_in_mid_call(site, relay, pool, durable):
    if not durable:
        site.state.touch()
    site.start()
    with Launcher.connect(relay.url, timeout=15) as launcher:
        events = launcher.events(timeout=15)
        dealing = pool.submit(launcher.deal, 100)
        next(event for event in events if event.name == "card")
        site.stop(signal.SIGKILL)
        site.start()
        assert dealing.exception(30).code == ("interrupted" if durable else "unknown")
        assert (site.status()["state"], relay.sent(REQUEST)) == ("ready", 1 + durable)
        assert launcher.deal(1).cards == 1
        assert next(event for event in events if event.name == "launched").cards == 1


def test_nothing_waits_in_the_client_for_the_broker_to_return(site, broker):
    site.configure(f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}').start()
    with Launcher.connect(f"mqtt://{broker.address}") as launcher:
        broker.stop()
        launcher._session.timeout = 0.3
        with pytest.raises(Unreachable):
            launcher.deal(3)
        launcher._session.timeout = 15
        broker.start()
        assert launcher.deal(1).cards == site.status()["total_cards"] == 1


def test_closing_stops_a_job_that_another_thread_waits_for(site, pool):
    site.start()
    with Launcher.connect(site.url) as launcher:
        events = launcher.events()
        waiting = pool.submit(launcher.hit, by="button")
        assert next(events).state == "waiting"
    assert isinstance(waiting.exception(15), LauncherError)
    assert len(list(events)) <= 1
    eventually(lambda: site.status()["state"] == "ready")


def test_half_a_line_left_on_the_serial_wire_is_not_completed(launcher_daemon):
    with Wire.to_device(launcher_daemon.serial_url) as wire:
        wire.write("deal 1")
    with Launcher.connect(launcher_daemon.serial_url) as launcher:
        assert launcher.deal(2).cards == launcher_daemon.cards_out == 2


@pytest.mark.parametrize(
    "url", ["", "http://x", "unix://", "serial:///x?baud=fast", "serial:///x?speed=1", "mqtt:///x"]
)
def test_a_bad_url(url):
    with pytest.raises(ValueError, match=r"URL|baud"):
        Launcher.connect(url)


@pytest.mark.parametrize("transport", ["socket", "serial", "mqtt"])
def test_a_claim_and_pin_events_are_taken_again_after_a_restart(site, broker, transport):
    with null_modem() as (near, far):
        site.configure(f'[serial]\nport = "{near}"\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}').start()
        url = {"socket": site.url, "serial": f"serial://{far}", "mqtt": f"mqtt://{broker.address}"}[transport]
        with Launcher.connect(url, timeout=15) as launcher, launcher.claim(300):
            events = launcher.events(15, pins=True)
            site.stop(signal.SIGKILL)
            site.start()
            eventually(lambda: site.status()["claimed"])
            launcher.sim("press")
            seen = [(event.name, event.pin) for event in takewhile(lambda e: e.name != "release", events)]
            assert {("pin", "button"), ("press", None)} <= set(seen)
        assert (site.status()["claimed"], site.status()["total_cards"]) == (False, 0)


def test_a_daemon_of_an_earlier_release_takes_only_stop_until_it_is_upgraded(
    launcher_daemon, monkeypatch, pool
):
    url = launcher_daemon.socket_url
    with Launcher.connect(url) as other, other.events(15) as events:
        job = pool.submit(other.deal, 1, by="button")
        next(event for event in events if event.state == "waiting")
        monkeypatch.setattr("launcher.daemon.dispatch.__version__", "0.2.0")
        with Launcher.connect(url) as shooter:
            shooter.stop()
            assert job.exception(15)
            assert launcher_daemon.cards_out == 0
            for call in (shooter.status, shooter.hit, shooter.events, lambda: shooter.load(5)):
                with pytest.raises(LauncherError, match=r"too_old: .*0\.2\.0.*Upgrade"):
                    call()
            monkeypatch.undo()
            assert shooter.status().state == "ready"
            assert shooter.load(5) == 5


def test_set_says_whether_the_value_reached_the_disk(launcher_rig):
    assert launcher_rig.client.set(volume=5, save=True) is True
    launcher_rig.disk_delay = float("inf")
    assert launcher_rig.client.set(volume=6, save=True) is False
    assert launcher_rig.client.status().volume == 6


def test_it_speaks_mqtt_3_1_1_with_an_id_that_every_broker_takes(pool):
    with socket.create_server(("127.0.0.1", 0)) as server:
        connecting = pool.submit(Launcher.connect, f"mqtt://127.0.0.1:{server.getsockname()[1]}", timeout=0.3)
        with server.accept()[0] as link:
            hello = link.recv(100)
    assert isinstance(connecting.exception(15), Unreachable)
    assert hello[2:9] == b"\0\4MQTT\4"  # the protocol's name, and level 4
    assert re.fullmatch(rb"[0-9A-Za-z]{1,23}", hello[14:])


def test_closing_an_mqtt_link_leaves_no_socket_open(broker):
    def sockets():
        return {each for each in gc.get_objects() if type(each) is socket.socket and each.fileno() >= 0}

    before = sockets()
    link = link_for(f"mqtt://{broker.address}")
    link.start(print, print, 15)
    assert sockets() - before
    link.close()
    assert sockets() - before == set()
