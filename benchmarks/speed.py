"""How soon the motor starts and brakes, in real time."""

import json
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from random import Random

from benchmarks.contenders import CACHE, Floor, MqttIo, Ours
from launcher.daemon.core.pin_changes import MotorState
from launcher.sim.mechanism import Mechanism
from launcher.sim.trajectory import Trajectory
from tests.support.mosquitto import Spy
from tests.support.waiting import eventually


def side_by_side(broker, rounds):
    """Return samples of request to pin, and of edge to brake, by name. Each round has every trial, shuffled."""
    starts, brakes, rng = defaultdict(list), defaultdict(list), Random(1)
    with ExitStack() as stack:
        ours, floor, theirs = (stack.enter_context(kind(broker)) for kind in (Ours, Floor, MqttIo))
        for contender in (ours, floor, theirs):
            contender.start()
        for n in range(rounds):
            trials = [(each.name, each, None) for each in (ours, floor, theirs)]
            for name, contender, request in rng.sample([*trials, ("with id", ours, f"deal 1 id={n}")], 4):
                start, brake = contender.launch(request)
                starts[name].append(start)
                brakes[contender.name].append(brake)
    return starts, brakes


def under_load(broker, transport, launches):
    """Return samples of edge to brake, how many launches were inexact and how many misreported, and the load's rate."""
    with Ours(broker) as ours:
        ours.env["LD_PRELOAD"] = str(CACHE / "slow_disk.so")
        ours.start()
        ours.site.wire().write("status\n" * 2000)  # and, like the serial line, it is never read
        line, world, rng = ours.site.wire(), ours.world, Random(2)
        line.ask("set events=off")
        where = str(broker.port if transport == "MQTT" else ours.site.socket)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        brakes, inexact, misreported = [], 0, 0
        with subprocess.Popen([sys.executable, "-m", "benchmarks.status_stream", where], **pipes) as stream:
            time.sleep(1)
            for n in range(launches):
                ours.forget()
                count, before, sent = rng.randint(1, 3), world.cards_out, time.monotonic()
                reply = line.ask({"cmd": "deal", "count": count} | ({} if n % 50 else {"id": n}))
                out = world.cards_out - before
                assert n % 50 or world.first(MotorState.FORWARD, after=sent) > sent + 0.5, (
                    "the disk is not slow"
                )
                inexact += out != count
                misreported += out != reply["cards"] and "uncertain" not in reply
                if out >= count:
                    brakes.append(ours.edge_to_brake(count))
            rate = int(stream.communicate()[0])
    return brakes, inexact, misreported, rate


def deal_seven(broker, speed, deals):
    """Return samples of the time to the last card as a share of the least possible, and from there to the reply."""
    mechanism = Mechanism(speed, spread=0, chatter=0)
    full_power = Trajectory(mechanism, MotorState.FORWARD, cells=1, velocity=0)
    shares, replies, heard = [], [], {}
    with Ours(broker, mechanism) as ours, Spy(broker, "launcher/launcher/reply") as spy:
        ours.start()
        spy.client.on_message = lambda _c, _d, m: heard.setdefault(
            json.loads(m.payload).get("id"), time.monotonic()
        )
        for n in map(str, range(deals)):
            time.sleep(0.02)
            ours.forget()
            before, distance = ours.world.cards_out, ours.world.do(lambda sim: sim.roller.distance_to(7))
            sent = ours.send(f"deal 7 id={n}")
            eventually(lambda n=n: n in heard)
            assert ours.world.cards_out == before + 7
            out = ours.card_left(7)
            shares.append((out - sent) / full_power.time_to(distance))
            replies.append(heard[n] - out)
    return shares, replies
