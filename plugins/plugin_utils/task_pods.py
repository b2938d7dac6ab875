"""What the inventory says about every task pod."""

import re

from . import parsers as p
from .common import Json

UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12} | {
    f"{letter}i": 1024**power for power, letter in enumerate("KMGT", 1)
}
_QUANTITY = re.compile(rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(UNITS)})")
DEFAULT_RESOURCES = {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": "2Gi"}}

pod = p.fields(
    {
        **dict.fromkeys(("labels", "annotations", "nodeSelector"), p.annotations),
        "affinity": p.as_it_is(dict),
        "priorityClassName": p.text,
        **dict.fromkeys(("tolerations", "topologySpreadConstraints"), p.as_it_is(list)),
        **dict.fromkeys(("volumes", "volumeMounts", "env", "envFrom"), p.as_it_is(list)),
    }
)


def _amount(value: object) -> float:
    if not (found := _QUANTITY.fullmatch(str(value))):
        raise ValueError(f'must be an amount such as 500m or 4Gi, and is "{value}".')
    return float(found[1]) * UNITS[found[2]]


def _quantity(value: object) -> str:
    _amount(word := str(value).strip())
    return word


def resources(value: object) -> Json:
    """What is left out keeps its default, as far as that fits what is given."""
    amounts = p.named(p.matching(r"cpu|memory|ephemeral-storage|\S+/\S+", "cpu, memory or the like"), _quantity)
    given = p.fields({"requests": amounts, "limits": amounts})(value)
    requests, limits = (DEFAULT_RESOURCES[side] | given.get(side, {}) for side in ("requests", "limits"))
    if min(_amount(requests["memory"]), _amount(limits["memory"])) < 16 << 20:
        raise ValueError("has a memory under 16Mi. Give it a unit, as in 4Gi.")
    for name in requests.keys() & limits.keys():
        if _amount(requests[name]) > _amount(limits[name]):
            if name not in given.get("limits", {}):
                limits[name] = requests[name]
            elif name not in given.get("requests", {}):
                requests[name] = limits[name]
            else:
                raise ValueError(f"requests more {name} than its limit.")
    return {"requests": requests, "limits": limits}


def namespaces(cluster: Json) -> dict[str, str]:
    tasks = cluster["kubernetes_namespace"]
    return {"namespace": tasks, "release_namespace": cluster["kubernetes_release_namespace"] or f"{tasks}-system"}


def of_release(shared: Json) -> tuple[Json, Json]:
    """The additions to the pod template, and the namespace's default resources."""
    ours = shared["control_config"].get("hybrid", {})
    own = {"resources": ours["kubernetes_pod_resources"]} if "kubernetes_pod_resources" in ours else {}
    return ours.get("kubernetes_pod", {}) | own, own.get("resources", DEFAULT_RESOURCES)
