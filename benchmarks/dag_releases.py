"""From an edit to a run that has it, for a small DAG folder and a large one."""

import os
import time
from pathlib import Path

from tests.support import data
from tests.support.pods import Cluster as Pods
from tests.support.waiting import eventually

from .cluster import DAGS, Cluster, idle_cpu
from .figures import ROUNDS, Figures

MEGABYTES = 50


def measure(folder: Path, figures: Figures) -> None:
    cluster = Cluster(folder)
    team = cluster.team
    # A warm pod would have fetched the DAGs before its task.
    team.set(airflow_kubernetes_warm_pods=0)
    for files in (50, 500):
        side = f"{files} files" + f" and {MEGABYTES} MB" * (files == 500)
        for number in range(files - len(DAGS)):
            cluster.add_dag(f"file_{number}", "chain(*tasks(10))")
        if files == 50:
            cluster.deploy()
        else:
            # By dags.yml, so that the image has none of it and each pod fetches it all.
            for number in range(MEGABYTES):
                (team.dags / f"data_{number}.bin").write_bytes(os.urandom(1_000_000))
            figures.add("dags.yml, adding the rest (s)", side, team.release_dags().succeeds().seconds)
        for _ in range(ROUNDS):
            figures.add("dags.yml, one DAG file edited (s)", side, _edit(cluster, "file_1.py"))
            figures.add("One cold pod task, queued to finished (s)", side, cluster.run("one_pod")[1])
            eventually(lambda: not Pods().pods(), "the pod to go")
        figures.add("dags.yml, a helper of every file edited (s)", side, _edit(cluster, "empty_tasks.py"))
        figures.add("rollback.yml (s)", side, team.play("playbooks/rollback.yml").succeeds().seconds)
        _edit(cluster, "empty_tasks.py")
        figures.add("Idle CPU of control, database and worker (% of a core)", side, idle_cpu())


def _edit(cluster: Cluster, name: str) -> float:
    versions = "SELECT DISTINCT bundle_version FROM dag WHERE bundle_name = 'dags-folder' AND NOT is_stale"
    before, file = data.sql(versions), cluster.team.dags / name
    file.write_text(f"{file.read_text()}# {time.time()}\n")
    seconds = float(cluster.team.release_dags().succeeds().seconds)
    (after,) = data.sql(versions).splitlines()
    assert after != before
    return seconds
