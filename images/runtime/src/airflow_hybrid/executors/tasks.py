"""What both executors ask of the metadata database, which has the last word on a task.

Since Airflow 3.4 a try is known by its id, because the passes of a loop can share their coordinates. Before, it is
known by its coordinates: there, clearing a running task changes its id, and a try that never started hands its id on.
"""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from airflow.executors.workloads import ExecuteTask, types
from airflow.models.taskinstance import TaskInstance
from airflow.models.taskinstancekey import TaskInstanceKey
from airflow.utils.session import create_session
from sqlalchemy import select
from sqlalchemy.orm import joinedload

Key: Any = getattr(types, "TaskInstanceUuid", TaskInstanceKey)
BY_ID = Key is not TaskInstanceKey
ACTIVE = {"queued", "running", "restarting"}


def key(task_id: UUID | None, coordinates: tuple[Any, ...] | None) -> Any:
    """None without what this Airflow goes by."""
    return (task_id and Key(task_id)) if BY_ID else (coordinates and Key(*coordinates))


def key_of(task: Any) -> Any:
    return key(task.id, task.key)


def _among(keys: Collection[Any]) -> Any:
    return TaskInstance.id.in_([it.id for it in keys]) if BY_ID else TaskInstance.filter_for_tis(list(keys))


def _read(keys: Collection[Any], *wanted: Any) -> dict[Any, Any]:
    """A try that a later one has replaced is left out."""
    if not keys:
        return {}
    columns = [getattr(TaskInstance, name) for name in (["id"] if BY_ID else Key._fields)]
    with create_session() as session:
        rows = session.execute(select(*columns, *wanted).where(_among(keys)))
        return {found: row[len(columns) :] for row in rows if (found := Key(*row[: len(columns)])) in keys}


def states(keys: Collection[Any]) -> dict[Any, str]:
    return {key: state for key, (state,) in _read(keys, TaskInstance.state).items()}


def queues(keys: Collection[Any]) -> dict[Any, str]:
    return {key: queue for key, (queue,) in _read(keys, TaskInstance.queue).items()}


def deliveries(keys: Collection[Any]) -> dict[Any, Any]:
    """The state and the Celery id of each."""
    return _read(keys, TaskInstance.state, TaskInstance.external_executor_id)


def unqueue(executor: Any, key: Any) -> None:
    for waiting in executor.executor_queues.values() if BY_ID else (executor.queued_tasks, executor.queued_callbacks):
        waiting.pop(key, None)


def send_again(executor: Any, keys: Collection[Any]) -> None:
    """For tasks that are still queued. Should one arrive twice, the API server lets only the first start."""
    if not keys:
        return
    ours = TaskInstance.queued_by_job_id == executor.job_id
    query = select(TaskInstance).where(_among(keys), TaskInstance.state == "queued", ours)
    with create_session() as session:
        for task in session.scalars(query.options(joinedload(TaskInstance.dag_model))).unique():
            executor.log.warning("%s was lost before it started, and is sent again", task.key)
            workload = ExecuteTask.make(
                task, generator=executor.jwt_generator, sentry_integration=executor.sentry_integration
            )
            executor.queue_workload(workload, session=session)
