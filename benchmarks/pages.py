"""Stands in for phones at the table: each follows the state as the page does, and counts what it is sent."""

import asyncio

from aiohttp import ClientSession

from benchmarks.background import BackgroundLoop


def player_names(count):
    return [f"Player {number + 1}" for number in range(count)]


class Pages(BackgroundLoop):
    """Enter it to open them. `updates` and `bytes` have what each has been sent."""

    def __init__(self, url, count):
        super().__init__()
        self.updates, self.bytes = [0] * count, [0] * count
        self._url = url.rstrip("/")

    def tap(self, name, /, **fields):
        self.run(self._ask("POST", f"/tap/{name}", fields))

    def state(self):
        return self.run(self._ask("GET", "/state"))

    def begin_match(self, players, *, dealt=True):
        self.tap("start", names=player_names(players), edition="2020", replace=True)
        if dealt:
            self.tap("dealt_by_hand")

    async def _ask(self, method, path, body=None):
        async with self._session.request(method, path, json=body) as reply:
            assert reply.ok, await reply.text()
            return await reply.json() if reply.status == 200 else None

    async def open(self):
        self._session = ClientSession(self._url, headers={"Origin": self._url})
        self._following = [
            asyncio.create_task(self._follow(page, await self._session.ws_connect("/live")))
            for page in range(len(self.updates))
        ]

    async def _follow(self, page, live):
        async for message in live:
            self.updates[page] += 1
            self.bytes[page] += len(message.data.encode())

    async def close(self):
        still_open = not any(task.done() for task in self._following)
        await self._session.close()
        await asyncio.gather(*self._following)
        assert still_open, "the table dropped a page"
