"""`launcher table`: serve the page for phones."""

import argparse
import asyncio
import errno
import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from launcher.client import Unreachable
from launcher.commands.shared.arguments import load_config
from launcher.commands.shared.connection import add_url, connect, connect_to, local_url
from launcher.commands.shared.progress import progress
from launcher.commands.table import rehearsal
from launcher.common.collector import lasting_objects
from launcher.common.errors import CurableError, UsageError
from launcher.common.system import home_name
from launcher.config import Config
from launcher.config.paths import simulator_state, sounds_folder, state_dir
from launcher.table import invite
from launcher.table.match.deck import DECK_SIZE

if TYPE_CHECKING:
    from launcher.table.box.computer import Computer
    from launcher.table.match.table import Table
    from launcher.table.web.access import Access

LOOPBACK = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_url(parser)
    parser.add_argument(
        "--sim", action="store_true", help="use a simulated launcher with an on-screen button"
    )
    parser.add_argument("--game", action="store_true", help="with --sim: start it in game mode")
    parser.add_argument(
        "--listen",
        type=_address,
        default=(LOOPBACK, invite.PORT),
        metavar="HOST:PORT",
        help=f"default {LOOPBACK}:{invite.PORT}; 0.0.0.0:{invite.PORT} lets in phones that scan the code",
    )
    parser.add_argument(
        "--state-dir", type=Path, metavar="DIR", help="where the match and the token are kept"
    )
    parser.add_argument("--open", action="store_true", help="open the page in a browser, if there is one")


def _address(text: str) -> tuple[str, int]:
    """HOST:PORT, or either alone. An IPv6 address goes in brackets."""
    text = text.strip().removeprefix("http://").removesuffix("/")
    found = re.fullmatch(
        r"(\[[0-9a-fA-F:.]+\]|[\w-]{1,63}(?:\.[\w-]{1,63})*)?(?::(\d{1,5}))?", text, re.ASCII
    )
    if not text or not found:
        raise argparse.ArgumentTypeError(f"write it as HOST:PORT, like 0.0.0.0:{invite.PORT}")
    host, port = (None, text) if text.isdigit() else found.groups()
    if int(port or 0) > 65535:
        raise argparse.ArgumentTypeError("the port must be 65535 or less")
    return (host or LOOPBACK).strip("[]"), int(port or invite.PORT)


def run(args: argparse.Namespace) -> int:
    if not invite.has_table_extra():
        raise UsageError(invite.NO_EXTRA)
    if args.game and not args.sim:
        raise UsageError("--game needs --sim.", "For a real launcher, run: launcher set mode=game --save")
    if args.sim and args.url:
        raise UsageError("--sim brings its own launcher.", "Give --sim or --url, not both.")
    with progress("Starting the table"), lasting_objects():
        _import_the_server()
        from launcher.commands.table.this_computer import ThisComputer
        from launcher.sounds.pack import Pack
        from launcher.table.match.soundtrack import Soundtrack
        from launcher.table.match.store.match_file import locked_match_file
        from launcher.table.match.table import Table
        from launcher.table.web.access import Access, is_loopback

    host, port = args.listen
    config = load_config(args)
    folder = _folder(args, config)
    with ExitStack() as stack:
        try:
            match_file = stack.enter_context(locked_match_file(folder))
            pack = Pack(sounds_folder(config), optional=not config.sound.pack)
            if args.sim:
                args.url = stack.enter_context(_simulator(folder, game=args.game))
                rehearsal.link_recordings(sounds_folder(config), folder / "sounds")
                pack = Pack(folder / "sounds", optional=True)
            with progress("Reading the match"), lasting_objects():
                table = Table(match_file, Soundtrack(pack), lambda: args.url or local_url(config))
            access = Access(host, None if is_loopback(host) else _code(folder), folder)
        except OSError as error:
            raise CurableError(
                f"Can't read the match in {folder}: {error.strerror}.", "Give --state-dir."
            ) from None
        if table.file.warning:
            print(table.file.warning, file=sys.stderr)
        try:
            connect(args).close()
        except Unreachable as error:
            print(
                f"{error.message}\nThe table keeps looking for it. To try the page without one, add --sim.",
                file=sys.stderr,
            )
        computer = ThisComputer(config, args.config, args.url, simulated=args.sim)
        asyncio.run(_serve(table, access, port, computer, browse=args.open))
    return 0


