"""Give up the tasks of workers that the operator has taken out of the cluster, unless one of them is still heard."""

import os
import time

from ..contract.reporting import ENDED
from ..contract.settings import Json
from ..db import database

WHY = "Its worker was taken out of the inventory, and no longer answers."
UNFINISHED = "state IN ('running', 'restarting') AND hostname = %s AND external_executor_id IS NOT NULL"


def run(*, hostnames: list[str]) -> Json:
    patience = 2 * float(os.environ.get("AIRFLOW__WORKERS__MIN_HEARTBEAT_INTERVAL", "5")) + 2
    with database.metadata() as connection:

        def last_heard(hostname: str) -> object:
            query = f"SELECT max(last_heartbeat_at) FROM task_instance WHERE {UNFINISHED}"
            return connection.execute(query, [hostname]).fetchone()[0]

        silent = {name: heard for name in hostnames if (heard := last_heard(name))}
        deadline = time.monotonic() + patience
        while silent and time.monotonic() < deadline:
            time.sleep(0.5)
            silent = {name: heard for name, heard in silent.items() if last_heard(name) == heard}
        for name in silent:
            connection.execute(
                f"UPDATE task_instance SET external_executor_id = %s WHERE {UNFINISHED}", [ENDED + WHY, name]
            )
    return {"given_up": sorted(silent)}
