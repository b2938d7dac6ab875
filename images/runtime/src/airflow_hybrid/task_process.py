"""Makes a task's process on a worker like one in a pod: it may have children, and they end with it."""

import multiprocessing
import os
from contextlib import suppress
from typing import Any

import psutil

# Linux has not enforced this limit since 2.4. It serves as a mark, which every descendant inherits and none can shed.
MARK = psutil.RLIMIT_LOCKS


def processes_of(task: int) -> list[psutil.Process]:
    """Whatever was started by the task that has, or had, this process id."""
    found = []
    for pid in psutil.pids():
        with suppress(psutil.Error):
            if (process := psutil.Process(pid)).rlimit(MARK)[1] == task:
                found.append(process)
    return found


def end_all(task: int) -> None:
    ended: set[psutil.Process] = set()
    # Again, since one may have been forking.
    while left := set(processes_of(task)) - ended:
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        ended |= left


def install() -> None:
    from airflow.sdk.execution_time.supervisor import ActivitySubprocess

    main_process = multiprocessing.current_process()
    hand_over, wait = ActivitySubprocess._on_child_started, ActivitySubprocess.wait

    def mark_first(self: Any, **task: Any) -> None:
        """The process runs nothing until it is handed its task."""
        psutil.Process(self.pid).rlimit(MARK, (self.pid, self.pid))
        hand_over(self, **task)

    def leave_nothing(self: Any) -> Any:
        try:
            return wait(self)
        finally:
            end_all(self.pid)

    def be_no_daemon() -> None:
        """Celery's slots pose as daemons of multiprocessing, which may start no process pool."""
        if multiprocessing.current_process().daemon:
            multiprocessing.process._current_process = main_process  # type: ignore[attr-defined]

    ActivitySubprocess._on_child_started, ActivitySubprocess.wait = mark_first, leave_nothing
    os.register_at_fork(after_in_child=be_no_daemon)
