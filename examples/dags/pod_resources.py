"""A heavy task, in a pod that requests half a core and 1000Mi of memory."""

from airflow.sdk import dag, task
from kubernetes.client import V1Container, V1Pod, V1PodSpec, V1ResourceRequirements

RESOURCES = V1ResourceRequirements(requests={"cpu": "500m", "memory": "1000Mi"}, limits={"memory": "1000Mi"})
POD = V1Pod(spec=V1PodSpec(containers=[V1Container(name="base", resources=RESOURCES)]))


@dag(schedule=None, is_paused_upon_creation=False, tags=["example"])
def pod_resources() -> None:
    @task(queue="kubernetes", executor_config={"pod_override": POD})
    def heavy() -> int:
        return sum(range(10_000_000))

    heavy()


pod_resources()
