"""Bridges, access rules, floods and old brokers."""

import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from launcher.client import Launcher, LauncherError
from launcher.commands.doctor.link_checks import broker_login
from launcher.config import load
from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.transports.mqtt.link import own_client_id
from tests.support.mosquitto import Aedes, Mosquitto, Spy
from tests.support.on_mqtt import TOPIC, access_rules, configure, mosquitto_pub, online, reply_for, warnings
from tests.support.relay import Relay
from tests.support.waiting import eventually


def test_a_retained_hit_sits_on_a_bridged_broker(site, broker, tmp_path):
    with Relay(broker) as relay:
        bridge = [
            "connection far",
            f"address 127.0.0.1:{relay.port}",
            "topic launcher/# in 0",
            "restart_timeout 1",
        ]
        with Mosquitto(tmp_path, "allow_anonymous true", *bridge) as near, Spy(near) as spy:
            configure(site, near).start()
            online(spy)
            mosquitto_pub(broker, "-r", "-m", "hit until=cards")
            eventually(lambda: site.log.count("retained command") == 1)
            relay.cut()
            eventually(lambda: site.log.count("retained command") == 2)
            mosquitto_pub(broker, "-m", "deal 1 id=live")
            assert reply_for(spy, "live")["cards"] == site.status()["total_cards"] == 1
            mosquitto_pub(near, "-r", "-m", "stop id=retained")
            assert reply_for(spy, "retained")["type"] == "ok"


def test_a_command_published_with_retain_is_answered_and_only_launching_is_refused(site, broker):
    with Spy(broker) as spy:
        configure(site, broker).start()
        online(spy)
        for _ in range(3):  # the daemon is past what the broker had retained
            spy.ask(TOPIC, "status")
        for request in ("load 83 id=a", "set odds=wild id=b", "deal 2 id=c", "sim press id=d"):
            mosquitto_pub(broker, "-r", "-m", request)
        assert [reply_for(spy, id).get("code") for id in "abcd"] == [None, None, "bad_request", "bad_request"]
        assert "without retain" in reply_for(spy, "c")["message"]
        assert [site.status()[key] for key in ("remaining", "odds", "total_cards")] == [83, "wild", 0]


@pytest.mark.parametrize("allowed", [True, False])
def test_doctor_says_if_home_assistant_cannot_get_the_announcement(site, tmp_path, allowed):
    rules = access_rules(tmp_path, f"readwrite {TOPIC}/#", *["readwrite homeassistant/#"] * allowed)
    with Mosquitto(tmp_path, *rules) as broker, Spy(broker) as spy:
        configure(site, broker, 'username = "den"').start()
        online(spy)
        finding = broker_login(load(site.config), daemon_runs=True)
        assert (finding.status, "homeassistant/device/" in finding.message) == ("ok", not allowed)


def test_a_broker_with_only_mqtt_3_1_1(site, tmp_path):
    with Aedes(tmp_path) as broker, Spy(broker) as spy:
        mosquitto_pub(broker, "-r", "-m", "deal 3")
        configure(site, broker).start()
        online(spy)
        assert spy.ask(TOPIC, "deal 2")["cards"] == site.status()["total_cards"] == 2
        assert warnings(site) == ""
        assert "MQTT 3.1.1 is connected" in site.log
        assert [line for line in site.log.splitlines() if "WARNING" in line and "retained" not in line] == []
        finding = broker_login(load(site.config), daemon_runs=True)
        assert (finding.status, "only MQTT 3.1.1" in finding.message) == ("ok", True)
        site.stop(signal.SIGKILL)
        eventually(lambda: spy.on(f"{TOPIC}/availability")[-1] == b"offline")


def test_mosquitto_takes_only_2048_bytes(site, tmp_path):
    with Mosquitto(tmp_path, "allow_anonymous true", "max_packet_size 2048") as broker, Spy(broker) as spy:
        configure(site, broker).start()
        online(spy)
        assert spy.ask(TOPIC, "deal 2")["cards"] == 2
        assert re.search("2048 bytes, so homeassistant/device/.* is left out", warnings(site))
        finding = broker_login(load(site.config), daemon_runs=True)
        assert ("max_packet_size" in finding.message, "access rules" in finding.message) == (True, False)
        assert spy.on(f"{TOPIC}/availability") == [b"online"]


