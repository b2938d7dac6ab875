#!/usr/bin/python
DOCUMENTATION = """
module: worker
short_description: Run one generation of a Celery worker beside any that still drain
description: Never stops a worker. The roster tells one to leave, and it exits when its tasks have ended.
author: The airflow-hybrid maintainers
options:
  wanted: {description: The generation with its container and mode. None where no worker is wanted., type: dict}
  settle:
    description: The roster is final. Wait until every generation follows it, and clear away the superseded ones.
    type: bool
    default: false
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

import time
from contextlib import suppress
from functools import partial
from pathlib import Path

from ..module_utils import container, seal
from ..module_utils.container import CONTAINER, Container
from ..module_utils.docker import LOGINS
from ..module_utils.host import Host, Json
from ..module_utils.systemd import Unit

SLICE = "airflow_workers.slice"
CGROUPS = Path("/sys/fs/cgroup")


def problem(worker: Container, modes: set[str], since: float) -> str:
    if not worker.unit.is_active():
        if "retiring" in modes:
            return ""
        # It had just decided to leave when the roster took it back.
        worker.unit.control("start")
    status = worker.status()
    if not status or status["time"] < since:
        return "it does not report. Can it reach the database?"
    if "retiring" in modes and status["mode"] == "retiring":
        return ""
    return str(status["problem"] or ("" if status["mode"] in modes else f"it is {status['mode']}"))


def start(host: Host, worker: Container, wanted: Json) -> bool:
    """Returns whether it was started."""
    driver = host.run("docker", "info", "--format={{.CgroupDriver}}")
    cgroup = SLICE if driver == "systemd" else f"/{SLICE}"
    limited = CGROUPS / SLICE if (CGROUPS / "cgroup.controllers").exists() else CGROUPS / "memory" / SLICE
    # Through this the worker sees how near its limit is.
    placed = worker.place(wanted["container"], CGROUP=cgroup, MEMORY=f"--volume={limited}:/run/airflow-memory:ro")
    enabled = worker.unit.enable()
    Unit(host, SLICE).reload_definition()
    stopped = worker.unit.show()["SubState"] in {"dead", "failed", "auto-restart"}
    if not host.check_mode:
        (worker.folder / "superseded").unlink(missing_ok=True)
        if stopped:
            worker.unit.control("restart")
    return placed or enabled or stopped


def clear_away(host: Host, worker: Container, since: float) -> bool:
    """Mark it, so that airflow-worker-cleanup removes it and its credentials when it exits."""
    mark = worker.folder / "superseded"
    needed = not mark.exists() or not worker.unit.is_active()
    if needed and not host.check_mode:
        if worker.running():
            worker.unit.await_ready(partial(problem, worker, {"retiring"}, since), 120)
        else:
            worker.unit.control("stop")
        # It may have left, and been cleared away, since it was listed.
        with suppress(FileNotFoundError):
            mark.touch()
        if not worker.unit.is_active():
            host.run("systemctl", "start", f"airflow-worker-cleanup@{worker.generation}")
    return needed


def main() -> None:
    wanted_options = {
        "generation": {},
        "mode": {},
        "seal": {},
        "memory": {"type": "int"},
        "container": {"type": "dict", "options": CONTAINER},
    }
    host = Host(
        {
            "wanted": {"type": "dict", "options": wanted_options},
            "settle": {"type": "bool", "default": False},
            "logins": LOGINS,
        }
    )
    wanted, since = host.params["wanted"], time.time() - 5
    worker = Container(host, f"worker-{wanted['generation']}") if wanted else None
    started = bool(worker and start(host, worker, wanted))
    if worker and not host.check_mode:
        modes = {wanted["mode"]} if host.params["settle"] else {"standby", "serving"}
        worker.unit.await_ready(partial(problem, worker, modes, since), 300)
    others = [it for it in container.on_host(host, "worker-*") if it != worker and host.params["settle"]]
    cleared = [clear_away(host, other, since) for other in others]
    if worker and host.params["settle"] and not host.check_mode:
        seal.make(host, "worker", wanted["seal"])
    host.finish(changed=started or any(cleared), started=started)


if __name__ == "__main__":
    main()
