"""A part of the Launcher screen. To add one, list it in `screen.py`, and its door in the page's `screen.js`."""

from collections.abc import Sequence

from aiohttp import web

from launcher.table.strict_json import Json


class Part:
    # They lie below /launcher. A CurableError from one reaches the phone as a 409, in its own words.
    routes: Sequence[web.RouteDef] = ()

    def view(self) -> Json:
        """Its keys in the state's `launcher_screen`. It must not block. `Table.wake` tells phones of a change."""
        return {}

    async def run(self) -> None:
        """What it does for as long as the page is served."""
