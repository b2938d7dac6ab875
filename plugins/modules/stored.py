#!/usr/bin/python
DOCUMENTATION = """
module: stored
short_description: Read the secrets, the record, the roster and the live DAG version from the control host
description: Returns each as data, or as null before the first deploy. Use it with no_log.
author: The airflow-hybrid maintainers
"""

import json
import shutil
from contextlib import suppress
from pathlib import Path

from ..module_utils.container import Container
from ..module_utils.host import STATE, Host


def live_dags(host: Host) -> str | None:
    """The id of the version that the DAG processor is on."""
    if shutil.which("docker") and (running := Container(host, "dag-processor").running()):
        with suppress(OSError):
            return Path(f"/proc/{running['State']['Pid']}/root/tmp/airflow-dags/current").readlink().name
    return None


def main() -> None:
    files = {name: STATE / f"{name}.json" for name in ("secrets", "record", "roster")}
    (host := Host({})).finish(
        changed=False,
        started=False,
        dags=live_dags(host),
        **{name: json.loads(f.read_bytes()) if f.exists() else None for name, f in files.items()},
    )


if __name__ == "__main__":
    main()
