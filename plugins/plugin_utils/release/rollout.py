"""From the plan and a release to the steps that put it in place, and the record to keep afterwards."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, TypedDict

from ..contract import Json, roster, settings, timeouts
from ..fingerprint import fingerprint
from ..inventory import task_pods
from ..inventory.task_pods import HELM_RELEASE
from ..plan.containers import Container, Containers
from ..plan.topology import Plan, reached_by
from . import gate
from .record import PodSide, Record, Release, Worker, image_of, is_recent

KEPT_RELEASES = 5

Purpose = Literal["deploy", "rollback", "undo"]
"""`undo` puts the current release back after a new one failed."""


class Rollout(TypedDict):
    release: str
    control: dict[str, Container]
    workers: dict[str, Json]
    chart: Json | None
    migration: Container
    prepare: Json
    at_risk: Json | None
    parse_first: bool
    dags: list[str]
    dag_version: str | None
    is_recent: bool
    """Whether the image is of a release that knows DAG versions."""
    fails_over: bool
    gone: list[str]
    """The host names of workers that have been removed, and cannot be asked to finish their tasks."""
    roster_before: Json
    roster_after: Json
    unproved: bool
    probe: bool
    """Whether the pod template, or the way from the cluster to the image or to the control host, is new."""
    sync: Literal["early", "late"] | None
    """When Airflow's objects are made. Late is after a hold, or once every component has a new Fernet key."""
    targets: list[Json]
    can_undo: bool
    record_holding: Record | None
    """Set when a running cluster's database is to be migrated."""
    reencrypt: bool
    record_before: Record
    record_after: Record
    keep_images: list[str]


@dataclass(frozen=True)
class Cluster:
    """What is there when the run begins."""

    record: Record
    kept: Json
    published: Json
    """The workers of the published roster."""
    running: list[str]
    """The images of every container on the hosts."""
    marks: list[str] | None = None
    """The releases that the published roster lets control hosts run."""


def wiring(plan: Plan) -> str:
    """What every container of a release must agree on."""
    optional = filter(None, [plan["external"], plan["peers"], plan["several"]])
    return fingerprint(plan["url"], plan["addresses"], plan["executors"], plan["kubernetes"], *optional)


def data_place(plan: Plan) -> str:
    theirs = plan["external"].get("database")
    return (
        f"{theirs['host']}/{theirs['name']}"
        if theirs
        else ", ".join(plan["several"].get("database", [plan["database"]]))
    )


def set_name(name: str) -> str:
    """A worker set's name in the roster. No host name has a slash."""
    return f"kubernetes/{name}"


