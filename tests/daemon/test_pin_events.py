"""`set events=pins`."""

from itertools import pairwise

import pytest

from launcher.daemon.exchange import DirectChannel
from launcher.protocol.events import PinChanged
from tests.support.mosquitto import Spy
from tests.support.waiting import eventually
from tests.support.wire import Wire


def changes(rig, pin):
    return [(event["at"], event["value"]) for event in rig.events if event.get("pin") == pin]


def test_every_pin_is_reported_with_its_time(launcher_rig):
    rig = launcher_rig
    assert rig.ask("set events=pins")["events"] == "pins"
    rig.fix_odds(3)
    rig.press(hold=0.1)
    rig.open_lid()
    assert changes(rig, "button") == [(0, True), (0.1, False)]
    assert [value for _, value in changes(rig, "lid")] == [True]
    assert changes(rig, "motor") == [(pytest.approx(at, abs=1e-6), motor) for at, motor in rig.motor_history]
    assert sum(before and not after for (_, before), (_, after) in pairwise(changes(rig, "beam"))) >= 3


def test_a_storm_is_thinned_and_ends_on_the_true_level(launcher_rig):
    rig = launcher_rig
    rig.ask("set events=pins")
    rig.toggle_beam(hz=1000)
    rig.wait(2)
    rig.toggle_beam(hz=0)
    rig.hand_in_beam()
    seen = changes(rig, "beam")
    assert 200 <= len(seen) <= 21 + 100 * rig.now
    assert seen[-1][1] is True
    assert sum(1 + event.get("skipped", 0) for event in rig.events if event["name"] == "pin") > 1900
    assert rig.ask("status")["active"] == ["beam"]
    rig.wait(5)
    assert changes(rig, "beam") == seen


def test_a_line_that_fell_behind_gets_only_the_newest(launcher_rig):
    class Slow(DirectChannel):
        backed_up = True

    heard, dispatcher = [], launcher_rig._dispatcher
    line = Slow(dispatcher.exchange, heard.append)
    line.inbox.append(b"set events=pins")
    dispatcher.tick()
    for present in (True, False) * 10 + (True,):
        launcher_rig.hand_in_beam(present)
    line.backed_up = False
    launcher_rig.wait(1)
    assert [(each.pin, each.value) for each in heard if isinstance(each, PinChanged)] == [("beam", True)]


def test_a_line_that_no_longer_asks_is_forgotten(launcher_daemon):
    served = launcher_daemon._dispatcher._pin_events.throttles
    with Wire.to_socket(launcher_daemon.socket_url) as wire:
        for level, lines in (("pins", 1), ("pins", 1), ("on", 0), ("pins", 1)):
            wire.ask(f"set events={level}")
            assert len(served) == lines
    eventually(lambda: not launcher_daemon._do(lambda: len(served)))


def test_only_the_line_that_asked_gets_them(launcher_daemon):
    with (
        Wire.to_device(launcher_daemon.serial_url) as asking,
        Wire.to_socket(launcher_daemon.socket_url) as other,
    ):
        asking.ask("set events=pins")
        other.ask("deal 1")
        asking.ask("status")
    assert any(line.startswith("event name=pin pin=motor value=forward at=") for line in asking.heard)
    assert not any("name=pin" in line for line in other.heard)


def test_on_mqtt_the_retained_state_follows_a_claim_and_a_restart_ends_it(site, broker):
    topic = "launcher/launcher"
    site.configure(f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}')
    with Spy(broker, "launcher/#") as spy:
        site.start()
        eventually(lambda: spy.on(f"{topic}/availability"))
        spy.ask(topic, "set events=pins")
        spy.ask(topic, "claim 300")
        eventually(lambda: spy.bodies(f"{topic}/state")[-1]["claimed"])
        spy.ask(topic, "sim press")
        assert [event["name"] for event in spy.bodies(f"{topic}/event")] == ["pin", "press", "pin", "release"]
        spy.ask(topic, "claim 1")
        eventually(lambda: not spy.bodies(f"{topic}/state")[-1]["claimed"])
        spy.ask(topic, "claim 300")
    site.stop()
    site.start()
    assert not site.status()["claimed"]
