"""Deletes history that is older than a number of days, and nothing that work still to be done depends on.

`airflow db clean` goes by each row's own age, so it takes a run that still waits, and a trigger with its task.
Here a run goes whole, through the database's foreign keys, and only once it has ended.
"""

import sys
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from typing import Any

import pendulum
from airflow import settings as airflow_settings
from airflow.configuration import conf
from airflow.models import import_all_models
from airflow.models.base import Base
from airflow.utils import db_cleanup
from sqlalchemy import and_, delete, exists, func, select

from ..logs import needed

ENDED = ("success", "failed")
# A run takes all its tasks' rows with it, in one transaction.
RUNS_AT_ONCE, ROWS_AT_ONCE = 50, 1000
# No run depends on these, so Airflow's own rules will do.
BY_AGE = {
    "_xcom_archive",
    "celery_taskmeta",
    "celery_tasksetmeta",
    "connection_test_request",
    "import_error",
    "partitioned_asset_key_log",
    "revoked_token",
    "session",
}

import_all_models()
TABLES = Base.metadata.tables
RUN, TASK = TABLES["dag_run"], TABLES["task_instance"]


def _rows(query: Any) -> list[Any]:
    with airflow_settings.get_engine().connect() as connection:
        return list(connection.execute(query))


def _delete(table: Any, *conditions: Any, spare: Collection[Any] = (), at_once: int = ROWS_AT_ONCE) -> None:
    (key,) = table.primary_key
    query = batch = select(key).where(*conditions).order_by(key).limit(at_once)
    deleted = 0
    while found := [row[0] for row in _rows(batch)]:
        # The conditions are asked again, because someone may have cleared a run meanwhile.
        statement = delete(table).where(key.in_([one for one in found if one not in spare]), *conditions)
        with airflow_settings.get_engine().begin() as connection:
            deleted += connection.execute(statement).rowcount
        batch = query.where(key > found[-1])
    if deleted:
        print(f"Retention deleted {deleted} rows of {table.name}.")


def _newest(table: Any, time: str, *alike: str) -> set[Any]:
    groups = [table.c[name] for name in alike]
    last = select(*groups, func.max(table.c[time]).label(time)).group_by(*groups).subquery()
    same = and_(*(table.c[name] == last.c[name] for name in (*alike, time)))
    return {row.id for row in _rows(select(table.c.id).join(last, same))}


def _looked_back_at() -> set[int]:
    """The runs that an unfinished one asks about, for depends_on_past and the prev_ values of templates."""
    other = RUN.alias()
    earlier = select(other.c.id).where(other.c.dag_id == RUN.c.dag_id, other.c.logical_date < RUN.c.logical_date)
    kinds = (earlier, earlier.where(other.c.run_type != "manual"), earlier.where(other.c.state == "success"))
    previous = (kind.order_by(other.c.logical_date.desc()).limit(1).scalar_subquery() for kind in kinds)
    return {run for row in _rows(select(*previous).select_from(RUN).where(RUN.c.state.not_in(ENDED))) for run in row}


def _runs(before: datetime) -> None:
    backfill = TABLES["backfill"]
    # A schedule goes on from its newest run.
    manual = {row.id for row in _rows(select(RUN.c.id).where(RUN.c.run_type == "manual"))}
    newest = _newest(RUN, "run_after", "dag_id", "run_type") - manual
    _delete(
        RUN,
        RUN.c.state.in_(ENDED),
        func.coalesce(RUN.c.end_date, RUN.c.start_date, RUN.c.run_after) < before,
        ~exists().where(backfill.c.id == RUN.c.backfill_id, backfill.c.completed_at.is_(None)),
        spare=newest | _looked_back_at(),
        at_once=RUNS_AT_ONCE,
    )


def _asset_events(before: datetime) -> None:
    event, consumed, queued = TABLES["asset_event"], TABLES["dagrun_asset_event"], TABLES["asset_dag_run_queue"]
    key, partition = TABLES["partitioned_asset_key_log"], TABLES["asset_partition_dag_run"]
    _delete(
        event,
        event.c.timestamp < before,
        ~exists().where(consumed.c.event_id == event.c.id),
        ~exists().where(queued.c.asset_id == event.c.asset_id),
        ~exists().where(key.c.asset_event_id == event.c.id, key.c.asset_partition_dag_run_id == partition.c.id),
    )


def _records(before: datetime) -> None:
    log, job, callback, deadline = (TABLES[name] for name in ("log", "job", "callback", "deadline"))
    _delete(log, log.c.dttm < before, ~exists().where(RUN.c.dag_id == log.c.dag_id, RUN.c.run_id == log.c.run_id))
    # A scheduler finds the tasks to take over through the job that queued them.
    unfinished = select(TASK.c.queued_by_job_id).select_from(TASK.join(RUN)).where(RUN.c.state.not_in(ENDED))
    _delete(job, job.c.latest_heartbeat < before, spare={row[0] for row in _rows(unfinished.distinct())})
    _delete(
        callback,
        callback.c.created_at < before,
        # One stays scheduled when its deadline has gone.
        callback.c.state.in_((*ENDED, "scheduled")),
        ~exists().where(deadline.c.callback_id == callback.c.id),
    )


def _dags(before: datetime) -> None:
    dag, version = TABLES["dag"], TABLES["dag_version"]
    _delete(
        version,
        version.c.created_at < before,
        ~exists().where(TASK.c.dag_version_id == version.c.id),
        ~exists().where(RUN.c.created_dag_version_id == version.c.id),
        spare=_newest(version, "version_number", "dag_id"),
    )
    _delete(dag, dag.c.is_stale, dag.c.last_parsed_time < before, ~exists().where(RUN.c.dag_id == dag.c.dag_id))


def clean(before: datetime) -> None:
    """Triggers are left to the triggerer, which deletes those that nothing waits for."""
    for step in (_runs, _asset_events, _records, _dags):
        step(before)
    db_cleanup.run_cleanup(
        clean_before_timestamp=pendulum.instance(before),
        table_names=sorted(BY_AGE & db_cleanup.config_dict.keys()),
        confirm=False,
        skip_archive=True,
        batch_size=ROWS_AT_ONCE,
        error_on_cleanup_failure=True,
    )


def log_folders(before: datetime) -> list[str]:
    """Of the runs that may have logs from before that time, and had not ended by then."""
    template, began = TABLES["log_template"], before + timedelta(days=1)
    query = select(template.c.filename, RUN.c.dag_id, RUN.c.run_id).select_from(RUN.outerjoin(template))
    query = query.where(
        (RUN.c.run_after < began) | (RUN.c.start_date < began), RUN.c.state.not_in(ENDED) | (RUN.c.end_date >= before)
    )
    usual = conf.get("logging", "log_filename_template")
    return [needed.folder(own or usual, dag_id, run_id) for own, dag_id, run_id in _rows(query)]


if __name__ == "__main__":
    clean(limit := datetime.now(UTC) - timedelta(days=int(sys.argv[1])))
    needed.publish(log_folders(limit))
