"""What the programs cost: memory, idle CPU, and growth with use."""

import queue
import re
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from benchmarks.contenders import Floor, MqttIo, Ours
from launcher.daemon.journal import database
from tests.support.mosquitto import Spy

KINDS = (Ours, Floor, MqttIo)


def memory(contender):
    """PSS in MiB: pages that processes share are split between them."""
    texts = [Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in contender.pids]
    return sum(int(re.search(r"^Pss: +(\d+)", text, re.MULTILINE)[1]) for text in texts) / 1024


def cpu_seconds(*pids):
    threads = [thread for pid in pids for thread in Path(f"/proc/{pid}/task").iterdir()]
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def sizes(broker, rounds):
    """One program at a time, in turn. Memory is read after five launches, which fill the flight recorder."""
    found = defaultdict(list)
    for kind in KINDS * rounds:
        with kind(broker) as contender:
            contender.start()
            for _ in range(5):
                contender.launch()
            found[kind.name].append(memory(contender))
    return found


def idle(broker, seconds):
    """Each program's share of one core."""
    with ExitStack() as stack:
        contenders = [stack.enter_context(kind(broker)) for kind in KINDS]
        for contender in contenders:
            contender.start()
        time.sleep(2)
        before = [cpu_seconds(*contender.pids) for contender in contenders]
        time.sleep(seconds)
        return {
            each.name: (cpu_seconds(*each.pids) - used) / seconds
            for each, used in zip(contenders, before, strict=True)
        }


def growth(broker, marks):
    """Memory in MiB and the journal's files in KiB, after each of these many requests on all three transports."""
    found, replies = [], queue.SimpleQueue()
    with Ours(broker) as ours, Spy(broker, "launcher/launcher/reply") as spy:
        ours.start()
        spy.client.on_message = lambda _c, _d, message: replies.put(message.payload.decode())
        lines = [ours.site.wire(), ours.serial]
        for n in range(max(marks)):
            id = f"bench-{n // 4:06}"
            request = (f"hit id={id}", f"hit id={id}", "status", "load 100" if n % 8 == 3 else "juggle")[
                n % 4
            ]
            if n % 3 == 2:
                ours.send(request)
                reply = replies.get(timeout=15)
            else:
                reply = lines[n % 3].ask(request)
                lines[n % 3].heard.clear()
            assert ("error" in reply[:20]) == (request == "juggle"), reply
            if n + 1 in marks:
                journal = ours.site.state.glob(f"{database.NAME}*")
                found.append((memory(ours), sum(file.stat().st_size for file in journal) / 1024))
    return found
