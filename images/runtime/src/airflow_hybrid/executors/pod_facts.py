"""What a pod, as the Kubernetes API lists it, says about its task."""

import json
import re
from uuid import UUID

from ..settings import Json

LOG_ANNOTATION = "airflow-hybrid/log"
ID_ANNOTATION = "airflow-hybrid/id"


def task(pod: Json) -> tuple[str, str, str, int, int]:
    said = pod["metadata"]["annotations"]
    return said["dag_id"], said["task_id"], said["run_id"], int(said["try_number"]), int(said.get("map_index", -1))


def task_id(pod: Json) -> UUID | None:
    """A pod of the first release has it only in its arguments."""
    if said := pod["metadata"]["annotations"].get(ID_ANNOTATION):
        return UUID(said)
    found = re.search(r'"ti":\{"id":"([-0-9a-f]{36})"', " ".join(pod["spec"]["containers"][0].get("args", [])))
    return UUID(found[1]) if found else None


def _containers(pod: Json) -> list[Json]:
    return [*pod["status"].get("initContainerStatuses", []), *pod["status"].get("containerStatuses", [])]


def _conditions(pod: Json, kind: str, status: str) -> list[Json]:
    return [it for it in pod["status"].get("conditions", []) if (it["type"], it["status"]) == (kind, status)]


def has_ended(pod: Json) -> bool:
    """A sidecar from pod_override may outlive the task."""
    base_ended = any(it["name"] == "base" and "terminated" in it["state"] for it in _containers(pod))
    return base_ended or pod["status"]["phase"] in {"Succeeded", "Failed"}


def has_no_node(pod: Json) -> bool:
    return not pod["spec"].get("nodeName")


def shape(pod: Json) -> str:
    """Pods of one shape fit on the same nodes."""
    placement = [pod["spec"].get(name) for name in ("nodeSelector", "affinity", "tolerations")]
    return json.dumps([placement, [container.get("resources") for container in pod["spec"]["containers"]]])


def trouble(pod: Json, *, with_output: bool) -> str:
    """Why it waits or ended badly, or nothing. Its last output matters when the task has no log of its own."""
    blocked = [*_conditions(pod, "PodScheduled", "False"), *_conditions(pod, "DisruptionTarget", "True")]
    facts = [it.get(part) for it in (pod["status"], *blocked) for part in ("reason", "message")]
    for container in _containers(pod):
        if waiting := container["state"].get("waiting"):
            facts += [waiting.get("reason"), waiting.get("message")]
        elif (ended := container["state"].get("terminated")) and ended.get("reason") != "Completed":
            facts += [ended.get("reason"), f"(exit code {ended['exitCode']})", with_output and ended.get("message")]
    return " ".join(filter(None, facts))
