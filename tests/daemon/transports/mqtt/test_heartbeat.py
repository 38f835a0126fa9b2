"""What only the heartbeat shows: gaps in the network, changed access rules, and twins.

Each scenario waits for up to 15 s on the real clock and does little else, so in a row they would take minutes. They run
side by side instead, each with its own broker, and a test waits for its own.
"""

import signal
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from launcher.daemon.journal.writer import REST_AFTER
from launcher.daemon.transports.mqtt.late_commands import PERIOD
from tests.support.mosquitto import Aedes, Mosquitto, Spy
from tests.support.on_mqtt import TOPIC, access_rules, configure, mosquitto_pub, online, reply_for, warnings
from tests.support.process import Site
from tests.support.relay import Relay
from tests.support.waiting import eventually

GAP = 15
SLACK = 4  # for a busy machine
LEAST_RIGHTS = [f"read {TOPIC}/cmd"] + [
    f"write {TOPIC}/{t}" for t in ("reply", "event", "state", "availability")
]


class PatientSite(Site):
    """They start one at a time: all at once, they would overload a small machine."""

    _turn = threading.Lock()

    def start(self):
        with self._turn:
            return super().start()


class Home(ExitStack):
    def folder(self):
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="launcher-")))

    def site(self):
        return self.enter_context(closing(PatientSite(self.folder())))

    def watch(self, broker):
        return self.enter_context(broker), self.enter_context(Spy(broker))


def gap(home, held, make_broker=Mosquitto):
    broker, spy = home.watch(make_broker(home.folder()))
    relay, site = home.enter_context(Relay(broker)), home.site()
    configure(site, relay, 'username = "den"').start()
    online(spy)
    mosquitto_pub(broker, "-m", "deal 1 id=before")
    assert reply_for(spy, "before")["cards"] == 1
    mosquitto_pub(broker, "-m", "deal 9 by=button id=waiting")
    eventually(lambda: site.status()["state"] == "waiting")

    ends = time.monotonic() + GAP
    if held == "daemon":
        site.daemon.send_signal(signal.SIGSTOP)
    else:
        for way in held.split():
            getattr(relay, way).clear()
    time.sleep(0.5)  # for what was under way
    for request in ("stop", "deal 7 id=early", "deal 1 id=before", "sim press id=press"):
        mosquitto_pub(broker, "-m", request)
    time.sleep(max(0, ends - 6 - time.monotonic()))
    mosquitto_pub(broker, "-m", "hit until=cards id=edge")
    sent = time.monotonic()
    if held != "daemon":
        eventually(lambda: "has not answered" in warnings(site), 1 + SLACK)
    time.sleep(max(0, sent + 6 - time.monotonic()))
    relay.release()
    site.daemon.send_signal(signal.SIGCONT)

    assert reply_for(spy, "waiting")["code"] == "stopped"
    for id in ("early", "edge"):
        assert (reply_for(spy, id)["code"], reply_for(spy, id)["cards"]) == ("timeout", 0)
    assert "too late" in reply_for(spy, "press")["message"]
    assert [r.get("replayed") for r in spy.bodies(f"{TOPIC}/reply") if r.get("id") == "before"] == [
        None,
        True,
    ]
    assert site.status()["total_cards"] == 1
    eventually(lambda: spy.ask(TOPIC, "deal 1")["cards"] == 1)
    eventually(lambda: not warnings(site))


def gap_with_least_rights(home):
    gap(home, "up down", lambda folder: Mosquitto(folder, *access_rules(folder, *LEAST_RIGHTS)))


def gap_towards_the_broker(home):
    broker, spy = home.watch(Mosquitto(home.folder()))
    relay, site = home.enter_context(Relay(broker)), home.site()
    configure(site, relay).start()
    online(spy)
    relay.up.clear()
    eventually(lambda: "has not answered" in warnings(site), 10 + SLACK)
    site.wire().send("deal 9 by=button")
    eventually(lambda: site.status()["state"] == "waiting")
    mosquitto_pub(broker, "-m", "stop")
    mosquitto_pub(broker, "-m", "deal 7 id=unknown-age")
    eventually(lambda: site.status()["state"] == "ready")
    relay.release()
    assert reply_for(spy, "unknown-age")["code"] == "timeout"
    assert site.status()["total_cards"] == 0


def short_gap(home):
    """The command is held for 3 s just ahead of a beat's answer, when it seems oldest."""
    broker, spy = home.watch(Mosquitto(home.folder()))
    relay, site = home.enter_context(Relay(broker)), home.site()
    configure(site, relay).start()
    online(spy)
    for attempt in range(3):  # a busy machine can stretch the gap
        spy.ask(TOPIC, "status")
        time.sleep(1)
        relay.held_up.clear()
        relay.up.clear()
        assert relay.held_up.wait(15)  # the next beat
        began = time.monotonic()
        relay.down.clear()
        spy.publish(f"{TOPIC}/cmd", f"deal 1 id={attempt}")
        relay.up.set()
        time.sleep(max(0, began + 3 - time.monotonic()))
        relay.release()
        if reply_for(spy, str(attempt))["cards"]:
            break
    assert site.status()["total_cards"] == 1


