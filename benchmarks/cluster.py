"""The lab with one 16-slot worker and the benchmark's DAGs, and the gauges on it."""

import shutil
import time
from pathlib import Path
from typing import Any

import psycopg

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from lab.machine import CHECKOUT, LabError, step
from tests.support import data, hosts
from tests.support.airflow import Airflow
from tests.support.team import Team
from tests.support.waiting import eventually

HERE = CHECKOUT / "benchmarks"
DAG_FILE = """from airflow.sdk import DAG, chain
from empty_tasks import mapped, own_pod, passing_xcoms, tasks

with DAG("{name}", schedule=None, is_paused_upon_creation=False, max_active_runs=30):
    {body}
"""
# Each DAG's body, and how many tasks it runs.
DAGS = {
    "warm_up": ("tasks(32)", 32),
    "chain": ("chain(*tasks(20))", 20),
    "wide": ("tasks(400)", 400),
    "xcoms": ("passing_xcoms(200)", 202),
    "four": ("first, *middle, last = tasks(4); first >> middle >> last", 4),
    "pod_chain": ('chain(*tasks(5, "kubernetes"))', 5),
    "own_pod": ("own_pod()", 1),
    "one_pod": ('tasks(1, "kubernetes")', 1),
    "many_pods": ('tasks(20, "kubernetes")', 20),
    "mapped_400": ("mapped(400)", 400),
    "mapped_4000": ("mapped(4000)", 4000),
}
IDLE_SECONDS = 30
Database = psycopg.Connection[Any]


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.team = Team.found(folder)
        shutil.rmtree(self.team.dags)
        shutil.copytree(HERE / "dags", self.team.dags)
        for name, (body, _) in DAGS.items():
            self.add_dag(name, body)
        self.team.set(airflow_worker_concurrency=16, airflow_config={"core": {"max_map_length": 4000}})
        self.team.worker("worker2", airflow_worker_state="drained")

    def add_dag(self, name: str, body: str) -> None:
        (self.team.dags / f"{name}.py").write_text(DAG_FILE.format(name=name, body=body))

    def deploy(self, *, baseline: bool = False) -> None:
        """The baseline needs a cluster that is deployed already."""
        self.team.set(
            airflow_plugins_dir=str(HERE / "stock") if baseline else "../plugins",
            airflow_speed_hooks_off="all" if baseline else None,
            airflow_env=None,
        )
        if baseline:
            password = hosts.kept("secrets")["passwords"]["database"]
            self.team.set(airflow_env={"STOCK_RESULT_BACKEND": result_backend(hosts.DATABASE_ADDRESS, password)})
        with step(f"Deploying {'the baseline' if baseline else 'our defaults'}"):
            self.team.converge()

    def run(self, dag: str, times: int = 1) -> tuple[float, float]:
        with connect(f"{hosts.DATABASE_ADDRESS}:6432", hosts.kept("secrets")["passwords"]["database"]) as database:
            return timed(data.log_in(self.team.folder.parent), database, dag, times)


def connect(address: str, password: str) -> Database:
    return psycopg.connect(
        f"postgresql://airflow@{address}/airflow", password=password, autocommit=True, prepare_threshold=None
    )


def timed(airflow: Airflow, database: Database, dag: str, times: int = 1) -> tuple[float, float]:
    """Seconds from the first run's trigger to the last one's end, and from the first task's queueing to the last's.

    It asks over an open connection. A client that starts meanwhile would take CPU time from the work, and a statement
    that waits in the database would keep it from clearing dead rows.
    """
    these, runs = "dag_id = %s AND run_id = ANY(%s)", [dag, [airflow.trigger(dag).id for _ in range(times)]]
    unfinished = f"SELECT 1 FROM dag_run WHERE {these} AND end_date IS NULL"
    eventually(lambda: not database.execute(unfinished, runs).fetchone(), f"{dag} to end", 1800)
    seconds = "extract(epoch FROM max(end_date) - min({}))::float".format
    ((of_runs,),) = database.execute(f"SELECT {seconds('queued_at')} FROM dag_run WHERE {these}", runs)
    ((ran, of_tasks),) = database.execute(
        f"SELECT count(*), {seconds('queued_dttm')} FROM task_instance WHERE {these} "
        "AND state = 'success' AND try_number = 1 AND operator = 'PythonOperator' AND hostname <> ''",
        runs,
    )
    if ran != (wanted := times * DAGS[dag][1]):
        raise LabError(f"Only {ran} of the {wanted} tasks of {dag} ran and succeeded.")
    return of_runs, of_tasks


def result_backend(host: str, password: str) -> str:
    """Airflow's own default: Celery keeps its results in the metadata database."""
    return "db+" + settings.postgresql({"host": host, "port": 6432, "name": "airflow", "user": "airflow"}, password)


def cpu_seconds(*names: str) -> float:
    """All that these hosts have used."""
    readings = (hosts.machine(name).stats(stream=False, one_shot=True) for name in names)
    return float(sum(reading["cpu_stats"]["cpu_usage"]["total_usage"] for reading in readings) / 1e9)


def cpu_share(*names: str, seconds: float = 2) -> float:
    """The cores that these hosts use."""
    used, began = cpu_seconds(*names), time.monotonic()
    time.sleep(seconds)
    return (cpu_seconds(*names) - used) / (time.monotonic() - began)


def idle_cpu() -> float:
    """In percent of a core, over one round of the DAG processor."""
    return 100 * cpu_share("control1", "db1", "worker1", seconds=IDLE_SECONDS)


def memory(host: str) -> float:
    """The PSS of every process in the host's Airflow containers, in MiB."""
    rollups = "for pid in $(pgrep --uid 50000); do grep --no-messages ^Pss: /proc/$pid/smaps_rollup; done; true"
    return sum(int(line.split()[1]) for line in hosts.host(host).check_output(rollups).splitlines()) / 1024