@pytest.mark.parametrize("lacks", [["retain_available false"], ["retain_available false", "max_qos 0"]])
def test_a_broker_keeps_no_retained_messages(site, tmp_path, lacks):
    with Mosquitto(tmp_path, "allow_anonymous true", *lacks) as broker:
        configure(site, broker).start()
        with Launcher.connect(f"mqtt://{broker.address}/{TOPIC}", timeout=15) as launcher:
            assert launcher.deal(2).cards == 2
        assert ("keeps no retained messages" in warnings(site), "password" in site.log) == (True, False)
        assert broker_login(load(site.config), daemon_runs=True).status == "ok"
        with Spy(broker) as late:
            online(late)
            assert late.bodies(f"{TOPIC}/state")[-1]["total_cards"] == 2
            site.stop(signal.SIGKILL)
            eventually(lambda: late.on(f"{TOPIC}/availability")[-1] == b"offline")


def test_an_old_broker_just_hangs_up_on_mqtt_5(site):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(15)
        site.configure(f'[mqtt]\nhost = "127.0.0.1"\nport = {server.getsockname()[1]}').start()
        versions = []
        for _ in range(4):
            with server.accept()[0] as link:
                versions.append(link.recv(999).partition(b"MQTT")[2][0])
    assert versions == [5, 5, 4, 5]


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        (["readwrite other/#"], "won't let us write"),
        (["write #"], "did not hand back"),
        (["readwrite #", f"deny {TOPIC}/cmd"], "did not hand back"),
    ],
    ids=["all", "reading", "commands"],
)
def test_the_access_rules_deny_our_topics(site, tmp_path, rules, cause):
    with Mosquitto(tmp_path, *access_rules(tmp_path, *rules)) as broker:
        configure(site, broker, 'username = "den"').start()
        doctor = site.spawn("doctor", "--sim", "--json", stdout=subprocess.PIPE)
        eventually(lambda: cause in warnings(site), 10)
        assert "access rules" in warnings(site)
        assert "did not come back" in doctor.communicate(timeout=30)[0]
        assert doctor.returncode == 1


def test_the_access_rules_deny_only_replies(site, tmp_path):
    rules = access_rules(tmp_path, "readwrite #", f"deny {TOPIC}/reply")
    with Mosquitto(tmp_path, *rules) as broker, Spy(broker) as spy:
        configure(site, broker, 'username = "den"').start()
        online(spy)
        mosquitto_pub(broker, "-m", "status")
        eventually(lambda: f"won't let us write {TOPIC}/reply." in warnings(site))


def test_doctor_logs_in_as_the_daemon_does_and_leaves_it_alone(site, tmp_path):
    with Mosquitto(tmp_path, "allow_anonymous true", "clientid_prefixes own") as broker:
        assert broker_login(load(configure(site, broker).config)).status == "fail"
        assert broker_login(load(configure(site, broker, 'client_id = "own1"').config)).status == "ok"
    with Mosquitto(tmp_path) as broker, Spy(broker) as spy:
        configure(site, broker, 'client_id = "own1"').start()
        online(spy)
        assert "a test message came back" in site.cli("doctor", "--sim").stdout.replace("\n", " ")
        assert spy.ask(TOPIC, "status")["warnings"] == []
        assert (b"offline" in spy.on(f"{TOPIC}/availability"), len(spy.on(f"{TOPIC}/reply"))) == (False, 1)


def test_the_client_id_is_plain_lasting_and_each_launchers_own(tmp_path):
    def id_of(folder, name):
        (tmp_path / "config.toml").write_text(f'name = "{name}"\nsocket = "/run/{folder}/l.sock"')
        return own_client_id(load(tmp_path / "config.toml"))

    ids = [id_of("a", "den"), id_of("b", "den"), id_of("a", "Küche"), id_of("a", "den")]
    assert all(re.fullmatch("[A-Za-z0-9]{1,23}", each) for each in ids)
    assert (len(set(ids)), ids[0]) == (3, ids[3])