def idle(home):
    folder = home.folder()
    five = [f"readwrite {TOPIC}/{name}" for name in ("cmd", "reply", "event", "state", "availability")]
    broker, spy = home.watch(Mosquitto(folder, *access_rules(folder, *five)))
    site = home.site()
    configure(site, broker, 'username = "den"').start()
    online(spy)
    time.sleep(2)
    seen = len(spy.messages)
    time.sleep(REST_AFTER)  # the journal tidies its file once after the start
    files = {path: path.stat().st_mtime_ns for path in site.folder.rglob("*")}
    time.sleep(3 * PERIOD)
    assert spy.messages[seen:] == []
    assert {path: path.stat().st_mtime_ns for path in site.folder.rglob("*")} == files
    assert [body["type"] for body in spy.bodies(f"{TOPIC}/cmd")] == ["hello"]
    assert (spy.ask(TOPIC, "deal 2")["cards"], warnings(site)) == (2, "")


def rules_change(home):
    folder = home.folder()
    broker, spy = home.watch(Mosquitto(folder, *access_rules(folder, "readwrite #")))
    site = home.site()
    configure(site, broker, 'username = "den"').start()
    online(spy)
    time.sleep(1)
    access_rules(folder, "write #")
    broker.signal(signal.SIGHUP)
    eventually(lambda: "access rules" in warnings(site), 10 + SLACK)
    access_rules(folder, "readwrite #")
    broker.signal(signal.SIGHUP)
    eventually(lambda: not warnings(site))


def twins(home, make_broker):
    broker, spy = home.watch(make_broker(home.folder()))
    first, later = home.site(), home.site()
    configure(first, broker).start()
    online(spy)
    configure(later, broker).start()
    eventually(lambda: f"the same name ({TOPIC})" in warnings(later), 5)
    eventually(lambda: spy.bodies(f"{TOPIC}/state")[-1]["boot_id"] == first.status()["boot_id"])
    assert spy.ask(TOPIC, "deal 2")["cards"] == 2
    for site in (first, later):
        site.wire().send("deal 9 by=button")
        eventually(lambda site=site: site.status()["state"] == "waiting")
    assert spy.ask(TOPIC, "stop")["type"] == "ok"
    eventually(lambda: first.status()["state"] == later.status()["state"] == "ready")
    assert (first.status()["total_cards"], later.status()["total_cards"], warnings(first)) == (2, 0, "")
    assert len(spy.on(f"{TOPIC}/reply")) == 2
    said, hellos = len(spy.on(f"{TOPIC}/availability")), len(spy.on(f"{TOPIC}/cmd"))
    eventually(lambda: len(spy.on(f"{TOPIC}/cmd")) >= hellos + 4)
    assert len(spy.on(f"{TOPIC}/availability")) == said

    later.stop(signal.SIGKILL)  # its will says "offline"
    eventually(lambda: b"offline" in spy.on(f"{TOPIC}/availability"))
    online(spy)
    later.start()
    eventually(lambda: "same name" in warnings(later), 5)
    first.stop()
    eventually(lambda: not warnings(later), 11 + SLACK)
    assert spy.ask(TOPIC, "deal 1")["cards"] == later.status()["total_cards"] == 1


def one_client_id(home):
    broker, _ = home.watch(Mosquitto(home.folder()))
    sites = [home.site(), home.site()]
    for site in sites:
        configure(site, broker, 'client_id = "copied"').start()
    eventually(lambda: all("same mqtt.client_id (copied)" in site.log for site in sites))


def strict_broker(home):
    broker = home.enter_context(Aedes(home.folder(), strict=True))
    spy, site = home.enter_context(Spy(broker)), home.site()
    configure(site, broker).start()
    eventually(lambda: "test message" in warnings(site))
    online(spy)
    time.sleep(6)  # only the heartbeat keeps commands fresh for so long
    assert (spy.ask(TOPIC, "deal 2")["cards"], warnings(site)) == (2, "")


GAPS = {
    "both ways": (gap, "up down"),
    "from the broker": (gap, "down"),
    "on MQTT 3.1.1": (gap, "up down", Aedes),
    "with the least rights": (gap_with_least_rights,),
}
TWINS = {"mosquitto": (twins, Mosquitto), "aedes": (twins, Aedes)}
OTHERS = [short_gap, gap_towards_the_broker, idle, rules_change, one_client_id, strict_broker]
FROZEN = (gap, "daemon")


@pytest.fixture(scope="module")
def passes():
    def run(scenario, *arguments):
        with Home() as home:
            scenario(home, *arguments)

    scenarios, runs = [*GAPS.values(), FROZEN, *TWINS.values(), *((each,) for each in OTHERS)], {}
    Aedes.install()
    with ThreadPoolExecutor(len(scenarios)) as pool:
        for scenario in scenarios:
            runs[scenario] = pool.submit(run, *scenario)
        yield lambda *scenario: runs[scenario].result()


@pytest.mark.parametrize("how", GAPS)
def test_the_link_holds_its_bytes_for_15_s(passes, how):
    passes(*GAPS[how])


def test_a_gap_of_3_s_at_the_worst_moment_loses_no_command(passes):
    passes(short_gap)


def test_the_link_holds_only_what_goes_to_the_broker(passes):
    passes(gap_towards_the_broker)


def test_the_daemon_is_frozen_while_commands_arrive(passes):
    passes(*FROZEN)


def test_an_idle_heartbeat_shows_on_no_topic_and_no_disk(passes):
    passes(idle)


def test_the_access_rules_change_while_it_runs(passes):
    passes(rules_change)


@pytest.mark.parametrize("broker_name", TWINS)
def test_two_launchers_with_one_name_share_a_broker(passes, broker_name):
    passes(*TWINS[broker_name])


def test_two_launchers_were_given_one_client_id(passes):
    passes(one_client_id)


def test_a_broker_takes_only_plain_client_ids_and_hangs_up_on_a_denied_topic(passes):
    passes(strict_broker)
