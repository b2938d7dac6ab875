"""Changes how Airflow takes a task's output: into a file for each turn, and in lines of a bounded length."""

import json
import os
import re
import time
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from pathlib import Path
from socket import socket
from typing import Any

from ..celery import journal

LONGEST_PRINTED = 256 << 10
LONGEST_RECORD = 1 << 20
# A secret is masked only where it is whole, so a line is broken between words if it has any.
_BREAKS = b" \t\r,"
_LEFT_OUT = json.dumps({"level": "warning", "event": f"A log record of over {LONGEST_RECORD >> 20} MiB is left out."})


class _Printed:
    """A longer line becomes several."""

    def __init__(self) -> None:
        self.rest = bytearray()

    def lines(self, data: bytes) -> Iterator[bytes]:
        *ends, beginning = data.split(b"\n")
        for end in ends:
            line, self.rest = bytes(self.rest) + end + b"\n", bytearray()
            yield line
        self.rest += beginning
        if len(self.rest) > LONGEST_PRINTED:
            cut = max(self.rest.rfind(mark, LONGEST_PRINTED // 2) for mark in _BREAKS) + 1 or len(self.rest)
            yield bytes(self.rest[:cut])
            del self.rest[:cut]


class _Records:
    """Each is JSON, so a part of one is of no use."""

    def __init__(self) -> None:
        self.rest = bytearray()
        self._skipping = False

    def lines(self, data: bytes) -> Iterator[bytes]:
        *ends, beginning = data.split(b"\n")
        for end in ends:
            if not self._skipping:
                yield bytes(self.rest) + end + b"\n"
            self.rest, self._skipping = bytearray(), False
        if not self._skipping:
            self.rest += beginning
        if len(self.rest) > LONGEST_RECORD:
            self.rest, self._skipping = bytearray(), True
            yield _LEFT_OUT.encode()


def _socket_reader(
    gen: Generator[None, bytes, None], on_close: Any, *, data: bytes = b"", buffer_size: int = 4096
) -> tuple[Callable[[socket], bool], Any]:
    """Airflow's own keeps all that comes until a line ends, in the supervisor, which no limit of a task covers."""
    source = _Printed() if getattr(gen, "__name__", "") == "forward_to_log" else _Records()

    def pass_on(received: bytes) -> bool:
        with suppress(StopIteration):
            for line in source.lines(received):
                gen.send(line)
            return True
        return False

    def read(channel: socket) -> bool:
        if received := channel.recv(buffer_size):
            return pass_on(received)
        if source.rest:
            pass_on(b"\n")
        return False

    next(gen)
    pass_on(data)
    return read, on_close


def _turn(log: str) -> str:
    """A deferred or rescheduled task comes back to the same path, while its last turn's file is sent and removed.

    A worker's generations share a spool, and this is a name that each of them files under the task's try.
    """
    return re.sub(r"\.trigger\.\d+\.log$", "", log) + f".trigger.{time.time_ns()}{os.getpid()}.log"


def install() -> None:
    """Call it before the triggerer's module is imported."""
    from airflow.sdk import log
    from airflow.sdk.execution_time import supervisor

    create = log.init_log_file

    def init_log_file(local_relative_path: str) -> Path:
        # The DAG processor's own logs are elsewhere.
        path = str(local_relative_path)
        file = Path(create(path if os.path.isabs(path) else _turn(path)))
        journal.add(spooled=str(file))
        return file

    log.init_log_file = init_log_file
    supervisor.make_buffered_socket_reader = _socket_reader