def test_a_restart_is_no_twin_even_while_the_old_connection_hangs(site, broker):
    with Relay(broker) as relay, Spy(broker) as spy:
        configure(site, relay).start()
        online(spy)
        relay.up.clear()
        site.stop(signal.SIGKILL)
        configure(site, broker).start()
        eventually(lambda: spy.bodies(f"{TOPIC}/state")[-1]["boot_id"] == site.status()["boot_id"])
        relay.release()
        assert (spy.ask(TOPIC, "deal 1")["cards"], warnings(site)) == (1, "")
        online(spy)


def test_5000_requests_stand_before_a_stop(site, broker):
    with Relay(broker) as relay, Spy(broker, [(f"{TOPIC}/{t}", 0) for t in ("availability", "reply")]) as spy:
        world = site.on_outside_pins(f'name = "den"\n[mqtt]\nhost = "127.0.0.1"\nport = {relay.port}')
        site.start()
        online(spy)
        caller = site.wire()
        caller.send({"cmd": "deal", "count": 112})
        eventually(lambda: world.cards_out)
        relay.down.clear()  # so that they arrive all at once
        mosquitto_pub(
            broker, "-l", input=b"status\n" * 900 + b"deal 5\n" + b"status\n" * 4100 + b"stop id=s\n"
        )
        released = time.monotonic()
        relay.release()
        assert caller.reply()["code"] == "stopped"
        assert reply_for(spy, "s")["type"] == "ok"
        spy.publish(f"{TOPIC}/cmd", "help id=last")
        reply_for(spy, "last")
        replies = [reply.get("id") for reply in spy.bodies(f"{TOPIC}/reply")]
    assert replies.index("s") < 2500  # it did not wait its turn; benchmarks.flood times it
    assert not world.started_since(
        world.first(MotorState.BRAKE, after=released)
    )  # nor did the deal run after it


def test_a_flood_the_clients_deal_and_a_stop_arrive_together(site, broker):
    with Relay(broker) as relay, Relay(broker) as own, Spy(broker) as spy, ThreadPoolExecutor() as pool:
        configure(site, relay).start()
        online(spy)
        with Launcher.connect(f"mqtt://127.0.0.1:{own.port}/{TOPIC}", timeout=15) as launcher:
            own.down.clear()  # the client asks for the status before it deals
            spy.ask(TOPIC, "status")  # so the spy has heard the reply to the client's connecting
            asked = len(spy.on(f"{TOPIC}/reply"))
            deal = pool.submit(launcher.deal, 5, id="mine")
            eventually(lambda: spy.on(f"{TOPIC}/reply")[asked:])
            relay.down.clear()
            mosquitto_pub(broker, "-l", input=b"status\n" * 30)
            own.release()
            eventually(lambda: any(b"mine" in command for command in spy.on(f"{TOPIC}/cmd")))
            spy.publish(f"{TOPIC}/cmd", "stop")
            relay.release()
            assert deal.exception(30).code == "stopped"
            with pytest.raises(LauncherError, match="stopped"):
                launcher.deal(5, id="mine")
    assert site.status()["total_cards"] == 0


def test_a_200_mb_payload(site, broker, tmp_path):
    with (tmp_path / "huge").open("wb") as file:
        file.truncate(200 * 10**6)
    with Spy(broker, f"{TOPIC}/availability") as spy:
        configure(site, broker).start()
        online(spy)
    with Spy(broker, f"{TOPIC}/reply") as spy:
        mosquitto_pub(broker, "-q", "1", "-f", tmp_path / "huge")
        assert spy.ask(TOPIC, "deal 1")["cards"] == 1
        assert spy.ask(TOPIC, b"x" * (2 * 2**20 - 100))["code"] == "bad_request"
    peak = re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{site.daemon.pid}/status").read_text())
    assert int(peak[1]) < 100 * 1024
