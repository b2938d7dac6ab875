"""Which steps of roles/release/tasks/steps a run takes, in which order, and all that they read."""

from ..contract import Json
from ..fingerprint import fingerprint
from ..plan import credentials, run_checks, topology
from ..plan.topology import Plan
from . import record
from .rollout import Purpose, Rollout


def order(plan: Plan, rollout: Rollout, cluster: Json, stored: Json, purpose: Purpose, *, unsaved: bool) -> list[str]:
    """New workers take real work only after the proof. The DAGs go last, so no worker gets a task that it lacks."""
    checks, at_risk, sync = _checks(purpose, cluster), rollout["at_risk"], rollout["sync"]
    steps: list[tuple[str, object]] = [
        ("dismiss", any(host["leaves_control"] for host in plan["hosts"].values())),
        ("migrate", rollout["record_holding"]),
        ("prepare", rollout["prepare"]),
        ("begin", unsaved or rollout["record_before"] != stored["record"]),
        ("standby", rollout["roster_before"] != stored["roster"]),
        ("workers", rollout["workers"]),
        ("chart", rollout["chart"]),
        ("probe", checks and rollout["probe"]),
        # The running release may still need what the new one drops, so that goes at the end.
        ("add_objects", sync == "early"),
        ("repositories", checks and cluster["git_dags"] and rollout["unproved"] and sync != "late"),
        ("wait", at_risk and at_risk["local"]),
        ("control", True),
        ("prove", purpose != "undo" and not cluster["skip_checks"]),
        ("switch", rollout["roster_after"] != rollout["roster_before"]),
        ("settle", True),
        ("wait", at_risk and not at_risk["local"]),
        ("dags", True),
        ("end_hold", rollout["record_holding"]),
        ("reencrypt", rollout["reencrypt"]),
        ("remove_objects", sync),
        ("finish", rollout["record_after"] != rollout["record_before"]),
    ]
    return [name for name, needed in steps if needed]


def argument(site: Json, rollout: Rollout, cluster: Json, facts: dict[str, Json | None]) -> Json:
    """`site` is what the action `plan` returns."""
    plan, kept, stored, purpose = (site[name] for name in ("plan", "secrets", "stored", "purpose"))
    keepers = [known for host in plan["keepers"] if (known := facts.get(host))]
    unsaved = any(known["record"] != fingerprint(rollout["record_before"]) for known in keepers)
    backs_up = purpose == "deploy" and plan["database"] in plan["hosts"]
    return dict(rollout) | {
        "order": order(plan, rollout, cluster, stored, purpose, unsaved=unsaved),
        "cluster": cluster,
        "checks": _checks(purpose, cluster),
        "hosts": _hosts(plan),
        "running": topology.components(plan, facts),
        "first_components": ["api-server", "scheduler", "triggerer", *["dag-processor"] * rollout["parse_first"]],
        "namespace": (plan["kubernetes"] or {}).get("release_namespace"),
        "pool_slots": plan["limits"]["default_pool"],
        "logins": credentials.logins(kept, cluster, plan, "registry-pull"),
        "trial": _trial(plan, rollout, cluster, stored) if purpose == "deploy" and rollout["unproved"] else None,
        "first_backup": backs_up and any(not known["backups"] for known in keepers),
        "prune": _prune(plan, rollout, cluster, kept) if rollout["unproved"] else {},
    }


def _checks(purpose: Purpose, cluster: Json) -> bool:
    return purpose == "deploy" and not cluster["skip_checks"]


def _hosts(plan: Plan) -> Json:
    hosts = plan["hosts"].items()
    return {
        "control": plan["control"],
        "peers": list(plan["peers"]),
        "keepers": plan["keepers"],
        "backups": plan["database"],
        "dismissed": [name for name, host in hosts if host["leaves_control"]],
        "settling": [name for name, host in hosts if host["may_run_workers"]],
        "freed": [name for name, host in hosts if host["leaves"]],
        "missed": plan["missed"],
    }


def _trial(plan: Plan, rollout: Rollout, cluster: Json, stored: Json) -> Json | None:
    """The logins at the team's own services, and for each host the container to try them from."""
    if not (logins := run_checks.logins_to_try(plan, record.load(stored["record"]), cluster)):
        return None
    containers = {host: worker["container"] for host, worker in rollout["workers"].items()}
    containers |= dict.fromkeys([plan["control"], *plan["peers"]], rollout["control"]["scheduler"])
    return {"logins": logins, "containers": containers}


def _prune(plan: Plan, rollout: Rollout, cluster: Json, kept: Json) -> Json:
    registry = {"registry": plan["registry"], "logins": credentials.logins(kept, cluster, plan, "registry-push")}
    return {name: registry if name == plan["control"] else {} for name, host in plan["hosts"].items() if host["docker"]}
