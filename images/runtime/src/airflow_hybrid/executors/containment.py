"""Whatever one task, callback or pod does wrong stays with it: an exception would end the scheduler."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ..logs import spool
from . import callbacks, tasks

LONGEST_REASON = 8000
log = logging.getLogger(__name__)


@contextmanager
def contained(what: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        log.exception("%s failed, and the scheduler goes on", what)


def explain(log_path: str | None, why: str) -> None:
    log.warning("%s", why)
    if log_path:
        with contained(f"Writing to {log_path}"):
            spool.add_note(log_path, why)


def fail(executor: Any, key: Any, log_path: str | None, why: str) -> None:
    # The reason may hold a pod's output, and a database takes neither a NUL nor text of any length.
    why = why.replace("\0", "").encode(errors="replace").decode()[:LONGEST_REASON]
    if isinstance(key, tasks.Key):
        executor.fail(key, why)
    else:
        callbacks.move(key, "failed", why)
    explain(log_path, why)
