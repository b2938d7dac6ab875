"""Tells the API server of this host's disk and newest backup, for as long as the cluster has metrics."""

import base64
import json
import shutil
import socket
import ssl
import time
import urllib.request
from contextlib import suppress
from datetime import datetime
from http.client import HTTPException
from pathlib import Path

BACKUPS = Path("/var/lib/airflow-hybrid/backups")
SETTINGS = Path("/etc/airflow-hybrid-backup.json")


def newest(folder: Path) -> int:
    stamps = (file.name.partition("-")[0] for file in folder.glob("*Z-*.tar.age"))
    return int(max((datetime.strptime(stamp, "%Y%m%dT%H%M%S%z").timestamp() for stamp in stamps), default=0))


def main() -> None:
    while SETTINGS.exists() and (settings := json.loads(SETTINGS.read_bytes()))["reports"]:
        folders = filter(Path.exists, (BACKUPS.parent, Path("/var/lib/postgresql")))
        disk = min(map(shutil.disk_usage, folders), key=lambda usage: usage.free / usage.total)
        report = {
            "host": socket.gethostname(),
            "component": "backups",
            "well": True,
            "disk": {"free": disk.free, "size": disk.total},
            "backup": newest(BACKUPS),
        }
        login = base64.b64encode(f"reporter:{settings['reports']['password']}".encode()).decode()
        request = urllib.request.Request(
            settings["reports"]["url"], json.dumps(report).encode(), {"Authorization": f"Basic {login}"}, method="PUT"
        )
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=settings["ca"]))
        # A report that is missing is a finding in itself.
        with suppress(OSError, HTTPException):
            urllib.request.build_opener(urllib.request.ProxyHandler({}), trust).open(request, timeout=10).close()
        time.sleep(10)


if __name__ == "__main__":
    main()
