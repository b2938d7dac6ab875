"""The callbacks of deadlines in the metadata database. Unlike tasks, Airflow hands none to the next scheduler."""

from collections.abc import Collection
from typing import Any
from uuid import UUID

from airflow.jobs.job import Job
from airflow.models.callback import Callback, CallbackKey
from airflow.utils.session import create_session
from sqlalchemy import select, update


def key(callback_id: UUID) -> Any:
    return CallbackKey(str(callback_id))


def states(keys: Collection[Any]) -> dict[Any, Any]:
    if not keys:
        return {}
    query = select(Callback.id, Callback.state).where(Callback.id.in_([UUID(str(it)) for it in keys]))
    with create_session() as session:
        return {key(callback_id): state for callback_id, state in session.execute(query)}


def move(key: Any, state: str, output: str | None = None) -> None:
    """Unless it is over. The scheduler hands a `pending` one to its executor again."""
    query = update(Callback).where(Callback.id == UUID(str(key)), Callback.state.in_(["queued", "running"]))
    with create_session() as session:
        session.execute(query.values(state=state, output=output))


def live_schedulers() -> set[str]:
    with create_session() as session:
        return set(map(str, session.scalars(select(Job.id).filter_by(job_type="SchedulerJob", state="running"))))
