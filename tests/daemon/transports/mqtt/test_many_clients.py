"""Many clients on one broker, and a name that the locale can't spell."""

import signal
import subprocess

from launcher.client import Launcher
from tests.support.mosquitto import Mosquitto, Spy
from tests.support.on_mqtt import TOPIC, configure, mosquitto_pub, online, reply_for
from tests.support.waiting import eventually


def test_1200_jobs_with_ids_wait_and_a_stop_overtakes_them(site, tmp_path):
    jobs = "".join(f"deal 1 id=j{n}\n" for n in range(1200))
    with (
        Mosquitto(tmp_path, "allow_anonymous true", "max_queued_messages 0") as broker,
        Spy(broker, f"{TOPIC}/#") as spy,
    ):
        configure(site, broker).start()
        online(spy)
        assert spy.ask(TOPIC, "deal 2 id=ran")["cards"] == 2
        site.daemon.send_signal(signal.SIGSTOP)  # so that all of them wait
        mosquitto_pub(broker, "-l", input=f"{jobs}stop\n", text=True)
        eventually(lambda: b"stop" in spy.on(f"{TOPIC}/cmd"))
        site.daemon.send_signal(signal.SIGCONT)
        reply_for(spy, "j1199")
        stopped = [reply["id"] for reply in spy.bodies(f"{TOPIC}/reply") if reply.get("code") == "stopped"]
        assert len(stopped) > 1100
        for _ in ("before a restart", "and after it"):
            wire, cards = site.wire(), site.status()["total_cards"]
            assert "replayed=true" in wire.ask("deal 2 id=ran")
            assert all("code=stopped" in wire.ask(f"deal 1 id={id}") for id in stopped[::50])
            assert site.status()["total_cards"] == cards
            site.stop()
            site.start()


def test_one_client_sends_set_events_off(site, broker):
    def names_of_a_deal(id):
        spy.ask(TOPIC, f"deal 1 id={id}")
        names = {event["name"] for event in spy.bodies(f"{TOPIC}/event")}
        spy.messages.clear()
        return names

    with Spy(broker) as spy:
        configure(site, broker).start()
        online(spy)
        assert spy.ask(TOPIC, "set events=off")["events"] == "on"
        assert "launched" in names_of_a_deal("a")

        spy.ask(TOPIC, "set events=pins id=scope-1")
        with Launcher.connect(f"mqtt://127.0.0.1:{broker.port}/{TOPIC}") as newcomer:
            newcomer.events()  # it asks for events=on
        spy.ask(TOPIC, "set events=off volume=40")
        assert {"pin", "launched"} <= names_of_a_deal("b")
        spy.ask(TOPIC, "set events=on id=scope-2")
        spy.messages.clear()
        assert "pin" not in names_of_a_deal("c")


def test_an_iso_8859_1_locale_and_a_curly_apostrophe_in_the_config(site, broker, tmp_path):
    subprocess.run(["localedef", "-i", "C", "-f", "ISO-8859-1", tmp_path / "latin"], check=True)
    site.env |= {"LOCPATH": str(tmp_path), "LC_ALL": "latin", "PYTHONUTF8": "0"}
    sams = "Sam\u2019s"
    site.config.write_bytes(
        f'name = "{sams} launcher"\nstate_dir = "{sams}"\nsocket = "l.sock"\nsound.pack = "{sams} sounds"\n'
        f'serial.port = "{sams} port"\n[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}'.encode()
    )
    with Spy(broker) as spy:
        site.start()
        eventually(lambda: spy.on(f"launcher/{sams} launcher/availability"))
        assert "durable" not in spy.ask(f"launcher/{sams} launcher", "deal 1 id=a")
    printed = {}
    for verb in ("check", "doctor --sim", "history"):
        command = site.spawn(
            *verb.split(), stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="latin-1"
        )
        printed[verb], errors = command.communicate(timeout=60)
        assert errors == ""
    assert r"Sam\u2019s launcher" in printed["check"]  # so the locale is in force
    assert "id=a" in printed["history"]
    assert (site.folder / sams).is_dir()
