"""Stands in for phones at the table: each fetches the page's files, and then follows the state as the page does."""

import asyncio
import threading

from aiohttp import ClientSession

from launcher.table.web.page_files import STATIC


class Pages:
    """Enter it to open them, with a match in play. `updates` counts the states that each has been sent."""

    def __init__(self, url, count):
        self.updates = [0] * count
        self._url = url.rstrip("/")
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self._run(self._open())
        return self

    def __exit__(self, *_):
        still_open = self._run(self._close())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        assert still_open, "the table dropped a page"

    def _run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _open(self):
        session = self._session = ClientSession(
            self._url, headers={"Origin": self._url}, raise_for_status=True
        )
        names = [f"Player {number + 1}" for number in range(len(self.updates))]
        await session.post("/tap/start", json={"names": names, "edition": "2020"})
        await session.post("/tap/dealt_by_hand", json={})
        self._following = []
        files = [f"/static/{file.relative_to(STATIC)}" for file in STATIC.rglob("*.*")]
        for page in range(len(self.updates)):
            for path in ("/", "/sounds", *files):
                await (await session.get(path)).read()
            self._following.append(asyncio.create_task(self._follow(page, await session.ws_connect("/live"))))

    async def _follow(self, page, live):
        async for _ in live:
            self.updates[page] += 1

    async def _close(self):
        still_open = not any(task.done() for task in self._following)
        await self._session.close()
        await asyncio.gather(*self._following)
        return still_open