def _import_the_server() -> None:
    """On import, aiohttp reads every certificate that the system trusts. A server needs none, and a Pi takes long."""
    given = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    try:
        import launcher.table.web.server  # noqa: F401
    finally:  # a --url of mqtts:// does need them
        del os.environ["SSL_CERT_FILE"]
        if given is not None:
            os.environ["SSL_CERT_FILE"] = given


def _folder(args: argparse.Namespace, config: Config) -> Path:
    """The unit's own folder comes before the config's, which is the daemon's and closed to the unit."""
    named = args.state_dir or os.environ.get("STATE_DIRECTORY", "").partition(":")[0]
    if not named:
        return state_dir(config) / (rehearsal.FOLDER if args.sim else "table")
    if not args.sim:
        return Path(named)
    rehearsal.begin_as_copy(Path(named), own := Path(named, rehearsal.FOLDER))
    return own


@contextmanager
def _simulator(folder: Path, *, game: bool) -> Iterator[str]:
    """Yield the URL of a simulated launcher, with the settings and the hopper that it had last time."""
    from launcher.commands.shared.built_in_simulator import built_in

    with built_in(state=simulator_state(folder)) as url:
        with connect_to(url) as launcher:
            if game:
                launcher.set(mode="game")
            if (cards := launcher.status().remaining) is None:
                launcher.load(DECK_SIZE)
            else:
                launcher.sim("reload", cards)
        yield url


def _code(folder: Path) -> invite.Code:
    """A folder that can't take a new token does not end the evening."""
    try:
        return invite.load(folder)
    except invite.NewerTokenFile:
        raise
    except invite.InviteError as error:
        print(f"{error} This code works only until the table stops.", file=sys.stderr)
        return invite.Code()


async def _serve(table: "Table", access: "Access", port: int, computer: "Computer", *, browse: bool) -> None:
    from launcher.table.web.server import serving

    closing = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, closing.set)
    try:
        async with serving(table, access, port, computer) as port:
            url = _announce(access, port)
            if browse and (
                sys.platform == "darwin" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & {*os.environ}
            ):
                import webbrowser

                # Without a screen, webbrowser would start a text browser in this terminal.
                threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
            await closing.wait()
    except OSError as error:
        cause = "the port is in use" if error.errno == errno.EADDRINUSE else error.strerror or error
        raise CurableError(
            f"Can't listen on {access.host}:{port}: {cause}.", "Choose another with --listen."
        ) from None


def _announce(access: "Access", port: int) -> str:
    host = {"0.0.0.0": None, "::": home_name()}.get(access.host, access.host)
    if not access.token:
        url = invite.page_url(access.host, port)
        print(f"The table is at {url}\nFor phones, add --listen 0.0.0.0:{port}", flush=True)
        return url
    url = invite.join_url(access.token, host, port)
    if _logging_to_journal():
        print(f"The table is at {url.partition('?')[0]} for phones that have scanned its code.", flush=True)
        return url
    import segno

    print(f"The table is at {url}\nScan this with a phone on the same network:")
    # Half blocks make it small enough for a terminal, where the encoding has them.
    segno.make_qr(url, error="m").terminal(compact=sys.stdout.encoding.lower() == "utf-8", border=2)
    sys.stdout.flush()
    return url


def _logging_to_journal() -> bool:
    """More people can read the journal than should have the token. See systemd.exec(5)."""
    output = os.fstat(1)
    return os.environ.get("JOURNAL_STREAM") == f"{output.st_dev}:{output.st_ino}"
