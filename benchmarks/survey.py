"""Every other command, and every request of the page's screens, on the slow core: when new, and after ten years.

The figures are CPU time, which a busy machine changes little.
"""

import os
import select
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from benchmarks import long_match, slow_machine
from benchmarks.contenders import OURS, TIRELESS
from benchmarks.pages import Pages
from benchmarks.rows import print_row
from launcher.daemon.journal.database import KEPT_LAUNCHES
from launcher.daemon.trace.folder import KEPT, TraceFolder
from launcher.table.match.past import PastMatch, PastMatches, Result
from launcher.table.match.store.rows import LauncherNotes
from tests.support.process import Site
from tests.support.waiting import eventually

SETTINGS = f'{TIRELESS}\nodds.weights = {{ 0 = 1 }}\ngpio.backend = "mock"'
FAULTS = ("jam", "empty", "lid_open", "uncertain")
PAST_MATCHES = 1000  # two a week
FINISHING = (
    *(
        "deal 1",
        "load 100",
        "set volume=50",
        "history",
        "odds",
        "check",
        "motor-off",
        "doctor --sim",
        "trace",
    ),
    *("report report.zip", "install --dry-run --root root"),
)
# These go on, and are ended once they have printed something.
LASTING = ("scope", "setup --sim", "calibrate --sim", "conform", "play", "table --listen 127.0.0.1:0")
REQUESTS = {
    "The page": "GET /",
    "The state": "GET /state",
    "A tap": "POST /tap/redeal",
    "Past matches": "GET /past",
    "Sound on a phone": "GET /sounds",
    "Your own sounds": "GET /launcher/sounds",
    "A backup": "POST /launcher/backup",
    "A report": "POST /launcher/report",
}


@contextmanager
def used(years):
    """A site whose simulated daemon runs at full speed, and whose commands run on the slow core."""
    with (
        slow_machine.off_the_slow_core(),
        tempfile.TemporaryDirectory(prefix="launcher-") as folder,
        closing(Site(Path(folder), [OURS / "launcher"])) as site,
    ):
        site.configure(SETTINGS).start()
        _fill_journal(site, years)
        _fill_table(site.folder / "state/table", years)
        site.command = [*slow_machine.slow_python(OURS), "-m", "launcher"]
        yield site


def _fill_journal(site, years):
    """The journal and the traces keep only so much, and ten years fill both."""
    line, traces = site.wire(), TraceFolder(site.state)
    line.ask("set events=off")
    for number in range(KEPT_LAUNCHES if years else 0):
        line.ask(f"hit id={number}")
    for request in (*["deal 7"] * 4, "sim jam", "deal 7", "sim reload", "deal 1"):
        line.ask(request)
    first = eventually(traces.faults)[0].path.read_bytes()
    for kind in FAULTS * KEPT if years else ():
        traces.add_fault(kind, time.time(), first)


def _fill_table(folder, years):
    game, file = long_match.prepared(folder, long_match.ROUNDS if years else 1)
    with closing(file):
        result = Result(long_match.NAMES, [510, *range(9)], 10, 0, 9, "2020")
        numbers = range(1, 1 + (PAST_MATCHES if years else 1))
        file.past = PastMatches(PastMatch(10**6 + number, result, date="2027-01-02") for number in numbers)
        file.past.begin_file([])
        file.note(game.match, LauncherNotes())
        file.write()


def _cpu_so_far(pid):
    """With its finished threads and children."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:15]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def command_time(site, words):
    process = site.spawn(
        *words.split(), stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    with process:
        if words in LASTING:
            assert select.select([process.stdout], [], [], 120)[0], f"{words} says nothing"
            said = ""
        else:
            said = process.stdout.read()
            os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
        seconds = _cpu_so_far(process.pid)
        process.kill()
    assert "Traceback" not in said, said
    return seconds


def request_times(site):
    table, url = slow_machine.start_table(site)
    with Pages(url, 1) as pages:
        eventually(lambda: pages.state()["launcher"]["state"] != "offline", 120)
        for name, request in REQUESTS.items():
            before = _cpu_so_far(table.pid)
            with closing(HTTPConnection("127.0.0.1", urlsplit(url).port, timeout=300)) as line:
                line.request(*request.split(), "{}", {"Origin": url.rstrip("/")})
                reply = line.getresponse()
                said = reply.read()
            assert reply.status < 300, said
            yield name, _cpu_so_far(table.pid) - before


def survey(_broker, _scale):
    found = {}
    for years in (0, 10):
        with used(years) as site:
            for words in (*FINISHING, *LASTING):
                name = f"`{words.split()[0]}`" + ", until it first prints" * (words in LASTING)
                found.setdefault(name, []).append(command_time(site, words))
            for name, seconds in request_times(site):
                found.setdefault(name, []).append(seconds)
    for name, figures in found.items():
        print_row(
            ("CPU on the slow core", "New", "After ten years"), name, *(f"{each:.2f} s" for each in figures)
        )
