"""`launcher wifi`: what launcher-wifi.service runs."""

import argparse
import logging
import os
import threading
from pathlib import Path

from launcher.common.errors import CurableError, UsageError
from launcher.table.wifi import hotspot, requests
from launcher.table.wifi.keeper import Keeper


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--hotspot-if", type=Path, metavar="FILE", help="fall back to the hotspot while this file exists"
    )


def run(args: argparse.Namespace) -> int:
    if os.environ.get("RUNTIME_DIRECTORY") != str(requests.SOCKET.parent):
        raise UsageError(
            "This runs only as launcher-wifi.service, which starts with the page.",
            "For the launcher's own Wi-Fi, run: sudo launcher install --hotspot",
        )
    from launcher.table.wifi.network_manager import NetworkManager

    def find_hotspot() -> hotspot.Hotspot | None:
        return hotspot.load_or_make(hotspot.FOLDER) if args.hotspot_if and args.hotspot_if.exists() else None

    logging.basicConfig(level=logging.INFO, format="%(message)s")
    try:
        keeper = Keeper(NetworkManager(), find_hotspot)
        server = requests.listen(requests.SOCKET, keeper)
        threading.Thread(target=server.serve_forever, args=[None], daemon=True).start()
        keeper.run()
    except OSError as problem:
        raise CurableError(f"The system's message bus is away: {problem}.", "Restart the Pi.") from None
    return 0
