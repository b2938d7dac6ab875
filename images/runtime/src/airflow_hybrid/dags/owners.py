"""A DAG id stays with the bundle that had it first. Airflow gives it to whichever file it parsed last."""

from collections.abc import Callable
from typing import Any

from airflow.models.dag import DagModel
from airflow.models.dagbundle import DagBundleModel
from airflow.models.errors import ParseImportError
from sqlalchemy import exists, or_, select

TAKEN = "This DAG id is taken:"


def elsewhere(dag_ids: list[str], bundle: str, session: Any) -> dict[str, str]:
    # Airflow calls a DAG stale when it was removed, and also while its file does not import.
    # A clash does not count as that, or two files that trade their DAGs would wait for each other.
    broken = exists().where(
        ParseImportError.bundle_name == DagModel.bundle_name,
        ParseImportError.filename == DagModel.relative_fileloc,
        ~ParseImportError.stacktrace.startswith(TAKEN),
    )
    query = (
        select(DagModel.dag_id, DagModel.relative_fileloc, DagModel.bundle_name)
        .join(DagBundleModel, DagBundleModel.name == DagModel.bundle_name)
        .where(DagModel.dag_id.in_(dag_ids), DagModel.bundle_name != bundle, DagBundleModel.active.is_(True))
        .where(or_(~DagModel.is_stale, broken))
    )
    return {dag_id: f"{file} of {owner}" for dag_id, file, owner in session.execute(query)}


def clash(dag_id: str, owner: str) -> str:
    return f'{TAKEN} "{dag_id}" is in {owner}. Rename one, or remove that one first.'


def first_come(store: Callable[..., None]) -> Callable[..., None]:
    """Wraps Airflow's function that stores what a parse found."""

    def store_what_is_free(*, dags: Any, warnings: set[Any], **parse: Any) -> None:
        bundle, errors = parse["bundle_name"], parse["import_errors"]
        owners = elsewhere([dag.dag_id for dag in dags], bundle, parse["session"]) if dags else {}
        for dag in dags:
            if owner := owners.get(dag.dag_id):
                file = (bundle, dag.relative_fileloc)
                errors[file] = "\n".join(filter(None, [errors.get(file), clash(dag.dag_id, owner)]))
        free = [dag for dag in dags if dag.dag_id not in owners]
        store(dags=free, warnings={warning for warning in warnings if warning.dag_id not in owners}, **parse)

    return store_what_is_free
