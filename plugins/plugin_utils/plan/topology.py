"""The plan: from the inventory, the hosts' facts and the cluster's record to what should run where."""

from collections.abc import Iterator
from typing import TypedDict, cast
from urllib.parse import urlsplit

from ..addresses import in_url
from ..contract import Json, limits, settings
from ..inventory import archive, external, mounts, objects, task_pods
from ..inventory.asked import Inventory
from ..refusal import refuse
from ..release.record import Record, Worker, load, needs_results
from . import brokers, registries, sizing

PORTS = {"internal": 8443, "registry": registries.PORT, "database": 6432, "api": 8080}
# Between several database hosts.
MEMBER_PORTS = {"patroni": 8008, "etcd": 2379, "etcd_peers": 2380}
PACKAGES = {
    "control": ["nginx", "docker-registry", "mmdebstrap", "logrotate"],
    "database": ["postgresql", "pgbouncer", "python3-psycopg2", "sudo", "acl", "logrotate"],
}
WITH_SEVERAL = {
    "control": ["skopeo"],
    "database": ["patroni", "python3-etcd", "etcd-server", "etcd-client"],
    "broker": ["python3-psycopg2"],
}
# Among the kept passwords: the team's own certificate, after its key.
OWN_CERTIFICATE = "certificate-key"
ASSUMED_FACTS = {"cores": 4, "memory": 8192}


class Plan(TypedDict):
    name: str
    url: str
    path: str
    control: str
    """The control host that this run goes through."""
    gateways: list[str]
    """The control hosts that have a gateway and answer, with that one first."""
    peers: dict[str, str]
    """The control hosts that have none, with their addresses."""
    several: dict[str, dict[str, str]]
    """Those of the groups control, database and broker that have several hosts, with their addresses."""
    database: str
    """The host that makes the backups, which is the leader of several."""
    external: Json
    """The team's own database, results, broker and logs, where it has them."""
    services_ca: str | None
    task_ca: str | None
    certificate: str | None
    """The team's own, without its key."""
    has_objects: bool
    keepers: list[str]
    """The hosts of this run that keep the secrets and the record."""
    addresses: dict[str, str]
    """Of the first control, database and broker host."""
    ports: dict[str, int]
    broker_engine: str
    registry: str
    """The built-in one, as images name it."""
    registries: dict[str, str]
    """Each gateway's."""
    executors: list[str]
    workers: dict[str, Worker]
    sets: dict[str, Worker]
    kubernetes: Json | None
    warm_pods: int
    task_annotations: dict[str, str]
    operator_namespace: str | None
    limits: limits.Limits
    connections: sizing.Connections
    serves_results: bool
    """Whether the database host keeps Celery's result database, for an earlier release."""
    local_slots: int
    hosts: dict[str, Json]
    """The hosts that this run converges."""
    missed: list[str]
    """Workers that should take work and could not be reached."""


