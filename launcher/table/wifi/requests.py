"""The keeper's socket. These requests are all that the page's service can ask of the network.

A connection carries one line of JSON each way. No answer holds a password.
"""

import json
import socket
import socketserver
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from launcher.common.errors import CurableError

if TYPE_CHECKING:
    from launcher.table.wifi.keeper import Keeper

SOCKET = Path("/run/launcher-wifi/wifi.sock")
LONGEST_REQUEST = 4096  # bytes
PATIENCE = 5  # seconds


def ask(path: Path, **request: Any) -> dict[str, Any]:
    """Raises CurableError."""
    try:
        with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as lines:
            link.settimeout(PATIENCE)
            link.connect(str(path))
            link.sendall(json.dumps(request).encode() + b"\n")
            answer: dict[str, Any] = json.loads(lines.readline())
    except (OSError, ValueError):
        raise CurableError(
            "This launcher's Wi-Fi can't be changed from the page.",
            "Ask whoever built it to run launcher doctor.",
        ) from None
    if "refusal" in answer:
        raise CurableError(answer["refusal"])
    return answer


def listen(path: Path, keeper: "Keeper") -> socketserver.BaseServer:
    """It answers one at a time, so two phones can't both begin a change."""

    class Handler(socketserver.StreamRequestHandler):
        timeout = PATIENCE

        def handle(self) -> None:
            with suppress(OSError):
                answer = _answer(keeper, self.rfile.readline(LONGEST_REQUEST))
                self.wfile.write(json.dumps(answer).encode() + b"\n")

    path.unlink(missing_ok=True)
    return socketserver.UnixStreamServer(str(path), Handler)


def _answer(keeper: "Keeper", line: bytes) -> dict[str, Any]:
    request = None
    with suppress(ValueError, RecursionError):
        request = json.loads(line)
    try:
        match request:
            case {"cmd": "view"}:
                return keeper.view()
            case {"cmd": "join", "name": str(name), "password": str() | None as password}:
                keeper.join(name, password)
            case {"cmd": "forget", "name": str(name)}:
                keeper.forget(name)
            case {"cmd": "playing"}:
                keeper.playing()
            case {"cmd": "visited"}:
                keeper.visited()
            case _:
                raise CurableError("The launcher did not understand that.", "Reload the page.")
    except CurableError as refusal:
        return {"refusal": str(refusal)}
    return {}
