"""Tells the API server of this host's disk, backups and archive, for as long as the cluster has metrics."""

import base64
import json
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import time
import urllib.request
from contextlib import suppress
from datetime import datetime
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

BACKUPS = Path("/var/lib/airflow-hybrid/backups")
SETTINGS = Path("/etc/airflow-hybrid-backup.json")
ARCHIVE = Path("/usr/local/lib/airflow-hybrid/archive.py")


def newest(folder: Path) -> int:
    stamps = (file.name.partition("-")[0] for file in folder.glob("*Z-*.tar.age"))
    return int(max((datetime.strptime(stamp, "%Y%m%dT%H%M%S%z").timestamp() for stamp in stamps), default=0))


def members() -> list[dict[str, object]]:
    """The database's hosts, where there are several."""
    try:
        context = ssl.create_default_context(cafile="/etc/patroni/ca.crt")
        context.load_cert_chain("/etc/patroni/member.pem")
        (patroni := HTTPSConnection("127.0.0.1", 8008, timeout=5, context=context)).request("GET", "/cluster")
        listed = json.load(patroni.getresponse())["members"]
    except (OSError, HTTPException, ValueError):
        return []
    return [
        {
            "name": it["name"],
            "leads": it["role"] == "leader",
            "well": it["state"] in {"running", "streaming"} and it.get("lag") != "unknown",
            "lag": lag if isinstance(lag := it.get("lag"), int) else 0,
        }
        for it in listed
    ]


def archive_is_well() -> bool | None:
    """Only the leader of a database that is archived can tell."""
    said = subprocess.run([sys.executable, "-I", ARCHIVE, "status"], capture_output=True, check=False).stdout
    found = json.loads(said or "null")
    return found["health"] == "healthy" if found else None


def watch_archive(latest: dict[str, object]) -> None:
    """An archive that is away takes longer to ask than a report may be late."""
    while True:
        latest["archive"] = archive_is_well() if ARCHIVE.exists() else None
        time.sleep(60)


def main() -> None:
    latest: dict[str, object] = {}
    threading.Thread(target=watch_archive, args=[latest], daemon=True).start()
    while SETTINGS.exists() and (settings := json.loads(SETTINGS.read_bytes()))["reports"]:
        folders = filter(Path.exists, (BACKUPS.parent, Path("/var/lib/postgresql")))
        disk = min(map(shutil.disk_usage, folders), key=lambda usage: usage.free / usage.total)
        report = {
            "host": socket.gethostname(),
            "component": "backups",
            "well": True,
            "disk": {"free": disk.free, "size": disk.total},
            "backup": newest(BACKUPS),
            "members": members(),
            **latest,
        }
        login = base64.b64encode(f"reporter:{settings['reports']['password']}".encode()).decode()
        body, headers = json.dumps(report).encode(), {"Authorization": f"Basic {login}"}
        trust = urllib.request.HTTPSHandler(context=ssl.create_default_context(cadata=settings["ca"]))
        # A report that is missing is a finding in itself.
        for url in settings["reports"]["urls"]:
            with suppress(OSError, HTTPException):
                request = urllib.request.Request(url, body, headers, method="PUT")
                urllib.request.build_opener(urllib.request.ProxyHandler({}), trust).open(request, timeout=5).close()
                break
        time.sleep(10)


if __name__ == "__main__":
    main()
