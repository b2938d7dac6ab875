"""A task's process may have children, which end with it. It ends at its timeout, and its log says why it ended."""

import faulthandler
import multiprocessing
import os
import signal
from contextlib import suppress
from typing import Any

from ..celery import journal
from . import task_family

GRACE = 5
STUCK = f"The task was ended {GRACE} s after its execution_timeout, since it was stuck outside Python."


def install() -> None:
    _allow_pools()
    _let_forks_be_terminated()
    _supervise_families()
    _enforce_timeouts()


def _allow_pools() -> None:
    """Celery's slots pose as daemons of multiprocessing, which may start no process."""
    main_process = multiprocessing.current_process()

    def be_no_daemon() -> None:
        if multiprocessing.current_process().daemon:
            multiprocessing.process._current_process = main_process  # type: ignore[attr-defined]

    os.register_at_fork(after_in_child=be_no_daemon)


def _let_forks_be_terminated() -> None:
    """A task's fork inherits Airflow's handler, which ignores SIGTERM there. Leaving a Pool then hangs now and then."""

    def is_inherited() -> bool:
        return getattr(signal.getsignal(signal.SIGTERM), "__name__", "") == "_on_term"

    def mask(how: int) -> None:
        """Python drops a signal that reaches a fork before it has begun to run."""
        if is_inherited():
            signal.pthread_sigmask(how, [signal.SIGTERM])

    def reset() -> None:
        if is_inherited():
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGTERM])

    os.register_at_fork(
        before=lambda: mask(signal.SIG_BLOCK), after_in_parent=lambda: mask(signal.SIG_UNBLOCK), after_in_child=reset
    )


def _supervise_families() -> None:
    from airflow.sdk.execution_time.supervisor import SERVER_TERMINATED, ActivitySubprocess

    hand_over, report = ActivitySubprocess._on_child_started, ActivitySubprocess.update_task_state_if_needed

    def mark_first(self: Any, **task: Any) -> None:
        """The process runs nothing until it is handed its task."""
        task_family.found(self.pid)
        journal.add(pid=self.pid)
        hand_over(self, **task)

    def conclude(self: Any) -> None:
        task_family.end(self.pid)
        with suppress(FileNotFoundError):
            why = (note := task_family.note(self.pid)).read_text(errors="replace")
            note.unlink()
            if why:
                # faulthandler begins with that word, and goes on with where each thread was.
                self.process_log.error(f"{STUCK}\n{why}" if why.startswith("Timeout") else why)
        # A process that died ran no callback. Left unreported, its task is failed by the scheduler, which does.
        if not self._exit_code or self._terminal_state or self._pending_terminal_state_msg:
            report(self)
        has_outcome = self._terminal_state not in (None, SERVER_TERMINATED) and not self._pending_terminal_state_msg
        if has_outcome and not self._exit_code:
            journal.end(needs_report=False)

    ActivitySubprocess._on_child_started, ActivitySubprocess.update_task_state_if_needed = mark_first, conclude


def _enforce_timeouts() -> None:
    """Airflow's timeout is a signal, which Python handles only between its own steps."""
    from airflow.sdk.execution_time import timeout

    class Enforced(timeout.TimeoutPosix):
        def __enter__(self) -> Any:
            self._process = os.getpid()
            self._note = task_family.note(self._process).open("w")
            faulthandler.dump_traceback_later(self.seconds + GRACE, file=self._note, exit=True)
            return super().__enter__()

        def handle_timeout(self, *arguments: Any) -> None:
            faulthandler.cancel_dump_traceback_later()
            super().handle_timeout(*arguments)

        def __exit__(self, *arguments: Any) -> None:
            super().__exit__(*arguments)
            # In a fork, this would wait for a thread that is not there.
            if os.getpid() == self._process:
                faulthandler.cancel_dump_traceback_later()
                self._note.close()
                task_family.note(self._process).unlink(missing_ok=True)

    timeout.timeout = Enforced
