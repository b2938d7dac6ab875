#!/usr/bin/python
DOCUMENTATION = """
module: components
short_description: Run Airflow's control components as planned
description: Restarts each component whose running container differs from the plan, and waits until all are well.
author: The airflow-hybrid maintainers
options:
  names: {description: The components to converge., type: list, elements: str, required: true}
  containers: {description: Each component's image and files., type: dict}
  stand_in: {description: Have a second API server answer while the first restarts., type: bool, default: false}
  absent: {description: Stop them and remove their files., type: bool, default: false}
  scheduler_files: {description: More files for the scheduler., type: dict, default: {}}
  logins: {description: Registry logins., type: list, elements: dict, default: []}
"""

import hashlib
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from datetime import datetime
from functools import partial
from pathlib import Path

from ..module_utils import health
from ..module_utils.container import CONTAINER, Container
from ..module_utils.docker import LOGINS, Docker
from ..module_utils.host import Host, tail, wait_until

NAMES = ("api-server", "scheduler", "triggerer", "dag-processor")
STAND_IN = "127.0.0.2"
UNIT = Path("/etc/systemd/system/airflow@.service")


def started_at(component: Container) -> float | None:
    if not (running := component.running()):
        return None
    # Docker gives UTC with up to nine decimals. Python 3.10 reads neither those nor the Z.
    seconds, _, decimals = running["State"]["StartedAt"].removesuffix("Z").partition(".")
    return datetime.fromisoformat(f"{seconds}+00:00").timestamp() + float(f"0.{decimals}")


@contextmanager
def stand_in(api: Container) -> Iterator[None]:
    """A second API server of the new release, which nginx asks while the first does not listen."""
    host, files, name = api.host, api.folder / "files", "airflow-api-server-stand-in"
    host.attempt("docker", "rm", "--force", name)
    host.run(
        *("docker", "run", "--detach", f"--name={name}", "--network=host", "--cap-drop=ALL"),
        *("--security-opt=no-new-privileges", f"--volume={files}:/etc/airflow-hybrid:ro", api.variables()["IMAGE"]),
        *("api-server", "--host", STAND_IN),
    )

    def is_well() -> bool:
        if not (Docker(host).inspect("container", name) or {})["State"]["Running"]:
            host.fail(f"The new API server stopped soon after its start\n{output()}")
        return not health.api_problem(files, STAND_IN)

    def output() -> str:
        return tail("\n".join(host.attempt("docker", "logs", "--tail=25", name)[1:]))

    try:
        if not wait_until(is_well, 300):
            host.fail(f"The new API server is not well after 300 s\n{output()}")
        yield
    finally:
        host.attempt("docker", "stop", name)
        host.attempt("docker", "rm", "--force", name)


def remove(host: Host, components: list[Container]) -> bool:
    for component in () if host.check_mode else components:
        host.run("systemctl", "disable", "--now", component.unit.name)
        shutil.rmtree(component.folder)
    return bool(components)


def main() -> None:
    host = Host(
        {
            "names": {"type": "list", "elements": "str", "required": True},
            "containers": {"type": "dict", "options": {name: {"type": "dict", "options": CONTAINER} for name in NAMES}},
            "stand_in": {"type": "bool", "default": False},
            "absent": {"type": "bool", "default": False},
            "scheduler_files": {"type": "dict", "default": {}, "no_log": True},
            "logins": LOGINS,
        }
    )
    components = [Container(host, name) for name in host.params["names"]]
    if host.params["absent"]:
        host.finish(changed=remove(host, [it for it in components if it.folder.exists()]))
    host.params["containers"]["scheduler"]["files"] |= host.params["scheduler_files"]
    changed, stale = False, []
    runs_tasks = "scheduler" in host.params["names"] and health.runs_tasks(Container(host, "scheduler"))
    for component in components:
        wanted = host.params["containers"][component.name]
        plan = hashlib.sha256(json.dumps([wanted, UNIT.read_text()], sort_keys=True).encode()).hexdigest()
        changed |= component.place(wanted, PLAN=plan)
        changed |= component.unit.enable()
        running = component.running()
        if not running or running["Config"]["Labels"].get("airflow-hybrid.plan") != plan:
            stale.append(component)
    if not host.check_mode:
        if runs_tasks and any(it.name == "scheduler" for it in stale):
            # It lets its tasks end first, for which systemd would give it only a minute.
            host.attempt("docker", "stop", "-t", "-1", "airflow-scheduler")
        api = next((it for it in stale if it.name == "api-server" and it.running()), None)
        with stand_in(api) if api and host.params["stand_in"] else nullcontext():
            if stale:
                host.run("systemctl", "restart", *(component.unit.name for component in stale))
            for component in components:
                component.unit.await_ready(partial(health.problem, component), 300)
    since = started_at(components[-1]) if stale else None
    host.finish(changed=changed or bool(stale), started=bool(stale), restarted=[it.name for it in stale], since=since)


if __name__ == "__main__":
    main()
