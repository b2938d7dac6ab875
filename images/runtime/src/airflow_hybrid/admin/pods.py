"""What Kubernetes says about the task pods."""

from collections import Counter
from typing import Any

from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from kubernetes.client import ApiException, V1Container, V1Pod, V1PodSpec, V1ResourceRequirements

from .. import settings

TIMEOUT = 10


def _list(selector: str) -> list[Any]:
    namespace = settings.load()["kubernetes"]["namespace"]
    return list(
        get_kube_client().list_namespaced_pod(namespace, label_selector=selector, _request_timeout=TIMEOUT).items
    )


def smallest() -> V1Pod:
    """A pod_override that still fits on a node that long tasks have filled."""
    resources = V1ResourceRequirements(requests={"cpu": "1m", "memory": "16Mi"})
    return V1Pod(spec=V1PodSpec(containers=[V1Container(name="base", resources=resources)]))


def phases() -> dict[str, int]:
    return dict(Counter(pod.status.phase for pod in _list("kubernetes_executor=True")))


def explain(dag_id: str, run_id: str) -> str:
    """Why the pod of this run did not do its work."""
    pods = [pod for pod in _list(f"dag_id={dag_id}") if pod.metadata.annotations.get("run_id") == run_id]
    if not pods:
        return "Kubernetes has no pod for it. `journalctl -u airflow@scheduler` on the control host says why."
    pod = pods[-1]
    facts = [condition.message for condition in pod.status.conditions or [] if condition.type == "PodScheduled"]
    for container in pod.status.container_statuses or []:
        if state := container.state.waiting or container.state.terminated:
            facts += [state.reason, state.message]
    try:
        facts.append(
            get_kube_client()
            .read_namespaced_pod_log(
                pod.metadata.name,
                pod.metadata.namespace,
                tail_lines=5,
                _preload_content=False,
                _request_timeout=TIMEOUT,
            )
            .data.decode(errors="replace")[-1500:]
        )
    except ApiException:
        facts.append("It has no log.")
    node = pod.spec.node_name or "no node"
    return f"The pod {pod.metadata.name} on {node} is {pod.status.phase}: {' '.join(filter(None, facts))}"
