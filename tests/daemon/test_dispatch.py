"""From a request to its handler, between the motor's own deadlines."""

from typing import get_args

from launcher.daemon.core.pin_changes import MotorState
from launcher.daemon.exchange import DirectChannel
from launcher.protocol.parse import VERBS
from launcher.protocol.requests import EventLevel, Request
from launcher.testing import Rig
from tests.support.wire import Wire


def test_every_request_can_be_spelt():
    assert {syntax.request for syntax in VERBS.values()} == set(get_args(Request))


def test_a_refused_set_does_not_mute_the_line(launcher_daemon):
    with Wire.to_socket(launcher_daemon.socket_url) as wire:
        assert "code=bad_request" in wire.ask("set events=off odds=nope")
        wire.ask("load 5")
        wire.ask("status")
        assert "event name=hopper remaining=5" in wire.heard


def test_a_load_during_a_launch_loses_only_the_cards_that_leave_after_it(launcher_rig):
    launcher_rig.send("deal 7")
    launcher_rig.wait_until(lambda: any(event.get("n") == 3 for event in launcher_rig.events))
    launcher_rig.ask("load 30")
    launcher_rig.settle()
    assert (launcher_rig.cards_out, launcher_rig.ask("status")["remaining"]) == (7, 26)


def test_a_row_of_requests_on_a_slow_computer_does_not_hold_up_the_brake():
    def power_lasts(flooded):
        rig = Rig({"sim": {"speed": 5}}, seed=1)
        slow = DirectChannel(rig._exchange, lambda _: rig._sim.advance(rig.now + 0.0005))  # for each reply
        slow.events = EventLevel.OFF
        rig.send("deal 1")
        rig.wait(0.02)
        slow.inbox.extend([b"status"] * 1000 * flooded)
        rig.settle()
        return next(at for at, motor in rig._sim.history if motor is MotorState.BRAKE)

    assert power_lasts(flooded=True) - power_lasts(flooded=False) < 0.0012
