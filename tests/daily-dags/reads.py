"""What a task can read, on a worker and in a pod."""

import os
from pathlib import Path

from airflow.sdk import DAG, Connection, Variable, task


def read(dag_run=None):
    name = dag_run.conf["name"]
    return {"variable": Variable.get(name, default="the default"), "password": Connection.get(name).password}


def surroundings():
    files = [file.read_text() for file in Path("/etc/airflow-hybrid").iterdir() if file.is_file()]
    return [word for word in ("control-side-token", "AUTH_LDAP", "metrics_token") if word in str([os.environ, files])]


with DAG("reads", schedule=None, is_paused_upon_creation=False):
    task(read, task_id="on_worker")()
    task(read, task_id="in_pod", queue="kubernetes")()

with DAG("surroundings", schedule=None, is_paused_upon_creation=False):
    task(surroundings, task_id="on_worker")()
    task(surroundings, task_id="in_pod", queue="kubernetes")()

with DAG("with_a_default", schedule=None, is_paused_upon_creation=False):
    task(lambda: Variable.get("vaulted", default="the default"), task_id="read")()
