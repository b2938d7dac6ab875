"""Two workers beside twenty on the lab, and a thousand on paper."""

import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import data, planning

from .cluster import Cluster
from .deploy import spare_workers, timed
from .figures import Figures

CONNECTIONS = "SELECT count(*) FROM pg_stat_activity WHERE backend_type = 'client backend'"


def measure(folder: Path, figures: Figures) -> None:
    for count in (100, 1000):
        began = time.monotonic()
        planning.Paper().deploy(planning.parse({f"worker{number}": {} for number in range(count)}))
        figures.add("The plan, with every host's settings (s)", f"{count} workers", time.monotonic() - began)
    cluster = Cluster(folder)
    cluster.team.set(airflow_worker_concurrency=4)
    cluster.team.delete_worker("worker2")
    cluster.deploy()
    cluster.team.delete_worker("worker1")
    for count in (2, 20):
        with spare_workers(count) as names:
            for name in names:
                cluster.team.worker(name)
            figures.add("First deploy to bare workers (s)", side := f"{count} workers", timed(cluster.team))
            figures.add("A run with no change (s)", side, timed(cluster.team))
            figures.add("Most connections to PostgreSQL during 400 tasks", side, _most_connections(cluster))


def _most_connections(cluster: Cluster) -> int:
    with ThreadPoolExecutor() as pool:
        run, most = pool.submit(cluster.run, "mapped_400"), 0
        while not run.done():
            most = max(most, int(data.sql(CONNECTIONS)))
            time.sleep(1)
        run.result()
    return most
