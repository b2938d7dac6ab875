"""Wait until the DAG processor has read a release's DAGs, so that the next run follows them."""

import time
from datetime import UTC, datetime

from airflow.models.dag import DagModel
from airflow.utils.session import create_session
from sqlalchemy import select

from ..contract.settings import Json
from .status import import_errors


def run(*, dags: list[str], since: float = 0, seconds: int = 120) -> Json:
    """It gives up after `seconds` in which none of them has loaded."""
    fresh = select(DagModel.dag_id).where(DagModel.last_parsed_time > datetime.fromtimestamp(since, UTC))
    waiting, deadline = set(dags), time.monotonic() + seconds
    while waiting and time.monotonic() < deadline:
        with create_session() as session:
            loaded = waiting & set(session.scalars(fresh))
        if loaded:
            waiting, deadline = waiting - loaded, time.monotonic() + seconds
        else:
            time.sleep(0.5)
    return {"waiting": sorted(waiting), "errors": import_errors() if waiting else {}}
