"""A trace as JSON lines: a header with what a restarted controller would begin from, and then one line a step.

Requests, replies and events are stored as the protocol has them, and settings and the core's other messages
field by field. So a new one needs no code here. Renaming a field does, as stored files use the old name.
"""

import json
from collections.abc import Collection
from dataclasses import asdict, field
from typing import NamedTuple

from launcher import __version__
from launcher.common.record import Record
from launcher.config.settings import Settings
from launcher.daemon.core.gestures import Deck, UndecidedPress
from launcher.daemon.core.messages import Input, Memory, Output, Save, Saved
from launcher.daemon.core.pin_changes import Sensor
from launcher.daemon.core.preferences import saved_row
from launcher.daemon.journal.rows import launch_row, outcome_row
from launcher.protocol import Fields
from launcher.protocol.events import BaseEvent
from launcher.protocol.parse import request_fields
from launcher.protocol.render import event_fields, to_fields
from launcher.protocol.replies import Reply
from launcher.protocol.requests import BaseRequest

FORMAT = 4
MAX_BYTES = 16 * 2**20
GAP = b'{"gap": true}\n'  # steps are missing here
STORED_NAMES = {Save: "Store", Saved: "Stored"}  # any other message is stored under its class's name


class Start(Record):
    """How the launcher stood before a trace's first step."""

    settings: Settings
    memory: Memory
    levels: dict[Sensor, bool]
    claim_ends: float
    mid_job: bool = False  # then no restarted controller can follow the steps
    deck: Deck = field(default_factory=Deck)
    undecided: UndecidedPress | None = None


class HeldStep(NamedTuple):
    """One call of `Controller.handle`."""

    now: float
    given: Input
    outputs: list[Output]


def header_line(start: Start, epoch: float, ids: Collection[str] | None = None, **notes: object) -> bytes:
    """`epoch` is the Unix time at which the steps' clock read 0. With `ids`, only their tickets are stored."""
    memory, totals = start.memory, start.memory.totals
    tickets = [
        {"id": ticket.id, "terms": ticket.arguments, "reply": outcome_row(ticket.outcome)}
        for ticket in memory.tickets
        if ids is None or ticket.id in ids
    ]
    tally = {"total_cards": totals.cards, "total_launches": totals.launches, "remaining": totals.remaining}
    header = {
        "trace": FORMAT,
        "version": __version__,
        "epoch": epoch,
        **notes,
        "levels": start.levels,
        "claim_ends": start.claim_ends,
        "mid_job": start.mid_job,
        "deck": asdict(start.deck),
        "undecided": start.undecided and asdict(start.undecided),
        "settings": asdict(start.settings),
        "memory": {"tally": tally, "tickets": tickets, "durable": memory.durable},
        "learned": memory.learned and memory.learned.to_row(),
        "preferences": saved_row(memory.preferences or {}),
    }
    return json.dumps(header).encode() + b"\n"


def step_line(step: HeldStep | None) -> bytes:
    """None stands for a gap."""
    if step is None:
        return GAP
    record = {"now": step.now, "in": _encode(step.given), "out": [_encode(each) for each in step.outputs]}
    return json.dumps(record, separators=(",", ":")).encode() + b"\n"


def stored_name(kind: type) -> str:
    return STORED_NAMES.get(kind, kind.__name__)


def _encode(message: Input | Output) -> Fields:
    match message:
        case BaseRequest():
            return {"is": "Request", "origin": {"source": message.origin.source}} | request_fields(message)
        case Reply():
            return {"is": "Reply", "body": to_fields(message)}
        case BaseEvent():
            return {"is": "Event", "name": message.name, "fields": event_fields(message)}
        case Save(serial=serial, underway=underway):  # the rest of it is in the events and replies
            return {"is": stored_name(Save), "serial": serial, "underway": underway and launch_row(underway)}
    return {"is": stored_name(type(message))} | asdict(message)
