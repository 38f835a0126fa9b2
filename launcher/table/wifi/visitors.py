"""Whether anybody has reached the box at one of its addresses."""

import socket
import sys
from pathlib import Path

ESTABLISHED, LISTENING = "01", "0A"
ANY = "00000000"


def any_at(address: str) -> bool:
    """A connection that the box began itself, as to a broker, shows nothing."""
    ours = f"{int.from_bytes(socket.inet_aton(address), sys.byteorder):08X}"  # as the kernel writes it
    rows = [line.replace(":", " ").split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    served = {port for _, here, port, _, _, state, *_ in rows if state == LISTENING and here in (ours, ANY)}
    return any(
        state == ESTABLISHED and here == ours != there and port in served
        for _, here, port, there, _, state, *_ in rows
    )
