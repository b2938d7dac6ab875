"""The status table: what runs, held against the record and the roster."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from ..contract import Json, certificates
from ..inventory.asked import Inventory
from ..plan import archive
from ..plan.brokers import ENGINES
from ..plan.report import table
from .record import Record, Worker, image_of
from .rollout import set_name

SERVICES = {"control": ["nginx", "docker-registry"], "database": ["postgresql", "pgbouncer"]}
COMPONENTS = {
    "control": ("api-server", "scheduler", "dag-processor", "triggerer"),
    "peers": ("api-server", "scheduler", "triggerer"),
}
WITH_SEVERAL = {"database": ["etcd", "patroni", "pgbouncer watch"], "broker": []}
PARTS = {"leader": "leader", "sync_standby": "synchronous standby"}
MOST_LAG = 256 << 20
WELL = {"healthy", "drained", "absent", "draining"}


class Row(NamedTuple):
    host: str
    component: str
    health: str
    digest: str = ""
    queues: str = ""
    slots: str = ""


def _digest(image: str) -> str:
    return image.partition("@sha256:")[2][:12]


def describe(
    inventory: Inventory, facts: dict[str, Json | None], record: Record, roster: Json, live: Json, kept: Json
) -> tuple[str, list[str]]:
    """The table, and each thing in it that is not well."""
    if not (current := record["current"]):
        return "Nothing is deployed.", ["No release is recorded. Run site.yml."]
    rows = list(_services(inventory, facts, current["image"], record["broker_engine"]))
    for host in inventory["groups"]["workers"]:
        if host in facts:
            state = inventory["hosts"][host]["worker_state"]
            rows += _worker(host, state, facts[host], roster.get(host), live.get("consumers"))
    for name, worker in record["sets"].items():
        image = image_of(worker, current)
        rows.append(_set(name, worker, roster.get(set_name(name), {}), live.get("consumers", {}), image))
    rows += [
        Row("", f"queue {name}", "", slots=f"{depth} waiting") for name, depth in sorted(live.get("queued", {}).items())
    ]
    if not live.get("queued", True):
        rows.append(Row("", "queues", "", slots="0 waiting"))
    if "pods" in live:
        rows.append(
            Row("", "pods", "", slots=", ".join(f"{n} {phase}" for phase, n in sorted(live["pods"].items())) or "none")
        )

    rows += _safety(inventory, facts, kept)
    rows += [Row(host, "archive", health, slots=covers) for host, health, covers in archive.health(inventory, facts)]

    problems = [f"{row.host}: {row.component} is {row.health}." for row in rows if row.health not in {"", *WELL}]
    problems += [f"{file} does not import: {why}" for file, why in live.get("import_errors", {}).items()]
    problems += [
        f"{host}: {count} of its tasks show as running, and have sent no heartbeat for over a minute."
        for host, count in live.get("silent", {}).items()
    ]
    problems += [f"The {name} could not be read: {why}" for name, why in live.get("failures", {}).items()]
    deployed = current["deployed"]
    title = (
        f"{record['name']}: release {current['id']}, {'proved' if record['proved'] else 'not proved'}, deployed by "
        f"{deployed['by']} at {deployed['at']}" + (f" from {deployed['commit']}" if deployed["commit"] else "")
    )
    title += f"\nDAGs: {current['dags']}" if "dags" in current else ""
    return f"{title}\n\n{table([tuple(name.upper() for name in Row._fields), *rows])}", problems


def _services(inventory: Inventory, facts: dict[str, Json | None], image: str, engine: str) -> Iterator[Row]:
    for group, services in (SERVICES | {"peers": [], "broker": [ENGINES[engine].service]}).items():
        for host in (host for host in inventory["groups"][group] if host in facts):
            if not (known := facts[host]):
                yield Row(host, group, "unreachable")
                continue
            for name in COMPONENTS.get(group, ()) if inventory["hosts"][host]["control_state"] == "present" else ():
                container = known["containers"].get(name, {"active": False, "image": image})
                health = "healthy" if known["health"].get(name) else "unhealthy"
                health = "down" if not container["active"] else "skewed" if container["image"] != image else health
                health = "restarting" if container.get("restarting") else health
                yield Row(host, name, health, _digest(container["image"]))
            for name in WITH_SEVERAL.get(group, services) if inventory["groups"][group][1:] else services:
                yield Row(host, name, "healthy" if name in known["active"] else "down")
    yield from _members(inventory, facts)


def _members(inventory: Inventory, facts: dict[str, Json | None]) -> Iterator[Row]:
    groups = inventory["groups"]
    if groups["database"][1:] and (view := facts.get(str(inventory["backups"]))):
        members = {member["name"]: member for member in view["members"]}
        for host in groups["database"]:
            member = members.get(host, {"role": "", "state": "missing"})
            lag = member.get("lag", 0)
            state = "healthy" if member["state"] in {"running", "streaming"} else member["state"]
            state = "behind" if state == "healthy" and (not isinstance(lag, int) or lag > MOST_LAG) else state
            part = f"{PARTS.get(member['role'], 'standby')}" + f", lag {lag} bytes" * (member["role"] != "leader")
            yield Row(host, "postgresql", state, slots=part if member["role"] else "")
        yield from _only_one("pgbouncer", groups["database"], facts)
    if groups["broker"][1:]:
        yield from _only_one("redis-server", groups["broker"], facts)
    for group in (group for group in ("control", "database", "broker") if groups[group][1:]):
        if away := [host for host in groups[group] if host in facts and not facts[host]]:
            yield Row(f"airflow_{group}", "redundancy", f"lost, without {' and '.join(away)}")


def _only_one(service: str, hosts: list[str], facts: dict[str, Json | None]) -> Iterator[Row]:
    running = [host for host in hosts if service in (facts.get(host) or {}).get("active", [])]
    if running or facts.keys() >= set(hosts):
        yield Row(", ".join(running or hosts), service, {0: "down", 1: "healthy"}.get(len(running), "running twice"))


def _safety(inventory: Inventory, facts: dict[str, Json | None], kept: Json) -> Iterator[Row]:
    now, groups = datetime.now(UTC), inventory["groups"]
    for host in dict.fromkeys([*groups["control"], *groups["database"] * (not groups["database"][1:])]):
        if known := facts.get(host):
            newest = max((path.rpartition("/")[2][:16] for path in known["backups"]), default="")
            fresh = newest > f"{now - timedelta(hours=26):%Y%m%dT%H%M%SZ}"
            health = "failing" if known["backup_failed"] else "healthy" if fresh else "overdue"
            yield Row(host, "backup", health, slots=f"newest {newest or 'none'}")
            if known["logs_refused"]:
                yield Row(host, "log store", "out of disk space")
            if known.get("logs_uncopied"):
                yield Row(host, "log store", "", slots="still copying the other gateways' logs")
    if len({*groups["control"], *groups["database"]}) == 1 and not inventory["cluster"]["backup_bucket"]:
        yield Row("", "backups", "", slots=f"only on {groups['control'][0]}: set airflow_backup_bucket")
    own = inventory["cluster"].get("certificate")
    served = kept["certificates"] | ({"control": {"certificate": own}} if own else {})
    end = min(map(certificates.expiry, (kept["ca"], *served.values())))
    # A public CA's certificates may last only a few weeks.
    days, fix = (14, "Renew it, and run") if inventory["cluster"]["certificate_file"] else (90, "Run")
    health = "healthy" if end - now > timedelta(days=days) else f"near its end. {fix} site.yml"
    yield Row(str(inventory["lead"]), "certificate", health, slots=f"until {end:%F}")


def _worker(host: str, state: str, known: Json | None, listed: Json | None, consumers: Json | None) -> Iterator[Row]:
    if not known:
        yield Row(host, "worker", "unreachable" if state == "present" else state)
        return
    wanted = listed and (listed["serve"] or listed["standby"][0])
    generations = {
        name.removeprefix("worker-"): it for name, it in known["containers"].items() if name.startswith("worker-")
    }
    for generation, container in sorted(generations.items(), key=lambda item: item[0] != wanted):
        status = container["status"]
        consuming = (consumers or {}).get(f"{generation}@{known['hostname']}", {}).get("queues", [])
        if generation != wanted:
            health = "skewed" if wanted and wanted not in generations else "draining" if container["active"] else ""
        elif container.get("restarting"):
            health = "restarting"
        elif not container["active"]:
            health = "down"
        elif not status or status["problem"]:
            health = "unhealthy"
        elif listed and not listed["serve"]:
            health = "drained"
        else:
            health = "healthy" if consumers is None or set(container["queues"]) <= set(consuming) else "not consuming"
        if health:
            slots = f"{status['busy'] if status else 0}/{container['slots']}"
            yield Row(
                host, f"worker {generation}", health, _digest(container["image"]), ",".join(container["queues"]), slots
            )
    if not generations or (not wanted and state != "absent"):
        yield Row(host, "worker", "absent" if state == "absent" else "not deployed")


def _set(name: str, worker: Worker, listed: Json, consumers: Json, image: str) -> Row:
    nodes = [node for key, node in consumers.items() if key.partition("@")[0] == listed.get("serve")]
    serving = sum(set(worker["queues"]) <= set(node["queues"]) for node in nodes)
    return Row(
        set_name(name),
        f"worker {listed.get('serve')}",
        "healthy" if serving >= worker["replicas"] else f"at {serving} of {worker['replicas']} replicas",
        _digest(image),
        ",".join(worker["queues"]),
        f"{sum(node['busy'] for node in nodes)}/{worker['concurrency'] * worker['replicas']}",
    )
