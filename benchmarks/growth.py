"""The usual size beside ten times as much: of tasks, and of DAG files."""

import time
from pathlib import Path

from tests.support import data, hosts
from tests.support.waiting import eventually

from .cluster import DAGS, Cluster
from .figures import Figures

GATE = "echo {} | docker exec --interactive airflow-dag-processor airflow-hybrid admin gate"


def measure(folder: Path, figures: Figures) -> None:
    cluster = Cluster(folder)
    for files in (50, 500):
        for number in range(files - len(DAGS)):
            cluster.add_dag(f"file_{number}", "chain(*tasks(10))")
        cluster.deploy()
        _files(figures, files)
        if files == 50:
            cluster.run("warm_up")
            for count in (400, 4000):
                figures.add("One run of mapped tasks (s)", f"{count} tasks", cluster.run(f"mapped_{count}")[0])


def _files(figures: Figures, files: int) -> None:
    control, side = hosts.host("control1"), f"{files} files"
    control.check_output("systemctl restart airflow@dag-processor")
    now = data.sql("SELECT now()")
    since = f"FROM dag WHERE bundle_name = 'dags-folder' AND last_parsed_time > '{now}'"
    parsed = f"SELECT extract(epoch FROM max(last_parsed_time) - '{now}') {since} HAVING count(*) = {files}"
    seconds = eventually(lambda: data.sql(parsed), "every file to be parsed", 600)
    figures.add("From the DAG processor's start to its last parse (s)", side, float(seconds))
    began = time.monotonic()
    control.check_output(GATE)
    figures.add("The gate of site.yml (s)", side, time.monotonic() - began)
