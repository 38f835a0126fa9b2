"""MQTT through a real mosquitto."""

import json
import signal
import socket
import subprocess
import sys
import time

import pytest
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from launcher.client import Launcher, Unreachable
from tests.support.mosquitto import Mosquitto, Spy
from tests.support.on_mqtt import TOPIC, configure, mosquitto_pub, online, reply_for
from tests.support.waiting import eventually
from tests.support.wire import Wire


@pytest.fixture
def spy(site, broker):
    with Spy(broker) as spy:
        configure(site, broker).start()
        online(spy)
        yield spy


def test_both_forms_get_json_replies_with_events_and_retained_state(site, broker, spy):
    assert spy.ask(TOPIC, "deal 2 id=a\n") == {
        "type": "ok",
        "id": "a",
        "cmd": "deal",
        "cards": 2,
        "wanted": 2,
    }
    assert spy.ask(TOPIC, '{\n "cmd": "load",\n "count": 9\n}')["remaining"] == 9
    launched = {"type": "event", "name": "launched", "id": "a", "source": "mqtt", "cards": 2, "wanted": 2}
    assert launched | {"blanks": 0} in spy.bodies(f"{TOPIC}/event")
    assert site.wire().ask("deal 2 id=a").endswith("replayed=true")
    eventually(lambda: spy.bodies(f"{TOPIC}/state")[-1]["remaining"] == 9)
    with Spy(broker, f"{TOPIC}/#") as late:
        eventually(lambda: len(late.messages) == 2)
        assert late.bodies(f"{TOPIC}/state")[0].keys() == site.status().keys() - {"type", "cmd"}
        assert late.on(f"{TOPIC}/availability") == [b"online"]


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_availability_goes_offline(site, spy, how):
    spy.publish(f"{TOPIC}/cmd", "deal 100")
    eventually(lambda: spy.on(f"{TOPIC}/event"))
    site.stop(how)
    eventually(lambda: spy.on(f"{TOPIC}/availability")[-1] == b"offline")
    assert [reply["code"] for reply in spy.bodies(f"{TOPIC}/reply")] == ["interrupted"] * (
        how == signal.SIGTERM
    )


def test_bad_payloads_are_refused_and_launch_nothing(site, spy):
    for payload in (b"hit" + b" " * 2**20, b"hit" + b"\n" * 600 + b"x", b"\xff", b"hit\nhit"):
        assert spy.ask(TOPIC, payload)["code"] == "bad_request", payload[:20]
    assert spy.on(f"{TOPIC}/event") == []


def test_a_retained_or_stored_hit_never_launches(site, broker):
    # A session under the daemon's own client id, for which the broker keeps what is sent meanwhile.
    keeper = Client(CallbackAPIVersion.VERSION2, "den1", clean_session=False)
    keeper.on_subscribe = lambda client, *_: client.disconnect()
    keeper.connect("127.0.0.1", broker.port)
    keeper.subscribe(f"{TOPIC}/cmd", qos=1)
    keeper.loop_forever()
    with Spy(broker) as spy:
        spy.publish(f"{TOPIC}/cmd", "deal 3", retain=True)
        for _ in range(2):
            configure(site, broker, 'client_id = "den1"').start()
            online(spy)
            spy.publish(f"{TOPIC}/cmd", "deal 1 id=marker")
            eventually(lambda: any(reply.get("id") == "marker" for reply in spy.bodies(f"{TOPIC}/reply")))
            assert site.status()["total_cards"] == 1
            site.stop()
            eventually(lambda: spy.on(f"{TOPIC}/availability")[-1] == b"offline")
            spy.messages.clear()
    assert site.log.count("retained command") == 2


def test_the_broker_is_down_at_start_and_restarts_later(site, tmp_path):
    broker = Mosquitto(tmp_path)
    with Wire.pty() as pty:
        configure(site, broker, f'[serial]\nport = "{pty.device}"\n[odds]\nweights = {{ 1 = 1 }}').start()
        for round_ in range(2):
            eventually(lambda: "MQTT broker" in "".join(site.status()["warnings"]))
            assert pty.ask("hit") == "ok cmd=hit cards=1 wanted=1 presses=1"
            pty.ask("sim press")
            eventually(lambda: site.status()["total_cards"] == 3 * round_ + 2)  # noqa: B023
            with broker, Spy(broker) as spy:
                online(spy, seconds=5 + 3)
                assert spy.bodies(f"{TOPIC}/state")[-1]["warnings"] == []
                assert spy.ask(TOPIC, "hit")["cards"] == 1


