"""Of several schedulers the newest does the work, and the others join in only when there is much of it.

They would all read the same runs, and one that finds a run locked by another sleeps through its next task.
"""

import time
from datetime import UTC, datetime, timedelta
from statistics import median_low
from typing import Any

from airflow.configuration import conf
from airflow.jobs.job import Job
from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models.dagrun import DagRun
from airflow.models.taskinstance import TaskInstance
from sqlalchemy import func, select

from .pace import BACKLOG, WAITED, backlog

ASK_EVERY = 2
# However idle the newest seems, each of the others has a look this often.
LONGEST_BREAK = 5
REST = 0.5
REST_WHILE_FULL = 2


def is_needed(job: Any, session: Any) -> bool:
    """No newer one is alive, or there are more runs than a loop takes."""
    newer = select(Job).where(Job.job_type == job.job_type, Job.state == "running", Job.id > job.id)
    if not any(_is_recent(it, job.heartrate) for it in session.scalars(newer)):
        return True
    runs = session.scalar(select(func.count()).where(DagRun.state == "running"))
    return bool(runs > conf.getint("scheduler", "max_dagruns_per_loop_to_schedule"))


def slots_are_kept_full(job: Any, session: Any) -> bool:
    """A newer one's tasks are starting, and most had to wait for a slot, so a look would only add to the queue."""
    started = select(TaskInstance.queued_dttm, TaskInstance.start_date).where(
        TaskInstance.state == "running",
        TaskInstance.queued_by_job_id > job.id,
        TaskInstance.start_date > datetime.now(UTC) - timedelta(seconds=LONGEST_BREAK),
    )
    waits = [began - queued for queued, began in session.execute(started) if queued]
    return bool(waits) and median_low(waits) > WAITED


def _is_recent(job: Any, heartrate: float) -> bool:
    """With each heartbeat Airflow stores the time of the one before, so a sound row gets two beats old and more."""
    return bool(time.time() - job.latest_heartbeat.timestamp() < 3 * heartrate)


def install(_: str) -> None:
    schedule = SchedulerJobRunner._do_scheduling
    needed, full, ask_after, look_after = True, False, 0.0, 0.0

    def in_turn(self: Any, session: Any) -> int:
        nonlocal needed, full, ask_after, look_after
        if time.monotonic() > ask_after:
            needed, ask_after = is_needed(self.job, session), time.monotonic() + ASK_EVERY
            if full := not needed and slots_are_kept_full(self.job, session):
                look_after = time.monotonic() + LONGEST_BREAK
            session.commit()
        if not needed and time.monotonic() < look_after:
            # No wake cuts this short.
            time.sleep(REST_WHILE_FULL if full else REST)
            return 0
        queued = int(schedule(self, session))
        has_more = not needed and queued >= self.job.max_tis_per_query and backlog() < BACKLOG
        look_after = 0 if has_more else time.monotonic() + LONGEST_BREAK
        return queued

    SchedulerJobRunner._do_scheduling = in_turn
