"""launcher/protocol/schema.json, held against what the launcher really says and really accepts."""

import json
from importlib.resources import files
from itertools import combinations, product

import pytest
from jsonschema import Draft202012Validator

from launcher.daemon.transports.mqtt.home_assistant import STATES
from launcher.protocol.cures import FAULTS
from launcher.protocol.parse import VERBS, parse
from launcher.protocol.requests import Request
from launcher.testing import Rig
from tests.support.mosquitto import Spy
from tests.support.waiting import eventually

SCHEMA = json.loads(files("launcher.protocol").joinpath("schema.json").read_text())
DEFS = SCHEMA["$defs"]
ANY = Draft202012Validator(SCHEMA)


def validator(name, **more):
    return Draft202012Validator({"$defs": DEFS, "$ref": f"#/$defs/{name}", **more})


def hold(message, name=None):
    """Stricter than a client should be: a field that the schema does not describe fails too."""
    validator(name or message["type"], unevaluatedProperties=False).validate(message)
    if not name:
        ANY.validate(message)


@pytest.fixture(scope="module")
def traffic():
    rig = Rig({"safety": {"duty_run": 20, "duty_window": 600}})

    def ask(cmd, **fields):
        ANY.validate({"cmd": cmd, **fields})
        return rig.ask({"cmd": cmd, **fields})

    ask("help")
    ask("status")
    ask("load", count=100, id=1)
    ask("set", odds="wild", events="on")
    ask("set", events="on")
    ask("set", volume=40, speed=0.9, save=True)
    ask("set", mode="game")
    ask("sim", action="press")
    rig.settle()
    for action, fields in (("open", {}), ("reload", {"count": 2}), ("close", {}), ("hold", {})):
        ask("sim", action=action, **fields)
    rig.wait(8)
    ask("sim", action="reload", count=100)
    ask("stop")
    ask("set", mode="plain", speed=1)
    ask("hit", times=3, id="a")
    ask("hit", times=3, id="a")
    ask("hit", until="cards", id="a")
    ask("deal", count=2)
    ask("hit", by="button", timeout=0.5)
    rig.send("deal 1 by=button id=b")
    ask("status")
    ask("hit")
    ask("stop", job="b")
    ask("stop", job=9)
    ask("hit", id=9)
    ask("sim", action="press")
    rig.settle()
    ask("set", events="pins")
    ask("claim", seconds=5)
    ask("sim", action="press")
    ask("deal", count=1)
    ask("claim", seconds=0)
    ask("set", events="on")
    rig.stick_together(after=6)
    ask("deal", count=9)
    ask("sim", action="jam")
    ask("hit", until="cards")
    ask("sim", action="reload", count=1)
    ask("deal", count=2)
    ask("deal", count=1)
    ask("sim", action="reload", count=200)
    rig.send("deal 50")
    ask("sim", action="open")
    ask("hit")
    ask("sim", action="close")
    rig.disk_delay = 2
    ask("deal", count=1, id="slow")
    ask("set", volume=0, save=True)
    ask("status")
    for _ in range(10):
        ask("sim", action="reload")
        if ask("deal", count=112).get("code") == "cooling":
            break
    for bad in ("fly id=x", "deal 0", "{", "set odds=none", "x" * 600):
        rig.ask(bad)
    return rig.replies + rig.events


def test_the_schema_is_a_schema():
    Draft202012Validator.check_schema(SCHEMA)
    assert set(DEFS["code"]["enum"]) == set(FAULTS)
    assert DEFS["state"]["enum"] == STATES


def test_real_traffic_fits_and_covers_it(traffic):
    for text in {json.dumps(message) for message in traffic}:
        hold(json.loads(text))

    def seen(kind, key):
        return {message[key] for message in traffic if message["type"] == kind and key in message}

    assert seen("ok", "cmd") == set(VERBS)
    assert seen("error", "code") == set(FAULTS) - {"interrupted"}  # which takes a process: see below
    assert seen("event", "name") == {case["properties"]["name"]["const"] for case in DEFS["event"]["oneOf"]}
    assert seen("event", "state") == set(DEFS["state"]["enum"])
    assert set(DEFS["outcome"]["properties"]) <= {key for message in traffic for key in message}


