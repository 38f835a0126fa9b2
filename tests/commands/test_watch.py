"""`launcher watch`, in a terminal and in a pipe."""

import json
import re
import subprocess

from tests.support.waiting import eventually
from tests.support.wire import Wire


def test_watch_has_timestamps_on_a_terminal_and_none_in_a_pipe(site):
    site.start()
    wire = site.wire()
    with Wire.pty() as screen, open(screen.device, "w") as terminal:
        site.spawn("watch", stdout=terminal)
        pipe = Wire(site.spawn("watch", stdout=subprocess.PIPE).stdout.fileno())
        as_json = Wire(site.spawn("watch", "--json", stdout=subprocess.PIPE).stdout.fileno())
        shown = eventually(lambda: wire.ask("load 5") and screen.line(0.1))
        piped = eventually(lambda: wire.ask("load 5") and pipe.line(0.1))
        line = eventually(lambda: wire.ask("load 5") and as_json.line(0.1))
    assert json.loads(line) == {"type": "event", "name": "hopper", "remaining": 5}
    assert piped == "event name=hopper remaining=5"
    assert re.fullmatch(rf"\d\d:\d\d:\d\d\.\d{{3}}  {piped}", shown.strip())
