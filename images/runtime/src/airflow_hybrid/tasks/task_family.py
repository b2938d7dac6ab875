"""A task's process with all that it has started, and the note on why they were ended.

It uses bare system calls, because the memory guard has only milliseconds.
"""

import os
import resource
import signal
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

# RLIMIT_LOCKS, which Linux has not enforced since 2.4. Every descendant inherits it, and none can raise it.
MARK = 10
LARGEST_ID = 1 << 22
NICENESS = 10


def found(task: int) -> None:
    """`task` is the id of a task's own process, here and below."""
    resource.prlimit(task, MARK, (task, task))
    # So that a task with many busy children leaves time for its heartbeats, and for the memory guard.
    os.setpriority(os.PRIO_PROCESS, task, os.getpriority(os.PRIO_PROCESS, 0) + NICENESS)


def families() -> dict[int, list[int]]:
    members = defaultdict(list)
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with suppress(OSError):
            if 0 < (task := resource.prlimit(pid, MARK)[1]) <= LARGEST_ID:
                members[task].append(pid)
    return members


def end(task: int) -> set[int]:
    ended: set[int] = set()
    # Again, since one may have been forking.
    while left := set(families()[task]) - ended:
        for pid in left:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        ended |= left
    return ended


def note(task: int) -> Path:
    """The task's supervisor puts this file's text in the log."""
    return Path(f"/tmp/why-task-{task}-ended")
