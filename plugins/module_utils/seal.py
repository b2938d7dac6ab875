"""A seal says which plan a part of a host was given, and what that left behind. Runs skip a part while it holds."""

import hashlib
import json
import os
import shutil
import stat
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from . import archive
from .host import STATE, Host, write

FOLDER = Path("/run/airflow-hybrid-seals")
UNITS = "/etc/systemd/system"
# All that the roles write, by part. A folder stands for what is in it too.
FILES = {
    "services": [
        *(f"/etc/{name}" for name in ("nginx", "docker", "postgresql", "pgbouncer", "redis", "rabbitmq")),
        *("/etc/etcd", "/etc/default/etcd", "/etc/patroni", "/etc/airflow-hybrid-leader-*", "/etc/containerd/certs.d"),
        *(f"{UNITS}/airflow-{name}*" for name in ("backup", "report", "log", "dags", "leader", "archive")),
        *(f"{UNITS}/*.d", "/etc/tmpfiles.d/airflow*", "/etc/airflow-hybrid-backup.json"),
        *("/etc/needrestart/conf.d", "/etc/airflow-hybrid-archive"),
        *(f"{UNITS}/airflow@.service", "/usr/local/sbin/airflow", "/usr/local/lib/airflow-hybrid", f"{STATE}/services"),
    ],
    "worker": [f"{UNITS}/airflow-worker*", f"{UNITS}/airflow_workers.slice", "/etc/airflow-hybrid/worker-*"],
}
FOLDERS_ALONE = [STATE / "logs", STATE / "backup-copies", STATE / "archive", Path(archive.WORK)]
SERVICES = {
    "services": [
        *("docker", "nginx", "docker-registry", "postgresql@*", "pgbouncer", "redis-server", "rabbitmq-server"),
        *("airflow-backup.timer", "airflow-report", "airflow-log-guard", "airflow-log-retention"),
        *("airflow-log-copies", "etcd", "patroni", "airflow-leader@*"),
        *("airflow-archive.timer", "airflow-archive-server"),
    ],
    "worker": ["airflow-worker@*", "airflow-dags@worker-*"],
}
CATALOG = "SELECT a::text FROM pg_authid a UNION SELECT concat(datname, datdba, datacl) FROM pg_database ORDER BY 1"


def _files(path: Path, *, deep: bool = True) -> Iterator[object]:
    about = path.lstat()
    yield str(path), about.st_mode, about.st_uid, about.st_gid
    if stat.S_ISLNK(about.st_mode):
        yield os.readlink(path)
    elif stat.S_ISREG(about.st_mode):
        yield hashlib.sha256(path.read_bytes()).hexdigest()
    elif deep and stat.S_ISDIR(about.st_mode):
        for inner in sorted(path.iterdir()):
            yield from () if inner.name == "__pycache__" else _files(inner)


def _state(host: Host, part: str) -> str:
    found = [it for pattern in FILES[part] for name in sorted(glob(pattern)) for it in _files(Path(name))]
    properties = "--property=Id,SubState,UnitFileState,MainPID,NeedDaemonReload"
    found.append(sorted(host.run("systemctl", "show", properties, *SERVICES[part]).split("\n\n")))
    if part == "services":
        found += [it for folder in FOLDERS_ALONE if folder.exists() for it in _files(folder, deep=False)]
        if shutil.which("pgbouncer"):
            found.append(host.attempt("runuser", "--user=postgres", "--", "psql", f"--command={CATALOG}", cwd="/"))
    return hashlib.sha256(json.dumps(found).encode()).hexdigest()


def make(host: Host, part: str, plan: str) -> None:
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    write(FOLDER / part, json.dumps({"plan": plan, "state": _state(host, part)}))


def unbroken(host: Host) -> dict[str, str]:
    """For each part that is as it was left, the plan that it was given."""
    holding = {}
    for part in (part for part in FILES if (FOLDER / part).exists()):
        try:
            if (seal := json.loads((FOLDER / part).read_bytes()))["state"] == _state(host, part):
                holding[part] = seal["plan"]
        except FileNotFoundError:
            # A worker that has finished its last task removes its files.
            continue
    return holding
