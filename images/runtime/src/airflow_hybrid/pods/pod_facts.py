"""What a pod, as the Kubernetes API lists it, says about its task."""

import json
import re
from collections.abc import Container
from uuid import UUID

from ..contract import settings
from ..contract.settings import Json

SELECTOR = "kubernetes_executor=True"
OWNER_LABEL = "airflow-hybrid/owner"
SPARE_LABEL = "airflow-hybrid/warm"
WARM_ANNOTATION = "airflow-hybrid/started-warm"
LOG_ANNOTATION = "airflow-hybrid/log"
ID_ANNOTATION = "airflow-hybrid/id"
CALLBACK_ANNOTATION = "airflow-hybrid/callback"
PLACEMENT = ("nodeSelector", "affinity", "tolerations", "priorityClassName", "schedulerName", "schedulingGates")


def owner() -> str:
    """This cluster's mark. No other in the namespace has this account."""
    return str(settings.load()["kubernetes"]["service_account"])


def label(pod: Json, name: str) -> str:
    return str(pod["metadata"].get("labels", {}).get(name, ""))


def annotation(pod: Json, name: str) -> str:
    return str(pod["metadata"].get("annotations", {}).get(name, ""))


def is_ours(pod: Json, our_tasks: Container[UUID | None] = ()) -> bool:
    """A pod of the first release has no mark. It has the account, unless its pod_override gave it another."""
    if mark := label(pod, OWNER_LABEL):
        return mark == owner()
    if not annotation(pod, LOG_ANNOTATION):
        return False
    return pod["spec"].get("serviceAccountName") == owner() or task_id(pod) in our_tasks


def is_spare(pod: Json) -> bool:
    """A warm pod of this cluster that has no task yet."""
    return bool(label(pod, SPARE_LABEL)) and is_ours(pod)


def task(pod: Json) -> tuple[str, str, str, int, int] | None:
    try:
        said = pod["metadata"]["annotations"]
        return said["dag_id"], said["task_id"], said["run_id"], int(said["try_number"]), int(said.get("map_index", -1))
    except (KeyError, ValueError):
        return None


def _uuid(text: str) -> UUID | None:
    try:
        return UUID(text)
    except ValueError:
        return None


def task_id(pod: Json) -> UUID | None:
    """A pod of the first release has it only in its arguments."""
    if found := _uuid(annotation(pod, ID_ANNOTATION)):
        return found
    said = re.search(r'"ti":\{"id":"(.{36})"', " ".join(_base(pod).get("args", [])))
    return _uuid(said[1]) if said else None


def callback_id(pod: Json) -> UUID | None:
    return _uuid(annotation(pod, CALLBACK_ANNOTATION))


def _base(pod: Json) -> Json:
    """The task's container. A pod_override may rename it, and a webhook may put another before it."""
    containers = pod["spec"]["containers"]
    return dict(next((it for it in containers if it["name"] == "base"), containers[0]))


def _containers(pod: Json) -> list[Json]:
    return [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]


def _base_state(pod: Json) -> Json:
    return next((it["state"] for it in _containers(pod) if it["name"] == _base(pod)["name"]), {})


def _conditions(pod: Json, kind: str, status: str) -> list[Json]:
    return [it for it in pod["status"].get("conditions", []) if (it["type"], it["status"]) == (kind, status)]


def holds_quota(pod: Json) -> bool:
    return pod["status"]["phase"] not in {"Succeeded", "Failed"}


def has_begun(pod: Json) -> bool:
    """The kubelet also reports an end for a container that never ran, and then no start."""
    state = _base_state(pod)
    return "running" in state or bool(state.get("terminated", {}).get("startedAt"))


def has_ended(pod: Json) -> bool:
    """A sidecar may outlive the task."""
    return "terminated" in _base_state(pod) or not holds_quota(pod)


def has_succeeded(pod: Json) -> bool:
    return pod["status"]["phase"] == "Succeeded" or bool(_base_state(pod).get("terminated", {}).get("exitCode") == 0)


def is_waiting(pod: Json) -> bool:
    """A pod is also Pending while only a sidecar cannot start."""
    return pod["status"]["phase"] == "Pending" and not has_begun(pod) and not has_ended(pod)


def is_kept_by_a_sidecar(pod: Json) -> bool:
    """Those among the init containers do not count: the kubelet stops them."""
    return holds_quota(pod) and any(
        "terminated" not in it["state"] for it in pod["status"].get("containerStatuses", [])
    )


def was_ended_by_its_node(pod: Json) -> bool:
    """Rejected, evicted, preempted, or lost in a shutdown. Only its own deadline is a reason that is the pod's."""
    if reason := pod["status"].get("reason"):
        return bool(reason != "DeadlineExceeded")
    ends = {it["state"].get("terminated", {}).get("reason") for it in _containers(pod)}
    return bool(_conditions(pod, "DisruptionTarget", "True") or ends & {"Unknown", "ContainerStatusUnknown"})


def has_no_node(pod: Json) -> bool:
    return not pod["spec"].get("nodeName")


def lacks_room(pod: Json) -> bool:
    said = [it.get("message", "") for it in _conditions(pod, "PodScheduled", "False")]
    return any(re.search("Insufficient|Too many pods|max volume count", it) for it in said)


def shape(pod: Json) -> str:
    """Pods of one shape fit on the same nodes, volumes apart, and fall under the same quotas."""
    spec = pod["spec"]
    sizes = [it.get("resources") for it in (*spec.get("initContainers", []), *spec["containers"])]
    return json.dumps([[spec.get(name) for name in PLACEMENT], sizes, "activeDeadlineSeconds" in spec])


def claims(pod: Json) -> str:
    kinds = ("persistentVolumeClaim", "ephemeral")
    return json.dumps([it[kind] for it in pod["spec"].get("volumes", []) for kind in kinds if kind in it])


def trouble(pod: Json, *, with_output: bool) -> str:
    """Why it waits or ended badly, or nothing. Its last output matters when the task has no log of its own."""
    blocked = [*_conditions(pod, "PodScheduled", "False"), *_conditions(pod, "DisruptionTarget", "True")]
    facts = [it.get(part) for it in (pod["status"], *blocked) for part in ("reason", "message")]
    for container in _containers(pod):
        name = container["name"] != _base(pod)["name"] and f"{container['name']}:"
        if waiting := container["state"].get("waiting"):
            facts += [name, waiting.get("reason"), waiting.get("message")]
        elif (ended := container["state"].get("terminated")) and ended.get("reason") != "Completed":
            output = with_output and ended.get("message")
            facts += [name, ended.get("reason"), f"(exit code {ended['exitCode']})", output]
        elif "running" in container["state"] and is_waiting(pod):
            facts += [name, "Running"]
    return " ".join(filter(None, facts))
