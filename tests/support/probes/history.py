"""Fills Airflow's tables with old rows, runs the retention, and says what is left."""

import uuid
from datetime import UTC, datetime, timedelta

from airflow import settings
from airflow.utils import db
from airflow_hybrid.db import retention
from sqlalchemy import select

TABLES = retention.TABLES
NOW = datetime.now(UTC)
OLD = NOW - timedelta(days=40)
XCOM = "xcom_v2" if "xcom_v2" in TABLES else "xcom"
named = {}


def add(table, label=None, /, **values):
    """Takes the values that this Airflow has columns for, and returns the row's key."""
    columns = TABLES[table].c
    statement = TABLES[table].insert().values({name: value for name, value in values.items() if name in columns})
    with settings.engine.begin() as connection:
        key = connection.execute(statement).inserted_primary_key
    if label:
        named[label] = TABLES[table], key
    return key[0]


def dag(name, **values):
    add("dag", f"dag {name}", dag_id=name, bundle_name="b", last_parsed_time=OLD, max_active_tasks=1,
        max_consecutive_failed_dag_runs=0, has_task_concurrency_limits=False, timetable_type="t", **values)  # fmt: skip


def version(label, dag_id, number):
    return add("dag_version", label, dag_id=dag_id, version_number=number, created_at=OLD + timedelta(hours=number))


def run(name, state, hour, dag_id="live", run_type="scheduled", **values):
    when = OLD + timedelta(hours=hour)
    times = {"logical_date": when, "run_after": when, "start_date": when}
    times["end_date"] = when if state in retention.ENDED else None
    return add("dag_run", f"run {name}", dag_id=dag_id, run_id=name, state=state, run_type=run_type, **times | values)


def task(run_id, run_key, state, **values):
    place = {"dag_id": "live", "run_id": run_id, "task_id": "t", "map_index": -1, "region_index": -1}
    key = add("task_instance", f"task of {run_id}", id=uuid.uuid4(), state=state, start_date=OLD,
              pool="default_pool", **place | values)  # fmt: skip
    add(XCOM, f"xcom of {run_id}", task_instance_id=key, dag_run_id=run_key, key="k", value=1, timestamp=OLD, **place)
    add("task_reschedule", f"reschedule of {run_id}", ti_id=key, start_date=OLD, end_date=OLD, duration=0,
        reschedule_date=OLD)  # fmt: skip
    add("log", f"audit of {run_id}", dttm=OLD, event="e", **place)
    callback = add("callback", f"callback of {run_id}", type="triggerer", fetch_method="import_path", data={},
                   state="scheduled", priority_weight=1, created_at=OLD)  # fmt: skip
    add("deadline", f"deadline of {run_id}", dagrun_id=run_key, deadline_time=OLD, missed=False, callback_id=callback)
    event = add("asset_event", f"event for {run_id}", asset_id=99, extra={}, timestamp=OLD)
    add("dagrun_asset_event", dag_run_id=run_key, event_id=event)


def trigger(label):
    return add("trigger", label, classpath="c", kwargs="{}", created_date=OLD)


def fill():
    add("dag_bundle", name="b")
    dag("live", is_stale=False)
    dag("unreachable", is_stale=False)
    dag("removed", is_stale=True)
    dag("removed with a run", is_stale=True)
    first, second = version("version of done", "live", 1), version("version of waiting", "live", 2)
    version("newest version", "live", 3)
    jobs = [add("job", f"job of {name}", latest_heartbeat=OLD) for name in ("done", "waiting")]

    task("done", run("done", "success", 0), "success", dag_version_id=first, queued_by_job_id=jobs[0])
    run("last success", "success", 1)
    run("failed", "failed", 2)
    run("previous scheduled", "failed", 3)
    run("previous", "failed", 4, run_type="manual")
    waiting = {"dag_version_id": second, "queued_by_job_id": jobs[1], "trigger_id": trigger("trigger of waiting")}
    task("waiting", run("waiting", "running", 5), "deferred", **waiting)
    run("just ended", "success", 6, end_date=NOW)
    run("newest scheduled", "success", 7)
    run("newest manual", "success", 8, run_type="manual")
    run("queued", "queued", 0, dag_id="removed with a run", run_type="manual")
    backfill = add("backfill", dag_id="unreachable", from_date=OLD, to_date=OLD, dag_run_conf={}, max_active_runs=1)
    for hour in (0, 1):
        run(f"{hour} of an open backfill", "success", hour, "unreachable", "backfill", backfill_id=backfill)

    asset = add("asset", name="a", uri="a", group="asset", extra={})
    add("asset_watcher", "watcher", name="w", asset_id=asset, trigger_id=trigger("trigger of a watcher"))
    event = add("asset_event", "queued event", asset_id=asset, extra={}, timestamp=OLD)
    add("asset_dag_run_queue", "queue entry", asset_id=asset, asset_event_id=event, target_dag_id="live")
    event = add("asset_event", "event of a pending partition", asset_id=98, extra={}, timestamp=OLD)
    partition = add("asset_partition_dag_run", target_dag_id="live", partition_key="p")
    add("partitioned_asset_key_log", asset_id=98, asset_event_id=event, asset_partition_dag_run_id=partition,
        source_partition_key="p", target_dag_id="live", target_partition_key="p", created_at=OLD)  # fmt: skip
    add("import_error", "import error", timestamp=OLD)


def is_there(table, key):
    query = select(*table.primary_key).where(*(c == value for c, value in zip(table.primary_key, key, strict=True)))
    with settings.engine.connect() as connection:
        return connection.execute(query).first() is not None


def observe():
    if settings.engine.name == "sqlite":
        retention.Base.metadata.create_all(settings.engine)
        db.synchronize_log_template()
    else:
        db.upgradedb()
    fill()
    assert all(is_there(*row) for row in named.values())
    retention.RUNS_AT_ONCE = 2
    retention.clean(NOW - timedelta(days=14))
    logs = retention.log_folders(NOW - timedelta(days=14))
    return {name: is_there(*row) for name, row in named.items()} | {"logs": logs}
