"""A connection to the database that breaks fails no task, and ends no scheduler or triggerer."""

import logging
import time
from functools import wraps
from typing import Any

from sqlalchemy import event, exc, select

BROKEN = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.PendingRollbackError)
log = logging.getLogger(__name__)


def in_the_api_server() -> None:
    """After any error in taking a task's end, Airflow rolls back and records a failure. Now the task reports again."""
    from airflow.api_fastapi.execution_api.routes import task_instances as routes

    take = routes._create_ti_state_update_query_and_update_state

    @wraps(take)
    def take_or_give_up(**arguments: Any) -> Any:
        try:
            return take(**arguments)
        except BROKEN as error:
            cause = error

            def give_up(*_: object) -> None:
                raise cause

            event.listen(arguments["session"], "after_soft_rollback", give_up, once=True)
            raise

    routes._create_ti_state_update_query_and_update_state = take_or_give_up


def in_the_triggerer() -> None:
    """A trigger whose event was lost is started again, as after a restart."""
    from airflow import settings
    from airflow.jobs.triggerer_job_runner import TriggerRunnerSupervisor

    once = TriggerRunnerSupervisor.run_once

    def once_if_it_can(self: Any) -> None:
        try:
            once(self)
        except BROKEN as error:
            log.warning("The triggerer waits for the database, which gave: %s", getattr(error, "orig", error))
            settings.Session.remove()  # type: ignore[union-attr]
            time.sleep(1)

    TriggerRunnerSupervisor.run_once = once_if_it_can


def in_the_scheduler() -> None:
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner

    loop = SchedulerJobRunner._run_scheduler_loop

    def loop_on(self: Any) -> None:
        was_broken = False
        while True:
            try:
                if was_broken:
                    _take_up_again(self)
                return loop(self)
            except BROKEN as error:
                log.warning("The scheduler waits for the database, which gave: %s", getattr(error, "orig", error))
                was_broken = True
                time.sleep(0.5)

    SchedulerJobRunner._run_scheduler_loop = loop_on


def _take_up_again(scheduler: Any) -> None:
    """The broken transaction may have queued a task that no executor got, or lost the end of one that it let go."""
    from airflow import settings
    from airflow.jobs.job import perform_heartbeat
    from airflow.models.taskinstance import TaskInstance
    from airflow.utils.session import create_session

    from ..executors.tasks import ACTIVE

    settings.Session.remove()  # type: ignore[union-attr]
    # Before it looks for schedulers that have been silent.
    perform_heartbeat(scheduler.job, scheduler.heartbeat_callback, only_if_necessary=True)
    ours = TaskInstance.queued_by_job_id == scheduler.job.id, TaskInstance.state.in_(ACTIVE)
    with create_session() as session:
        tasks = session.scalars(select(TaskInstance).where(*ours)).unique().all()
        for executor, its in scheduler._executor_to_workloads(tasks, session).items():
            executor.try_adopt_task_instances([task for task in its if not executor.has_task(task)])
