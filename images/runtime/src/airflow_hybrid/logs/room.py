"""Leaves lines out of a task's log while too much of it waits on this host for the store."""

import os
from typing import Any
from weakref import WeakSet

from structlog import DropEvent

from ..contract.settings import SPOOL

MOST_WAITING = 2 << 30
LARGEST_RESERVE = 5 << 30
NOTE = "Lines are left out from here, because this host has no more room for those that wait for the log store."

_without_room: WeakSet[Any] = WeakSet()


def _room(descriptor: int) -> int:
    """In the disk's last tenth, each log gets a share of what is free, so together they never take it all."""
    disk = os.fstatvfs(descriptor)
    free, size = disk.f_bavail * disk.f_frsize, disk.f_blocks * disk.f_frsize
    return MOST_WAITING if free >= min(size // 10, LARGEST_RESERVE) else free // 1000


def keep_within(logger: Any, level: str, line: dict[str, Any]) -> dict[str, Any]:
    """A processor of structlog. It also sees the lines of loggers that write elsewhere."""
    file = getattr(logger, "_file", None)
    if file is None or not str(getattr(file, "name", "")).startswith(f"{SPOOL}/") or file.closed:
        return line
    # What has been sent takes no blocks.
    waiting, room = os.fstat(file.fileno()).st_blocks * 512, _room(file.fileno())
    if waiting <= room:
        _without_room.discard(file)
        return line
    # Why a task failed is worth more than what it printed.
    if level in {"error", "critical"} and line.get("logger") != "task.stderr" and waiting <= 2 * room:
        return line
    if file in _without_room:
        raise DropEvent
    _without_room.add(file)
    return {"timestamp": line.get("timestamp"), "level": "warning", "event": NOTE}