def make(plan: Plan, release: Release, cluster: Cluster, logins: list[Json], purpose: Purpose) -> Rollout:
    record, current = cluster.record, cluster.record["current"]
    containers = Containers(
        plan, release["image"], release["shared"], cluster.kept, "dags" in release, not is_recent(release)
    )
    pod_sides = _pod_sides(containers, release, record) if plan["kubernetes"] else []
    control = containers.control(pod_sides)

    def worker(name: str, spec: Worker, **more: object) -> tuple[str, Container]:
        return replace(containers, image=image_of(spec, release)).worker(name, spec, **more)

    hosts = {name: worker(name, spec) for name, spec in plan["workers"].items() if spec["state"] != "absent"}
    # Kubernetes would restart a worker that exits, so a superseded pod idles until its Deployment ends it.
    sets = {name: worker(set_name(name), spec, exits=False) for name, spec in plan["sets"].items()}
    generations = {name: generation for name, (generation, _) in hosts.items()}
    generations |= {set_name(name): generation for name, (generation, _) in sets.items()}
    drained = {name for name, worker in plan["workers"].items() if worker["state"] == "drained"}

    is_new = current is None or current["id"] != release["id"]
    previous = current if is_new else record["previous"]
    chart = _chart(plan, containers, pod_sides, sets, logins) if plan["kubernetes"] else None
    after: Json = {
        name: {"serve": None, "standby": [generation]} if name in drained else {"serve": generation, "standby": []}
        for name, generation in generations.items()
    }
    for name in (name for name, spec in plan["sets"].items() if not spec["replicas"]):
        after[set_name(name)]["idle"] = True
    prepared = {
        "schema": release["report"]["schema"] or record["prepared"].get("schema") or "unknown",
        "admin": fingerprint(cluster.kept["cluster"], cluster.kept["passwords"]["admin"]),
        "pool_slots": plan["limits"]["default_pool"],
    }
    migrates = prepared["schema"] != record["prepared"].get("schema")
    proof = fingerprint(control, after, chart, prepared)
    history = _history(record, release, previous, cluster.running)

    # An upgrade holds all tasks by their pools, and the keys change over last, so those two are recorded last.
    upgrades = migrates and current is not None
    first = {name: value for name, value in prepared.items() if not (upgrades and name == "pool_slots")}
    fernet = fingerprint(cluster.kept["fernet_keys"][0])
    holding: Record = record | {"prepared": {k: v for k, v in record["prepared"].items() if k != "pool_slots"}}

    before: Record = record | {"name": plan["name"], "database": data_place(plan), "prepared": first}
    before["restoring"] = False
    before["database_hosts"] = list(plan["several"].get("database", []))
    syncs = purpose == "deploy" and plan["control"] in plan["hosts"]
    before["objects"] = record["objects"] or record["restoring"] or (syncs and plan["has_objects"])
    before["peers"] = sorted({*record["peers"], *plan["peers"]})
    before["proved"] = proof if record["proved"] == proof else None
    hostnames = record["hostnames"] | {name: host["hostname"] for name, host in plan["hosts"].items()}
    done: Record = before | {
        "prepared": prepared,
        "objects": plan["has_objects"] if syncs else before["objects"],
        "encrypted_with": fernet,
        "url": plan["url"],
        "wiring": wiring(plan),
        "reached_by": reached_by(plan, cluster.kept),
        "peers": sorted(plan["peers"]),
        "gateways": plan["registries"] if "control" in plan["several"] else {},
        "broker_engine": plan["broker_engine"],
        "current": release,
        "previous": previous,
        "pod_sides": pod_sides,
        "history": history,
        "proved": None if purpose == "undo" else proof,
        "executors": plan["executors"],
        "scheduler": fingerprint(control["scheduler"]),
        "workers": plan["workers"],
        "hostnames": {name: it for name, it in hostnames.items() if name in plan["workers"]},
        "sets": plan["sets"],
        "local_slots": plan["local_slots"],
    }
    abandoned = [current["id"]] if purpose == "rollback" and current else []
    done["rolled_back"] = [name for name in record["rolled_back"] + abandoned if name != release["id"]]

    removed = gate.removed_tasks(current["report"], release["report"]) if current else {}
    if current and "dags" in current and "dags" in release:
        # A run keeps its version's tasks, for as long as its DAG is there.
        removed = {name: tasks for name, tasks in removed.items() if name not in release["report"]["dags"]}
    stops_local = settings.LOCAL in record["executors"] and record["scheduler"] != done["scheduler"]
    reencrypt = len(cluster.kept["fernet_keys"]) > 1 and record["encrypted_with"] != fernet
    # The earlier pods must still find the API where it was, and in their own version.
    keeps_pods = (
        pod_sides[1:] and pod_sides != record["pod_sides"] and record["wiring"] == wiring(plan) and not migrates
    )
    moves = record["reached_by"] not in (None, done["reached_by"])
    marks = list(filter(None, [containers.mark()]))
    fenced = bool(marks) or cluster.marks is not None
    return Rollout(
        release=release["id"],
        control=control,
        workers={
            name: {
                "generation": generation,
                "container": container,
                "mode": "standby" if name in drained else "serving",
                "memory": plan["workers"][name]["memory"],
            }
            for name, (generation, container) in hosts.items()
            if name in plan["hosts"]
        },
        chart=chart,
        migration=containers.migration(),
        prepare={
            name: value if name == "pool_slots" else True
            for name, value in first.items()
            if value != record["prepared"].get(name) and not (upgrades and name == "schema")
        },
        at_risk={"removed": removed, "local": stops_local} if (removed or stops_local) and not upgrades else None,
        parse_first=current is None or migrates,
        dags=sorted(release["report"]["dags"]),
        dag_version=release.get("dags"),
        is_recent=is_recent(release),
        fails_over=release["report"].get("fails_over", False),
        gone=_gone(plan, record) if is_recent(release) else [],
        roster_before={"format": 1, "workers": _with_standby(cluster.published, generations)}
        | ({"pods": "earlier"} if keeps_pods else {})
        | ({"control": sorted({*marks, *(cluster.marks or ())})} if fenced else {}),
        roster_after={"format": 1, "workers": after} | ({"control": marks} if fenced else {}),
        unproved=record["proved"] != proof,
        probe=bool(chart) and (not current or record["wiring"] != wiring(plan) or _pod(current) != _pod(release)),
        sync=("late" if upgrades or reencrypt else "early") if syncs and before["objects"] else None,
        targets=_targets(plan, after, cluster.published),
        can_undo=current is not None
        and (is_new or moves)
        and current["report"]["schema"] in {None, prepared["schema"]},
        record_holding=holding if upgrades else None,
        reencrypt=reencrypt,
        record_before=before,
        record_after=done,
        keep_images=[kept["image"] for kept in (release, previous) if kept],
    )


def _gone(plan: Plan, record: Record) -> list[str]:
    staying = {name for name, worker in plan["workers"].items() if worker["state"] != "absent"} | plan["hosts"].keys()
    names = {name: record["hostnames"].get(name, name) for name in record["workers"]}
    taken = {names[name] for name in names.keys() & staying} | {host["hostname"] for host in plan["hosts"].values()}
    return sorted({hostname for name, hostname in names.items() if name not in staying} - taken)


