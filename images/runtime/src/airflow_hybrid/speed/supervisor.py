"""Two waits that a task's supervisor can do without."""

import time
from contextlib import suppress
from typing import Any

import psutil


def install(_: str) -> None:
    from airflow.sdk.execution_time.supervisor import ActivitySubprocess

    serve, wait = ActivitySubprocess._service_subprocess, ActivitySubprocess.wait

    def reap_at_once(self: Any, max_wait_time: float, **options: Any) -> Any:
        """A task closes its sockets just before it exits. With nothing left to listen to, Airflow would sleep 5 s."""
        if self._open_sockets or self._exit_code is not None:
            return serve(self, max_wait_time, **options)
        with suppress(psutil.TimeoutExpired):
            self._process.wait(timeout=max(0.01, max_wait_time))
        return self._check_subprocess_exit(**options)

    def skip_first_heartbeat(self: Any) -> Any:
        """The report of the start, a moment ago, has counted as one."""
        self._last_heartbeat_attempt = time.monotonic()
        return wait(self)

    ActivitySubprocess._service_subprocess = reap_at_once  # type: ignore[assignment]
    ActivitySubprocess.wait = skip_first_heartbeat
