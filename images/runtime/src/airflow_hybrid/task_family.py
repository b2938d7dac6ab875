"""A task's process with all that it has started, and the note on why they were ended."""

from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import psutil

# Linux has not enforced this limit since 2.4. It serves as a mark, which every descendant inherits and none can shed.
MARK = psutil.RLIMIT_LOCKS
LARGEST_ID = 1 << 22


def found(task: int) -> None:
    """`task` is the id of a task's own process, here and below."""
    psutil.Process(task).rlimit(MARK, (task, task))


def families() -> dict[int, list[psutil.Process]]:
    members = defaultdict(list)
    for pid in psutil.pids():
        with suppress(psutil.Error):
            if 0 < (task := (process := psutil.Process(pid)).rlimit(MARK)[1]) <= LARGEST_ID:
                members[task].append(process)
    return members


def end(task: int) -> set[psutil.Process]:
    ended: set[psutil.Process] = set()
    # Again, since one may have been forking.
    while left := set(families()[task]) - ended:
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        ended |= left
    return ended


def note(task: int) -> Path:
    """The task's supervisor puts this file's text in the log."""
    return Path(f"/tmp/why-task-{task}-ended")
