"""Every way to say where a task runs."""

import socket

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, task
from kubernetes.client import V1Container, V1EnvVar, V1Pod, V1PodSpec, V1ResourceRequirements, V1Toleration


def where(number=0):
    return socket.gethostname()


OVERRIDE = V1PodSpec(
    containers=[
        V1Container(
            name="base",
            image="172.29.77.10:5000/other:1",
            env=[V1EnvVar(name="AWKWARD", value="from the pod")],
            # More than the namespace's default limit, and no limit of its own.
            resources=V1ResourceRequirements(requests={"cpu": "100m", "memory": "3Gi"}),
        )
    ],
    node_selector={"kubernetes.io/hostname": "k8s1"},
    tolerations=[V1Toleration(key="heavy", operator="Exists")],
)

with DAG("routing_forms", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="classic_on_worker", bash_command="hostname")
    task(where, task_id="decorated_on_worker")()
    task(where, task_id="mapped_on_worker").expand(number=[1, 2])

    BashOperator(task_id="classic_in_pod", bash_command="hostname", queue="kubernetes")
    BashOperator.partial(task_id="classic_mapped_in_pod", queue="kubernetes").expand(bash_command=["hostname"])
    task(where, task_id="decorated_in_pod", queue="kubernetes")()
    task(where, task_id="mapped_in_pod", queue="kubernetes").expand(number=[1, 2])
    task(where, task_id="by_executor_in_pod", executor="KubernetesExecutor")()

with DAG("routing_defaults", schedule=None, is_paused_upon_creation=False, default_args={"queue": "kubernetes"}):
    task(where, task_id="by_default_in_pod")()
    task(where, task_id="mapped_by_default_in_pod").expand(number=[1])
    task(where, task_id="overruled_on_worker", queue="default")()

with DAG("routing_override", schedule=None, is_paused_upon_creation=False):
    BashOperator(
        task_id="overridden",
        bash_command='echo "$AWKWARD"',
        queue="kubernetes",
        executor_config={"pod_override": V1Pod(spec=OVERRIDE)},
    )