def test_a_flood_of_commands_is_answered_in_full_and_stop_still_works(site, spy):
    spy.publish(f"{TOPIC}/cmd", "deal 112 id=big")
    for n in range(900):
        spy.client.publish(f"{TOPIC}/cmd", f"status id={n}")
    spy.publish(f"{TOPIC}/cmd", "stop")
    eventually(lambda: len(spy.on(f"{TOPIC}/reply")) == 902)
    assert [reply["code"] for reply in spy.bodies(f"{TOPIC}/reply") if reply.get("id") == "big"] == [
        "stopped"
    ]


def test_a_response_topic_below_reply_gets_the_reply_too(site, broker, spy):
    def ask(request, topic, *data):
        correlation = ["-D", "publish", "correlation-data", *data] if data else []
        mosquitto_pub(
            broker, "-V", "5", "-m", request, "-D", "publish", "response-topic", topic, *correlation
        )

    sub = ["mosquitto_sub", "-V", "5", "-p", str(broker.port), "-h", "127.0.0.1", "--retain-as-published"]
    topics = ["-t", f"{TOPIC}/reply/+", "-t", f"{TOPIC}/availability", "-C", "4", "-W", "30"]
    with subprocess.Popen([*sub, *topics, "-F", "%t %r %D"], stdout=subprocess.PIPE, text=True) as heard:
        heard.stdout.readline()  # it has subscribed
        ask("deal 1 by=button id=a", f"{TOPIC}/reply/ann", "first")
        for other in (
            f"{TOPIC}/cmd",
            f"{TOPIC}/reply",
            f"{TOPIC}/replyx/a",
            "den",
            f"{TOPIC}/reply" + "/" * 150,
        ):
            ask("status", other, "other")
        ask("fly", f"{TOPIC}/reply/ben")
        ask("stop", f"{TOPIC}/reply/cy", "third")
        lines = sorted(line.strip().removeprefix(f"{TOPIC}/reply/") for line in heard.stdout)
    assert lines == ["ann 0 first", "ben 0", "cy 0 third"]
    eventually(lambda: len(spy.on(f"{TOPIC}/reply")) == 8 and spy.on(f"{TOPIC}/reply/ann"))
    assert spy.bodies(f"{TOPIC}/reply/ann") == [reply_for(spy, "a")]
    assert [topic for topic, body, _ in spy.messages if b'"cmd": "status"' in body] == [f"{TOPIC}/reply"] * 5


def test_the_topic_can_be_replaced(site, broker):
    configure(site, broker, 'topic = "games/uno/"').start()
    with Launcher.connect(f"mqtt://{broker.address}/games/uno") as launcher:
        assert launcher.deal(1).cards == 1


@pytest.fixture
def locked(tmp_path):
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "kim", "p@ss wörd"], check=True)
    with Mosquitto(tmp_path, f"password_file {tmp_path}/users") as broker:
        yield broker


def test_a_password_from_a_file(site, locked):
    (site.folder / "secret").write_bytes("\ufeffp@ss wörd\r\n".encode())
    configure(site, locked, 'username = "kim"\npassword_file = "secret"').start()
    with Launcher.connect(f"mqtt://kim:p%40ss%20w%C3%B6rd@{locked.address}/{TOPIC}") as launcher:
        assert launcher.deal(1).cards == 1
    with pytest.raises(Unreachable, match="refused the login") as refusal:
        Launcher.connect(f"mqtt://kim:hunter2@{locked.address}/{TOPIC}")
    assert "hunter2" not in str(refusal.value)


def test_the_password_file_cannot_be_read(site, locked):
    configure(site, locked, 'username = "kim"\npassword_file = "secret"').start()
    eventually(lambda: "mqtt.password_file" in "".join(site.status()["warnings"]))
    assert site.wire().ask("deal 1").startswith("ok")
    (site.folder / "secret").write_text("p@ss wörd")
    eventually(lambda: "is connected" in site.log and not site.status()["warnings"])


