"""Joining with no code, and making a new one, over HTTP and at the simulated launcher's pins."""

import asyncio
import json
from contextlib import closing
from http.cookies import SimpleCookie

import aiohttp
import pytest

from launcher.client import Launcher
from launcher.table import invite
from launcher.table.web.joining import ASKING_SECONDS, MAX_ASKERS, OPEN_SECONDS, Askers
from launcher.testing import LiveDaemon
from tests.support.waiting import eventually
from tests.table.conftest import FAST, TIRELESS
from tests.table.running_table import RunningTable


class Browser:
    """A phone's cookies."""

    def __init__(self, table, token=None):
        self.table, self.cookies = table, {}
        if token:
            self.request(f"/?token={token}")

    @property
    def header(self):
        return "; ".join(f"{name}={value}" for name, value in self.cookies.items())

    def request(self, path, method="GET", *, reply_is_lost=False):
        reply = self.table.request(path, method=method, Cookie=self.header)
        for line in [] if reply_is_lost else reply.headers.get_all("Set-Cookie", []):
            self.cookies |= {name: cookie.value for name, cookie in SimpleCookie(line).items()}
        return reply

    def ask(self):
        told = json.loads(self.request("/join", "POST").text)
        return self.ask() if told["answer"] == "again" else told["answer"]

    @property
    def is_in(self):
        return self.request("/state").status == 200

    @property
    def hears_of_a_newcomer(self):
        return json.loads(self.request("/state").text)["newcomer"] not in ("", self.cookies["launcher_told"])

    def make_new_code(self):
        return [self.request(path, "POST").status for path in ("/code/next", "/code/change")]


class Box:
    def __init__(self, table, launcher):
        self.table, self.launcher, self._uptime = table, launcher, table.folder / "uptime"
        self.has_been_on(60)
        self.start()

    def start(self):
        uptime = "import pathlib, launcher.commands.table.this_computer as computer; "
        uptime += f"computer.UPTIME = pathlib.Path({str(self._uptime)!r}); "
        self.table.start(
            "--url", self.launcher.socket_url, network=True, stopped_clock=True, before=uptime
        ).online()

    def has_been_on(self, seconds):
        self._uptime.write_text(f"{seconds}.00 9.00\n")

    def lid(self, is_open):
        self.launcher.open_lid() if is_open else self.launcher.close_lid()
        self.table.when(lambda state: (state["launcher"]["state"] == "lid_open") == is_open)

    def press_with_the_lid_open(self, times=3, **how):
        """Returns once the table has seen the lid close again, and so has heard every press."""
        self.lid(True)
        for _ in range(times):
            self.launcher.press(**how)
            self.launcher.wait(0.06)
        self.lid(False)

    def member(self):
        return Browser(self.table, self.table.token)


@pytest.fixture(scope="module")
def shared_box(tmp_path_factory):
    with (
        LiveDaemon(TIRELESS, FAST) as launcher,
        closing(RunningTable(tmp_path_factory.mktemp("box"))) as table,
    ):
        yield Box(table, launcher)


@pytest.fixture
def box(shared_box):
    shared_box.has_been_on(60)
    shared_box.table.clock.advance(1000)
    yield shared_box
    shared_box.table.token = invite.token(shared_box.table.folder / "table")


def test_three_presses_with_the_lid_open_let_in_the_phone_that_asks_and_the_others_are_told(box):
    member, newcomer, later = box.member(), Browser(box.table), Browser(box.table)
    assert newcomer.ask() == "press"
    assert not newcomer.is_in
    assert not member.hears_of_a_newcomer
    box.press_with_the_lid_open()
    box.table.clock.advance(120)  # its screen had gone dark
    assert later.ask() == "press"
    assert newcomer.ask() == "in"
    assert (newcomer.is_in, later.is_in) == (True, False)
    assert (member.hears_of_a_newcomer, newcomer.hears_of_a_newcomer) == (True, False)
    assert not box.member().hears_of_a_newcomer
    assert box.launcher.cards_out == 0


def test_no_other_presses_let_a_phone_in(box):
    phone = Browser(box.table)
    box.press_with_the_lid_open()
    assert phone.ask() == "press"
    box.launcher.fix_odds(0)
    for _ in range(3):
        box.launcher.press()
        box.launcher.wait(0.06)
    box.press_with_the_lid_open(2)
    box.press_with_the_lid_open(2)
    assert (phone.ask(), phone.is_in) == ("press", False)


def test_holds_that_step_through_the_odds_let_nobody_in(box):
    phone = Browser(box.table)
    with Launcher.connect(box.launcher.socket_url) as launcher:
        launcher.set(mode="game")
        phone.ask()
        box.lid(True)
        box.launcher.press(hold=2.1)
        box.launcher.wait(0.06)
        box.press_with_the_lid_open(2)
        assert phone.ask() == "press"
        box.press_with_the_lid_open()
        assert phone.ask() == "in"
        launcher.set(mode="plain")


