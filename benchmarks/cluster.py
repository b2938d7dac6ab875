"""The lab with one 16-slot worker and the benchmark's DAGs, and the gauges on it."""

import shutil
import time
from pathlib import Path

from lab.machine import CHECKOUT, LabError, step
from tests.support import data, hosts
from tests.support.team import Team

HERE = CHECKOUT / "benchmarks"
DAG_FILE = """from airflow.sdk import DAG, chain
from empty_tasks import mapped, tasks

with DAG("{name}", schedule=None, is_paused_upon_creation=False):
    {body}
"""
# Each DAG's body, and how many tasks it runs.
DAGS = {
    "warm_up": ("tasks(32)", 32),
    "chain": ("chain(*tasks(20))", 20),
    "wide": ("tasks(400)", 400),
    "one_pod": ('tasks(1, "kubernetes")', 1),
    "many_pods": ('tasks(20, "kubernetes")', 20),
    "mapped_400": ("mapped(400)", 400),
    "mapped_4000": ("mapped(4000)", 4000),
}
IDLE_SECONDS = 30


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
        self.team.set(
            airflow_plugins_dir=str(HERE / "stock") if baseline else "../plugins",
            airflow_speed_hooks_off="all" if baseline else None,
        )
        with step(f"Deploying {'the baseline' if baseline else 'our defaults'}"):
            self.team.converge()

    def run(self, dag: str) -> tuple[float, float]:
        """Seconds from the run's trigger to its end, and from its first task's queueing to its last one's end."""
        this = f"dag_id = '{dag}' AND run_id = '{data.log_in(self.team.folder.parent).trigger(dag).id}'"
        # The database waits, so that no polling takes CPU time from the work.
        data.sql(
            f"SET statement_timeout = '30min'; DO $$ BEGIN WHILE (SELECT end_date IS NULL FROM dag_run WHERE {this}) "
            "LOOP PERFORM pg_sleep(0.25); END LOOP; END $$"
        )
        ran, of_run, of_tasks = data.sql(
            f"SELECT count(*), (SELECT extract(epoch FROM end_date - queued_at) FROM dag_run WHERE {this}), "
            f"extract(epoch FROM max(end_date) - min(queued_dttm)) FROM task_instance WHERE {this} "
            "AND state = 'success' AND try_number = 1 AND operator = 'PythonOperator' AND hostname <> ''"
        ).split("|")
        if int(ran) != DAGS[dag][1]:
            raise LabError(f"Only {ran} of the {DAGS[dag][1]} tasks of {dag} ran and succeeded.")
        return float(of_run), float(of_tasks)


def cpu_seconds(*names: str) -> float:
    """All that these hosts have used."""
    readings = (hosts.machine(name).stats(stream=False, one_shot=True) for name in names)
    return float(sum(reading["cpu_stats"]["cpu_usage"]["total_usage"] for reading in readings) / 1e9)


def idle_cpu() -> float:
    """In percent of a core, over one round of the DAG processor."""
    names = "control1", "db1", "worker1"
    used, began = cpu_seconds(*names), time.monotonic()
    time.sleep(IDLE_SECONDS)
    return 100 * (cpu_seconds(*names) - used) / (time.monotonic() - began)


def memory(host: str) -> float:
    """The PSS of every process in the host's Airflow containers, in MiB."""
    rollups = "for pid in $(pgrep --uid 50000); do grep --no-messages ^Pss: /proc/$pid/smaps_rollup; done; true"
    return sum(int(line.split()[1]) for line in hosts.host(host).check_output(rollups).splitlines()) / 1024
