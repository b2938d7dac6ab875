"""`airflow kubernetes generate-dag-yaml`. Airflow's own fails without a date, and on a mapped task."""

import sys
from datetime import UTC, datetime
from functools import cache
from typing import Any

from airflow.__main__ import main
from airflow.providers.cncf.kubernetes.cli import kubernetes_command
from airflow.serialization.serialized_objects import DagSerialization


@cache
def _as_the_scheduler_has_it(dag: Any) -> Any:
    return DagSerialization.from_dict(DagSerialization.to_dict(dag))


kubernetes_command.create_scheduler_operator = lambda task: _as_the_scheduler_has_it(task.dag).get_task(task.task_id)
# A date of the user's comes later, and so wins.
sys.argv[:1] = ["airflow", "kubernetes", "generate-dag-yaml", f"--logical-date={datetime.now(UTC):%F}"]
main()
