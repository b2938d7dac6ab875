"""Wait for the tasks that a release would kill, and name those that do not end in time."""

import time

from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import select

from ..contract.settings import KUBERNETES, Json


def run(*, removed: dict[str, list[str]], local: bool, seconds: int) -> Json:
    """`removed` has the tasks of each DAG that go. `local` says that LocalExecutor is about to stop."""
    deadline = time.monotonic() + seconds
    while (tasks := _at_risk(removed, local=local)) and time.monotonic() < deadline:
        time.sleep(1)
    return {"problems": [f"{task} did not end within {seconds} s, and the release would kill it." for task in tasks]}


def _at_risk(removed: dict[str, list[str]], *, local: bool) -> list[str]:
    query = select(TaskInstance.dag_id, TaskInstance.task_id, TaskInstance.run_id, TaskInstance.executor)
    with create_session() as session:
        return [
            f'Task "{task}" of the DAG "{dag}" (run {run_id})'
            for dag, task, run_id, executor in session.execute(
                query.where(TaskInstance.state.in_(["queued", "running"]))
            )
            if task in removed.get(dag, ()) or (local and KUBERNETES not in (executor or ""))
        ]
