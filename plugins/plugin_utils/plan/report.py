"""The plan, and what a run will change, in words and tables."""

from collections.abc import Iterator, Sequence
from typing import Any

from ..contract import Json, settings
from ..release import gate
from ..release.record import Record, Release, Worker
from .topology import Plan, addresses_of


def table(rows: Sequence[Sequence[object]]) -> str:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows
    )


def public(plan: Plan, cluster: Json) -> Json:
    """Any option or environment value may be a secret, so only their names are given."""
    names = {name: sorted(cluster[name]) for name in ("env", "control_env")}
    for name in ("config", "control_config"):
        names[name] = sorted(f"{section}.{option}" for section, options in cluster[name].items() for option in options)
    image = {name: cluster[name] for name in ("image", "dags_dir", "plugins_dir", "system_packages")}
    left_out = {"hosts", "missed", "services_ca", "task_ca", "certificate"}
    workers = {"workers": _without_values(plan["workers"]), "sets": _without_values(plan["sets"])}
    return {key: value for key, value in plan.items() if key not in left_out} | workers | {"image": image, "set": names}


def left_behind(plan: Plan, record: Record, cluster: Json) -> Iterator[str]:
    if settings.KUBERNETES in record["executors"] and not (plan["kubernetes"] or cluster["former_kubeconfig"]):
        yield (
            "airflow_kubeconfig is gone, so the chart stays in that cluster, with its logins and any worker sets. "
            "To uninstall it, put the kubeconfig back with airflow_kubernetes_state: absent, and run site.yml."
        )


def _without_values(workers: dict[str, Worker]) -> Json:
    return {
        name: {
            **worker,
            **{key: sorted(value) for key, value in dict[str, Any](worker).items() if key in {"env", "pod"}},
        }
        for name, worker in workers.items()
    }


def describe(plan: Plan, cluster: Json, guessed: bool) -> str:
    limits, budget = plan["limits"], plan["connections"]
    given = cluster["config"].get("core", {}) | cluster["control_config"].get("core", {})

    def limit(name: str, derived: int) -> str:
        return f"{given[name]}, from airflow_config (derived: {derived})" if name in given else str(derived)

    rows = [
        ("cluster", f"{plan['name']} at {plan['url']}"),
        ("executors", ", ".join(plan["executors"])),
        *((service, ", ".join(addresses_of(plan, service))) for service in plan["addresses"]),
        *(("control", address) for address in plan["peers"].values()),
        *((service, it.get("host") or it["endpoint"]) for service, it in plan["external"].items()),
        *([("task namespace", plan["kubernetes"]["namespace"])] if plan["kubernetes"] else []),
        ("capacity", f"{limits['slots']} slots and {limits['pods']} pods"),
        ("parallelism", limit("parallelism", limits["parallelism"])),
        ("default_pool", limits["default_pool"]),
        ("max_active_tasks_per_dag", limit("max_active_tasks_per_dag", limits["max_active_tasks_per_dag"])),
    ]
    pooler = [
        ("PgBouncer clients", budget["clients"]),
        (
            "PostgreSQL connections",
            f"{budget['metadata_pool']} metadata + {budget['migration_pool']} "
            f"migration + {budget['reserved']} reserved, of {budget['max_connections']}",
        ),
    ]
    parts = [table(rows if "database" in plan["external"] else rows + pooler)]
    if workers := plan["workers"] | {f"set {name}": worker for name, worker in plan["sets"].items()}:
        lines = [
            (name, w["state"], w["concurrency"] * w["replicas"], f"{w['memory']}Mi", ", ".join(w["queues"]))
            for name, w in workers.items()
        ]
        parts.append(table([("WORKER", "STATE", "SLOTS", "MEMORY", "QUEUES"), *lines]))
    if guessed:
        parts.append(
            "No host was contacted. Where the inventory gives no size, a host of 4 cores and 8 GiB is assumed."
        )
    return "\n\n".join(parts)


def worker_changes(plan: Plan, record: Record) -> Iterator[str]:
    kinds = (("worker", record["workers"], plan["workers"]), ("worker set", record["sets"], plan["sets"]))
    for kind, before, after in kinds:
        for name in sorted(before.keys() | after.keys()):
            was, will = (side[name]["state"] if name in side else "absent" for side in (before, after))
            if name not in after and was != "absent":
                yield f"This run removes the {kind} {name}: it is no longer in the inventory, so it stops taking work."
            elif was != will:
                verbs = {"present": "adds" if was == "absent" else "resumes", "drained": "drains", "absent": "removes"}
                yield f"This run {verbs[will]} the {kind} {name}."


def release_changes(plan: Plan, release: Release, current: Release | None) -> Iterator[str]:
    if current and current["id"] == release["id"]:
        return
    yield f"Release {release['id']}: {release['image']}"
    yield from dag_changes(release, current)
    if current and (current["image"], current["shared"]) == (release["image"], release["shared"]):
        yield f"Only the DAGs are new, so nothing restarts for them: {release['dags']}"
        return
    for name, worker in plan["workers"].items():
        if name not in plan["hosts"] and worker["state"] == "present":
            yield f"{name} misses this release, and takes no task until a run reaches it."


def dag_changes(release: Release, current: Release | None) -> Iterator[str]:
    old, new = current["report"]["dags"] if current else {}, release["report"]["dags"]
    removed = gate.removed_tasks(current["report"], release["report"]) if current else {}
    for verb, names in (("adds", new.keys() - old.keys()), ("removes", removed.keys() - new.keys())):
        if names:
            yield f"This run {verb} the DAGs: {', '.join(sorted(names))}"
