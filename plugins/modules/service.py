#!/usr/bin/python
DOCUMENTATION = """
module: service
short_description: Keep a service enabled, running on its present files, and answering
description:
  - Remembers what the files held when the service last read them, and restarts it when they differ.
  - Unlike a handler, this also catches up after an interrupted run.
author: The airflow-hybrid maintainers
options:
  name: {description: The systemd unit., type: str, required: true}
  files: {description: Files that it reads at its start., type: list, elements: path, default: []}
  reload: {description: Reload in place of a restart., type: bool, default: false}
  revive: {description: Have systemd start it again after a crash., type: bool, default: false}
  elected: {description: Leave it to the leader's unit whether it runs., type: bool, default: false}
  listens: {description: A port on the loopback address or a socket's path to wait for., type: str}
"""

import hashlib
import json
import socket
from pathlib import Path

from ..module_utils.host import STATE, Host, write
from ..module_utils.systemd import Unit

REVIVE = """\
# Managed by airflow-hybrid.
[Unit]
StartLimitIntervalSec=0

[Service]
Restart=on-failure
RestartSec=2
"""


def revive(host: Host, unit: Unit) -> bool:
    file = Path(f"/etc/systemd/system/{unit.name}.service.d/airflow-hybrid.conf")
    if (needed := not file.exists() or file.read_text() != REVIVE) and not host.check_mode:
        file.parent.mkdir(exist_ok=True)
        write(file, REVIVE)
        file.chmod(0o644)
        host.run("systemctl", "daemon-reload")
    return needed


def silence(place: str | None) -> str:
    if not place:
        return ""
    with socket.socket(socket.AF_INET if place.isdigit() else socket.AF_UNIX) as probe:
        refused = probe.connect_ex(("127.0.0.1", int(place)) if place.isdigit() else place)
    return f"nothing listens on {place}" if refused else ""


def main() -> None:
    host = Host(
        {
            "name": {"required": True},
            "files": {"type": "list", "elements": "path", "default": []},
            "reload": {"type": "bool", "default": False},
            "revive": {"type": "bool", "default": False},
            "elected": {"type": "bool", "default": False},
            "listens": {},
        }
    )
    unit = Unit(host, host.params["name"])
    memory = STATE / f"services/{unit.name}.json"
    last = json.loads(memory.read_bytes()) if memory.exists() else {}
    files = [Path(name) for name in host.params["files"]]
    now = last | {str(file): hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else "" for file in files}

    enabled = host.params["revive"] and revive(host, unit)
    enabled |= unit.enable(at_boot=not host.params["elected"])
    running = unit.show()["ActiveState"] == "active"
    is_wanted = running or not host.params["elected"]
    starts = is_wanted and (not running or now != last)
    if not host.check_mode:
        if starts:
            # Debian 12's systemd does not notice a unit's first drop-in by itself.
            host.run("systemctl", "daemon-reload")
            unit.control("reload" if running and host.params["reload"] else "restart")
        if not host.params["elected"]:
            unit.await_ready(lambda: silence(host.params["listens"]), 120)
        if now != last:
            memory.parent.mkdir(mode=0o700, exist_ok=True)
            write(memory, json.dumps(now))
    host.finish(changed=enabled or starts, started=starts)


if __name__ == "__main__":
    main()
