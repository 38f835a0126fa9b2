"""The table and a simulated launcher, both in virtual time. All but the web server is the real thing."""

import asyncio
import json
from collections import deque
from concurrent.futures import Executor, Future
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from math import inf

from launcher.client import AsyncLauncher, LauncherError
from launcher.sounds.pack import Pack
from launcher.table.box.lamps import Lamps
from launcher.table.box.trial_throw import TrialThrow
from launcher.table.match.running import running
from launcher.table.match.soundtrack import Soundtrack
from launcher.table.match.store.match_file import MatchFile
from launcher.table.match.table import Table
from launcher.table.match.tap_dispatcher import TapDispatcher, read_tap
from launcher.table.match.taps.base import TapRefused
from launcher.table.web.view import View
from launcher.testing import Mechanism, Rig
from launcher.testing.virtual_loop import VirtualLoop

TIRELESS = "[safety]\nduty_run = 59\nduty_window = 60\n"
GAME_MODE = '[button]\nmode = "game"\n'
NO_SENSOR = "[counter]\npin = false\n"
NO_LID = "[lid]\npin = false\n"
NAMES = ("Ann", "Ben", "Cat", "Dan")
ANN, BEN, CAT, DAN = range(4)
PACK = Pack()


class SlowDisk(Executor):
    """Each piece of work is done in turn, that much later. What is still waiting at a power cut is lost."""

    def __init__(self, loop, seconds):
        self._loop, self._seconds, self.waiting = loop, seconds, deque()

    def submit(self, work, /):
        self.waiting.append((work, future := Future()))
        self._loop.call_later(self._seconds(), self._do_one)
        return future

    def _do_one(self):
        if self.waiting:
            work, future = self.waiting.popleft()
            if future.set_running_or_notify_cancel():
                future.set_result(work())


