"""Two of the scheduler's searches take longer to build than to run, and both stand between each task and the next."""

from functools import cache
from typing import Any

from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DagRun
from sqlalchemy import select

_A_QUEUED_RUN = select(DagRun.id).where(DagRun.state == "queued").limit(1)


def install(_: str) -> None:
    start, build = SchedulerJobRunner._start_queued_dagruns, SchedulerJobRunner._build_schedulable_tis_query

    def start_if_any(self: Any, session: Any) -> None:
        if session.scalar(_A_QUEUED_RUN) is not None:
            start(self, session)

    @cache
    def usual(self: Any) -> Any:
        return build(self, set(), set(), set(), set(), 0)

    def build_once(self: Any, *arguments: Any) -> Any:
        *left_out, max_tis = arguments
        return build(self, *arguments) if any(left_out) else usual(self).limit(max_tis)

    SchedulerJobRunner._start_queued_dagruns = start_if_any
    SchedulerJobRunner._build_schedulable_tis_query = build_once  # type: ignore[assignment]