def make(inventory: Inventory, facts: dict[str, Json | None], record: Record, *, keep_workers: bool = False) -> Plan:
    """`facts` has each host of this run, with None for one that is unreachable.

    With `keep_workers`, as for a rollback, the workers stay as the record has them.
    """
    groups, cluster = inventory["groups"], inventory["cluster"]
    addresses = {g: inventory["hosts"][groups[g][0]]["address"] for g in ("control", "database", "broker") if groups[g]}
    url = cluster["url"] or f"https://{in_url(addresses['control'])}"
    ports = PORTS | {"broker": brokers.ENGINES[cluster["broker_engine"]].port}
    if (port := urlsplit(url).port or 443) in ports.values():
        refuse([f"airflow_url has the port {port}, which the cluster uses itself. Choose another."])
    asked, lead = inventory["hosts"], str(inventory["lead"])
    several = {g: {host: asked[host]["address"] for host in groups[g]} for g in addresses if groups[g][1:]}
    gateways = sorted((host for host in groups["control"] if host not in inventory["away"]), key=lead.__ne__)
    peers = {host: asked[host]["address"] for host in groups["peers"] if asked[host]["control_state"] == "present"}
    reached = {host: known for host, known in facts.items() if known}

    workers = record["workers"] if keep_workers else dict(_workers(inventory, facts, record))
    sets = record["sets"] if keep_workers or lead not in facts else _sets(cluster)
    everyone = [*workers.values(), *sets.values()]
    celery = any(worker["state"] != "absent" for worker in everyone)
    control = reached.get(lead)
    local_slots = 0 if celery else max(2, 2 * control["cores"]) if control else record["local_slots"]
    slots = sum(worker["concurrency"] * worker["replicas"] for worker in everyone if worker["state"] == "present")
    pods = cluster["kubernetes_max_pods"] if cluster["kubeconfig"] else 0
    size = limits.limits(slots + local_slots, pods, local=not celery)
    own_registries = registries.of_gateways(inventory)

    return Plan(
        name=cluster["cluster_name"],
        url=url,
        path=urlsplit(url).path,
        control=lead,
        gateways=gateways,
        peers=peers,
        several=several,
        database=str(inventory["backups"]),
        external=external.services(cluster),
        services_ca=cluster.get("services_ca"),
        task_ca=cluster.get("task_ca"),
        certificate=cluster.get("certificate"),
        has_objects=any(objects.wanted(cluster).values()) or bool(cluster["kubernetes_operator_namespace"]),
        keepers=list(dict.fromkeys([*gateways, *(host for host in groups["database"] if host in reached)])),
        addresses=addresses,
        ports=ports | {"web": port},
        broker_engine=cluster["broker_engine"],
        registry=registries.any_gateway(inventory) if "control" in several else own_registries[lead],
        registries=own_registries,
        executors=[settings.CELERY if celery else settings.LOCAL, *[settings.KUBERNETES] * bool(cluster["kubeconfig"])],
        workers=workers,
        sets=sets,
        kubernetes=namespaces(cluster) if cluster["kubeconfig"] else None,
        warm_pods=cluster["kubernetes_warm_pods"],
        task_annotations=cluster["kubernetes_account_annotations"],
        operator_namespace=cluster["kubernetes_operator_namespace"],
        limits=size,
        connections=sizing.connections(size, len(peers) + len(groups["control"][1:])),
        serves_results=needs_results(record),
        local_slots=local_slots,
        hosts={host: _host(host, inventory, known, workers.get(host)) for host, known in reached.items()},
        missed=[
            h
            for h in groups["workers"]
            if facts.get(h, {}) is None and inventory["hosts"][h]["worker_state"] == "present"
        ],
    )


def addresses_of(plan: Plan, group: str) -> list[str]:
    return list(plan["several"].get(group, {}).values()) or [plan["addresses"][group]]


def internal_url(plan: Plan, address: str) -> str:
    """Where workers, pods and backups find a gateway."""
    return f"https://{in_url(address)}:{plan['ports']['internal']}"


def gateway_urls(plan: Plan) -> dict[str, str]:
    """By host, in the inventory's order."""
    hosts = zip(plan["registries"], addresses_of(plan, "control"), strict=True)
    return {host: internal_url(plan, address) for host, address in hosts}


def has_api_servers(plan: Plan) -> bool:
    """Whether there is more than one."""
    return bool(plan["peers"]) or "control" in plan["several"]


def elects_a_broker(plan: Plan) -> bool:
    """On the database's own hosts, Redis simply goes with the leader."""
    return "broker" in plan["several"] and plan["several"]["broker"].keys() != plan["several"]["database"].keys()


def reached_by(plan: Plan, kept: Json) -> Json:
    """What an undo puts back besides the release. The data's own place cannot be undone, and so is left out."""
    names = ("url", "path", "ports", "services_ca", "task_ca", "certificate")
    keys = {name: key for name, key in kept["passwords"].items() if name.endswith("-key")}
    return {"plan": {name: dict(plan)[name] for name in names}, "logs": plan["external"].get("logs"), "keys": keys}


