"""/live sends the state once and then its changes, and every phone still has what /state says."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, contextmanager
from random import Random

from aiohttp import ClientSession, web

from launcher.table.web.changes import change_between
from launcher.table.web.live import Live


def any_value(rng, depth=4):
    kind = rng.choice([list, dict, dict, None] if depth else [None])
    if kind is list:
        return [any_value(rng, depth - 1) for _ in range(rng.randrange(4))]
    if kind is dict:
        keys = rng.choice([["a", "length"], ["a", "length"], ["__proto__", "0"], []])
        return {key: any_value(rng, depth - 1) for key in keys}
    return rng.choice([None, 2, 3.5, "", "Zoë", True])


def test_the_page_turns_any_state_into_any_other(home, phone):
    rng = Random(1)
    pairs = [(any_value(rng), any_value(rng)) for _ in range(1000)]
    cases = [(old, change_between(old, new), old, new) for old, new in pairs if old != new]
    apply = """async (text) => {
      const { changed } = await pageModule("link.js");
      return JSON.stringify(JSON.parse(text).map(([old, change]) => [old, changed(old, change)]));
    }"""
    found = phone(home.table).page.evaluate(apply, json.dumps(cases))
    assert json.loads(found) == [[old, new] for _, _, old, new in cases]


class BareTable:
    """As much of a table as `Live` uses."""

    def __init__(self):
        self.state, self._news = {"rules": "never change", "text": ""}, asyncio.Event()
        self.wake = self._news.set

    def look(self):
        pass

    async def on_disk(self):
        pass

    @contextmanager
    def watch(self):
        yield self._news

    def show(self, text):
        self.state = self.state | {"text": text}
        self.wake()


@asynccontextmanager
async def two_phones(table):
    live, app = Live(table, lambda: table.state), web.Application()
    app.add_routes(live.routes)
    runner = web.AppRunner(app, shutdown_timeout=0.1)
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, 16384)
    await web.SockSite(runner, listener).start()
    telling = asyncio.create_task(live.run())
    async with asyncio.timeout(20), ClientSession() as session:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/live"
        yield [await session.ws_connect(url) for _ in range(2)]
    telling.cancel()
    await runner.cleanup()


def test_a_phone_that_stops_reading_holds_nobody_up_and_then_catches_up():
    async def play(table):
        async with two_phones(table) as (awake, asleep):
            for phone in (awake, asleep):
                assert (await phone.receive_json())["state"] == table.state
            for number in range(200):
                table.show(text := f"{number:50000}")
                assert (await awake.receive_json())["change"] == {"text": [text]}
            heard = [await asleep.receive_json()]
            while heard[-1].get("state") != table.state:
                heard.append(await asleep.receive_json())
            assert len(heard) < 200
            table.show("in step again")
            assert (await asleep.receive_json())["change"] == {"text": ["in step again"]}

    with ThreadPoolExecutor() as pool:  # Playwright may have a loop running on this thread
        pool.submit(asyncio.run, play(BareTable())).result()


def test_the_answer_to_a_tap_shows_it_while_the_socket_says_nothing(home, phone):
    one = phone(home.table)
    home.table.begin()  # which only the socket can tell it
    tap_unheard = """async () => {
      const [{ tap }, { page }] = await Promise.all(["link.js", "page.js"].map(pageModule));
      await finger.catchUp();
      const read = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data").get;
      const beat = (text) => JSON.stringify({ ...JSON.parse(text), state: undefined, change: {}, made: 0 });
      Object.defineProperty(MessageEvent.prototype, "data", { get() { return beat(read.call(this)); } });
      await tap("end_round");
      return page.state;
    }"""
    with one.page.expect_response("**/tap/end_round") as answer:
        shown = one.page.evaluate(tap_unheard)
    assert "editions" not in answer.value.text()
    told = home.table.when(bool)
    assert [shown[key] for key in ("match", "undo", "editions")] == [
        told[key] for key in ("match", "undo", "editions")
    ]
