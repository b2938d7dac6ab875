"""The DAGs that scheduler.py schedules. None of their tasks is ever run."""

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG

POD = {"bash_command": "true", "executor": "KubernetesExecutor"}

with DAG("on_worker"):
    BashOperator(task_id="task", bash_command="true")

with DAG("in_pod"):
    BashOperator(task_id="task", **POD)

with DAG("sixteen_pods"):
    BashOperator.partial(task_id="task", **POD).expand(cwd=["/"] * 16)
