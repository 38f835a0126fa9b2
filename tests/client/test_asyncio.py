"""What only the asyncio client does: cancelling, and sharing an event loop."""

import asyncio
import threading
import time

import pytest

from launcher.client import AsyncLauncher, LauncherError, Unreachable
from tests.support.waiting import eventually


@pytest.fixture(params=["real", "virtual"])
def play(request):
    """Runs `game(shooter, toy)`, against a live daemon or in virtual time."""
    if request.param == "virtual":
        rig = request.getfixturevalue("launcher_rig")
        return lambda game: rig.run(game(rig.async_client, rig))
    daemon = request.getfixturevalue("launcher_daemon")

    async def connected(game):
        async with AsyncLauncher.connect(daemon.socket_url) as shooter:
            await game(shooter, daemon)

    return lambda game: asyncio.run(connected(game))


async def started(shooter, job, name):
    """The job as a task, once it has caused an event of this name."""
    async with shooter.events(15) as events:
        task = asyncio.create_task(job)
        await anext(event async for event in events if event.name == name)
    return task


def test_a_deal_that_timed_out_is_not_thrown_by_a_later_press(play):
    async def game(shooter, toy):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(shooter.deal(7, by="button"), 0.2)
        toy.fix_odds(0)
        toy.press()
        assert ((await shooter.status()).state, toy.motor_history) == ("ready", [])

    play(game)


def test_cancelling_a_launch_waits_for_rest_so_that_the_next_is_not_busy(play):
    async def game(shooter, toy):
        task = await started(shooter, shooter.deal(100), "card")
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        thrown = toy.cards_out
        assert (await shooter.deal(1)).cards == toy.cards_out - thrown == 1
        assert thrown < 100

    play(game)


def test_a_second_cancel_does_not_lose_the_stop(play):
    async def game(shooter, toy):
        task = await started(shooter, shooter.deal(7, by="button"), "state")
        while task.cancel():
            await asyncio.sleep(0)
        assert (await shooter.status()).state == "ready"

    play(game)


def test_cancelling_a_game_ends_its_claim_and_its_job(play):
    async def game(shooter, toy):
        async def turn():
            async with shooter.claim():
                await shooter.hit(by="button")

        task = await started(shooter, turn(), "state")
        task.cancel()
        await asyncio.wait([task])
        status = await shooter.status()
        assert (status.claimed, status.state) == (False, "ready")

    play(game)


def test_stop_and_close_end_the_job_of_another_task(play):
    async def game(shooter, toy):
        for end, cause in ((shooter.stop, "stopped: "), (shooter.close, "unknown: This program closed")):
            task = await started(shooter, shooter.deal(7, by="button"), "state")
            await end()
            with pytest.raises(LauncherError, match=cause):
                await task
        toy.fix_odds(0)
        toy.press()
        assert toy.motor_history == []

    play(game)


def test_a_claim_is_renewed_while_the_event_loop_is_blocked(launcher_daemon):
    async def game():
        async with AsyncLauncher.connect(launcher_daemon.socket_url) as shooter, shooter.claim(1):
            time.sleep(1.3)
            launcher_daemon.fix_odds(5)
            launcher_daemon.press()

    asyncio.run(game())
    assert launcher_daemon.motor_history == []


def test_connect_can_be_awaited_fails_as_the_blocking_one_does_and_leaves_no_thread(
    launcher_daemon, tmp_path
):
    async def game():
        with pytest.raises(Unreachable, match="No launcher"):
            await AsyncLauncher.connect(f"unix://{tmp_path}/none")
        with pytest.raises(ValueError, match="URL"):
            await AsyncLauncher.connect("http://x")
        cancelled = asyncio.create_task(AsyncLauncher.connect(launcher_daemon.socket_url))
        await asyncio.sleep(0)
        cancelled.cancel()
        shooter = await AsyncLauncher.connect(launcher_daemon.socket_url)
        assert (await shooter.status()).simulated
        await shooter.close()

    before = set(threading.enumerate())
    asyncio.run(game())
    eventually(lambda: set(threading.enumerate()) <= before)


class TestTheRigsEventLoop:
    def test_sleeping_passes_virtual_time_and_the_mechanism_goes_on(self, launcher_rig):
        launcher_rig.fix_odds(3)
        launcher_rig.press_in(200)
        assert launcher_rig.run(asyncio.sleep(300, "woke")) == "woke"
        assert (launcher_rig.now, launcher_rig.cards_out) == (pytest.approx(300), 3)

    def test_a_game_that_waits_for_ever_fails_and_its_job_is_stopped(self, launcher_rig):
        with pytest.raises(TimeoutError, match="after 60 virtual seconds"):
            launcher_rig.run(launcher_rig.async_client.deal(1, by="button", timeout=0), limit=60)
        assert launcher_rig.ask("status")["state"] == "ready"

    def test_another_loop_is_refused_before_anything_moves(self, launcher_rig):
        with pytest.raises(RuntimeError, match=r"launcher_rig\.run"):
            asyncio.run(launcher_rig.async_client.deal(1))
        launcher_rig.wait(5)
        assert launcher_rig.motor_history == []


def test_a_claim_that_is_cancelled_on_its_way_is_given_back(launcher_rig):
    async def game(shooter):
        entering = asyncio.create_task(shooter.claim().__aenter__())
        await asyncio.sleep(0)
        entering.cancel()
        with pytest.raises(asyncio.CancelledError):
            await entering
        await asyncio.sleep(2)
        return (await shooter.status()).claimed

    assert launcher_rig.run(game(launcher_rig.async_client)) is False


def test_a_reply_never_overtakes_the_events_before_it(launcher_rig):
    """A slow link brings a job's events and its reply all at once."""
    session, held = launcher_rig.async_client._session, []
    receive = session.receive

    def in_bursts(line):
        held.append(line)
        while b'"event"' not in line and held:
            receive(held.pop(0))

    session.receive = in_bursts

    async def game(shooter):
        heard = [[] for _ in range(8)]

        async def listen(events, ids):
            async for event in events:
                ids += [event.id] * (event.name == "launched")

        listeners = [asyncio.create_task(listen(await shooter.events(), ids)) for ids in heard]
        launcher_rig.fix_odds(*[0] * 5)
        for job in "abcde":
            await shooter.hit(id=job)
            assert [ids[-1:] for ids in heard] == [[job]] * len(heard)
        await shooter.close()
        await asyncio.gather(*listeners)

    launcher_rig.run(game(launcher_rig.async_client))


def test_a_reader_that_is_busy_or_is_the_caller_holds_up_no_reply(launcher_rig):
    async def game(shooter):
        async with shooter.events() as unread, shooter.events() as events:
            await shooter.deal(2)
            async for _ in events:
                assert (await shooter.deal(1)).cards == 1
                break
            assert await anext(unread)

    launcher_rig.run(game(launcher_rig.async_client))
