"""Which steps of roles/release/tasks/steps a run takes, in which order, and all that they read."""

from ..contract import Json, dag_versions
from ..fingerprint import fingerprint
from ..plan import credentials, run_checks, topology
from ..plan.topology import Plan
from . import record
from .rollout import Purpose, Rollout

SERVING = ["api-server", "scheduler", "triggerer"]


def order(site: Json, rollout: Rollout, cluster: Json, hosts: Json, *, unsaved: bool) -> list[str]:
    """New workers take real work only after the proof. The DAGs go last, so no worker gets a task that it lacks."""
    plan, stored, purpose = site["plan"], site["stored"], site["purpose"]
    checks, at_risk, sync = _checks(purpose, cluster), rollout["at_risk"], rollout["sync"]
    if purpose == "rollback" and rollout["dag_version"] and not rollout["unproved"]:
        return ["release_dags", "finish"]
    steps: list[tuple[str, object]] = [
        ("dismiss", hosts["dismissed"]),
        ("spread", _spread(site, rollout, cluster)),
        ("migrate", rollout["record_holding"]),
        ("prepare", rollout["prepare"]),
        ("begin", unsaved or rollout["record_before"] != stored["record"]),
        ("standby", site["behind"] or rollout["roster_before"] != stored["roster"]),
        ("workers", rollout["workers"]),
        ("chart", rollout["chart"]),
        ("probe", checks and rollout["probe"]),
        # The running release may still need what the new one drops, so that goes at the end.
        ("add_objects", sync == "early"),
        ("repositories", checks and cluster["git_dags"] and rollout["unproved"] and sync != "late"),
        ("wait", at_risk and at_risk["local"]),
        ("control", True),
        ("give_up", rollout["gone"]),
        ("prove", purpose != "undo" and not cluster["skip_checks"]),
        ("switch", rollout["roster_after"] != rollout["roster_before"]),
        ("settle", hosts["settling"] or hosts["freed"]),
        ("rolled_out", plan["sets"] and rollout["unproved"]),
        ("wait", at_risk and not at_risk["local"]),
        ("processor", rollout["unproved"]),
        ("release_dags" if rollout["dag_version"] else "await_dags", True),
        ("end_hold", rollout["record_holding"]),
        ("reencrypt", rollout["reencrypt"]),
        ("remove_objects", sync),
        ("finish", rollout["record_after"] != rollout["record_before"]),
    ]
    return [name for name, needed in steps if needed]


def argument(site: Json, rollout: Rollout, cluster: Json, facts: dict[str, Json | None], baked: Json | None) -> Json:
    """`site` is what the action `plan` returns, and `baked` what the role `image` does, if it ran."""
    plan, kept, stored, purpose = (site[name] for name in ("plan", "secrets", "stored", "purpose"))
    keepers = [known for host in plan["keepers"] if (known := facts.get(host))]
    unsaved = site["behind"] or any(known["record"] != fingerprint(rollout["record_before"]) for known in keepers)
    backs_up = purpose == "deploy" and plan["database"] in plan["hosts"]
    with_copies = plan["gateways"] if "database" in plan["several"] else plan["keepers"]
    # What was surveyed says nothing of a failed release, nor of a roster that is about to change.
    rests = purpose != "undo" and not rollout["unproved"] and rollout["roster_after"] == stored["roster"]
    sealed = {host: it | {"seal": fingerprint(site["roles_id"], it)} for host, it in rollout["workers"].items()}
    settled = {host for host, worker in sealed.items() if rests and _is_settled(worker, facts[host] or {})}
    rollout = rollout | {"workers": {host: worker for host, worker in sealed.items() if host not in settled}}
    dags, hosts = _dags(site, rollout, cluster, baked), _hosts(site, facts, settled)
    prune = _prune(plan, rollout, cluster, kept) if rollout["unproved"] or (dags["image"] and dags["differ"]) else {}
    busy = {plan["control"], *prune, *hosts["settling"], *hosts["dismissed"], *hosts["freed"]}
    hosts["idle"] = sorted(plan["hosts"].keys() - busy) if rests and not rollout["can_undo"] else []
    # With nothing new there is no order to keep.
    first = [*SERVING, *["dag-processor"] * (rollout["parse_first"] or not rollout["unproved"])]
    # Only after an undo, an image may run on several gateways that has no standby.
    standing_by = plan["gateways"][1:] * rollout["fails_over"]
    others = {host: first if host in standing_by else SERVING for host in (*plan["gateways"][1:], *plan["peers"])}
    recorded = record.load(stored["record"])
    return dict(rollout) | {
        "order": order(site, rollout, cluster, hosts, unsaved=unsaved),
        "dag_release": dags,
        "cluster": cluster,
        "checks": _checks(purpose, cluster),
        "hosts": hosts,
        "running": topology.components(plan, facts),
        "first_components": first,
        "other_components": others,
        "standing_by": standing_by,
        "serial": site["serial"],
        "spread": _spread(site, rollout, cluster),
        "gateway": topology.gateway_urls(plan)[plan["control"]],
        # An earlier image cannot be told where to listen. With further control hosts, also one that leaves now,
        # the API server has its port on every address.
        "stand_in": not (others or recorded["peers"] or recorded["gateways"]) and rollout["is_recent"],
        "namespace": (plan["kubernetes"] or {}).get("release_namespace"),
        "pool_slots": plan["limits"]["default_pool"],
        "logins": credentials.answering(kept, cluster, plan, "registry-pull"),
        "trial": _trial(plan, rollout, cluster, stored) if purpose == "deploy" and rollout["unproved"] else None,
        "first_backup": backs_up and any(not known["backups"] for host in with_copies if (known := facts.get(host))),
        "prune": prune,
        "former_chart": former_chart(site, cluster),
    }