def test_two_phones_that_ask_at_once_both_stay_out_until_one_leaves(box):
    first, second = Browser(box.table), Browser(box.table)
    assert [first.ask(), second.ask(), first.ask()] == ["press", "crowded", "crowded"]
    box.press_with_the_lid_open()
    assert [first.ask(), second.ask()] == ["crowded", "crowded"]
    second.request("/join", "DELETE")
    assert first.ask() == "press"
    box.press_with_the_lid_open()
    assert [first.ask(), second.ask()] == ["in", "press"]


def test_asking_takes_nothing_from_a_deal(box):
    box.table.begin(dealt=False)
    box.table.tap("deal")
    box.table.when(lambda state: state["launcher"]["armed"])
    before, phone = box.launcher.cards_out, Browser(box.table)
    assert phone.ask() == "press"
    box.launcher.press()
    eventually(lambda: box.launcher.cards_out == before + 7)
    box.table.tap("dealt_by_hand")
    assert not phone.is_in


def test_a_restart_of_the_page_gives_no_more_time_and_forgets_no_newcomer(box):
    member, newcomer, late = box.member(), Browser(box.table), Browser(box.table)
    newcomer.ask()
    box.press_with_the_lid_open()
    assert late.ask() == "press"
    box.has_been_on(OPEN_SECONDS + 1)
    box.press_with_the_lid_open()
    assert late.ask() == "too_late"
    box.table.kill()
    box.start()
    assert late.ask() == "too_late"
    assert member.hears_of_a_newcomer


def test_with_no_lid_switch_the_code_is_the_way_in(table):
    with LiveDaemon("lid.pin = false") as launcher:
        assert Browser(Box(table, launcher).table).ask() == "code_only"


def test_a_new_code_shuts_out_the_others_at_once_and_for_good(box):
    table, old = box.table, box.table.token
    me, other, on_its_way = box.member(), box.member(), Browser(box.table)
    on_its_way.ask()
    box.press_with_the_lid_open()

    async def change_it_under_an_open_link():
        origin = f"http://127.0.0.1:{table.port}"
        async with aiohttp.ClientSession(headers={"Cookie": other.header}) as session, asyncio.timeout(15):
            link = await session.ws_connect(f"{origin}/live", origin=origin)
            await link.receive()
            assert me.make_new_code() == [204, 204]
            async for _ in link:
                pass

    asyncio.run(change_it_under_an_open_link())
    assert [me.is_in, other.is_in, Browser(table, old).is_in, on_its_way.ask()] == [
        True,
        False,
        False,
        "press",
    ]
    assert other.make_new_code() == [401, 401]
    assert not me.hears_of_a_newcomer
    assert Browser(table, invite.token(table.folder / "table")).is_in


def test_a_lost_reply_never_shuts_out_the_phone_that_asked_for_a_new_code(box):
    me, other = box.member(), box.member()
    me.request("/code/next", "POST", reply_is_lost=True)
    assert me.request("/code/change", "POST").status == 409
    assert other.is_in
    for _ in range(2):
        me.request("/code/next", "POST")
        assert me.is_in
        me.request("/code/change", "POST", reply_is_lost=True)
        assert (me.is_in, other.is_in) == (True, False)


def test_a_new_code_that_cannot_be_saved_leaves_the_old_one(box):
    me, other, file = box.member(), box.member(), box.table.folder / "table/token.json"
    kept = file.rename(box.table.folder / "token.json")
    file.mkdir()
    assert me.make_new_code() == [204, 409]
    assert (me.is_in, other.is_in) == (True, True)
    file.rmdir()
    kept.rename(file)


def test_a_crowd_takes_little_memory_and_cannot_push_a_phone_aside(monkeypatch):
    now = [0]
    monkeypatch.setattr("launcher.table.clock.now", lambda: now[0])
    askers, crowd = Askers(), [str(number) for number in range(10_000)]
    for asker in [*crowd, "ours"]:
        askers.ask(asker)
    assert len(askers._until) == MAX_ASKERS
    for asker in crowd[1:]:
        askers.leave(asker)
    assert [askers.press() for _ in range(3)] == [None] * 3
    now[0] += ASKING_SECONDS
    askers.ask("ours")
    assert [askers.press() for _ in range(4)] == [None, None, "ours", None]


def test_token_json_is_empty(table, launcher_daemon):
    (table.folder / "table").mkdir()
    (table.folder / "table/token.json").touch()
    table.start("--url", launcher_daemon.socket_url, network=True)
    assert Browser(table, invite.token(table.folder / "table")).is_in
    assert len([*(table.folder / "table").glob("token.damaged-*.json")]) == 1
    assert "Phones must join again" in (table.folder / "err").read_text()
