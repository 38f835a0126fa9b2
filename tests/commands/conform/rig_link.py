"""A probe's link to the rig, so that conform's checks run in virtual time."""

import queue
from types import SimpleNamespace

from launcher.commands.conform import basic_checks, probe, runner
from launcher.daemon.exchange import DirectChannel
from launcher.protocol.lines import LineCutter
from launcher.protocol.render import to_fields, to_json, to_words
from launcher.protocol.replies import Reply


class RigLink:
    """It also puts the rig's clock in place of conform's, so make it before the probe."""

    def __init__(self, rig, monkeypatch):
        class Lines(queue.Queue):
            def get(self, timeout):
                rig.wait_until(self.qsize, timeout)
                return super().get(block=False)

        monkeypatch.setattr(probe, "queue", SimpleNamespace(SimpleQueue=Lines, Empty=queue.Empty))
        for module in (basic_checks, probe, runner):
            monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: rig.now, sleep=rig.wait))
        self._channel, self._cutter = DirectChannel(rig._exchange, self._hear), LineCutter()

    def start(self, on_line, *_):
        self._on_line = on_line

    def send(self, line):
        self._channel.inbox += self._cutter.feed(line + b"\n")

    def close(self):
        pass

    def _hear(self, message):
        as_json = message.origin.json if isinstance(message, Reply) else self._channel.json
        self._on_line((to_json if as_json else to_words)(to_fields(message)).encode())
