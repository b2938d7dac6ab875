"""Sends the log files that Airflow writes on this host to the store, while they grow.

Beside each log, a .sent file holds its stream id and how much of it the store has, so any process can go on where
another stopped.
"""

import fcntl
import json
import math
import mmap
import os
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ..contract.settings import SPOOL, patience
from ..process.gateway_client import UNAVAILABLE
from .store import LogStore, connect, new_stream

INTERVAL = 2
CHUNK_BYTES = 1 << 20
# A slow log makes a tiny chunk every two seconds. Each block of it is sent again as one, which is what a reader takes.
BLOCK_BYTES = 32 << 10


class Spool:
    def __init__(self, store: LogStore, folder: Path = SPOOL, abandoned_after: float = math.inf) -> None:
        self._abandoned_after = abandoned_after
        self._store = store
        self._folder = folder

    def finish(self, log: Path) -> None:
        mark_finished(log)
        self.send(log, finished=True)

    def send(self, log: Path, *, finished: bool = False) -> None:
        """Send what the store lacks, and free its space. A finished log is then removed from this host."""
        progress = log.with_name(f"{log.name}.sent")
        with log.open("rb", buffering=0) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            status = os.fstat(file.fileno())
            if status.st_nlink == 0:
                return
            finished = finished or time.time() - status.st_mtime > self._abandoned_after
            stream, sent = _read_progress(progress, status.st_size)
            while sent < status.st_size:
                start = file.seek(_start(sent, status.st_size, finished))
                # After a crash of the host, the progress may be behind what has been freed.
                with suppress(OSError):
                    start = file.seek(start, os.SEEK_DATA)
                data = file.read(CHUNK_BYTES)
                if start + len(data) <= sent:
                    break
                self._store.write(str(log.relative_to(self._folder)), stream, start, data)
                sent = start + len(data)
                _write_progress(progress, stream, sent)
                if not finished:
                    _free(log, sent - 1 - (sent - 1) % BLOCK_BYTES)
            if finished:
                progress.unlink(missing_ok=True)
                log.unlink()

    def send_all(self) -> list[str]:
        """Returns what went wrong. One log that cannot be sent does not hold up the others."""
        problems = []
        for folder, folders, names in os.walk(self._folder, topdown=False):
            for name in names:
                try:
                    if not name.endswith((".sent", ".new")):
                        self.send(Path(folder, name), finished=name.endswith(".note"))
                except FileNotFoundError:
                    continue
                except UNAVAILABLE as error:
                    problems.append(str(error))
            if not (folders or names) and Path(folder) != self._folder:
                _remove_if_idle(Path(folder))
        return problems


def mark_finished(log: Path) -> None:
    """The file's time tells whoever sends it later that nothing more will come."""
    os.utime(log, (0, 0))


def _start(sent: int, size: int, finished: bool) -> int:
    block = sent - sent % BLOCK_BYTES
    completes_it = finished or size >= block + BLOCK_BYTES
    return block if completes_it and size - sent < BLOCK_BYTES else sent


def _free(log: Path, size: int) -> None:
    """Makes a hole of the file's beginning, on a file system that can. Offsets stay as they are."""
    if size := size - size % mmap.PAGESIZE:
        with suppress(OSError, ValueError), log.open("r+b") as file, mmap.mmap(file.fileno(), size) as beginning:
            beginning.madvise(mmap.MADV_REMOVE)


def _read_progress(progress: Path, size: int) -> tuple[str, int]:
    with suppress(FileNotFoundError, ValueError):
        stream, sent = progress.read_text().split()
        # The triggerer truncates a file that it opens again.
        if int(sent) <= size:
            return stream, int(sent)
    stream = new_stream()
    _write_progress(progress, stream, 0)
    return stream, 0


def _write_progress(progress: Path, stream: str, sent: int) -> None:
    draft = progress.with_suffix(".new")
    draft.write_text(f"{stream} {sent}")
    draft.replace(progress)


def _remove_if_idle(folder: Path) -> None:
    # Airflow makes a log's folders and then the file, so a new empty folder is about to be used.
    with suppress(OSError):
        if time.time() - folder.stat().st_mtime > 60:
            folder.rmdir()


def add_note(log: str, text: str) -> None:
    """Put a line of our own in a task's log."""
    note = SPOOL / f"{log}.{time.time_ns()}.note"
    note.parent.mkdir(parents=True, exist_ok=True)
    draft = note.with_suffix(".new")
    draft.write_text(json.dumps({"timestamp": datetime.now(UTC).isoformat(), "level": "error", "event": text}) + "\n")
    draft.replace(note)


def drain() -> None:
    """A pod's spool goes with the pod, so it waits out an outage of the store."""
    spool, deadline = Spool(connect("log-writer")), time.monotonic() + patience().longest_outage
    while spool.send_all() and time.monotonic() < deadline:
        time.sleep(INTERVAL)


def keep_sending() -> None:
    # Only a killed task leaves its file behind, but a silent one that still runs looks the same.
    spool = Spool(connect("log-writer", keep_open=True), abandoned_after=4 * patience().longest_task)
    failing = False
    while True:
        problems = spool.send_all()
        if problems and not failing:
            print(f"Task logs wait on this host, because the log store gave: {problems[0]}", file=sys.stderr)
        failing = bool(problems)
        time.sleep(INTERVAL)
