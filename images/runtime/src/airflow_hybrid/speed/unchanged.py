"""A busy scheduler would read every task of every run in each loop. A run in which no task has ended can wait."""

import time
from collections import defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DagModel, DagRun, TaskInstance
from airflow.utils.state import State
from sqlalchemy import bindparam, func, select, tuple_

# All that such a run can wait for is its timeout, or a new version of its DAG.
REST_WHEN_ALL_ARE_ON_THEIR_WAY = 5
ON_THEIR_WAY = {"scheduled", "queued", "running"}
_COUNTS = (
    select(TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.state, func.count())
    .where(tuple_(TaskInstance.dag_id, TaskInstance.run_id).in_(bindparam("runs", expanding=True)))
    .group_by(TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.state)
)


class Look(NamedTuple):
    time: float
    ended: int


def install(_: str) -> None:
    schedule = SchedulerJobRunner._schedule_all_dag_runs
    looks: dict[int, Look] = {}

    def those_that_changed(self: Any, guard: Any, dag_runs: Any, session: Any) -> Any:
        nonlocal looks
        now, due = time.monotonic(), []
        looks = {run: it for run, it in looks.items() if now - it.time < REST_WHEN_ALL_ARE_ON_THEIR_WAY}
        counts: dict[tuple[str, str], dict[str, int]] = defaultdict(dict)
        runs = [(it.dag_id, it.run_id) for it in dag_runs]
        for dag, run, state, count in session.execute(_COUNTS, {"runs": runs}) if runs else ():
            counts[dag, run][state] = count
        for run in dag_runs:
            states, last = counts[run.dag_id, run.run_id], looks.get(run.id)
            ended = sum(states.pop(it, 0) for it in State.finished)
            is_same = last and last.ended == ended and now - last.time < self._scheduler_idle_sleep_time / 2
            if not (last and states and (is_same or states.keys() <= ON_THEIR_WAY)):
                looks[run.id] = Look(now, ended)
                due.append(run)
            elif len(dag_runs) == DagRun.DEFAULT_DAGRUNS_TO_EXAMINE:
                # Airflow takes the runs in this order, and there may be more.
                run.last_scheduling_decision = datetime.now(UTC)
        # The session forgets a row that nothing holds, and would read it again for each run.
        _held = [session.get(DagModel, it) for it in {run.dag_id for run in due}]
        return schedule(self, guard, due, session)

    SchedulerJobRunner._schedule_all_dag_runs = those_that_changed
