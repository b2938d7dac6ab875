#!/usr/bin/python
DOCUMENTATION = """
module: cycle
short_description: Stop this host's containers without ending a task, or start them again with its services
description: Starting waits until each container is well.
author: The airflow-hybrid maintainers
options:
  state: {description: Either stopped or started., type: str, required: true}
  groups: {description: For started. The services of these groups are restarted first., type: list, elements: str}
  seconds: {description: For stopped. How long to wait for tasks., type: int}
"""

import time
from functools import partial

from ..module_utils import container, health
from ..module_utils.container import Container
from ..module_utils.host import Host, wait_until

SERVICES = {
    "airflow_database": ["etcd", "patroni", "postgresql@*-main", "airflow-leader@pgbouncer", "pgbouncer"],
    "airflow_broker": ["airflow-leader@redis-server", "redis-server", "rabbitmq-server"],
    "airflow_control": ["docker-registry", "nginx"],
}


def stop(host: Host, containers: list[Container]) -> None:
    """Asked by systemd, a worker would get only ten minutes for its tasks."""
    with_tasks = [it for it in containers if it.running() and (it.generation or health.runs_tasks(it))]
    for it in with_tasks:
        host.attempt("docker", "kill", "--signal=TERM", f"airflow-{it.name}")

    def are_stopped() -> bool:
        for it in [it for it in with_tasks if not it.running()]:
            it.unit.control("stop")
            with_tasks.remove(it)
        return not with_tasks

    if not wait_until(are_stopped, host.params["seconds"]):
        host.fail(
            f"Tasks still run here after {host.params['seconds']} s, so this host was not restarted. It takes new ones "
            "when they have ended. Run this again then, or raise airflow_release_wait."
        )
    if containers:
        host.run("systemctl", "stop", *(it.unit.name for it in containers))


def worker_problem(worker: Container, since: float) -> str:
    if not worker.folder.exists() or (worker.folder / "superseded").exists():
        return ""
    status = worker.status()
    return str(status["problem"]) if status and status["time"] > since else "it does not report"


def start(host: Host, containers: list[Container]) -> None:
    since = time.time()
    for unit in (unit for group, units in SERVICES.items() if group in host.params["groups"] for unit in units):
        # It leaves alone what does not run here.
        host.attempt("systemctl", "try-restart", unit)
    for it in containers:
        it.unit.control("start")
    for it in containers:
        it.unit.await_ready(partial(worker_problem, it, since) if it.generation else partial(health.problem, it), 300)


def main() -> None:
    host = Host({"state": {"required": True}, "groups": {"type": "list", "default": []}, "seconds": {"type": "int"}})
    if not host.check_mode:
        {"stopped": stop, "started": start}[host.params["state"]](host, container.on_host(host))
    host.finish(changed=True)


if __name__ == "__main__":
    main()
