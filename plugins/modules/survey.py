#!/usr/bin/python
DOCUMENTATION = """
module: survey
short_description: Gather the facts that the plan needs from a host
description: Reads the host's size, packages, owner and Airflow containers. Changes nothing.
author: The airflow-hybrid maintainers
options:
  health:
    description: Also ask how each service is.
    type: bool
    default: false
  sent:
    description: The time on the operator's machine, in seconds, to hold the host's clock against.
    type: float
    default: 0
"""

import hashlib
import json
import os
import platform
import shutil
import socket
import time
from pathlib import Path

from ..module_utils import archive, container, health, patroni, seal
from ..module_utils.docker import planned
from ..module_utils.host import BROKERS, STATE, Host, Json, read_kept
from ..module_utils.systemd import Unit

UNCOPIED = Path("/run/airflow-log-copies/incomplete")
SERVICES = {name: name for name in ("nginx", "docker-registry", "pgbouncer", "patroni", *BROKERS)}
PACKAGES = [
    *SERVICES,
    "mmdebstrap",
    "debian-archive-keyring",
    "docker.io",
    "docker-buildx",
    "postgresql",
    "postgresql-client",
    "mariadb-client",
    "python3-psycopg2",
    "sudo",
    "acl",
    "age",
    "logrotate",
    "python3-boto3",
    "etcd-server",
    "etcd-client",
    "python3-etcd",
    "skopeo",
    "pgbackrest",
]


def describe(it: container.Container) -> Json:
    running = it.running()
    image = running["Config"]["Image"] if running else it.variables()["IMAGE"]
    facts: Json = {"active": bool(running), "image": planned(image)}
    if it.generation:
        worker = json.loads((it.folder / "files/settings.json").read_bytes())["worker"]
        status = it.status()
        fresh = running and status and time.time() - status["time"] < 30
        facts |= {"queues": worker["queues"], "slots": worker["concurrency"], "status": status if fresh else None}
    return facts


def is_restarting(it: container.Container) -> bool:
    """Between its crashes, a component that systemd starts again and again looks well."""
    unit = it.unit.show()
    return int(unit["NRestarts"]) > 1 and time.monotonic() - int(unit["ExecMainStartTimestampMonotonic"]) / 1e6 < 60


def installed(host: Host) -> list[str]:
    if not shutil.which("dpkg-query"):
        return []
    listing = host.attempt("dpkg-query", "--show", r"--showformat=${Package} ${db:Status-Status}\n", *PACKAGES)[1]
    return [line.split()[0] for line in listing.splitlines() if line.endswith(" installed")]


def has_database(host: Host) -> bool:
    """Whether it holds Airflow's tables. While PostgreSQL is down, our configuration of it is taken to say so."""
    if not patroni.folders():
        return False
    psql = ("runuser", "--user=postgres", "--", "psql", "--no-align", "--tuples-only")
    code, table, error = host.attempt(*psql, "airflow", "--command=SELECT to_regclass('dag_run')", cwd="/")
    if code and "does not exist" not in error:
        return any(Path("/etc/postgresql").glob("*/main/conf.d/airflow.conf"))
    return bool(table)


def listening_ports() -> list[int]:
    sockets = (line.split() for table in Path("/proc/net").glob("tcp*") for line in table.read_text().splitlines())
    return sorted({int(local.rpartition(":")[2], 16) for _, local, _, state, *_ in sockets if state == "0A"})


def has_ipv6() -> bool:
    """Whether it has an address of global scope, as private ones are too. Nearly every host has one of link scope."""
    table = Path("/proc/net/if_inet6")
    return table.exists() and any(line.split()[3] == "00" for line in table.read_text().splitlines())


def digest(name: str) -> str | None:
    """The plan's fingerprint of what is kept."""
    content = read_kept(name)[0]
    return hashlib.sha256(json.dumps([content], sort_keys=True).encode()).hexdigest()[:12] if content else None


def main() -> None:
    host = Host({"health": {"type": "bool", "default": False}, "sent": {"type": "float", "default": 0}})
    system, owner = platform.freedesktop_os_release(), STATE / "owner.json"
    facts: Json = {
        "hostname": socket.gethostname(),
        "system": f"{system['ID']} {system.get('VERSION_ID', '')}",
        "architecture": platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 20,
        "disk": shutil.disk_usage("/var/lib").free >> 20,
        "clock": time.time() - host.params["sent"],
        "ports": listening_ports(),
        "ipv6": has_ipv6(),
        "docker": bool(shutil.which("dockerd")),
        "packages": installed(host),
        "brokers": {name: pem for name, pem in BROKERS.items() if Path(pem).exists()},
        "trusts": {
            str(file.parent): file.read_text(errors="replace") for file in Path("/etc").glob("*/certs.d/*/ca.crt")
        },
        "owner": json.loads(owner.read_bytes()) if owner.exists() else None,
        "has_database": has_database(host),
        "database": patroni.standing(),
        "postgresql": sorted(folder.parent.name for folder in patroni.folders()),
        "members": patroni.members(),
        "secrets": digest("secrets"),
        "record": digest("record"),
        "logs_uncopied": json.loads(UNCOPIED.read_bytes()) if UNCOPIED.exists() else {},
        "backs_up": Path("/etc/airflow-hybrid-backup.json").exists(),
        "backups": sorted(map(str, STATE.glob("backup*/*.tar.age"))),
        "archive": archive.facts(host, health=host.params["health"]),
        "seals": seal.unbroken(host),
        "containers": {it.name: describe(it) for it in container.on_host(host)},
    }
    if host.params["health"]:
        units = SERVICES | {"postgresql": f"postgresql@{max(facts['postgresql'], default='none')}-main", "etcd": "etcd"}
        units |= {f"{name} watch": f"airflow-leader@{name}" for name in ("pgbouncer", "redis-server")}
        facts["active"] = [name for name, unit in units.items() if Unit(host, unit).show()["SubState"] == "running"]
        facts["backup_failed"] = Unit(host, "airflow-backup").show()["ActiveState"] == "failed"
        facts["logs_refused"] = Path("/run/airflow-log-guard/full").exists()
        for it in container.on_host(host):
            facts["containers"].get(it.name, {})["restarting"] = is_restarting(it)
        facts["health"] = {it.name: not health.problem(it) for it in container.on_host(host) if not it.generation}
    host.finish(changed=False, host=facts, ansible_facts={"hybrid_started": False})


if __name__ == "__main__":
    main()
