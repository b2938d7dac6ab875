"""Cluster policies: which tasks get a pod, and what memory that pod may use."""

from typing import Any

from airflow.policies import hookimpl

from . import settings
from .settings import KUBERNETES, POD_QUEUE


# Last, so that a queue chosen by the user's own policy is routed too.
@hookimpl(trylast=True)
def task_policy(task: Any) -> None:
    if task.queue != POD_QUEUE or task.executor:
        return
    from airflow.configuration import conf
    from airflow.exceptions import AirflowClusterPolicyViolation

    if KUBERNETES not in conf.get("core", "executor"):
        raise AirflowClusterPolicyViolation(
            f'Task "{task.task_id}" asks for a pod, and there is no cluster. Set airflow_kubeconfig, '
            "or tasks.enabled in the chart."
        )
    if task.is_mapped:
        # A mapped task's executor is a property without a setter.
        task.partial_kwargs["executor"] = KUBERNETES
    else:
        task.executor = KUBERNETES


@hookimpl(trylast=True)
def pod_mutation_hook(pod: Any) -> None:
    """Kubernetes refuses a pod that requests more than the namespace's default limit, so raise its limit."""
    from kubernetes.utils import parse_quantity

    kubernetes = settings.load().get("kubernetes")
    if not kubernetes:
        return
    for container in pod.spec.containers:
        resources = container.resources
        if resources and "memory" in (resources.requests or {}) and "memory" not in (resources.limits or {}):
            limit = max(resources.requests["memory"], kubernetes["memory_limit"], key=parse_quantity)
            resources.limits = {**(resources.limits or {}), "memory": limit}
