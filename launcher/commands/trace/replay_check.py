"""Replays a trace on the test rig, and compares the counts with the recorded ones.

The rig's controller starts as a restarted daemon does, so it may brake a moment sooner or later than the
recorded one did, and doubt a count that the other trusted. Only the counts and the errors are compared.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher

from launcher.commands.trace.timeline import Line
from launcher.daemon.trace.reader import DAMAGE, BadTrace, Trace
from launcher.protocol import Fields
from launcher.protocol.events import Launched
from launcher.protocol.render import to_words
from launcher.protocol.requests import DealCards, Hit
from launcher.testing import Rig

COMPARED = ("type", "id", "cmd", "source", "code", "cards", "wanted", "presses", "replayed")


def differences(trace: Trace) -> list[Line]:
    rig = Rig()
    try:
        rig.replay(trace)
    except (*DAMAGE, TimeoutError):
        raise BadTrace(
            f"No launcher could run as {trace.name} says.", "Use the file as it was saved."
        ) from None
    said = [(step.now, message) for step in trace.steps for message in step.said]
    events = [event | {"type": event["name"]} for event in rig.events]
    found: list[Line] = []
    for is_compared, heard in ((_is_launch, events), (_ends_a_job, rig.replies)):
        recorded = [Line(at, _words(message)) for at, message in said if is_compared(message)]
        # The rig goes on to finish a job in which the recording ends.
        replayed = [_words(message) for message in heard if is_compared(message)][: len(recorded)]
        found += _compare(recorded, replayed)
    return sorted(found, key=lambda line: line.at)


def _is_launch(message: Fields) -> bool:
    return bool(message["type"] == Launched.name)


def _ends_a_job(message: Fields) -> bool:
    return message.get("cmd") in (Hit.verb, DealCards.verb)


def _words(message: Fields) -> str:
    return to_words({key: message.get(key) for key in COMPARED})


def _compare(recorded: list[Line], replayed: list[str]) -> Iterator[Line]:
    matcher = SequenceMatcher(None, [line.text for line in recorded], replayed, autojunk=False)
    for change, begin, end, replay_begin, replay_end in matcher.get_opcodes():
        if change != "equal":
            yield from (Line(line.at, f"! recorded only: {line.text}") for line in recorded[begin:end])
            at = recorded[min(begin, len(recorded) - 1)].at
            yield from (Line(at, f"! replayed only: {text}") for text in replayed[replay_begin:replay_end])
