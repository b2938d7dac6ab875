"""The scheduler rests only after a loop in which nothing happened. Two other kinds are not worth following at once."""

import time
from datetime import UTC, datetime, timedelta
from typing import Any

WAITED = timedelta(seconds=0.5)
BACKLOG = 8
SHORT_TASK = 0.3
# The rest is this many times the CPU time of the last loop, and no longer than Airflow's own idle sleep.
REST = 8
LOOK_FOR_RUNS = 0.5


def backlog() -> int:
    from airflow.models.taskinstance import TaskInstance
    from airflow.utils.session import create_session
    from sqlalchemy import func, select

    waiting = TaskInstance.state == "queued", TaskInstance.queued_dttm < datetime.now(UTC) - WAITED
    with create_session(scoped=False) as session:
        return session.scalars(select(func.count()).where(*waiting)).one()


def install(_: str) -> None:
    from airflow.jobs import scheduler_job_runner as jobs

    schedule = jobs.SchedulerJobRunner._do_scheduling
    began, cpu, queued = time.monotonic(), time.thread_time(), 0

    def after_a_rest(self: Any, session: Any) -> int:
        nonlocal began, cpu, queued
        rest = min(REST * (time.thread_time() - cpu), self._scheduler_idle_sleep_time) - (time.monotonic() - began)
        if queued != self.job.max_tis_per_query:
            # While tasks wait for a slot, more loops would only take CPU and database time from them.
            if rest > 0 and backlog() >= BACKLOG:
                time.sleep(rest)
            # A loop now would find nothing, and be in the way when the task ends. wake.py cuts this sleep short.
            elif queued == 1:
                jobs.time.sleep(SHORT_TASK)
        began, cpu = time.monotonic(), time.thread_time()
        queued = int(schedule(self, session))
        return queued

    create, looked = jobs.SchedulerJobRunner._create_dagruns_for_dags, 0.0

    def create_unless_just_done(self: Any, *arguments: Any, **named: Any) -> None:
        """The search for runs that are due stands between each task and the next. An idle loop always makes it."""
        nonlocal looked
        if not queued or time.monotonic() > looked + LOOK_FOR_RUNS:
            looked = time.monotonic()
            create(self, *arguments, **named)

    jobs.SchedulerJobRunner._do_scheduling = after_a_rest
    jobs.SchedulerJobRunner._create_dagruns_for_dags = create_unless_just_done
