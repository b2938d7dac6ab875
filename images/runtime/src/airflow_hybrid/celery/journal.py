"""A worker's note of each task in hand, so that it can report one that ends without having told the API server.

A slot holds a lock on its entry. So an entry with no lock is over, whether its slot was killed or its host lost power.
"""

import fcntl
import json
import os
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO, NamedTuple

from ..contract.settings import SPOOL, Json

# A worker's generations share the spool, and none of them sends a file with this ending as a log.
NAME = "in-hand-{}.new"
_entry: IO[bytes] | None = None


class Entry(NamedTuple):
    file: Path
    facts: Json
    is_over: bool


@cache
def container() -> str:
    """Tells this start of the container from any other, in which process ids mean something else."""
    started = Path("/proc/1/stat").read_text().rpartition(")")[2].split()[19]
    return f"{Path('/proc/sys/kernel/random/boot_id').read_text().strip()} {started}"


def begin(**facts: object) -> None:
    global _entry  # noqa: PLW0603  A slot has one task at a time.
    _entry = (SPOOL / NAME.format(f"{time.time_ns()}-{os.getpid()}")).open("xb", buffering=0)
    # Unlike flock, this kind is not inherited by the task's process.
    fcntl.lockf(_entry, fcntl.LOCK_EX)
    add(container=container(), **facts)


def add(**facts: object) -> None:
    """A full disk fails no task. Airflow's heartbeat timeout is then left to find it."""
    if _entry:
        with suppress(OSError):
            _entry.write(json.dumps(facts).encode() + b"\n")


def end(*, needs_report: bool = True) -> None:
    global _entry  # noqa: PLW0603
    if _entry:
        if not needs_report:
            Path(_entry.name).unlink(missing_ok=True)
        _entry.close()
    _entry = None


def entries() -> Iterator[Entry]:
    for path in SPOOL.glob(NAME.format("*")):
        with suppress(FileNotFoundError), path.open("rb") as file:
            # It is written only once it is locked.
            is_over = bool(file.read(1)) and _is_free(file)
            facts: Json = {}
            file.seek(0)
            for line in file:
                with suppress(ValueError):
                    facts |= json.loads(line)
            status = os.fstat(file.fileno())
            if status.st_nlink and "id" in facts:
                yield Entry(path, facts, is_over)
            elif time.time() - status.st_mtime > 3600:
                path.unlink()


def _is_free(file: IO[bytes]) -> bool:
    try:
        fcntl.lockf(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError:
        return False
    return True
