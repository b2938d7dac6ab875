"""What Kubernetes says about the task pods."""

import json
from collections import Counter

from airflow.providers.cncf.kubernetes.kube_client import get_kube_client
from kubernetes.client import V1Container, V1Pod, V1PodSpec, V1ResourceRequirements

from ..contract import settings
from ..contract.proof import PROOF
from ..contract.settings import Json
from ..pods import pod_facts


def _list(selector: str) -> list[Json]:
    client, namespace = get_kube_client(), settings.load()["kubernetes"]["namespace"]
    pods = client.list_namespaced_pod(namespace, label_selector=selector, _request_timeout=10).items
    listed = client.api_client.sanitize_for_serialization(pods)
    return [it for it in listed if pod_facts.is_ours(it) and not pod_facts.is_spare(it)]


def smallest() -> V1Pod:
    """A pod_override that still fits on a node that long tasks have filled."""
    resources = V1ResourceRequirements(requests={"cpu": "1m", "memory": "16Mi"})
    return V1Pod(spec=V1PodSpec(containers=[V1Container(name="base", resources=resources)]))


def phases() -> dict[str, int]:
    return dict(Counter(pod["status"]["phase"] for pod in _list(pod_facts.SELECTOR)))


def any_of_this_release() -> bool:
    """Whether one runs on its image and with its settings. The proof's own has shown nothing until it ends."""
    marks = settings.load()["image"], f'"{settings.load()["kubernetes"]["secret"]}"'
    others = (pod for pod in _list(pod_facts.SELECTOR) if pod_facts.annotation(pod, "dag_id") != PROOF)
    running = (json.dumps(pod["spec"]) for pod in others if pod["status"]["phase"] == "Running")
    return any(all(mark in spec for mark in marks) for spec in running)


def explain(dag_id: str, run_id: str) -> str:
    """Why the pod of this run has not done its work."""
    for pod in _list(f"dag_id={dag_id}"):
        if pod_facts.annotation(pod, "run_id") == run_id:
            place = f"The pod {pod['metadata']['name']} on {pod['spec'].get('nodeName', 'no node')}"
            return f"{place} is {pod['status']['phase']}: {pod_facts.trouble(pod, with_output=True)}"
    return "Kubernetes has no pod for it now. Earlier pods may fill the quota. The scheduler's own log may say more."
