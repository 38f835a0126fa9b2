"""How a phone joins the table: the token, the link that carries it, and its QR code."""

import fcntl
import html
import json
import logging
import re
import secrets
import socket
import struct
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from importlib.util import find_spec
from pathlib import Path

from launcher.common.errors import UsageError
from launcher.common.files import write_atomically
from launcher.common.system import PAGE_PORT, home_name

__all__ = ["PORT", "InviteError", "join_url", "token", "write_printable"]

log = logging.getLogger(__name__)

PORT = PAGE_PORT
FORMAT = 1
FILE = "token.json"
NO_EXTRA = "The table page needs the table extra. In the clone, run: pip install '.[table]'"
MIDDLE = 90  # of a printed sheet, in millimetres
SIOCGIFADDR = 0x8915  # netdevice(7): the IPv4 address of an interface


class InviteError(UsageError):
    """The token or the code can't be had. The message names the cause and the next step."""


class NewerTokenFile(InviteError):
    """It is left as it is, for the version that can read it."""


@dataclass(frozen=True)
class Code:
    """What lets a phone in."""

    token: str = field(default_factory=lambda: secrets.token_urlsafe(16), repr=False)
    newcomer: str = ""  # changes each time that the button lets a phone in under this token


def has_table_extra() -> bool:
    return all(map(find_spec, ("aiohttp", "cattrs", "segno")))


def token(folder: Path) -> str:
    return load(folder).token


def load(folder: Path) -> Code:
    """The code kept in the table's state folder. It is made on first use, and in place of a damaged one."""
    path = folder / FILE
    with _keeping(path):
        if path.exists() and not _read(path):
            aside = path.rename(path.with_name(f"token.damaged-{time.time_ns()}.json"))
            log.warning("%s was damaged, and is kept as %s. Phones must join again.", path, aside.name)
        if not path.exists():
            _write(path, Code(), replace=False)  # the installer may be making one too
        if code := _read(path):
            return code
    raise InviteError(f"{path} does not keep what is written to it. Check the disk.")


def save(folder: Path, code: Code) -> None:
    with _keeping(folder / FILE):
        _write(folder / FILE, code, replace=True)


def _read(path: Path) -> Code | None:
    """None if it is damaged."""
    with suppress(ValueError, KeyError, TypeError, RecursionError):
        saved = json.loads(path.read_bytes())
        if saved["format"] > FORMAT:
            raise NewerTokenFile(
                f"{path} is from a newer version.", "Upgrade card-launcher, or delete it for a new code."
            )
        code = Code(saved["token"], saved.get("newcomer", ""))
        if re.fullmatch(r"[\w-]{16,128}", code.token, re.ASCII) and re.fullmatch("[0-9a-f]*", code.newcomer):
            return code
    return None


def _write(path: Path, code: Code, *, replace: bool) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_atomically(path, json.dumps({"format": FORMAT} | asdict(code)).encode(), replace=replace)


@contextmanager
def _keeping(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InviteError(f"Can't keep the token in {path}: {error.strerror}. Check the folder.") from None


def join_url(token: str, host: str | None = None, port: int = PORT) -> str:
    """The link that lets a phone in. `host` defaults to this machine's address on the home network."""
    return f"{page_url(host or home_address() or home_name(), port)}?token={token}"


def write_printable(path: Path, token: str, port: int = PORT) -> None:
    """Save a sheet to print. It holds the token, so only its owner can read the file."""
    try:
        write_atomically(path, printable(token, port).encode())
    except OSError as error:
        raise InviteError(f"Can't save the code as {path}: {error.strerror}. Check the folder.") from None


def printable(token: str, port: int) -> str:
    """As SVG. It has two codes: the machine's name outlasts a change of address, but not every phone finds it."""
    hosts = [host for host in (home_name(), home_address()) if host]
    parts = [text_svg(MIDDLE, 22, 11, "Join the card table")]
    for top, host, hint in zip(
        (36, 146), hosts, ("Scan with your phone", "No luck? Scan this"), strict=False
    ):
        parts += [
            text_svg(MIDDLE, top, 6, hint),
            f'<svg x="45" y="{top + 2}" width="90" height="90">{code_svg(join_url(token, host, port))}</svg>',
            text_svg(MIDDLE, top + 96, 3, join_url(token, host, port)),
        ]
    parts.append(text_svg(MIDDLE, 248, 3, "If the code has changed, the page says how to join."))
    parts.append(text_svg(MIDDLE, 256, 5, "Cards fly fast. Never aim the launcher at a face."))
    return sheet_svg(parts)


def sheet_svg(parts: list[str]) -> str:
    """A page to print, measured in millimetres."""
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="180mm" height="260mm" viewBox="0 0 180 260" '
        'font-family="sans-serif" text-anchor="middle"><rect width="180" height="260" fill="#fff"/>'
        f"{''.join(parts)}</svg>\n"
    )


def text_svg(x: int, y: int, size: float, text: str) -> str:
    return f'<text x="{x}" y="{y}" font-size="{size}">{html.escape(text)}</text>'


def code_svg(url: str) -> str:
    """A QR code that fills whatever holds it."""
    try:
        import segno
    except ImportError:
        raise InviteError(NO_EXTRA) from None
    drawing = segno.make_qr(url, error="m").svg_inline(omitsize=True, light="#fff")
    return drawing.replace("<svg ", '<svg xmlns="http://www.w3.org/2000/svg" ', 1)


def page_url(host: str, port: int) -> str:
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def home_address() -> str | None:
    """This machine's IPv4 address, on the default route's interface if there is one. Sends nothing."""
    try:
        routes = [line.split() for line in Path("/proc/net/route").read_text().splitlines()[1:]]
    except OSError:
        return None
    routes.sort(key=lambda route: (route[1] != "00000000", int(route[6])))  # destination, metric
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as probe:
        for interface, *_ in routes:
            with suppress(OSError):
                answer = fcntl.ioctl(probe, SIOCGIFADDR, struct.pack("256s", interface.encode()))
                if not (address := socket.inet_ntoa(answer[20:24])).startswith("127."):
                    return address
    return None
