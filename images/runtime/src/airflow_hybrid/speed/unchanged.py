"""A busy scheduler would read every task of every run in each loop. A run in which no task has ended can wait."""

import time
from collections import Counter, defaultdict
from datetime import UTC, datetime
from typing import Any, NamedTuple

from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
from airflow.models import DagModel, DagRun, TaskInstance
from airflow.utils.state import State
from sqlalchemy import bindparam, func, select, tuple_

ON_THEIR_WAY = {"scheduled", "queued", "running"}
# With all its tasks on their way, a run can get more only from a new version of its DAG.
SHORTEST_REST, REST_FOR_EACH_TASK = 5, 0.01
_COUNTS = (
    select(TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.state, func.count())
    .where(tuple_(TaskInstance.dag_id, TaskInstance.run_id).in_(bindparam("runs", expanding=True)))
    .group_by(TaskInstance.dag_id, TaskInstance.run_id, TaskInstance.state)
)


class Look(NamedTuple):
    time: float
    ended: int
    holds_for: float


def _count_states(dag_runs: Any, session: Any) -> dict[int, Counter[str]]:
    ids = {(it.dag_id, it.run_id): it.id for it in dag_runs}
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    for dag, run, state, count in session.execute(_COUNTS, {"runs": list(ids)}) if ids else ():
        counts[ids[dag, run]]["ended" if state in State.finished else state] += count
    return counts


def _longest_rest(run: Any, tasks: int) -> float:
    rest = max(SHORTEST_REST, tasks * REST_FOR_EACH_TASK)
    if run.dag and run.dag.dagrun_timeout and run.start_date:
        rest = min(rest, (run.start_date + run.dag.dagrun_timeout - datetime.now(UTC)).total_seconds())
    return rest


def install(_: str) -> None:
    schedule = SchedulerJobRunner._schedule_all_dag_runs
    looks: dict[int, Look] = {}

    def those_that_changed(self: Any, guard: Any, dag_runs: Any, session: Any) -> Any:
        nonlocal looks
        now, due, counts = time.monotonic(), [], _count_states(dag_runs, session)
        looks = {run: it for run, it in looks.items() if now - it.time < it.holds_for}
        for run in dag_runs:
            last, unfinished = looks.get(run.id), counts[run.id].keys() - {"ended"}
            is_same = last and last.ended == counts[run.id]["ended"]
            is_fresh = last and now - last.time < self._scheduler_idle_sleep_time / 2
            if not (last and unfinished and (unfinished <= ON_THEIR_WAY or (is_same and is_fresh))):
                due.append(run)
            elif len(dag_runs) == DagRun.DEFAULT_DAGRUNS_TO_EXAMINE:
                # Airflow takes the runs in this order, and there may be more.
                run.last_scheduling_decision = datetime.now(UTC)
        # The session forgets a row that nothing holds, and would read it again for each run.
        _held = [session.get(DagModel, it) for it in {run.dag_id for run in due}]
        callbacks = schedule(self, guard, due, session)
        looks |= {it.id: Look(now, counts[it.id]["ended"], _longest_rest(it, counts[it.id].total())) for it in due}
        return callbacks

    SchedulerJobRunner._schedule_all_dag_runs = those_that_changed
