"""Turns held steps into files. Threads do the work, so no disk or reader can hold up the loop."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import BinaryIO, Literal

from launcher.daemon import StartError
from launcher.daemon.journal.rows import launch_row
from launcher.daemon.loop import Plugin
from launcher.daemon.machine import Machine
from launcher.daemon.poller import Poller
from launcher.daemon.trace.buffer import Entry, Fault, Segment, StepBuffer
from launcher.daemon.trace.folder import SOCKET_TIMEOUT, TraceFolder, trace_socket
from launcher.daemon.trace.format import MAX_BYTES, Start, header_line, step_line
from launcher.daemon.unix_listener import UnixListener
from launcher.protocol.requests import BaseRequest, Stop

WAITING_TRACES = 5  # for a slow disk; more are dropped
RECORDED_STEPS = 50000  # with --record: the most in one segment, and the most that wait for the disk
REPLY_FIRST = 0.05  # seconds before a fault is written, for its reply and a prompt next request

log = logging.getLogger(__name__)


def trace_lines(segments: list[Segment], epoch: float, **notes: object) -> Iterator[bytes]:
    steps = [step for segment in segments for step in segment.steps]
    requests = [step.given for step in steps if step and isinstance(step.given, BaseRequest)]
    ids = {str(request.job if isinstance(request, Stop) else request.id) for request in requests}
    if segments:
        yield header_line(segments[0].start, epoch, ids, **notes)
    yield from map(step_line, steps)


class Recorder(Plugin):
    """The plugin that saves each fault, and the last launches at shutdown. `record` is the file of `run --record`."""

    def __init__(
        self, machine: Machine, poller: Poller, *, state: Path, socket: Path, record: Path | None
    ) -> None:
        self._now = machine.now
        self._folder = TraceFolder(state)
        self._closing = self._unsaved = False
        self._recording = Recording(record, self._epoch) if record else None
        if self._recording:
            self._buffer = StepBuffer(machine, self._keep, self._recording.add, RECORDED_STEPS)
        else:
            self._buffer = StepBuffer(machine, self._keep)
        self._socket: UnixListener | None = None
        try:
            self._socket = UnixListener(poller, trace_socket(socket), self._serve)
        except OSError as problem:
            log.warning("launcher trace can show only faults: no socket beside %s: %s.", socket, problem)
        self._chores: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="recorder", daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._closing = True
        if self._socket:
            self._socket.close()
        self._buffer.keep_faults()
        if segments := self._buffer.last_launches():
            self._chores.put(partial(self._save_last, segments))
        self._chores.put(None)
        if self._recording:
            self._recording.close()
        self._thread.join(2)

    def _epoch(self) -> float:
        return time.time() - self._now()

    def _keep(self, segments: list[Segment], fault: Fault) -> None:
        if self._chores.qsize() < WAITING_TRACES:
            self._chores.put(partial(self._save_fault, segments, fault, self._epoch() + fault.at))

    def _serve(self, client: socket.socket) -> None:
        client.settimeout(SOCKET_TIMEOUT)
        self._buffer.keep_faults()  # so that a reader who has been answered finds them on the disk
        if self._chores.qsize() < WAITING_TRACES - 1:  # readers must leave room for a fault
            self._chores.put(partial(self._send, client, self._buffer.last_launches()))
        else:
            client.close()

    # In the thread

    def _work(self) -> None:
        while chore := self._chores.get():
            chore()
            del chore  # it holds its segments

    def _save_fault(self, segments: list[Segment], fault: Fault, when: float) -> None:
        time.sleep(REPLY_FIRST)
        about = {"kind": fault.kind, "time": when, "launch": launch_row(fault.launch)}
        try:
            path = self._folder.add_fault(fault.kind, when, self._encode(segments, fault=about))
        except OSError as problem:
            if not self._unsaved:
                self._warn(problem)
            self._unsaved = True
        else:
            log.info("Kept a trace of it: %s", path)
            self._unsaved = False

    def _save_last(self, segments: list[Segment]) -> None:
        try:
            self._folder.write(self._folder.at_shutdown, self._encode(segments))
        except OSError as problem:
            self._warn(problem)

    def _warn(self, problem: OSError) -> None:
        where, why = self._folder.path, problem.strerror
        log.warning("Can't keep a trace in %s: %s. Check its space and permissions.", where, why)

    def _send(self, client: socket.socket, segments: list[Segment]) -> None:
        with client, suppress(OSError):
            client.sendall(self._encode(segments, unsaved=self._unsaved))

    def _encode(self, segments: list[Segment], **notes: object) -> bytes:
        data = bytearray()
        for line in trace_lines(segments, self._epoch(), **notes):
            data += line
            while self._buffer.driving and not self._closing:  # a busy thread would delay the brake
                time.sleep(0.02)
        return bytes(data)


class Recording:
    """The file of `run --record`. It takes every step as it comes, and drops its older half when it is full."""

    def __init__(self, path: Path, epoch: Callable[[], float], max_bytes: int = MAX_BYTES) -> None:
        try:
            self._file: BinaryIO = path.open("x+b")
        except FileExistsError:
            raise StartError(f"{path} exists.", "Give --record a new name, or remove the file.") from None
        except OSError as problem:
            cause = f"Can't write {path}: {problem.strerror}."
            raise StartError(cause, "Give --record another path.") from None
        self._path = path
        self._epoch = epoch
        self._max_bytes = max_bytes
        self._middle = 0  # the offset of a second header, where the file can be cut
        self._entries: SimpleQueue[Entry | Literal["end"]] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name="record", daemon=True)
        self._thread.start()

    def add(self, entry: Entry) -> None:
        waiting = self._entries.qsize()
        if waiting <= RECORDED_STEPS:
            self._entries.put(entry if waiting < RECORDED_STEPS else None)

    def close(self) -> None:
        self._entries.put("end")
        self._thread.join(5)

    def _work(self) -> None:
        try:
            while (entry := self._entries.get()) != "end":
                self._write(entry)
                if self._entries.empty():
                    self._file.flush()
            self._file.close()
        except OSError as problem:
            log.warning("Can't write %s: %s. Recording has ended.", self._path, problem.strerror)

    def _write(self, entry: Entry) -> None:
        size = self._file.tell()
        if not isinstance(entry, Start):
            line = step_line(entry)
        elif not size or (size >= self._max_bytes // 2 and not self._middle):
            line, self._middle = header_line(entry, self._epoch()), size
        else:
            return
        if size + len(line) > self._max_bytes and self._middle:
            self._drop_older_half()
        self._file.write(line)

    def _drop_older_half(self) -> None:
        from launcher.common.files import write_atomically

        with self._file as old:
            old.seek(self._middle)
            write_atomically(self._path, old, keep_access=True)
        self._file, self._middle = self._path.open("r+b"), 0
        self._file.seek(0, os.SEEK_END)
