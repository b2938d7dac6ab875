"""The chart's way to another Airflow: hold the tasks, dump, and let them go once the earlier Airflow has gone."""

import time
from typing import Any

from ..db import database
from . import hold

COMPONENT = "app.kubernetes.io/component"


def begin(connection: Any, *, seconds: int, dump: bool) -> list[str]:
    """Returns why the database cannot be migrated now."""
    # Whichever setup Job comes next, of any version and also after a restore of this dump, then ends the hold.
    connection.execute('DELETE FROM airflow_hybrid WHERE "key" = %s', ["pool_slots"])
    print("Holding new tasks, and waiting for those that run")
    if problems := list(hold.run(seconds=seconds)["problems"]):
        return problems
    if dump:
        print("Waiting for the database pod's container nightly to make a dump")
        database.note(connection, "dump", "wanted")
        while "dump" in database.notes(connection):
            time.sleep(1)
    return []


def await_rollout(release: str, namespace: str, digests: set[str]) -> None:
    """A worker or an API server of the earlier Airflow would fail the new scheduler's tasks."""
    from kubernetes import client, config

    config.load_incluster_config()
    core, said = client.CoreV1Api(), None
    others = "database,broker,logs,keys,setup,promote"
    selector = f"app.kubernetes.io/instance={release},{COMPONENT},{COMPONENT} notin ({others})"
    while True:
        pods = core.list_namespaced_pod(namespace, label_selector=selector, _request_timeout=20).items
        # A service mesh may put a container of its own first.
        running = {it.metadata.name: it.spec.containers for it in pods if it.status.phase == "Running"}
        earlier = [name for name, its in running.items() if digests.isdisjoint(c.image.partition("@")[2] for c in its)]
        if not earlier:
            return
        if earlier != said:
            print(f"Tasks are held until these pods have gone: {', '.join(said := earlier)}")
        time.sleep(2)
