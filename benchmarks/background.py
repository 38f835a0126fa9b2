"""Lets a benchmark that blocks use something that is written for asyncio."""

import asyncio
import threading


class BackgroundLoop:
    """Between the `open` and the `close` of a subclass, its loop runs on a thread."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)

    def __enter__(self):
        self._thread.start()
        self.run(self.open())
        return self

    def __exit__(self, *_):
        try:
            self.run(self.close())
        finally:
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()

    def run(self, work):
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()
