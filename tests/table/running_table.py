"""`launcher table` as a process."""

import json
import re
import subprocess
import sys
from http.client import HTTPConnection
from urllib.parse import urlsplit

from tests.support.waiting import eventually
from tests.table.stopped_clock import StoppedClock

# Tests listen on loopback only, so to see the network's rules they make the table mistake it for a network.
AS_IF_ON_A_NETWORK = "import launcher.table.web.access as access; access.is_loopback = lambda host: False; "

# As on an SD card: 20 to 200 ms for each fsync, and mostly near 20.
ON_A_SLOW_DISK = (
    "import os, random, time; os.fsync = lambda _: time.sleep(0.02 * 10 ** random.random() ** 4); "
)


class RunningTable:
    """`launcher table` as a process, and a phone's requests to it."""

    def __init__(self, folder):
        self.folder, self.process, self.port, self.clock = folder, None, 0, None

    def start(self, *words, network=False, stopped_clock=False, slow_disk=False, before="", **popen):
        """`before` is Python for its process to run first."""
        code = before + "import sys; from launcher.commands.main import main; sys.exit(main())"
        if stopped_clock:
            self.clock = self.clock or StoppedClock(self.folder)
            code = self.clock.in_the_table() + code
        code = AS_IF_ON_A_NETWORK * network + ON_A_SLOW_DISK * slow_disk + code
        command = [sys.executable, "-c", code, "table", *words]
        command += ["--listen", f"127.0.0.1:{self.port}", "--state-dir", self.folder / "table"]
        with (self.folder / "out").open("w") as out, (self.folder / "err").open("a") as err:
            self.process = subprocess.Popen(command, stdout=out, stderr=err, **popen)
        eventually(lambda: "http://" in self.printed() or self.process.poll() is not None)
        assert self.process.poll() is None, (self.folder / "err").read_text()
        self.url = re.search(r"http://\S+", self.printed())[0]
        self.port = urlsplit(self.url).port
        self.token = self.url.partition("token=")[2]
        return self

    def printed(self):
        return (self.folder / "out").read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def request(self, path, body=None, method=None, **headers):
        """Returns the reply, with its body as `text`. A header given as None is left out."""
        headers = {"Origin": f"http://127.0.0.1:{self.port}"} | headers
        line = HTTPConnection("127.0.0.1", self.port, timeout=20)
        try:
            headers = {name.replace("_", "-"): value for name, value in headers.items() if value is not None}
            line.request(method or ("GET" if body is None else "POST"), path, body, headers)
            reply = line.getresponse()
            reply.text = reply.read().decode()
        finally:
            line.close()
        return reply

    def tap(self, name, /, **fields):
        reply = self.request(f"/tap/{name}", json.dumps(fields), Cookie=f"launcher_table={self.token}")
        assert reply.status == 204, reply.text

    def when(self, test):
        """The state, once it passes the test."""
        seen = []
        eventually(
            lambda: (
                seen.append(json.loads(self.request("/state", Cookie=f"launcher_table={self.token}").text))
                or test(seen[-1])
            )
        )
        return seen[-1]

    def match(self, test=bool):
        return self.when(lambda state: test(state["match"]))["match"]

    def online(self):
        return self.when(lambda state: state["launcher"]["state"] != "offline")

    def armed(self, throws_left):
        self.when(lambda state: state["launcher"]["armed"] and len(state["match"]["throws"]) == throws_left)

    def begin(self, names=("Ann", "Ben", "Cy"), edition="2020", dealt=True, **options):
        self.tap("start", names=names, edition=edition, replace=True, **options)
        if dealt:
            self.tap("dealt_by_hand")

    def win_round(self, winner, points):
        """Score the round in play, with all the points in the next player's hand."""
        self.tap("end_round")
        self.tap("went_out", player=winner)
        self.tap("type_points", player=(winner + 1) % len(self.match()["players"]), points=points, was=0)
        self.tap("score")

    def owed(self):
        match = self.match()
        return [(match["players"][debt["player"]]["name"], debt["left"]) for debt in match["owed"]]

    def scores(self):
        match = self.match()
        return {match["players"][player]["name"]: match["scores"][player] for player in match["seating"]}

    def close(self):
        if self.process:
            self.kill()
            assert "Traceback" not in (errors := (self.folder / "err").read_text()), errors
