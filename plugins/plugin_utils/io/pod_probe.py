"""One pod that shows whether the cluster's nodes can pull the image, and its pods reach the control host."""

import time
from collections.abc import Iterator
from urllib.parse import urlsplit

from kubernetes import client

from ....images.runtime.src.airflow_hybrid.contract.pod_template import completed, pod_template
from ..contract import Json, settings

# The image may be of any release, so this uses nothing of the runtime.
PROGRAM = (
    "import http.client, ssl, sys; trust = ssl.create_default_context(cafile=sys.argv[2]); "
    "http.client.HTTPSConnection(sys.argv[1], timeout=10, context=trust).connect()"
)
NO_PULL = {"ErrImagePull", "ImagePullBackOff", "InvalidImageName"}


def problems(core: client.CoreV1Api, scheduler: Json, seconds: int) -> Iterator[str]:
    """`scheduler` is that component's settings. Where no pod has room, the proof run has the last word."""
    pod, namespace = pod_template(scheduler), scheduler["kubernetes"]["namespace"]
    pod["spec"] = completed(pod["spec"], scheduler)
    pod["metadata"]["generateName"] = "airflow-probe-"
    pod["spec"]["activeDeadlineSeconds"] = seconds + 1
    small = {"requests": {"cpu": "1m", "memory": "16Mi"}}
    words = ["python", "-c", PROGRAM, urlsplit(scheduler["control"]).netloc, str(settings.CA_FILE)]
    pod["spec"]["containers"][0] |= {"args": words, "resources": small}
    try:
        name = core.create_namespaced_pod(namespace, pod, field_validation="Strict", _request_timeout=20).metadata.name
    except client.ApiException as error:
        if "quota" not in str(error.body):
            yield f"Kubernetes refuses a task pod in the namespace {namespace}: {error.body}"
        return
    try:
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            found = core.read_namespaced_pod(name, namespace, _request_timeout=20)
            for state in (status.state for status in found.status.container_statuses or ()):
                if state.waiting and state.waiting.reason in NO_PULL:
                    yield _no_pull(found.spec.node_name, state.waiting.message)
                    return
                if state.terminated:
                    if state.terminated.exit_code:
                        yield _no_way(scheduler["control"], state.terminated.message or str(state.terminated.reason))
                    return
            time.sleep(0.5)
    finally:
        core.delete_namespaced_pod(name, namespace, grace_period_seconds=0, _request_timeout=20)


def _no_pull(node: str, why: str) -> str:
    return (
        f"The node {node} cannot pull the image: {why}\n"
        "Set airflow_image_repository to a registry that the nodes can use. For the built-in one, let them reach its "
        "port, and list them in the group airflow_kubernetes_nodes so that they trust it."
    )


def _no_way(control: str, output: str) -> str:
    return (
        f"A pod cannot reach {control}: {output.strip().splitlines()[-1]}\n"
        "Open that port to the cluster's pods, or set the control host's airflow_address to one that they can reach."
    )
