"""Before a migration: let no new task start, and wait for those that have.

Every pool gets no slots, which holds all executors alike. The database keeps their sizes until `resume`.
"""

import json
import time
from typing import Any

from ..contract.proof import PROOF
from ..contract.settings import Json
from ..db import database

UNFINISHED = "SELECT dag_id, task_id, run_id, state FROM task_instance WHERE state IN ('queued', 'running') LIMIT 20"


def run(*, seconds: int) -> Json:
    with database.metadata() as connection:
        with connection.transaction():
            if "held" not in database.notes(connection):
                sizes = dict(connection.execute("SELECT pool, slots FROM slot_pool FOR UPDATE"))
                database.note(connection, "held", json.dumps(sizes))
            connection.execute("UPDATE slot_pool SET slots = 0 WHERE pool <> %s", [PROOF])
        deadline = time.monotonic() + seconds
        while (tasks := connection.execute(UNFINISHED).fetchall()) and time.monotonic() < deadline:
            time.sleep(1)
        if tasks:
            resume(connection)
    return {
        "problems": [
            f'No upgrade: task "{task}" of the DAG "{dag}" (run {run_id}) was still {state} after {seconds} s.'
            for dag, task, run_id, state in tasks
        ]
    }


def resume(connection: Any) -> None:
    with connection.transaction():
        if held := database.notes(connection).get("held"):
            for pool, slots in json.loads(held).items():
                connection.execute("UPDATE slot_pool SET slots = %s WHERE pool = %s AND slots = 0", [slots, pool])
            connection.execute('DELETE FROM airflow_hybrid WHERE "key" = %s', ["held"])
