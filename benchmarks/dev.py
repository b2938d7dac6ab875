"""From saving a DAG file to its showing in the Airflow of dev.yml."""

import re
import time
from functools import partial
from pathlib import Path

from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.waiting import eventually

from .figures import ROUNDS, Figures

FILE = 'from airflow.sdk import DAG\ndag = DAG("file_{}", description="{}")\n'
PORT = 18080


def measure(folder: Path, figures: Figures) -> None:
    folder.mkdir()
    for number in range(50):
        (folder / f"file_{number}.py").write_text(FILE.format(number, "first"))
    ca = "/etc/ssl/certs/ca-certificates.crt"
    variables = f"airflow_dags_dir={folder} airflow_dev_port={PORT} airflow_package_ca_file={ca}"
    words = "-i", "localhost,", "-c", "local", "playbooks/dev.yml", "-e", f"{variables} airflow_cluster_name=bench"
    play = partial(hosts.ansible_playbook, *words, env={"XDG_STATE_HOME": str(folder.parent)})
    try:
        (password,) = re.findall(r"password (\w+)\n", play().succeeds().output)
        airflow = Airflow(f"http://localhost:{PORT}", password, "")
        eventually(lambda: airflow.call("GET", "/dags")["total_entries"] == 50, "the DAGs")
        for number in range(ROUNDS):
            (folder / f"file_{number}.py").write_text(FILE.format(number, "second"))
            began = time.monotonic()
            eventually(partial(_shows, airflow, number), "the edit")
            figures.add("An edit under dev.yml, until it shows (s)", "50 files", time.monotonic() - began)
    finally:
        play("-e", "airflow_dev_state=absent").succeeds()


def _shows(airflow: Airflow, number: int) -> bool:
    return bool(airflow.call("GET", f"/dags/file_{number}")["description"] == "second")
