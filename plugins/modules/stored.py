#!/usr/bin/python
DOCUMENTATION = """
module: stored
short_description: Read the secrets, the record, the roster and the live DAG version from a host that keeps them
description:
  - Returns each as data, or as null before the first deploy. Use it with no_log.
  - Also returns the facts that other hosts must share, since a limited run does not survey this one.
author: The airflow-hybrid maintainers
options:
  sent:
    description: The time on the operator's machine, in seconds, to hold the host's clock against.
    type: float
    default: 0
"""

import platform
import shutil
import time
from contextlib import suppress
from pathlib import Path

from ..module_utils import patroni
from ..module_utils.container import Container
from ..module_utils.host import Host, read_kept


def live_dags(host: Host) -> str | None:
    """The id of the version that the DAG processor is on. One on standby may be a moment behind."""
    if shutil.which("docker") and (running := Container(host, "dag-processor").running()):
        with suppress(OSError):
            root = Path(f"/proc/{running['State']['Pid']}/root")
            if b'"standby"' not in (root / "run/airflow/status.json").read_bytes():
                return (root / "tmp/airflow-dags/current").readlink().name
    return None


def main() -> None:
    files = {name: read_kept(name) for name in ("secrets", "record", "roster")}
    (host := Host({"sent": {"type": "float", "default": 0}})).finish(
        changed=False,
        started=False,
        host={"architecture": platform.machine(), "clock": time.time() - host.params["sent"]},
        dags=live_dags(host),
        database=patroni.standing(),
        serials={name: serial for name, (_, serial) in files.items()},
        **{name: content for name, (content, _) in files.items()},
    )


if __name__ == "__main__":
    main()
