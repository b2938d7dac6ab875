"""What a worker's report changes in the metadata database.

A task that has ended unheard gets a mark in place of its Celery id. The executor that follows the task finds that, and
has the scheduler retry or fail it, with its callbacks.
"""

from http import HTTPStatus
from typing import Annotated
from uuid import UUID

from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from sqlalchemy import update
from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from ..contract.reporting import ENDED, LONGEST_ERROR, MOST_ENDS
from ..executors import callbacks

Text = Annotated[str, Field(max_length=LONGEST_ERROR, pattern=r"^[^\x00]*$")]


class End(BaseModel):
    id: UUID
    """Celery's id for this delivery. Only who has read it from the broker can speak of the task."""
    hostname: Text
    pid: Annotated[int, Field(ge=0, lt=1 << 31)] = 0
    callback: UUID | None = None
    error: Text
    lost: bool
    """Whether it went down with its worker."""


REPORT = TypeAdapter[list[End]](Annotated[list[End], Field(max_length=MOST_ENDS)])


async def endpoint(_: str, report: bytes) -> Response:
    try:
        ends = REPORT.validate_json(report)
    except ValidationError:
        return Response(None, HTTPStatus.UNPROCESSABLE_ENTITY)
    return JSONResponse(await run_in_threadpool(lambda: [take(end) for end in ends]))


def take(end: End) -> bool:
    """Returns whether it was news. A report may be repeated."""
    if end.callback:
        callbacks.move(callbacks.key(end.callback), "failed" if end.error else "success", end.error or None)
        return True
    task = update(TaskInstance).where(TaskInstance.external_executor_id == str(end.id))
    mark = {"external_executor_id": ENDED + (end.error or "Its process ended without a result.")}
    # A second delivery of a running task ends too, at once, and says nothing of the first.
    its_own = TaskInstance.hostname == end.hostname, TaskInstance.pid == end.pid
    started = task.where(TaskInstance.state.in_(["running", "restarting"]), *its_own).values(mark)
    # One that its worker took with it before it began loses no try.
    unstarted = task.where(TaskInstance.state == "queued").values({"state": "scheduled"} if end.lost else mark)
    with create_session(scoped=False) as session:
        return any(session.connection().execute(change).rowcount for change in (started, unstarted))
