"""The scheduler rests only after a loop in which nothing happened. Two other kinds are not worth following at once."""

import os
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

WAITED = timedelta(seconds=0.5)
JUST_QUEUED = timedelta(seconds=3)
BACKLOG = 8
SHORT_TASK = 0.3
# The longest rest is this many times the CPU time of the last loop, and no more than Airflow's own idle sleep.
REST = 24
ASK_EVERY = 0.2
SEARCHES = {"_create_dagruns_for_dags", "_enqueue_connection_tests"}
SEARCH_EVERY = 0.5


def backlog() -> int:
    """Tasks that wait for a slot, and those that have just got one while they compete with us for the cores."""
    from airflow.models.taskinstance import TaskInstance
    from airflow.utils.session import create_session
    from sqlalchemy import func, select

    now, state, since = datetime.now(UTC), TaskInstance.state, TaskInstance.queued_dttm
    waiting = (state == "queued") & (since < now - WAITED)
    if cores_are_short():
        waiting |= state.in_(["queued", "running"]) & (since > now - JUST_QUEUED)
    with create_session(scoped=False) as session:
        return session.scalars(select(func.count()).where(waiting)).one()


def cores_are_short() -> bool:
    runnable = Path("/proc/loadavg").read_text().split()[3].partition("/")[0]
    return int(runnable) > 2 * (os.cpu_count() or 1)


def _rest(until: float) -> bool:
    """While tasks wait for a slot, more loops would only take CPU and database time from them."""
    has_rested = False
    while (left := until - time.monotonic()) > 0 and backlog() >= BACKLOG:
        time.sleep(min(left, ASK_EVERY))
        has_rested = True
    return has_rested


def install(_: str) -> None:
    from airflow.jobs import scheduler_job_runner as jobs

    schedule = jobs.SchedulerJobRunner._do_scheduling
    began, cpu, queued = time.monotonic(), time.thread_time(), 0

    def after_a_rest(self: Any, session: Any) -> int:
        nonlocal began, cpu, queued
        until = began + min(REST * (time.thread_time() - cpu), self._scheduler_idle_sleep_time)
        if queued != self.job.max_tis_per_query and not _rest(until) and queued == 1:
            # A loop now would find nothing, and be in the way when the task ends. wake.py cuts this sleep short.
            jobs.time.sleep(SHORT_TASK)
        began, cpu = time.monotonic(), time.thread_time()
        queued = int(schedule(self, session))
        return queued

    def unless_just_done(search: Any) -> Any:
        """These searches stand between each task and the next. An idle loop always makes them."""
        looked = 0.0

        def maybe(*arguments: Any, **named: Any) -> None:
            nonlocal looked
            if not queued or time.monotonic() > looked + SEARCH_EVERY:
                looked = time.monotonic()
                search(*arguments, **named)

        return maybe

    jobs.SchedulerJobRunner._do_scheduling = after_a_rest
    for name in SEARCHES & vars(jobs.SchedulerJobRunner).keys():
        setattr(jobs.SchedulerJobRunner, name, unless_just_done(getattr(jobs.SchedulerJobRunner, name)))
