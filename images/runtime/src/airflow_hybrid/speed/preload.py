"""Each task and each parse is a fork, which would import the same modules again. No DAG file is loaded here."""

import os
import sys
from importlib import import_module
from pathlib import Path

from ..contract import settings
from ..contract.speed_hooks import names

FOR_TASKS = (
    "airflow.dag_processing.bundles.local",
    "airflow.dag_processing.dagbag",
    "airflow.providers.standard.decorators.python",
    "airflow.providers.standard.operators.bash",
    "airflow.sdk.definitions.asset.metadata",
    "airflow.sdk.definitions.connection",
    "airflow.sdk.definitions.decorators",
    "airflow.sdk.execution_time.task_runner",
    "airflow.version",
    "airflow_hybrid.dags.bundles.released",
    "cffi.cparser",
)
FOR_PARSES = (
    "airflow.providers.standard.operators.empty",
    "airflow.providers.standard.operators.trigger_dagrun",
    "airflow.providers.standard.sensors.external_task",
)


def reseed() -> None:
    """NumPy seeds itself once, on import, so every task would draw the same numbers."""
    if random := sys.modules.get("numpy.random"):
        random.seed()


def _rehearse() -> None:
    """Building a first DAG imports more, and fills Python's caches."""
    from airflow.providers.standard.operators.python import PythonOperator
    from airflow.sdk import DAG

    with DAG("rehearsal", schedule="@daily", catchup=False, auto_register=False):
        for number in range(20):
            PythonOperator(task_id=f"task{number}", python_callable=reseed)


def install(component: str) -> None:
    from airflow.sdk.configuration import conf
    from airflow.sdk.listener import get_listener_manager

    parses = FOR_PARSES if component == "dag-processor" else ()
    for name in (*FOR_TASKS, *parses, *names(settings.load()["config"], "preload")):
        import_module(name)
    _rehearse()
    os.register_at_fork(after_in_child=reseed)
    # A plugin of the user's may read a Variable or open a connection as it loads, which works only inside a task.
    if component in {"worker", "warm"} and not any(Path(conf.get("core", "plugins_folder")).rglob("*.py")):
        get_listener_manager()
