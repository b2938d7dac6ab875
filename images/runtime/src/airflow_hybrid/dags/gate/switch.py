"""Makes a version live in one transaction, so that all DAGs change at the same moment."""

from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from airflow import settings as airflow_settings
from airflow.models.dag import DagModel
from airflow.models.dag_version import DagVersion
from airflow.models.dagbundle import DagBundleModel
from sqlalchemy import func, select, tuple_, update
from sqlalchemy.orm import Session

from .memory import UNSTORABLE, Memory
from .trial import Trial


def make_live(trial: Trial, memory: Memory, store: Callable[..., None], heartbeat: Callable[[], None]) -> None:
    """`store` is Airflow's function for what one parse found."""
    name, version = trial.bundle.name, trial.offer.version
    # The auth manager commits as it goes, which here only ends a savepoint.
    options: dict[str, Any] = {"join_transaction_mode": "create_savepoint", "expire_on_commit": False}
    with (
        airflow_settings.get_engine().begin() as connection,
        Session(connection, autoflush=False, **options) as session,
    ):
        here = DagModel.bundle_name == name, ~DagModel.is_stale
        active = set(session.scalars(select(DagModel.dag_id).where(*here)))
        rewritten = set()
        for file, result in trial.results.items():
            dags = trial.notes[file]["report"]["dags"].keys()
            if memory.notes.get(file, {}).get("digest") != trial.notes[file]["digest"] or not dags <= active:
                known = set(result["import_errors"])
                store(**result | {"bundle_version": version, "session": session})
                if new := [why for place, why in result["import_errors"].items() if place not in known]:
                    if not trial.offer.force and memory.notes.get(file, {}).get("outside") != UNSTORABLE:
                        raise ValueError(f"{file} cannot be stored: {new[0].strip().splitlines()[-1]}")
                    trial.notes[file]["outside"] = UNSTORABLE
                session.commit()
                rewritten |= dags
                heartbeat()
        same = list(trial.report["dags"].keys() - rewritten)
        now = datetime.now(UTC)
        for statement in (
            update(DagModel)
            .where(*here, DagModel.dag_id.in_(same))
            .values(bundle_version=version, last_parsed_time=now),
            update(DagVersion).where(DagVersion.id.in_(_latest(same, name, session))).values(bundle_version=version),
            update(DagModel).where(*here, DagModel.dag_id.not_in(list(trial.report["dags"]))).values(is_stale=True),
            update(DagBundleModel).filter_by(name=name).values(version=version),
        ):
            session.execute(statement.execution_options(synchronize_session=False))
        trial.bundle.take(trial.offer, session)
        session.commit()
    trial.is_live, trial.bundle.live = True, version
    memory.switch(trial.offer.files, trial.listed, trial.notes)


def _latest(dag_ids: list[str], bundle: str, session: Any) -> list[Any]:
    newest = select(DagVersion.dag_id, func.max(DagVersion.version_number)).where(DagVersion.dag_id.in_(dag_ids))
    is_newest = tuple_(DagVersion.dag_id, DagVersion.version_number).in_(newest.group_by(DagVersion.dag_id))
    return list(session.scalars(select(DagVersion.id).where(is_newest, DagVersion.bundle_name == bundle)))
