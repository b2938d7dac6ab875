"""The DAGs that scheduler.py schedules. None of their tasks is ever run."""

from datetime import timedelta

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task_group
from airflow.sdk.definitions.callback import SyncCallback
from airflow.sdk.definitions.deadline import DeadlineAlert, DeadlineReference

POD = {"bash_command": "true", "executor": "KubernetesExecutor"}

with DAG("on_worker", schedule=None):
    BashOperator(task_id="task", bash_command="true")

with DAG("in_pod", schedule=None):
    BashOperator(task_id="task", **POD)

with DAG("sixteen_pods", schedule=None):
    BashOperator.partial(task_id="task", **POD).expand(cwd=["/"] * 16)

for place, executor in {"in_pod": "KubernetesExecutor", "on_worker": None}.items():
    callback = SyncCallback("builtins.dict", {"text": "$(HOME) $$"}, executor=executor)
    late = DeadlineAlert(reference=DeadlineReference.DAGRUN_QUEUED_AT, interval=timedelta(0), callback=callback)
    with DAG(f"deadline_{place}", schedule=None, deadline=late):
        BashOperator(task_id="task", bash_command="true", queue="elsewhere")


@task_group
def step():
    BashOperator(task_id="task", **POD)


if hasattr(step, "loop"):
    with DAG("loop_of_pods", schedule=None):
        step.loop(max_iterations=2)

with DAG("two_steps", schedule=None):
    BashOperator(task_id="first", bash_command="true") >> BashOperator(task_id="second", bash_command="true")

with DAG("times_out", schedule=None, dagrun_timeout=timedelta(seconds=2)):
    BashOperator(task_id="task", bash_command="true")
