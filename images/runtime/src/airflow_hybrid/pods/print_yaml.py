"""`airflow kubernetes generate-dag-yaml`. Airflow's own needs a date, and knows no mapped task or extra image."""

import sys
from datetime import UTC, datetime
from functools import cache
from typing import Any

from airflow.__main__ import main
from airflow.providers.cncf.kubernetes.cli import kubernetes_command
from airflow.providers.cncf.kubernetes.pod_generator import PodGenerator
from airflow.serialization.serialized_objects import DagSerialization

from . import builder, serving


@cache
def _as_the_scheduler_has_it(dag: Any) -> Any:
    return DagSerialization.from_dict(DagSerialization.to_dict(dag))


def _operator(task: Any) -> Any:
    _configs[task.task_id] = task.executor_config or {}
    return _as_the_scheduler_has_it(task.dag).get_task(task.task_id)


def _pod(**parts: Any) -> Any:
    builder.give_extra_image(pod := _construct(**parts), _configs[parts["task_id"]], serving.own_release())
    return pod


_configs: dict[str, Any] = {}
_construct = PodGenerator.construct_pod
kubernetes_command.create_scheduler_operator, PodGenerator.construct_pod = _operator, _pod  # type: ignore[assignment]
# A date of the user's comes later, and so wins.
sys.argv[:1] = ["airflow", "kubernetes", "generate-dag-yaml", f"--logical-date={datetime.now(UTC):%F}"]
main()
