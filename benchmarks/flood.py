"""How long the motor runs on when 5,000 requests stand before a `stop` on MQTT."""

import tempfile
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from launcher.daemon.core.pin_changes import MotorState
from tests.support.mosquitto import Mosquitto, Spy
from tests.support.on_mqtt import TOPIC, mosquitto_pub, online
from tests.support.process import Site
from tests.support.relay import Relay
from tests.support.waiting import eventually

FLOOD = b"status\n" * 5000 + b"stop\n"


def stop_times(rounds=10):
    """A relay holds the requests back until all are sent, so that the sender's own speed does not count."""
    with (
        tempfile.TemporaryDirectory(prefix="launcher-") as folder,
        Mosquitto(Path(folder)) as broker,
        Relay(broker) as relay,
        Spy(broker, f"{TOPIC}/availability") as spy,
        closing(Site(Path(folder))) as site,
    ):
        world = site.on_outside_pins(f'name = "den"\nmqtt = {{ host = "127.0.0.1", port = {relay.port} }}')
        site.start()
        online(spy)
        for _ in range(rounds):
            world.do(lambda sim: sim.roller.refill(200))
            caller = site.wire()
            caller.send("deal 112")
            relay.down.clear()
            mosquitto_pub(broker, "-l", input=FLOOD)
            released = time.monotonic()
            relay.release()
            caller.reply()
            yield eventually(lambda at=released: world.first(MotorState.BRAKE, after=at)) - released
            time.sleep(1)  # for the requests that still wait


if __name__ == "__main__":
    times = list(stop_times())
    print(f"Off after {median(times) * 1000:.0f} ms (median), at worst {max(times) * 1000:.0f} ms")
