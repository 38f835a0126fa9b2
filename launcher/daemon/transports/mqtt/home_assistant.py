"""Describes the launcher to Home Assistant as one device, on the topics that every MQTT client uses."""

import re
import zlib

from launcher import __version__
from launcher.common.system import PAGE_PORT, home_name
from launcher.config import Config
from launcher.protocol import MAX_VOLUME, Fields
from launcher.protocol.codes import Mode, State
from launcher.protocol.render import to_json

HAND = 7
STATES = [state.value for state in State]
FAULTS = [state.value for state in (State.LID_OPEN, State.COOLING, State.JAM, State.EMPTY)]


def birth_topic(config: Config) -> str:
    return f"{config.mqtt.discovery_prefix}/status"


def discovery(config: Config) -> tuple[str, str]:
    """The topic and the payload."""
    device = _device_id(config.topic)
    components = _components(config.topic, list(config.settings().profiles))
    return (
        f"{config.mqtt.discovery_prefix}/device/{device}/config",
        to_json(
            {
                "device": {
                    "identifiers": [device],
                    "name": config.name,
                    "model": "Card launcher",
                    "configuration_url": f"http://{home_name()}:{PAGE_PORT}/",  # never with the token
                    "sw_version": __version__,
                },
                "origin": {"name": "card-launcher", "sw_version": __version__},
                "availability_topic": f"{config.topic}/availability",
                "qos": 0,  # at most once: a button's request has no id, so a redelivery would launch again
                "components": {
                    key: part | {"unique_id": f"{device}_{key}"} for key, part in components.items()
                },
            }
        ),
    )


def _device_id(topic: str) -> str:
    """Home Assistant takes few characters here. The checksum keeps apart topics that differ only in others."""
    return f"{re.sub(r'[^A-Za-z0-9]+', '_', topic)[:48]}_{zlib.crc32(topic.encode()):08x}"


def _components(topic: str, profiles: list[str]) -> dict[str, Fields]:
    command = {"command_topic": f"{topic}/cmd", "retain": False}
    state = {"state_topic": f"{topic}/state"}
    event = {"state_topic": f"{topic}/event"}
    cards = {"unit_of_measurement": "cards"}

    def part(platform: str, name: str, icon: str | None, **options: object) -> Fields:
        return {"platform": platform, "name": name, **({"icon": f"mdi:{icon}"} if icon else {}), **options}

    def setting(key: str) -> Fields:
        asks, shows = "set " + key + "={{ value }} save=true", "{{ value_json." + key + " }}"
        return command | state | {"command_template": asks, "value_template": shows}

    def of_launch(expression: str) -> str:
        # Home Assistant ignores the empty text that every other event gives.
        return "{% if value_json.name == 'launched' %}{{ " + expression + " }}{% endif %}"

    return {
        "hit": part("button", "Hit", "gesture-tap-button", **command, payload_press="hit"),
        "deal": part("button", f"Deal {HAND}", "cards", **command, payload_press=f"deal {HAND}"),
        "stop": part("button", "Stop", "stop", **command, payload_press="stop"),
        "odds": part("select", "Odds", "dice-multiple", **setting("odds"), options=profiles),
        "mode": part("select", "Mode", "gamepad-circle", **setting("mode"), options=list(Mode)),
        "volume": part("number", "Volume", "volume-high", **setting("volume"), min=0, max=MAX_VOLUME),
        "state": part(
            "sensor",
            "State",
            "state-machine",
            **state,
            device_class="enum",
            options=STATES,
            value_template="{{ value_json.state }}",
        ),
        "remaining": part(
            "sensor",
            "Remaining",
            "tray-full",
            **state,
            **cards,
            state_class="measurement",
            value_template="{{ value_json.remaining }}",  # null gives "None", which is shown as unknown
        ),
        "total": part(
            "sensor",
            "Total",
            "counter",
            **state,
            **cards,
            state_class="total_increasing",
            value_template="{{ value_json.total_cards }}",
        ),
        "last_launch": part(
            "sensor",
            "Last launch",
            "cards-playing",
            **event,
            **cards,
            value_template=of_launch("value_json.cards"),
        ),
        "problem": part(
            "binary_sensor",
            "Problem",
            None,
            **state,
            device_class="problem",
            value_template="{{ 'ON' if value_json.warnings or value_json.state in "
            + str(FAULTS)
            + " else 'OFF' }}",
            json_attributes_topic=state["state_topic"],
            json_attributes_template="{{ {'warnings': value_json.warnings} | tojson }}",
        ),
        "launch": part(
            "event",
            "Launch",
            "rocket-launch",
            **event,
            event_types=["cards", "blank", "stopped", "fault"],
            value_template=of_launch(
                "{'event_type': 'stopped' if value_json.get('code') == 'stopped' else 'fault' if 'code' in value_json"
                " else 'cards' if value_json.cards else 'blank', 'moved': value_json.get('moved', true),"
                " 'cards': value_json.cards, 'wanted': value_json.wanted, 'source': value_json.source,"
                " 'code': value_json.get('code'), 'uncertain': value_json.get('uncertain', false)} | tojson"
            ),
        ),
    }
