"""What the inventory says about every task pod, and about the pods of a worker set."""

import re
from collections.abc import Iterator

from ....images.runtime.src.airflow_hybrid.contract import pod_security, pod_template
from ..contract import Json
from . import parsers as p
from . import typed

HELM_RELEASE = "airflow"
UNITS = {"": 1, "m": 1e-3, "k": 1e3, "M": 1e6, "G": 1e9, "T": 1e12} | {
    f"{letter}i": 1024**power for power, letter in enumerate("KMGT", 1)
}
_QUANTITY = re.compile(rf"([0-9]+(?:\.[0-9]+)?)({'|'.join(UNITS)})")
DEFAULT_RESOURCES = {"requests": {"cpu": "250m", "memory": "512Mi"}, "limits": {"memory": "2Gi"}}

LEVELS = pod_security.LEVELS


def _objects(*needs: str) -> p.Parser:
    def parse(value: object) -> list[Json]:
        for item in (items := p.as_it_is(list)(value)):
            for name in set(needs) - p.within("has an item that", p.mapping, item).keys():
                raise ValueError(f"has an item without {name}.")
        return list(items)

    return parse


_ANY_POD = {
    **dict.fromkeys(("labels", "annotations", "nodeSelector"), p.annotations),
    **dict.fromkeys(("affinity", "dnsConfig"), p.as_it_is(dict)),
    **dict.fromkeys(("priorityClassName", "runtimeClassName"), p.text),
    **dict.fromkeys(("tolerations", "topologySpreadConstraints", "envFrom", "hostAliases"), _objects()),
    **dict.fromkeys(("volumes", "env", "initContainers"), _objects("name")),
    "volumeMounts": _objects("name", "mountPath"),
}
worker_pod = p.fields(_ANY_POD)
pod = p.fields(
    {
        **_ANY_POD,
        **dict.fromkeys(("containers", "imagePullSecrets"), _objects("name")),
        **dict.fromkeys(("serviceAccountName", "schedulerName", "dnsPolicy"), p.text),
        **dict.fromkeys(("automountServiceAccountToken", "shareProcessNamespace", "hostNetwork"), p.boolean),
        "securityContext": p.as_it_is(dict),
        "terminationGracePeriodSeconds": p.number(0, 24 * 3600),
    }
)


def _amount(value: object) -> float:
    if not (found := _QUANTITY.fullmatch(str(value))):
        raise ValueError(f'must be an amount such as 500m or 4Gi, and is "{value}".')
    return float(found[1]) * UNITS[found[2]]


def _quantity(value: object) -> str:
    _amount(word := str(typed.amount(value)).strip())
    return word


_amounts = p.named(p.matching(r"cpu|memory|ephemeral-storage|\S+/\S+", "cpu, memory or the like"), _quantity)
given_resources = p.fields({"requests": _amounts, "limits": _amounts})


def memory(given: Json) -> int:
    """In MiB, or 0 where these resources name none."""
    return int(_amount((given.get("requests", {}) | given.get("limits", {})).get("memory", 0))) >> 20


def set_resources(given: Json, mebibytes: int) -> Json:
    usual = {"memory": f"{mebibytes}Mi"}
    return resources(given, {"requests": {"cpu": "100m"} | usual, "limits": usual})


def resources(value: object, defaults: Json = DEFAULT_RESOURCES) -> Json:
    """What is left out keeps its default, as far as that fits what is given."""
    given = given_resources(value)
    requests, limits = (defaults[side] | given.get(side, {}) for side in ("requests", "limits"))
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


def in_settings(shared: Json, namespace: str, secret: str) -> Json:
    """The key `kubernetes` of settings.json."""
    additions, defaults = of_release(shared)
    return {
        "namespace": namespace,
        "service_account": f"{HELM_RELEASE}-task",
        "pull_secrets": [f"{HELM_RELEASE}-pull"],
        "secret": secret,
        "memory_limit": defaults["limits"]["memory"],
        **({"pod": additions} if additions else {}),
    }


def level(shared: Json, *, lent: bool = False) -> str:
    """That of a `lent` namespace is not known, unless the inventory says it."""
    return str(shared["control_config"].get("hybrid", {}).get("kubernetes_pod_security", LEVELS[-1 if lent else 0]))


def level_to_check(cluster: Json) -> str:
    """That of a namespace which its owner made is not known, unless the inventory says it."""
    return str(cluster["kubernetes_pod_security"] or LEVELS[0 if cluster["kubernetes_create_namespaces"] else -1])


def problems(cluster: Json) -> Iterator[str]:
    own = cluster["kubernetes_pod"]
    if "base" in [it["name"] for it in (*own.get("containers", []), *own.get("initContainers", []))]:
        yield "airflow_kubernetes_pod has a container named base, which is the task's own. Give it another name."
    settings = {"image": "", "kubernetes": in_settings({"control_config": {}}, "", "") | {"pod": own}}
    try:
        spec = pod_template.completed(pod_template.pod_template(settings)["spec"], settings)
        why = pod_security.refusal(spec, level_to_check(cluster))
    except (AttributeError, TypeError) as error:
        why = f"is not as Kubernetes spells it: {error}."
    if why:
        yield f"airflow_kubernetes_pod {why}"
    for name, asked in cluster["kubernetes_workers"].items():
        try:
            set_resources(asked.get("resources", {}), asked.get("memory", 512))
        except ValueError as error:
            yield f"airflow_kubernetes_workers has {name}, which {error}"
        if "memory" in asked and memory(asked.get("resources", {})):
            yield f"airflow_kubernetes_workers has {name}, with a memory both in and beside its resources. Keep one."