def test_mqtt_and_a_shutdown_fit_too(site, broker):
    site.configure(f'[mqtt]\nhost = "127.0.0.1"\nport = {broker.port}')
    with Spy(broker, "launcher/#") as spy:
        site.start()
        eventually(lambda: spy.on("launcher/launcher/availability"))
        spy.ask("launcher/launcher", "deal 1")
        spy.publish("launcher/launcher/cmd", "hit by=button id=7")
        eventually(lambda: spy.bodies("launcher/launcher/state")[-1]["state"] == "waiting")
        site.stop()
        eventually(lambda: b"offline" in spy.on("launcher/launcher/availability"))
    replies = spy.bodies("launcher/launcher/reply")
    assert [reply.get("code") for reply in replies] == [None, "interrupted"]
    for message in replies + spy.bodies("launcher/launcher/event"):
        hold(message)
    for state in spy.bodies("launcher/launcher/state"):
        hold(state, "status")


@pytest.mark.parametrize(
    "message",
    [
        {"type": "ok", "cmd": "hit", "cards": 1, "wanted": 1},
        {"type": "ok", "cmd": "deal", "cards": -1, "wanted": 1},
        {"type": "ok", "cmd": "deal", "cards": "1", "wanted": 1},
        {"type": "ok", "cmd": "status", "state": "ready"},
        {"type": "ok", "cmd": "set"},
        {"type": "error", "code": "busy"},
        {"type": "error", "code": "oops", "message": "x"},
        {"type": "error", "cmd": "deal", "code": "jam", "message": "x"},
        {"type": "error", "cmd": "hit", "code": "jam", "cards": 0, "wanted": 1, "message": "x"},
        {"type": "event", "name": "card"},
        {"type": "event", "name": "launched", "cards": 1, "wanted": 1, "source": "post"},
        {"type": "event", "name": "state", "state": "asleep", "presses_left": 0},
    ],
)
def test_a_wrong_message_does_not_fit(message):
    assert not ANY.is_valid(message)


def test_a_later_daemon_may_add_fields():
    assert ANY.is_valid({"type": "ok", "cmd": "stop", "new": 1})


IDS = ["a", "A-z_0.9:", "x" * 64, "x" * 65, "", "a b", "a\n", "é", 7, -7, 10**64 - 1, 10**64, -(10**63)]
VALUES = {
    "id": IDS,
    "job": IDS,
    "times": [1, 2, 20, 21, 0, "2"],
    "count": [1, 0, 112, 113, 200, 201, -1, "2"],
    "until": ["cards", "empty"],
    "by": ["button", "hand"],
    "timeout": [0, 0.5, 86400, 86401, -1, "5"],
    "expires": [12.5, 0, 10**10, 10**10 + 1, -1],
    "odds": ["wild", "unheard of", 3],
    "volume": [50, 0, 100, 101, -1, "5"],
    "mode": ["game", "plain", "party"],
    "speed": [0.5, 0.2, 1, 0.19, 1.1],
    "save": [True, False, 1, "yes"],
    "events": ["on", "off", "pins", "loud"],
    "seconds": [10, 0, 0.5, 1, 1.5, 300, 301, -1, "5"],
    "action": ["reload", "press", "hold", "open", "close", "jam", "shake"],
    "colour": ["red"],
}
STRANGE = [None, True, 1.5, [], {}]


def requests(cmd):
    """Each key alone and beside the required one, with every value; and each pair of the verb's own keys."""
    base = {"cmd": cmd}
    verb = VERBS.get(cmd)
    full = base | {key: VALUES[key][0] for key in (verb.needs[:1] if verb else ())}
    yield base
    for key, values in VALUES.items():
        own = key == "id" or (verb and key in verb.keys)
        for value in values + STRANGE if own else values[:1]:
            yield base | {key: value}
            if full != base:
                yield full | {key: value}
    for pair in combinations(verb.keys if verb else (), 2):
        for values in product(*(VALUES[key] for key in pair)):
            yield full | dict(zip(pair, values, strict=True))


def unquoted(request):
    """The schema has numbers in their plain form. The parser also takes them in quotes."""
    return request and {key: int(value) if value in ("2", "5") else value for key, value in request.items()}


def test_the_schema_and_the_parser_agree():
    assert VALUES.keys() >= {key for verb in VERBS.values() for key in verb.keys}
    schema, verdicts = validator("request"), []
    for request in [{}, [], *(request for cmd in [*VERBS, "fly", None] for request in requests(cmd))]:
        verdicts.append(isinstance(parse(json.dumps(request).encode(), "socket"), Request))
        assert schema.is_valid(unquoted(request)) == verdicts[-1], request
    assert min(verdicts.count(True), verdicts.count(False)) > 100