def _pod_sides(containers: Containers, release: Release, record: Record) -> list[PodSide]:
    """This release's, and the one that serves until it is proved."""
    new, known = containers.pod_side(release["report"]), record["pod_sides"]
    if not known and (current := record["current"]) and settings.KUBERNETES in record["executors"]:
        # An older record has no such list.
        plan: Plan = containers.plan | {"url": str(record["url"]), "task_ca": None}
        known = [Containers(plan, current["image"], current["shared"], containers.kept).pod_side(current["report"])]
    return known if known[:1] == [new] else [new, *known[:1]]


def _pod(release: Release) -> object:
    return release["image"].partition("@")[0], task_pods.of_release(release["shared"])


def _with_standby(published: Json, generations: dict[str, str]) -> Json:
    """The roster while new generations are tried: those that serve go on, and new ones only prove themselves."""
    workers = dict(published)
    for name, generation in generations.items():
        entry = published.get(name, {"serve": None, "standby": []})
        if generation not in {entry["serve"], *entry["standby"]}:
            workers[name] = {"serve": entry["serve"], "standby": [generation]}
    return workers


def _targets(plan: Plan, after: Json, published: Json) -> list[Json]:
    targets: list[Json] = []
    candidates = [(name, worker, name in plan["hosts"]) for name, worker in plan["workers"].items()]
    candidates += [(set_name(name), worker, worker["replicas"] > 0) for name, worker in plan["sets"].items()]
    for name, worker, started in candidates:
        if started and worker["state"] == "present":
            generation = after[name]["serve"]
            targets.append({"name": name, "queue": roster.proof_queue(name, generation)})
            if published.get(name, {}).get("serve") == generation:
                pods = f"{HELM_RELEASE}-worker-{name.partition('/')[2]}-%"
                hostnames = plan["hosts"][name]["hostname"] if name in plan["hosts"] else pods
                targets[-1] |= {"hostnames": hostnames, "slots": worker["concurrency"] * worker["replicas"]}
    if settings.LOCAL in plan["executors"]:
        targets.append({"name": plan["control"], "hostnames": "%", "slots": plan["limits"]["parallelism"]})
    if plan["kubernetes"]:
        targets.append({"name": "a pod", "pod": True, "slots": plan["limits"]["pods"]})
    return targets


def _chart(
    plan: Plan,
    containers: Containers,
    pod_sides: list[PodSide],
    sets: dict[str, tuple[str, Container]],
    logins: list[Json],
) -> Json:
    return {
        "registryLogins": [login for login in logins if "helper" not in login],
        "serviceAccounts": dict.fromkeys(("task", "worker"), plan["task_annotations"]),
        "timeouts": {"longestTask": timeouts.patience(containers.shared["config"]).longest_task},
        "tasks": {
            "namespace": (plan["kubernetes"] or {})["namespace"],
            "createNamespace": not (plan["kubernetes"] or {}).get("existing"),
            "podSecurity": task_pods.level(containers.shared),
            "maxPods": plan["limits"]["pods"],
            "resources": task_pods.of_release(containers.shared)[1],
        },
        "podOperator": {"namespace": plan["operator_namespace"] or ""},
        "hosted": {
            "cluster": containers.kept["cluster"],
            "taskSettings": {side["kubernetes"]["secret"]: side["files"] for side in pod_sides},
            "workers": {
                name: {
                    "generation": generation,
                    **_placement(plan["sets"][name]),
                    **container,
                }
                for name, (generation, container) in sets.items()
            },
        },
    }


def _placement(worker: Worker) -> Json:
    resources = task_pods.set_resources(worker.get("resources", {}), worker["memory"])
    return {"replicas": worker["replicas"], "resources": resources, "pod": worker.get("pod", {})}


def missing_images(plan: Plan, release: Release) -> Iterator[str]:
    has_results = "results" in plan["external"] if "database" in plan["external"] else plan["serves_results"]
    if settings.CELERY in plan["executors"] and not (is_recent(release) or has_results):
        yield f"{release['image']} needs Celery's result database, which is gone. Bake it again with this version."
    if plan["several"] and not release["report"].get("fails_over"):
        yield f"{release['image']} cannot fail over between several hosts. Bake it again with this version."
    known = release["report"].get("extra_images", {})
    for name, worker in (plan["workers"] | {set_name(name): it for name, it in plan["sets"].items()}).items():
        if worker["state"] != "absent" and "image" in worker and worker["image"] not in known:
            yield f'{name} runs the extra image "{worker["image"]}", which release {release["id"]} does not have.'


def _history(record: Record, release: Release, previous: Release | None, running: list[str]) -> list[Json]:
    """Pods may still be starting from a recent release, and a draining worker may be of any age."""
    if record["current"] and record["current"]["id"] == release["id"]:
        return record["history"]
    newest = [{"image": kept["image"], "tags": kept["tags"]} for kept in (release, previous) if kept]
    entries = list({entry["image"]: entry for entry in newest + record["history"]}.values())
    return [entry for age, entry in enumerate(entries) if age < KEPT_RELEASES or entry["image"] in running]
