"""A query for XComs that was built for other values finds what Airflow's own does."""

from contextvars import copy_context
from itertools import product


def test_each_read_gets_its_own_values(scheduler, monkeypatch):
    from airflow.api_fastapi.execution_api import versions
    from airflow.api_fastapi.execution_api.routes import task_instances
    from airflow.models import TaskInstance, xcom
    from airflow.utils.db import get_query_count
    from airflow.utils.session import create_session
    from airflow_hybrid.speed import xcom_reads

    runs = [scheduler.trigger(dag) for dag in ("two_steps", "two_steps", "sixteen_pods")]
    with create_session() as session:
        for task, key in product(scheduler.rows(TaskInstance), "ab"):
            xcom.XComModel.set_for_attempt(task_instance_id=task.id, key=key, value=f"{task.id} {key}", session=session)

    def reads():
        found, tasks = [], ["first", "second", "task", ["first", "second"], ["task"]]
        with create_session() as session:
            for run, task, key, index in product(runs, tasks, ["a", "b", None], [None, 3, [1, 2], range(4, 6)]):
                query = xcom.XComModel.get_many(run_id=run, task_ids=task, key=key, map_indexes=index)
                values = session.scalars(query.with_only_columns(xcom.xcom_entity(query).value))
                found.append((sorted(values), get_query_count(query, session=session)))
        return found

    stock, built, build = reads(), [], xcom.build_xcom_read_query
    for module in (xcom, task_instances):
        monkeypatch.setattr(module, "build_xcom_read_query", lambda **named: built.append(1) or build(**named))
    xcom_reads.install("api-server")
    (for_a_task := copy_context()).run(versions.bundle.api_version_var.set, "any")
    assert for_a_task.run(reads) == stock
    assert len({str(it) for it in stock}) > 30
    assert len(built) <= 16
