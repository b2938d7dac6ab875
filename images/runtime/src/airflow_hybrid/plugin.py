"""What every Airflow process loads: strict secrets backends, and what wakes the scheduler."""

from airflow.sdk.plugins_manager import AirflowPlugin

from . import settings, speed, strict_secrets
from .speed.wake import Announce


class Plugin(AirflowPlugin):
    name = "airflow_hybrid"
    if settings.FOLDER.exists() and speed.is_on(settings.load()["config"], "wake"):
        fastapi_root_middlewares = ({"name": "Wake the scheduler", "middleware": Announce},)


strict_secrets.install()
