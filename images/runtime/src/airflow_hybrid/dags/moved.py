"""Airflow looks for a run's DAG in the file that has it today. In the run's own version, that may be another."""

from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

from airflow.executors.workloads import ExecuteTask
from airflow.models.dagrun import DagRun
from airflow.models.serialized_dag import SerializedDagModel
from airflow.utils.session import create_session
from sqlalchemy import select


@lru_cache(4096)
def _file(dag_version_id: object) -> str | None:
    """A DAG that moves gets a new version, so this never changes for one that has a run."""
    with create_session(scoped=False) as session:
        stored = session.scalar(select(SerializedDagModel).filter_by(dag_version_id=dag_version_id))
        return (stored.data or {})["dag"].get("relative_fileloc") if stored else None


def for_tasks() -> None:
    make = ExecuteTask.make

    def make_with_its_file(ti: Any, dag_rel_path: Path | None = None, *arguments: Any, **options: Any) -> Any:
        is_earlier = ti.dag_run.bundle_version not in {None, ti.dag_model.bundle_version}
        if is_earlier and not dag_rel_path and (file := _file(ti.dag_version_id)):
            dag_rel_path = Path(file)
        return make(ti, dag_rel_path, *arguments, **options)

    ExecuteTask.make = staticmethod(make_with_its_file)


def for_callbacks(add: Callable[..., None]) -> Callable[..., None]:
    """Before Airflow 3.4, a dead task's callback also gets the DAG's newest version in place of its run's."""

    def add_with_its_file(self: Any, request: Any) -> None:
        of = getattr(request, "ti", request)
        query = select(DagRun.bundle_version, DagRun.created_dag_version_id)
        with create_session() as session:
            run = session.execute(query.filter_by(dag_id=of.dag_id, run_id=of.run_id)).first()
        if run and run.bundle_version:
            request.bundle_version = run.bundle_version
            request.filepath = _file(run.created_dag_version_id) or request.filepath
        add(self, request)

    return add_with_its_file
