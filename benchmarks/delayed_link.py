"""A link on loopback with the delay of poor Wi-Fi."""

import asyncio
from contextlib import suppress
from urllib.parse import urlsplit

from benchmarks.background import BackgroundLoop

ROUND_TRIP = 0.1


class DelayedLink(BackgroundLoop):
    """Its `url` leads to the one given. Bytes take half a round trip, and a new connection a whole one first."""

    def __init__(self, url):
        super().__init__()
        self._port = urlsplit(url).port
        self._connections = set()

    async def open(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}/"

    async def close(self):
        self._server.close()
        for connection in self._connections:
            connection.cancel()
        await asyncio.gather(*self._connections)

    async def _connect(self, phone_says, to_phone):
        self._connections.add(asyncio.current_task())
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(ROUND_TRIP)
            table_says, to_table = await asyncio.open_connection("127.0.0.1", self._port)
            await asyncio.gather(self._carry(phone_says, to_table), self._carry(table_says, to_phone))

    async def _carry(self, reader, writer):
        later = asyncio.get_running_loop().call_later
        try:
            with suppress(ConnectionError):
                while data := await reader.read(2**20):
                    later(ROUND_TRIP / 2, writer.write, data)
                await asyncio.sleep(ROUND_TRIP)
        finally:
            writer.close()
