"""Each way by which a task finds the DAG folder must lead to its run's version."""

import os
import subprocess
from pathlib import Path

from airflow.sdk import DAG, conf, task
from helpers import marker


def look(ti=None):
    marker.mark(ti)
    folders = {
        "beside": Path(__file__).parent,
        "home": Path(os.environ["AIRFLOW_HOME"], "dags"),
        "option": Path(conf.get("core", "dags_folder")),
        "fixed": Path("/opt/airflow/dags"),
    }
    seen = {way: (folder / "helpers/version.py").read_text().split('"')[1] for way, folder in folders.items()}
    tampering = f"chmod -R u+w {folders['beside']}/; touch {folders['beside']}/planted || mv /tmp/airflow-dags /tmp/x"
    return seen | {
        "can write": ti.task_id == "on_worker" and not subprocess.run(tampering, shell=True, check=False).returncode
    }


def fails_once(ti=None):
    marker.mark(ti)
    assert ti.try_number > 1


def tell(context):
    marker.mark(type("Callback", (), {"run_id": context["run_id"], "task_id": "callback", "map_index": -1}))


with DAG("versions", schedule=None, is_paused_upon_creation=False, on_success_callback=tell):
    task(marker.hold, task_id="first")() >> [
        task(look, task_id="on_worker")(),
        task(look, task_id="in_pod", queue="kubernetes")(),
        task(fails_once, retries=1, retry_delay=0)(),
    ]
