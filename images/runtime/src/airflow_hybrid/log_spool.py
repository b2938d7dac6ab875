"""Sends the log files that Airflow writes on this host to the store, while they grow.

Run as a module, this is the process that does so every few seconds. Beside each log, a .sent file holds its
stream id and how much of it the store has, so any process can go on where another stopped.
"""

import fcntl
import os
import sys
import time
from contextlib import suppress
from pathlib import Path

from .control import UNAVAILABLE, Control
from .log_store import LogStore, new_stream
from .settings import LONGEST_TASK, SPOOL

INTERVAL = 2
CHUNK_BYTES = 1 << 20
# Only a killed task leaves its file behind, but a silent one that still runs looks the same.
ABANDONED_AFTER = 4 * LONGEST_TASK


class Spool:
    def __init__(self, store: LogStore, folder: Path = SPOOL) -> None:
        self._store = store
        self._folder = folder

    def send(self, log: Path, *, finished: bool = False) -> None:
        """Send what the store lacks. A finished log is then removed from this host."""
        progress = log.with_name(f"{log.name}.sent")
        with log.open("rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            status = os.fstat(file.fileno())
            if status.st_nlink == 0:
                return
            stream, sent = _read_progress(progress, status.st_size)
            file.seek(sent)
            while sent < status.st_size and (data := file.read(CHUNK_BYTES)):
                self._store.write(str(log.relative_to(self._folder)), stream, sent, data)
                sent += len(data)
                _write_progress(progress, stream, sent)
            if finished or time.time() - status.st_mtime > ABANDONED_AFTER:
                progress.unlink(missing_ok=True)
                log.unlink()

    def send_all(self) -> list[str]:
        """Returns what went wrong. One log that cannot be sent does not hold up the others."""
        problems = []
        for folder, folders, names in os.walk(self._folder, topdown=False):
            for name in names:
                try:
                    if not name.endswith((".sent", ".new")):
                        self.send(Path(folder, name))
                except FileNotFoundError:
                    continue
                except UNAVAILABLE as error:
                    problems.append(str(error))
            if not (folders or names) and Path(folder) != self._folder:
                _remove_if_idle(Path(folder))
        return problems


def _read_progress(progress: Path, size: int) -> tuple[str, int]:
    with suppress(FileNotFoundError, ValueError):
        stream, sent = progress.read_text().split()
        # The triggerer truncates a log that it opens again.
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


def main() -> None:
    spool = Spool(LogStore(Control("log-writer")))
    failing = False
    while True:
        problems = spool.send_all()
        if problems and not failing:
            print(f"Task logs wait on this host, because the log store gave: {problems[0]}", file=sys.stderr)
        failing = bool(problems)
        time.sleep(INTERVAL)


if __name__ == "__main__":
    main()
