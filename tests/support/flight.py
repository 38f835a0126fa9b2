"""The recorder's buffer on the rig, in virtual time."""

from launcher.commands.trace.replay_check import differences
from launcher.daemon.trace.buffer import StepBuffer
from launcher.daemon.trace.reader import Trace
from launcher.daemon.trace.writer import trace_lines
from launcher.testing import Rig
from launcher.testing.replay import what_is_missing


class RecordedRig(Rig):
    """`kept` gets the kind and the trace of each fault."""

    def __init__(self, *arguments, follow=lambda _: None, **options):
        super().__init__(*arguments, **options)
        self.kept = []
        self.buffer = StepBuffer(
            self._machine, lambda held, fault: self.kept.append((fault.kind, as_trace(held))), follow
        )

    def job(self, request):
        reply = self.ask(request)
        self.wait(0.2)
        return reply

    def last(self):
        return as_trace(self.buffer.last_launches())


def as_trace(segments):
    return Trace("the test's trace", b"".join(trace_lines(segments, 0)))


def assert_replays(trace):
    assert any(step.launches for step in trace.steps)
    assert (what_is_missing(trace), differences(trace)) == (None, [])