def as_it_was(plan: Plan, kept: Json, was: Json) -> tuple[Plan, Json]:
    services = {name: it for name, it in (plan["external"] | {"logs": was["logs"]}).items() if it}
    earlier = {**plan, **was["plan"], "external": services}
    earlier["ports"] = plan["ports"] | {"web": was["plan"]["ports"]["web"]}
    passwords = {
        name: it for name, it in kept["passwords"].items() if name != OWN_CERTIFICATE or earlier["certificate"]
    }
    return cast("Plan", earlier), kept | {"passwords": passwords | was["keys"]}


def offline(inventory: Inventory) -> Plan | None:
    """The plan without contacting a host. An inventory that is only for baking has none."""
    if not (inventory["groups"]["control"] and inventory["backups"]):
        return None
    return make(inventory, dict.fromkeys(inventory["hosts"], ASSUMED_FACTS), load(None))


def queues(plan: Plan) -> Json:
    """What all the workers of each queue have. A drained one counts: its tasks wait until it is back."""
    serving: dict[str, list[Worker]] = {}
    for worker in (*plan["workers"].values(), *plan["sets"].values()):
        for queue in worker["queues"] if worker["state"] != "absent" and worker["replicas"] else ():
            serving.setdefault(queue, []).append(worker)
    return {queue: {"image": _one_image(its), "docker": all(map(_has_docker, its))} for queue, its in serving.items()}


def _one_image(workers: list[Worker]) -> str | None:
    name, *others = {worker.get("image") for worker in workers}
    return None if others else name


def _has_docker(worker: Worker) -> bool:
    """The team may also have led it to one in a way of their own."""
    ways = str([worker.get("mounts"), worker.get("pod"), list(worker.get("env", {}))])
    return worker.get("docker", False) or "docker.sock" in ways or "DOCKER_HOST" in ways


def groups_of(host: str, inventory: Inventory) -> list[str]:
    return [group for group, members in inventory["groups"].items() if host in members]


def namespaces(cluster: Json) -> Json:
    names: Json = task_pods.namespaces(cluster)
    return names if cluster["kubernetes_create_namespaces"] else names | {"existing": True}


def _default_queues(cluster: Json) -> list[str]:
    return [str(cluster["config"].get("operators", {}).get("default_queue", "default"))]


def _workers(inventory: Inventory, facts: dict[str, Json | None], record: Record) -> Iterator[tuple[str, Worker]]:
    for host in inventory["groups"]["workers"]:
        asked, last = inventory["hosts"][host], record["workers"].get(host)
        if known := facts.get(host):
            memory = asked["worker_memory"] or sizing.worker_memory(known["memory"], groups_of(host, inventory))
            worker = Worker(
                state=asked["worker_state"],
                concurrency=asked["worker_concurrency"] or sizing.concurrency(known["cores"], memory),
                queues=asked["worker_queues"] or _default_queues(inventory["cluster"]),
                memory=memory,
                replicas=1,
            )
            if asked["worker_mounts"] or asked["worker_devices"]:
                worker["mounts"], worker["devices"] = asked["worker_mounts"], asked["worker_devices"]
            own = {name: asked[f"worker_{name}"] for name in ("docker", "image", "env") if asked[f"worker_{name}"]}
            yield host, cast("Worker", {**worker, **own})
        elif last:
            # Its settings cannot change without it, but the roster can stop it.
            yield host, last | {"state": asked["worker_state"]} if host in facts else last


def _sets(cluster: Json) -> dict[str, Worker]:
    sets = {}
    for name, asked in cluster["kubernetes_workers"].items():
        slots = asked.get("concurrency", 4)
        memory = task_pods.memory(asked.get("resources", {})) or sizing.WORKER_OVERHEAD + slots * sizing.SLOT_MEMORY
        usual = Worker(state="present", concurrency=slots, queues=_default_queues(cluster), memory=memory, replicas=1)
        sets[name] = cast("Worker", {**usual, **asked})
    return sets