def former_chart(site: Json, cluster: Json) -> Json | None:
    """Where to uninstall the chart, in a run that gives the scheduler a plan without it."""
    plan, kubeconfig = site["plan"], cluster["former_kubeconfig"]
    if not (kubeconfig and site["purpose"] == "deploy" and plan["control"] in plan["hosts"]):
        return None
    return {"kubeconfig": kubeconfig, "namespaces": topology.namespaces(cluster), "owner": site["secrets"]["cluster"]}


def _checks(purpose: Purpose, cluster: Json) -> bool:
    return purpose == "deploy" and not cluster["skip_checks"]


def _dags(site: Json, rollout: Rollout, cluster: Json, baked: Json | None) -> Json:
    """`image` holds them. Without one they are in the database already."""
    version, purpose = rollout["dag_version"], site["purpose"]
    image = baked["image"] if version and baked and not baked["is_running"] else None
    request = {"version": version, "force": not _checks(purpose, cluster), "pools": list(cluster["pools"])}
    return {
        "differ": site["live_dags"] != dag_versions.id_in(version) or purpose != "deploy",
        "image": image,
        "arguments": {"request": request, "seconds": cluster["release_wait"], "baked": bool(image)},
    }


def _is_settled(worker: Json, facts: Json) -> bool:
    """Its host has this generation and no other, well and untouched since it was put there."""
    there = [it for name, it in facts.get("containers", {}).items() if name.startswith("worker-")]
    if facts.get("seals", {}).get("worker") != worker["seal"] or len(there) != 1 or not there[0]["status"]:
        return False
    return bool((there[0]["status"]["mode"], there[0]["status"]["problem"]) == (worker["mode"], ""))


def _spread(site: Json, rollout: Rollout, cluster: Json) -> Json | None:
    """What each of several gateways needs to fill its registry from the others."""
    plan, after = site["plan"], rollout["record_after"]
    if "control" not in plan["several"] or not (rollout["unproved"] or site["behind"]):
        return None
    ours = {host: plan["registries"][host] for host in plan["gateways"]}
    logins = credentials.answering(site["secrets"], cluster, plan, "registry-push")
    return {
        "registries": ours,
        "tags": [tag for release in after["history"] for tag in release["tags"]],
        "image": rollout["migration"]["image"],
        "logins": logins,
        "sources": list(ours.values()),
    }


def _hosts(site: Json, facts: dict[str, Json | None], settled: set[str]) -> Json:
    plan, hosts = site["plan"], site["plan"]["hosts"].items()
    dismissed = {
        name: [*SERVING * host["leaves_control"], "dag-processor"]
        for name, host in hosts
        if host["leaves_control"] or (name in plan["peers"] and "dag-processor" in (facts[name] or {})["containers"])
    }
    return {
        "control": plan["control"],
        # Workers of the release before still ask a former gateway.
        "gateways": [*plan["gateways"], *site["former"]],
        "keepers": plan["keepers"],
        "backups": plan["database"],
        "dismissed": dismissed,
        "settling": [name for name, host in hosts if host["may_run_workers"] and name not in settled],
        "freed": [name for name, host in hosts if host["leaves"]],
        "missed": plan["missed"],
    }


def _trial(plan: Plan, rollout: Rollout, cluster: Json, stored: Json) -> Json | None:
    """The logins at the team's own services, and for each host the container to try them from."""
    if not (logins := run_checks.logins_to_try(plan, record.load(stored["record"]), cluster)):
        return None
    containers = {host: worker["container"] for host, worker in rollout["workers"].items()}
    containers |= dict.fromkeys([*plan["gateways"], *plan["peers"]], rollout["control"]["scheduler"])
    return {"logins": logins, "containers": containers}


def _prune(plan: Plan, rollout: Rollout, cluster: Json, kept: Json) -> Json:
    logins = credentials.answering(kept, cluster, plan, "registry-push")
    own = {name: {"registry": registry, "logins": logins} for name, registry in plan["registries"].items()}
    return {name: own.get(name, {}) for name, host in plan["hosts"].items() if host["docker"]}
