"""What the role `archive` leaves on a host."""

import json
from pathlib import Path

from .host import Host, Json, tail

FOLDER = Path("/etc/airflow-hybrid-archive")
PROGRAM = "/usr/local/lib/airflow-hybrid/archive.py"
UNITS = ["airflow-archive.timer", "airflow-archive", "airflow-archive-server"]
FILES = [str(FOLDER), "/etc/systemd/system/airflow-archive.*", "/etc/systemd/system/airflow-archive-server.service"]
WORK = "/var/lib/postgresql/airflow-archive"


def facts(host: Host, *, health: bool) -> Json | None:
    """None on a host that has no part in an archive. After an uninstall, only PostgreSQL's setting is left."""
    settings = Path("/etc/postgresql").glob("*/main/conf.d/archive.conf")
    if not (FOLDER.exists() or any("archive_mode = on" in file.read_text() for file in settings)):
        return None
    found: Json = {"reads": (FOLDER / "database.conf").exists()}
    if health and found["reads"]:
        code, out, error = host.attempt("python3", "-I", PROGRAM, "status")
        found["status"] = {"health": f"unknown: {tail(error, 1)}", "covers": ""} if code else json.loads(out)
    return found