def _host(host: str, inventory: Inventory, facts: Json, worker: Worker | None) -> Json:
    groups = groups_of(host, inventory)
    if inventory["hosts"][host]["worker_state"] == "absent" and "workers" in groups:
        groups.remove("workers")
    if leaves_control := inventory["hosts"][host]["control_state"] == "absent" and "peers" in groups:
        groups.remove("peers")
    packages = [package for group in groups for package in PACKAGES.get(group, [])]
    packages += [it for group in groups if inventory["groups"][group][1:] for it in WITH_SEVERAL.get(group, [])]
    engine = brokers.ENGINES[inventory["cluster"]["broker_engine"]].service
    if "broker" in groups:
        packages.append(engine)
    if backs_up := host in (inventory["groups"]["database"] or inventory["groups"]["control"]):
        packages += ["age", *["python3-boto3"] * bool(inventory["cluster"]["backup_bucket"])]
        if theirs := inventory["cluster"]["database_url"]:
            packages.append("mariadb-client" if settings.is_mysql(theirs) else "postgresql-client")
    packages += ["pgbackrest"] * (host in archive.hosts(inventory["groups"], inventory["cluster"]))
    docker = bool({"control", "peers", "workers"} & set(groups))
    if docker and not facts.get("docker"):
        packages.append("docker.io")
        # Debian 13 ships the command and the builder apart from the engine.
        if facts.get("system") == "debian 13":
            packages += ["docker-cli", *["docker-buildx"] * ("control" in groups)]
    if "control" in groups and facts.get("system", "").startswith("ubuntu "):
        # The keys are for the base image. Docker's own packages bring their builder, and conflict with this one.
        has_ubuntus_docker = "docker.io" in (*packages, *facts.get("packages", []))
        packages += ["debian-archive-keyring", *["docker-buildx"] * has_ubuntus_docker]
    missing = [package for package in dict.fromkeys(packages) if package not in facts.get("packages", [])]
    doors = external.doors(external.services(inventory["cluster"]), groups)
    control_mounts = inventory["cluster"]["control_mounts"] if {"control", "peers"} & set(groups) else []
    engines = {"docker": docker, "containerd": "kubernetes_nodes" in groups}
    own = list(registries.of_gateways(inventory).values())
    trusted = [f"/etc/{engine}/certs.d/{it}" for engine, pulls in engines.items() if pulls for it in own]
    mirrored = [f"/etc/containerd/certs.d/{registries.any_gateway(inventory)}"] * bool(
        own[1:] and engines["containerd"]
    )
    return {
        "groups": groups,
        "backs_up": backs_up,
        "mirrors": dict.fromkeys(mirrored, own),
        "hostname": facts.get("hostname", host),
        "docker": docker,
        "ipv6": facts.get("ipv6", False),
        # A worker that leaves, and a Kubernetes node, are free for other clusters.
        "owned": (owned := bool(set(groups) - {"kubernetes_nodes"})),
        "leaves": not owned and groups != groups_of(host, inventory),
        "registry_trust": trusted + mirrored,
        "missing_packages": missing,
        "doors": doors | (external.proxy_door(inventory["cluster"]) if missing else {}),
        "paths": mounts.needed_paths(worker if "workers" in groups else None, control_mounts),
        "leaves_control": leaves_control,
        "may_run_workers": host in inventory["groups"]["workers"],
        "old_brokers": {name: pem for name, pem in facts.get("brokers", {}).items() if name != engine},
        "shared_buffers": max(128, min(facts["memory"] // (4 * max(1, len(groups))) // 128 * 128, 2048)),
    }


def components(plan: Plan, facts: dict[str, Json | None]) -> list[tuple[str, str]]:
    """The control components that run, each with its host, in the order in which to stop them."""
    return [
        (host, name)
        for host in (*plan["gateways"], *plan["peers"])
        for name in ("scheduler", "dag-processor", "triggerer", "api-server")
        if name in (facts.get(host) or {}).get("containers", {})
    ]
