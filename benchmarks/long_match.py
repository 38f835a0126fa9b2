"""What a tap costs in round 200 of a match of ten, beside round 1: `python -m benchmarks.long_match`.

The taps go to the real command over HTTP, with one page open. The figures are its process's own, from /proc.
"""

import asyncio
import tempfile
from contextlib import closing
from pathlib import Path

import aiohttp

from launcher.table.match.store.match_file import MatchFile
from launcher.table.match.store.rows import LauncherNotes
from tests.table.match.game import Game
from tests.table.running_table import RunningTable

NAMES = [f"Player {number}" for number in range(1, 11)]
ROUNDS = 200
TAPS = 400


def play(game, file, rounds):
    """Each round has a deal, forced presses and nine counted hands. They are worth little, so that nobody wins."""
    for number in range(rounds):
        game.tap("deal")
        game.thrown(*[7] * len(NAMES), 1)
        game.tap("force", card="hit2", player=number % 10)
        game.press(0, 3, 0, 0, 5)
        game.count(number % 10)
        for player in game.sheet.left_of(number % 10)[:-1]:
            game.tap("type_points", player=player, points=1, was=0)
        game.tap("score")
        file.note(game.match, LauncherNotes())
    game.tap("dealt_by_hand")
    game.count(0)
    file.note(game.match, LauncherNotes())
    file.write()
    file.tidy()


def prepared(folder, round):
    """A saved match that is being counted in that round."""
    game, file = Game(names=NAMES, dealt=False), MatchFile(folder)
    file.load()
    play(game, file, round - 1)
    return game, file


def points(number):
    """For a tap that changes one hand."""
    return {"player": 1 + number % 9, "points": number // 9 + 1, "was": number // 9}


def written(pid="self"):
    return int(Path(f"/proc/{pid}/io").read_text().partition("wchar:")[2].split()[0])


def bytes_for_a_tap(folder, taps=40):
    """By the store alone, in the first round and the last."""
    found = []
    for round in (1, ROUNDS):
        game, file = prepared(folder / str(round), round)
        with closing(file):
            before = written()
            for number in range(taps):
                game.tap("type_points", **points(number))
                file.note(game.match, LauncherNotes())
                file.write()
            found.append((written() - before) / taps)
    return found


def cpu_seconds(pid):
    return (
        sum(int(task.read_text().split()[0]) for task in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1e9
    )


async def tap_away(table):
    pid, origin = table.process.pid, f"http://127.0.0.1:{table.port}"
    async with (
        aiohttp.ClientSession(origin, headers={"Origin": origin}) as phone,
        phone.ws_connect("/live") as live,
    ):
        made = (await live.receive_json())["made"]
        state = await (await phone.get("/state")).json()
        loop_time = asyncio.get_running_loop().time
        ahead, cpu, before = state["clock"] - loop_time(), cpu_seconds(pid), written(pid)
        for number in range(TAPS):
            stamp = {"phone": "one", "seen": state["serial"] + number, "at": loop_time() + ahead}
            async with phone.post(
                "/tap/type_points", json=points(number) | {"stamp": stamp}, headers={"State-Made": str(made)}
            ) as reply:
                assert reply.ok, await reply.text()
                await reply.read()
            made = (await live.receive_json())["made"]
        return (cpu_seconds(pid) - cpu) / TAPS, (written(pid) - before) / TAPS


def main():
    print(
        "| Round | CPU for a tap | Written for a tap | The table's memory | Its file |\n|---|---|---|---|---|"
    )
    for round in (1, ROUNDS):
        with tempfile.TemporaryDirectory() as name, closing(RunningTable(Path(name))) as table:
            prepared(Path(name, "table"), round)[1].close()
            size = Path(name, "table/match.db").stat().st_size
            cpu, wrote = asyncio.run(tap_away(table.start("--url", f"unix://{name}/none.sock")))
            memory = int(
                Path(f"/proc/{table.process.pid}/status").read_text().partition("VmRSS:")[2].split()[0]
            )
            costs = f"{cpu * 1000:.1f} ms | {wrote / 1000:.1f} KB"
            print(f"| {round} | {costs} | {memory / 1000:.0f} MB | {size / 1000:.0f} KB |")


if __name__ == "__main__":
    main()
