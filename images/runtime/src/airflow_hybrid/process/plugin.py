"""What every Airflow process loads: strict secrets backends, and the API server's middleware."""

from collections.abc import Iterator
from typing import Any

from airflow.sdk.plugins_manager import AirflowPlugin

from ..contract import settings, speed_hooks
from ..speed.wake import Announce
from . import strict_secrets


def _metrics(app: Any) -> Any:
    """Only the API server calls this, and so imports it."""
    from ..metrics.endpoint import Endpoint

    return Endpoint(app)


def _dag_files(app: Any) -> Any:
    from ..dags.versions.endpoint import Endpoint

    return Endpoint(app)


def _middleware() -> Iterator[Any]:
    if (settings.FOLDER / "log-writer").exists():
        yield {"name": "DAG files", "middleware": _dag_files}
    if speed_hooks.is_on(settings.load()["config"], "wake"):
        yield {"name": "Wake the scheduler", "middleware": Announce}
    if settings.ours("metrics"):
        yield {"name": "Metrics", "middleware": _metrics}


class Plugin(AirflowPlugin):
    name = "airflow_hybrid"
    fastapi_root_middlewares = list(_middleware()) if settings.FOLDER.exists() else []


strict_secrets.install()
