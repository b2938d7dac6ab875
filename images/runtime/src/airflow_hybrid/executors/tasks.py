"""What both executors ask of the metadata database, which has the last word on a task."""

from collections.abc import Collection
from typing import Any

from airflow.executors.workloads import ExecuteTask
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.utils.session import create_session
from sqlalchemy import select
from sqlalchemy.orm import joinedload

Key = TaskInstanceKey
ACTIVE = {"queued", "running", "restarting"}


def states(keys: Collection[Any]) -> dict[Any, str]:
    """A try that a later one has replaced is left out."""
    if not keys:
        return {}
    columns = [getattr(TaskInstance, name) for name in Key._fields]
    with create_session() as session:
        rows = session.execute(select(*columns, TaskInstance.state).where(TaskInstance.filter_for_tis(list(keys))))
        return {key: state for *fields, state in rows if (key := Key(*fields)) in keys}


def send_again(executor: Any, keys: Collection[Any]) -> None:
    """For tasks that are still queued. Should one arrive twice, the API server lets only the first start."""
    if not keys:
        return
    ours = TaskInstance.queued_by_job_id == executor.job_id
    query = select(TaskInstance).where(TaskInstance.filter_for_tis(list(keys)), TaskInstance.state == "queued", ours)
    with create_session() as session:
        for task in session.scalars(query.options(joinedload(TaskInstance.dag_model))).unique():
            executor.log.warning("%s was lost before it started, and is sent again", task.key)
            workload = ExecuteTask.make(
                task, generator=executor.jwt_generator, sentry_integration=executor.sentry_integration
            )
            executor.queue_workload(workload, session=session)
