"""What the DAG processor does differently here, because its DAGs come from several places."""

from collections.abc import Callable
from typing import Any

from airflow.dag_processing import manager

from ..contract import settings
from . import owners


def _only_of_ready_bundles(fetch: Callable[..., Any]) -> Callable[..., Any]:
    """Before 3.4, Airflow takes a callback from the database, and drops it if its repository cannot be cloned."""

    def fetch_ready(self: Any, *arguments: Any, **options: Any) -> Any:
        bundles = self._dag_bundles
        self._dag_bundles = [bundle for bundle in bundles if bundle.is_initialized or not bundle.supports_versioning]
        try:
            return fetch(self, *arguments, **options)
        finally:
            self._dag_bundles = bundles

    return fetch_ready


def install() -> None:
    manager.update_dag_parsing_results_in_db = owners.first_come(manager.update_dag_parsing_results_in_db)
    if settings.ours("git_dags"):
        from .git_bundle import Bundle

        Bundle.waits = False
        processor = manager.DagFileProcessorManager
        name = "fetch_callbacks" if hasattr(processor, "fetch_callbacks") else "_fetch_callbacks"
        setattr(processor, name, _only_of_ready_bundles(getattr(processor, name)))
