#!/usr/bin/python
DOCUMENTATION = """
module: uninstall
short_description: Stop and remove what this collection put on a host
description: Packages stay. So do the database, the queues, the images, logs, backups and secrets, unless data is set.
author: The airflow-hybrid maintainers
options:
  groups: {description: The host's groups without their prefix., type: list, elements: str, required: true}
  registries: {description: The built-in registries' addresses., type: list, elements: str, required: true}
  data: {description: Remove the data too., type: bool, default: false}
"""

import glob
import shutil
from pathlib import Path

from ..module_utils import archive, container, patroni
from ..module_utils.docker import Docker
from ..module_utils.host import BROKERS, STATE, Host
from ..module_utils.systemd import Unit

UNITS = {
    "control": [
        "airflow-log-guard",
        "airflow-log-copies",
        "airflow-log-retention",
        "docker-registry",
        "airflow-backup.timer",
        "airflow-report",
    ],
    "database": ["airflow-backup.timer", "airflow-report", "airflow-leader@pgbouncer", "pgbouncer"],
    "broker": ["airflow-leader@redis-server"],
}
FILES = {
    "control": [
        *(f"/etc/nginx/conf.d/{name}.conf" for name in ("airflow", "airflow-registry")),
        *(f"/etc/nginx/{name}.pem" for name in ("airflow", "airflow-internal")),
        *(f"/etc/nginx/airflow-{name}.htpasswd" for name in ("logs", "registry")),
        "/etc/tmpfiles.d/airflow-logs.conf",
        "/etc/nginx/airflow-log-copies.json",
        "/usr/local/sbin/airflow",
    ],
    "peers": ["/usr/local/sbin/airflow"],
    "database": ["/etc/pgbouncer/airflow.pem", "/etc/pgbouncer/userlist.txt"],
    "broker": [*BROKERS.values(), "/etc/rabbitmq/airflow.json"],
}
EVERYWHERE = [
    str(container.ROOT),
    f"{STATE}/services",
    f"{STATE}/dags",
    "/etc/airflow-hybrid-backup.json",
    "/etc/airflow-hybrid-leader-*.json",
    *(f"/etc/systemd/system/{it}.conf" for it in ("*.service.d/follows", "pgbouncer.service.d/wants-redis")),
    # By name: a unit such as airflow-scheduler.service is somebody else's.
    *(
        f"/etc/systemd/system/airflow{name}.service"
        for name in (
            "@",
            "-dags@",
            "-worker@",
            "-worker-cleanup@",
            "-leader@",
            "-log-copies",
            "-log-guard",
            "-log-retention",
            "-backup",
            "-report",
        )
    ),
    "/etc/systemd/system/airflow-backup.timer",
    "/etc/systemd/system/airflow_workers.slice",
    "/etc/systemd/system/*.d/airflow-hybrid.conf",
    "/etc/needrestart/conf.d/airflow-hybrid.conf",
    "/usr/local/lib/airflow-hybrid",
]
DATA = {
    "control": ["/var/lib/docker-registry/docker"],
    "broker": ["/var/lib/redis/appendonlydir", "/var/lib/rabbitmq/mnesia/airflow@localhost*"],
}
DATABASES = ("airflow", "airflow_replaced", "airflow_restored", "celery")


def remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def main() -> None:
    host = Host(
        {
            "groups": {"type": "list", "elements": "str", "required": True},
            "registries": {"type": "list", "elements": "str", "required": True},
            "data": {"type": "bool", "default": False},
        }
    )
    groups, data = set(host.params["groups"]), host.params["data"]
    registries = [glob.escape(registry) for registry in host.params["registries"] if groups]
    patterns = [f"/etc/{engine}/certs.d/{registry}" for engine in ("docker", "containerd") for registry in registries]
    is_member = "database" in groups and patroni.is_member()
    units: list[Unit] = []
    if groups - {"kubernetes_nodes"}:
        units += [it.unit for it in sorted(container.on_host(host), key=lambda it: not it.generation)]
        units += [Unit(host, name) for group in groups for name in UNITS.get(group, [])]
        units += [Unit(host, name) for name, ours in BROKERS.items() if "broker" in groups and Path(ours).exists()]
        units += [Unit(host, name) for name in ("patroni", "etcd") if is_member]
        patterns += ["/etc/patroni/member.pem", "/etc/etcd/member.pem"] * is_member
        patterns += [str(patroni.CONFIG), "/var/lib/etcd/airflow"] * (is_member and data)
        units += [Unit(host, name) for name in archive.UNITS]
        patterns += [*archive.FILES, archive.WORK]
        patterns += [*EVERYWHERE, *(name for group in groups for name in FILES.get(group, []))]
        patterns += [*(name for group in groups for name in DATA.get(group, [])), str(STATE)] if data else []
    units = [unit for unit in units if unit.is_active() or unit.show()["UnitFileState"] == "enabled"]
    found = [name for pattern in patterns for name in glob.glob(pattern)]
    if not host.check_mode and (units or found):
        for unit in units:
            host.run("systemctl", "disable", "--now", unit.name)
        host.run("systemctl", "stop", "airflow-dags@*")
        if groups & {"control", "peers", "workers"}:
            Docker(host).prune([])
        for version in (folder.parent.name for folder in patroni.folders() if data and is_member):
            # As the package left it.
            host.run("pg_dropcluster", version, "main")
            host.run("pg_createcluster", version, "main")
        if data and "database" in groups and not is_member:
            drops = [f"DROP DATABASE IF EXISTS {name} WITH (FORCE)" for name in DATABASES]
            statements = (f"--command={it}" for it in (*drops, "DROP ROLE IF EXISTS airflow, celery"))
            host.run("runuser", "--user=postgres", "--", "psql", "--set=ON_ERROR_STOP=1", *statements, cwd="/")
        for name in (name for pattern in patterns for name in glob.glob(pattern)):
            remove(Path(name))
        host.run("systemctl", "daemon-reload")
        if "control" in groups:
            host.run("systemctl", "try-reload-or-restart", "nginx")
    host.finish(changed=bool(units or found))


if __name__ == "__main__":
    main()
