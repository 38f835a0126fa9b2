"""The rules for late commands, floods and twins, with no broker and no clock."""

import socket
from collections import deque

import pytest
from hypothesis import given
from hypothesis import strategies as st
from paho.mqtt.client import CallbackAPIVersion, Client, MQTTv5, MQTTv311

from launcher.daemon.transports.mqtt.flood import take_payloads
from launcher.daemon.transports.mqtt.late_commands import MAX_WAITING, PERIOD, SILENCE, Command, CommandQueue
from launcher.daemon.transports.mqtt.twins import Hello, TwinCheck, read_hello
from launcher.protocol.parse import parse


def served(*commands, age=0):
    queue, requests = CommandQueue(1, lambda: 500), []
    for command in commands:
        queue.add(Command(command, 100))
    while queue.urgent or queue.waiting:
        requests.append(queue.take(100 + age)[0])
    return [request for request in requests if request]


def test_silence_is_noticed_within_10_s():
    assert PERIOD + SILENCE < 10


def test_a_nearly_late_job_gets_only_the_time_that_is_left():
    ours, earlier, later, too_far = served(
        b"hit", b"hit expires=500.1", b"hit expires=530", b"hit expires=900", age=5.5
    )
    assert ours.expires == later.expires == pytest.approx(500.3)
    assert (earlier.expires, too_far.expires) == (500.1, 900)


def test_only_what_could_launch_is_ever_too_late():
    commands = b"hit", b"deal 1", b"stop", b"status"
    assert [getattr(each, "expires", None) for each in served(*commands, age=4.7)] == [None] * 4
    assert [getattr(each, "expires", None) for each in served(*commands, age=5.9)] == [0, 0, None, None]


def test_a_stop_keeps_its_place_in_a_short_queue():
    assert [each.verb for each in served(b"deal 1", b"stop", b"hit")] == ["deal", "stop", "hit"]


@given(st.sampled_from([b"stop", b"\0STOP\0", b"stx\bop", b'{"cmd": "\\u0073top"}']), st.integers(20, 1500))
def test_a_stop_overtakes_a_flood_and_nothing_from_before_it_launches(stop, flood):
    first, deal, *statuses, by_name, hit = served(b"deal 1", *[b"status"] * flood, b"hit id=a", stop)
    assert (first.verb, deal.answer.error.code, len(statuses)) == (
        "stop",
        "stopped",
        min(flood, MAX_WAITING - 1),
    )
    assert (by_name.verb, by_name.job, hit.id) == ("stop", "a", "a")


def test_a_stop_for_one_job_spares_the_others():
    assert [each.verb for each in served(*[b"help"] * 20, b"hit", b"stop job=a")][::21] == ["stop", "hit"]


MESSAGES = st.tuples(
    st.sampled_from(["den/cmd"] * 8 + ["den/cmd2", "den/cm"]),
    st.binary(max_size=9) | st.sampled_from([b"x" * n for n in (117, 118, 119, 600, 5000, 17000)]),
    st.sampled_from([False] * 9 + [True]),
)


@given(st.lists(MESSAGES, max_size=6), st.booleans(), st.integers(0, 5))
def test_a_flood_is_cut_as_paho_wrote_it_and_the_rest_is_left(messages, mqtt5, unsent):
    with socket.create_server(("127.0.0.1", 0)) as server:
        client = Client(CallbackAPIVersion.VERSION2, protocol=MQTTv5 if mqtt5 else MQTTv311)
        client.connect(*server.getsockname())
        with server.accept()[0] as link, client.socket() as sender:
            sender.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            link.recv(999)
            packets = []
            for topic, payload, retain in messages:
                client.publish(topic, payload, retain=retain)
                head = link.recv(4, socket.MSG_PEEK)  # the type, then a length of 1 to 3 bytes
                size = 2 + (head[1] > 127) + (head[1] > 127 and head[2] > 127) + 2 + len(topic) + mqtt5
                packets.append(link.recv(size + len(payload), socket.MSG_WAITALL))
    data = b"".join(packets)[: -unsent or None]
    expected, size = [], 0
    for (topic, payload, retain), packet in zip(messages, packets, strict=True):
        if topic != "den/cmd" or retain or size + len(packet) > min(len(data), 4096):
            break
        expected.append(payload)
        size += len(packet)
    near, far = socket.socketpair()
    with near, far:
        near.setblocking(False)
        far.sendall(data)
        assert take_payloads(near, "den/cmd", mqtt5=mqtt5) == expected
        far.close()
        assert near.recv(2**20) == data[size:]


def test_a_hello_is_no_request_and_a_broken_one_is_no_hello():
    hello = TwinCheck(0).hello(1)
    assert (read_hello(hello.encode().encode()), parse(hello.encode().encode(), "mqtt")) == (hello, None)
    for rest in (b"", b"}", b', "sender": 1, "uptime": [], "to": 2}', b', "a": ' + b"[" * 490):
        assert read_hello(b'{"type": "hello"' + rest) is None


@given(st.lists(st.floats(0, 2), min_size=2, max_size=3), st.randoms(use_true_random=False))
def test_launchers_that_start_together_agree_on_one(starts, random):
    """Hellos reach the broker, and then each launcher, in order but after any delay."""
    claims, now = [TwinCheck(start) for start in starts], 2.0
    to_broker, to_launcher = {}, {}

    def settle():
        nonlocal now
        while moves := [
            *((None, claim) for claim in claims if claim not in to_broker),
            *((queues, claim) for queues in (to_broker, to_launcher) for claim in queues if queues[claim]),
        ]:
            queues, claim = random.choice(moves)
            now += random.choice([0, 0.01, 1])
            if queues is None:
                to_broker[claim], to_launcher[claim] = deque([claim.hello(now)]), deque()
            elif queues is to_broker:
                hello = to_broker[claim].popleft()
                for queue in to_launcher.values():
                    queue.append(hello)
            elif answer := claim.hear(to_launcher[claim].popleft(), now):
                to_broker[claim].append(answer)
        return sum(not claim.is_twin for claim in claims)

    assert settle() <= 1
    for _ in range(5):  # beats
        for claim in claims:
            if claim.is_twin:
                to_broker[claim].append(claim.hello(now))
        assert (working := settle()) <= 1
    assert working == 1


def test_two_twins_that_take_over_together_do_not_both_give_way():
    twins = TwinCheck(0), TwinCheck(0)
    for twin in twins:
        twin.hear(Hello("gone", uptime=99), 1)
    for now in range(2, 7):
        said = deque(twin.hello(now) for twin in twins if twin.is_twin)
        while said:
            hello = said.popleft()
            said.extend(filter(None, [twin.hear(hello, now) for twin in twins]))
    assert sorted(twin.is_twin for twin in twins) == [False, True]