class VirtualTable(Rig):
    """It has all the rig's controls, and time passes for the table too in each of them."""

    def __init__(self, folder, config="", mechanism=None, seed=0, real=False, disk=lambda: 0.03):
        super().__init__(
            config if "[safety]" in config else TIRELESS + config, mechanism or Mechanism(speed=20), seed
        )
        self.folder, self._disk_seconds, self._loop = folder, disk, VirtualLoop(self, inf)
        self._serving, self._errors = None, []
        self._loop.set_exception_handler(lambda _, context: self._errors.append(context))
        self.phone_is_on = True  # a page is open
        self.real = real  # the table takes the launcher for a real one, and so never fills its hopper
        self._phone = self._loop.create_task(self._keep_looking())
        self.start_table()
        self.load(112)

    # The table's process

    def start_table(self):
        self._disk = SlowDisk(self._loop, self._disk_seconds)
        self.table = table = Table(MatchFile(self.folder), Soundtrack(PACK), str, self._disk)
        table.connection.connect = self._connect
        self.lamps = Lamps(table)
        self.trial = TrialThrow(table, self.lamps)
        self._taps, self._view = TapDispatcher(table), View(table)
        self._serving = self._loop.create_task(self._serve())
        self.wait(0.1)

    def kill_table(self):
        """It gets no word out to the launcher or the disk."""
        driver = self._drivers[AsyncLauncher]
        driver.send = lambda line: None
        driver.close()
        self._disk.waiting.clear()
        self._disk.submit = lambda work: (future := Future(), future.set_result(None))[0]
        self.table._written = None
        self._serving.cancel()
        with suppress(asyncio.CancelledError):
            self._loop.run_until_complete(self._serving)
        self.table.file.close()
        self._serving = None

    @property
    def is_serving(self):
        return self._serving is not None

    def close(self):
        if self.is_serving:
            self.kill_table()
        self._phone.cancel()
        self.wait(0)
        self._loop.close()

    async def _serve(self):
        async with running(self.table, (self.lamps, self.trial)):
            await self.trial.run()

    @asynccontextmanager
    async def _connect(self, _url):
        client = self.async_client
        self._drivers[AsyncLauncher].session.timeout = 2
        status = client.status

        async def as_it_seems():
            return replace(await status(), simulated=not self.real)

        client.status = as_it_seems
        yield client

    def crash_daemon(self):
        """As SIGKILL: no event and no reply tells of it, and its journal has nothing of a launch under way."""
        machine = self._machine
        memory = machine.controller.memory(self.now)
        if machine.controller.motor_in_use:
            memory = replace(memory, totals=replace(memory.totals, remaining=None))
        machine.hardware.motor.close()
        machine.indicators.off()
        self._boot(memory=memory)
        self.drop_link(1)

    # Time

    def wait(self, seconds):
        self.do(asyncio.sleep(seconds))

    def do(self, work):
        """Run a coroutine, or call a function, in the table's own loop."""

        async def called():
            return work()

        result = self._loop.run_until_complete(called() if callable(work) else work)
        if self._serving and self._serving.done():
            self._serving.result()
        assert not self._errors
        return result

    def until(self, condition, seconds=30, every=0.02):
        ends = self.now + seconds
        while not condition():
            assert self.now < ends, f"It never came to pass. The page has {self.state()}"
            self.wait(every)

    def settle(self):
        """Until the launcher is at rest, and the table has given the button back or got ready for the next press."""
        controller = lambda: self._machine.controller  # noqa: E731
        self.wait(0.1)
        while not (controller().at_rest or controller().waiting):
            self.wait(0.2)
        self.wait(1.3)

    # A phone

    async def _keep_looking(self):
        while True:
            if self.phone_is_on and self.is_serving:
                self.table.look()
            await asyncio.sleep(5)

    def state(self):
        """What a phone is sent. To read it here is not to look at the page."""
        return json.loads(json.dumps(self._view() | self.lamps.view() | self.trial.view()))

    def try_tap(self, name, /, **fields):
        """Returns the refusal, if any."""

        async def tap():
            try:
                await self._taps.take(*read_tap(name, fields))
            except (TapRefused, LauncherError) as refusal:
                return str(refusal)
            await self.table.on_disk()
            return None

        return self.do(tap())

    def tap(self, name, /, **fields):
        assert (refusal := self.try_tap(name, **fields)) is None, refusal
        self.wait(0.3)

    def begin(self, how=None, names=NAMES, edition="2020"):
        self.tap("start", names=list(names), edition=edition, replace=True)
        if how:
            self.tap(how)

    def undo(self):
        self.tap("undo_step", step=self.state()["undo"]["step"])

    def redo(self):
        self.tap("redo_step", step=self.state()["redo"]["step"])

    def resume(self, cards):
        due = self.match["throws"][0]
        self.tap("resume", id=due["id"], count=cards, due=due["count"] - due["got"])

    def win_round(self, winner, points):
        self.tap("end_round")
        self.tap("went_out", player=winner)
        self.tap("type_points", player=(winner + 1) % len(self.match["players"]), points=points, was=0)
        self.tap("score")

    @property
    def match(self):
        return self.state()["match"]

    @property
    def launcher(self):
        return self.state()["launcher"]

    @property
    def nobodys(self):
        return (self.state()["nobodys"] or {"count": 0})["count"]

    def due(self):
        return [(one["player"], one["count"] - one["got"]) for one in self.match["throws"]]

    def owed(self):
        return [(debt["player"], debt["left"]) for debt in self.match["owed"]]

    # The button

    def cards_from(self, presses=1, *, draws=(), hold=0.1):
        """Press so many times, at leisure, and return how many cards came. Any draw that is made is one of `draws`."""
        before, fixed = self.cards_out, self._machine.controller.dice.fixed
        fixed.clear()
        fixed.extend(draws)
        for _ in range(presses):
            self.press(hold=hold)
        fixed.clear()
        return self.cards_out - before

    def draw(self, cards):
        return self.cards_from(draws=[cards])

    def hold(self):
        return self.cards_from(hold=2.3)

    def reload(self, cards):
        """As a person does, who tells nobody."""
        self.open_lid()
        self.load(cards, tell=False)
        self.close_lid()
        self.wait(0.5)

    @property
    def in_hopper(self):
        return self._sim.roller.hopper

    @property
    def daemon(self):
        return self._machine.controller

    @property
    def boot_id(self):
        return self._dispatcher._boot_id

    @property
    def has_doubted(self):
        return any(event.get("uncertain") for event in self.events)

    @property
    def is_saving(self):
        return bool(self._disk.waiting)

    def put_in_hopper(self, cards):
        """Through the slot, so to speak: no switch sees it, and no time passes."""
        self._sim.roller.refill(cards)
