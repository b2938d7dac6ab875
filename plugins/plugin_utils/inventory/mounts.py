"""A host's folders and devices, for its worker or its control components."""

import posixpath
import re

from ..release.record import Worker
from . import parsers as p

_PATH = r"/[^:,'\"\\$\n]*"
# The image's own, which a mount would hide.
TAKEN = ("/etc/airflow-hybrid", "/opt/airflow/dags", "/opt/venv", "/run/airflow", "/usr/bin", "/var/spool/airflow")


def _mount(value: object) -> str:
    """As FOLDER:TARGET:ro or FOLDER:TARGET:rw."""
    if not (found := re.fullmatch(rf"({_PATH})(?::({_PATH}))?(?::(ro|rw))?", p.text(value).strip())):
        raise ValueError(f'must be like /data, /data:/mnt/data or /data:/mnt/data:ro, and is "{value}".')
    source, target = (posixpath.normpath(path) for path in (found[1], found[2] or found[1]))
    for taken in TAKEN:
        if posixpath.commonpath([taken, target]) in {taken, target}:
            raise ValueError(f"would hide the image's {taken}. Mount it elsewhere, as {source}:/mnt/NAME.")
    return f"{source}:{target}:{found[3] or 'rw'}"


folders = p.list_of(_mount, separator=r"[,\n]")
devices = p.list_of(p.matching(r"/dev/[\w./+-]+|[\w.-]+/[\w-]+=[\w:.-]+", "like /dev/fuse, or a CDI name"))


def needed_paths(worker: Worker | None, control_mounts: list[str]) -> dict[str, str]:
    """What must exist on a host, with the variable that names it."""
    paths = {mount.partition(":")[0]: "airflow_control_mounts" for mount in control_mounts}
    if worker:
        paths |= {mount.partition(":")[0]: "airflow_worker_mounts" for mount in worker.get("mounts", [])}
        paths |= {path: "airflow_worker_devices" for path in worker.get("devices", []) if path.startswith("/")}
    return paths
