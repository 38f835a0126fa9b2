"""Reads a launcher's URL. No message and no repr from here holds its password, however that was typed."""

import re
from urllib.parse import SplitResult, parse_qsl, unquote, urlsplit

from launcher.common.record import Record

FORMS = "unix:///path, serial:///dev/ttyUSB0?baud=115200 or mqtt[s]://user:password@host:1883/launcher/NAME"
OPTIONS = {"unix": set(), "serial": {"baud"}, "mqtt": set(), "mqtts": {"ca_file"}}
ENCODE = "percent-encode any / ? # @ [ or ] in the password: / is %2F"
# What may be `user:password@`, up to the last @. A path, which starts with a third slash, is not.
LOGIN = re.compile(r"\w+://(?!/)[^:]*:.*@", re.DOTALL)


class SocketAddress(Record):
    name: str  # for messages
    path: str


class SerialAddress(Record):
    name: str
    device: str
    baud: int


class MqttAddress(Record):
    name: str
    host: str
    port: int
    topic: str
    username: str
    password: str
    tls: bool
    ca_file: str | None

    def __repr__(self) -> str:
        return f"MqttAddress({self.name!r})"


Address = SocketAddress | SerialAddress | MqttAddress


def read_url(url: str) -> Address:
    if not isinstance(url, str):  # such as an unset environment variable, or a Path
        raise ValueError(f"The URL must be text like {FORMS}, not {type(url).__name__}.")
    url = url.strip()
    if url.startswith("/") and "@" not in url:  # with an @, it may hold a password
        scheme = "serial" if url.startswith("/dev/") and not url.startswith("/dev/shm/") else "unix"
        raise ValueError(f"That is a path, not a URL. Put {scheme}:// in front: {scheme}://{url}")
    login = LOGIN.match(url)
    parts = _split(url)
    if parts is None:  # urllib's own message would quote the URL
        advice = f" Check the port, and {ENCODE}." if login else ""
        raise ValueError(f"The URL must look like {FORMS}.{advice}")
    if login and not parts.scheme.startswith("mqtt"):
        raise ValueError(f"Only an MQTT URL takes a password. Use {FORMS}.")
    # An @ after the host belongs to the topic or to ca_file, or else it ends a password with a bare / ? or #.
    # Then any part of the URL before it may be a piece of that password.
    in_doubt = bool(login) and "@" in parts.path + parts.query + parts.fragment
    options = dict(parse_qsl(parts.query))
    strange = options.keys() - OPTIONS[parts.scheme]
    if in_doubt and (strange or parts.fragment or "+" in parts.path or not parts.hostname):
        raise ValueError(f"The URL can't be read. Check it, and {ENCODE}.")
    if strange:
        raise ValueError(f"A {parts.scheme} URL has no option {min(strange)!r}. Use {FORMS}.")
    if parts.scheme.startswith("mqtt"):
        hidden = f"{parts.scheme}://***@{url.rpartition('@')[2]} ({ENCODE})"
        return _mqtt(parts, options.get("ca_file"), hidden if in_doubt else None)
    path = unquote(parts.netloc + parts.path)
    if not path:
        raise ValueError(f"The URL has no path. Use {FORMS}.")
    if parts.scheme == "unix":
        return SocketAddress(path, path)
    baud = options.get("baud", "115200")
    if not baud.isdecimal() or not int(baud):
        raise ValueError(f"baud must be a number such as 115200, not {baud!r}.")
    device = path[1:] if re.fullmatch(r"/COM\d+", path, re.IGNORECASE) else path
    return SerialAddress(device, device, int(baud))


def _split(url: str) -> SplitResult | None:
    try:
        parts = urlsplit(url)
        if parts.scheme.startswith("mqtt"):
            _ = parts.port  # reading it checks it
    except ValueError:
        return None
    return parts if parts.scheme in OPTIONS else None


def _mqtt(parts: SplitResult, ca_file: str | None, name: str | None) -> MqttAddress:
    tls = parts.scheme == "mqtts"
    topic = unquote(parts.path).strip("/") or "launcher/launcher"
    if not parts.hostname or parts.fragment or "+" in topic or "#" in topic:
        raise ValueError(
            "An MQTT URL needs a host, and a topic without + or #: mqtt://host:1883/launcher/NAME."
        )
    port = parts.port or (8883 if tls else 1883)
    return MqttAddress(
        name=name or f"{parts.scheme}://{parts.hostname}:{port}/{topic}",
        host=parts.hostname,
        port=port,
        topic=topic,
        username=unquote(parts.username or ""),
        password=unquote(parts.password or ""),
        tls=tls,
        ca_file=ca_file,
    )
