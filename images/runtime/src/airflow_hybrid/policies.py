"""Cluster policies: which tasks get a pod, and that pod's image and memory. Each runs after the team's own."""

from typing import Any

from airflow.policies import hookimpl

from . import release, settings
from .settings import KUBERNETES, POD_QUEUE

# For `airflow kubernetes generate-dag-yaml`, which parses a DAG and builds its pods without our executor.
_extra_images: dict[tuple[str, str], str] = {}


@hookimpl(trylast=True)
def task_policy(task: Any) -> None:
    if extra := (task.executor_config or {}).get("extra_image"):
        try:
            release.check_extra_image(extra)
        except ValueError as error:
            _refuse(task, f"cannot run. {error}")
        if KUBERNETES not in (task.executor or KUBERNETES):
            _refuse(task, f"has an extra image, which only a pod can use, and the executor {task.executor}.")
        _extra_images[task.dag_id, task.task_id] = extra
    if task.executor or not (extra or task.queue == POD_QUEUE):
        return
    from airflow.configuration import conf

    if KUBERNETES not in conf.get("core", "executor"):
        _refuse(task, "asks for a pod, and there is no cluster. Set airflow_kubeconfig, or tasks.enabled in the chart.")
    if task.is_mapped:
        # A mapped task's executor is a property without a setter.
        task.partial_kwargs["executor"] = KUBERNETES
    else:
        task.executor = KUBERNETES


def _refuse(task: Any, why: str) -> None:
    from airflow.exceptions import AirflowClusterPolicyViolation

    raise AirflowClusterPolicyViolation(f'Task "{task.task_id}" {why}')


@hookimpl(trylast=True)
def pod_mutation_hook(pod: Any) -> None:
    from kubernetes.utils import parse_quantity

    kubernetes = settings.load().get("kubernetes")
    if not kubernetes:
        return
    said = pod.metadata.annotations or {}
    if extra := _extra_images.get((said.get("dag_id", ""), said.get("task_id", ""))):
        pod.spec.containers[0].image = release.extra_image(extra, settings.load()["image"])
    # Kubernetes refuses a pod that requests more than the namespace's default limit.
    for container in pod.spec.containers:
        resources = container.resources
        if resources and "memory" in (resources.requests or {}) and "memory" not in (resources.limits or {}):
            limit = max(resources.requests["memory"], kubernetes["memory_limit"], key=parse_quantity)
            resources.limits = {**(resources.limits or {}), "memory": limit}