def test_the_broker_refuses_the_password(site, locked):
    configure(site, locked, 'username = "kim"\npassword = "hunter2"').start()
    eventually(lambda: "refused the login" in "".join(site.status()["warnings"]))
    assert site.wire().ask("deal 1").startswith("ok")
    time.sleep(3.2)  # two more tries
    assert site.log.count("MQTT") == 1
    assert "hunter2" not in site.log + json.dumps(site.status())


def test_tls_checks_the_certificate(site, tmp_path):
    key, cert = tmp_path / "key.pem", tmp_path / "cert.pem"
    make = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=broker"
    )
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", cert]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    with Mosquitto(tmp_path, "allow_anonymous true", f"certfile {cert}", f"keyfile {key}") as broker:
        configure(site, broker, "tls = true").start()
        eventually(lambda: "certificate" in "".join(site.status()["warnings"]))
        site.stop()
        configure(site, broker, f'tls = true\nca_file = "{cert}"').start()
        with Launcher.connect(f"mqtts://{broker.address}/{TOPIC}?ca_file={cert}") as launcher:
            assert launcher.deal(2).cards == 2
        with pytest.raises(Unreachable, match="certificate"):
            Launcher.connect(f"mqtts://{broker.address}/{TOPIC}")


@pytest.mark.parametrize(
    "answer",
    [b"", b"HTTP/1.1 400 Bad Request\r\n\r\n" + b"x" * 200, b"\x20\x02\x00\xfe", b"\x30\x00"],
    ids=len,
)
def test_the_port_belongs_to_something_that_is_no_broker(site, answer):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(15)
        site.configure(f'[mqtt]\nhost = "127.0.0.1"\nport = {server.getsockname()[1]}').start()
        with server.accept()[0] as link:
            assert site.wire().ask("deal 1").startswith("ok")
            link.sendall(answer)
        server.accept()[0].close()  # it tries again
        assert "MQTT broker" in "".join(site.status()["warnings"])


# Linux would let the daemon's socket grow to 4 MB, which takes very many events to fill.
WITH_A_SMALL_SOCKET = """
import socket
connect = socket.create_connection
def small(*arguments, **options):
    link = connect(*arguments, **options)
    link.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 2**15)
    return link
socket.create_connection = small
import launcher.__main__
"""


def test_a_frozen_broker_slows_nothing_and_gets_what_is_new_when_it_thaws(site, broker):
    site.command = [sys.executable, "-c", WITH_A_SMALL_SOCKET]
    with Spy(broker, f"{TOPIC}/availability") as spy:
        configure(site, broker, "[odds]\nweights = { 0 = 1 }").start()
        online(spy)
    wire = site.wire()
    wire.ask("set events=off")
    broker.signal(signal.SIGSTOP)
    for _ in range(200):  # more events than the sockets hold
        wire.ask("hit 20")
    assert wire.ask("deal 2") == "ok cmd=deal cards=2 wanted=2"
    broker.signal(signal.SIGCONT)
    with Spy(broker, f"{TOPIC}/state") as spy:
        eventually(lambda: any(state["total_cards"] == 2 for state in spy.bodies(f"{TOPIC}/state")))


def test_the_broker_is_pinged_also_while_the_motor_runs(site):
    hasty = "from launcher.daemon.transports.mqtt import link; link.KEEPALIVE = 1; import launcher.__main__"
    site.command = [sys.executable, "-c", hasty]
    with socket.create_server(("127.0.0.1", 0)) as server:
        site.configure(f'sim.speed = 3\n[mqtt]\nhost = "127.0.0.1"\nport = {server.getsockname()[1]}').start()
        with server.accept()[0] as link:
            link.settimeout(15)
            site.wire().send("deal 112")
            link.sendall(b"\x20\x03\x00\x00\x00")  # CONNACK
            assert any(data.endswith(b"\xc0\x00") for data in iter(lambda: link.recv(999), b""))  # PINGREQ
            assert site.status()["state"] == "launching"
