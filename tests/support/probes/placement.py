"""What the policies make of tasks that need a folder or an extra image."""

import json
import os
from pathlib import Path

from airflow_hybrid.contract import release, settings

SETTINGS = {"format": 1, "config": {"hybrid": {"triggerer_folders": ["/mnt/in"]}}, "queues": {"gpu": {"image": "ml"}}}


def observe():
    settings.FOLDER, release.FILE = Path.home(), Path.home() / "release.json"
    (Path.home() / "settings.json").write_text(json.dumps(SETTINGS))
    release.FILE.write_text(json.dumps({"extra_images": {"ml": "sha256:0"}}))
    os.environ["AIRFLOW__CORE__EXECUTOR"] = "CeleryExecutor,KubernetesExecutor"
    from airflow.exceptions import AirflowClusterPolicyViolation
    from airflow.providers.standard.operators.bash import BashOperator
    from airflow.providers.standard.sensors.filesystem import FileSensor
    from airflow.sdk import DAG
    from airflow_hybrid.dags.operators import argument
    from airflow_hybrid.pods.policies import task_policy

    def after(task, name):
        try:
            task_policy(task)
        except AirflowClusterPolicyViolation as error:
            return str(error)
        return argument(task, name)

    def with_image(queue):
        return BashOperator(task_id=queue, bash_command="true", queue=queue, executor_config={"extra_image": "ml"})

    with DAG("any", schedule=None):
        sensors = [
            FileSensor(task_id="seen", filepath="/mnt/in/a", deferrable=True),
            FileSensor(task_id="unseen", filepath="/mnt/input/a", deferrable=True),
            FileSensor.partial(task_id="mapped", filepath="/srv/a", deferrable=True).expand(recursive=[True]),
        ]
        return {
            "defers": {it.task_id: after(it, "deferrable") for it in sensors},
            "executors": {queue: after(with_image(queue), "executor") for queue in ("default", "gpu", "reports")},
        }
