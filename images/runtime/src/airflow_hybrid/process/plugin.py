"""What every Airflow process loads: strict secrets backends, and the API server's middleware."""

from collections.abc import Iterator
from typing import Any

from airflow.sdk.plugins_manager import AirflowPlugin

from ..contract import settings, speed_hooks
from ..contract.reporting import ENDS_PATH, REPORT_PATH, WARM_PATH
from ..speed.wake import Announce
from . import strict_secrets


def _doors(app: Any) -> Any:
    """Only the API server calls this, and so imports them."""
    from .doors import Door, Doors, login, of_workers

    doors = []
    if (settings.FOLDER / "log-writer").exists():
        from ..celery import ends
        from ..dags.versions import download, endpoint
        from ..pods import handover

        doors.append(Door(download.PATH, logins := of_workers(), endpoint.Endpoint()))
        doors.append(Door(ENDS_PATH, logins, ends.endpoint))
        doors.append(Door(WARM_PATH, logins, handover.Endpoint()))
    if settings.ours("metrics"):
        from ..metrics.endpoint import MOST_BYTES, scrape, take_report

        doors.append(Door("/metrics", [f"Bearer {settings.ours('metrics_token')}".encode()], scrape))
        doors.append(Door(REPORT_PATH, [login("reporter")], take_report, MOST_BYTES))
    return Doors(app, doors)


def _ready(app: Any) -> Any:
    from ..failover.ready import Ready

    return Ready(app)


def _middleware() -> Iterator[Any]:
    yield {"name": "Load balancers", "middleware": _ready}
    yield {"name": "Workers, pods and metrics", "middleware": _doors}
    if speed_hooks.is_on(settings.load()["config"], "wake"):
        yield {"name": "Wake the scheduler", "middleware": Announce}


class Plugin(AirflowPlugin):
    name = "airflow_hybrid"
    fastapi_root_middlewares = list(_middleware()) if settings.FOLDER.exists() else []


strict_secrets.install()
