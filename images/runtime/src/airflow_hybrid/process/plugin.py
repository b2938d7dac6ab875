"""What every Airflow process loads: strict secrets backends, and the API server's middleware."""

from collections.abc import Iterator
from typing import Any

from airflow.sdk.plugins_manager import AirflowPlugin

from ..contract import settings, speed_hooks
from ..contract.reporting import ENDS_PATH, WARM_PATH
from ..speed.wake import Announce
from . import strict_secrets


def _metrics(app: Any) -> Any:
    """Only the API server calls this, and so imports it."""
    from ..metrics.endpoint import Endpoint

    return Endpoint(app)


def _worker_door(app: Any) -> Any:
    from ..celery import ends
    from ..dags.versions import download, endpoint
    from ..pods import handover
    from .worker_door import WorkerDoor

    return WorkerDoor(
        app, {download.PATH: endpoint.Endpoint(), ENDS_PATH: ends.endpoint, WARM_PATH: handover.Endpoint()}
    )


def _ready(app: Any) -> Any:
    from ..failover.ready import Ready

    return Ready(app)


def _middleware() -> Iterator[Any]:
    yield {"name": "Load balancers", "middleware": _ready}
    if (settings.FOLDER / "log-writer").exists():
        yield {"name": "Workers and pods", "middleware": _worker_door}
    if speed_hooks.is_on(settings.load()["config"], "wake"):
        yield {"name": "Wake the scheduler", "middleware": Announce}
    if settings.ours("metrics"):
        yield {"name": "Metrics", "middleware": _metrics}


class Plugin(AirflowPlugin):
    name = "airflow_hybrid"
    fastapi_root_middlewares = list(_middleware()) if settings.FOLDER.exists() else []


strict_secrets.install()
