"""Wait until the DAG processor has read a release's DAGs, so that the next run follows them."""

import time
from datetime import UTC, datetime

from airflow.models.dag import DagModel
from airflow.utils.session import create_session
from sqlalchemy import select

from ..settings import Json


def run(*, dags: list[str], since: float = 0, seconds: int = 120) -> Json:
    deadline = time.monotonic() + seconds
    fresh = select(DagModel.dag_id).where(DagModel.last_parsed_time > datetime.fromtimestamp(since, UTC))
    while True:
        with create_session() as session:
            waiting = set(dags) - set(session.scalars(fresh))
        if not waiting or time.monotonic() > deadline:
            return {"waiting": sorted(waiting)}
        time.sleep(0.5)
