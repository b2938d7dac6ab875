"""What every Airflow process loads: strict secrets backends, and the heartbeat for health.py."""

import sys
from typing import Any

from airflow.listeners import hookimpl
from airflow.sdk.plugins_manager import AirflowPlugin

from . import health, strict_secrets


@hookimpl
def on_starting(component: Any) -> None:
    """The scheduler, the triggerer and the DAG processor each set this field from their main loop."""
    if beat := getattr(type(component), "latest_heartbeat", None):
        from sqlalchemy import event

        if not event.contains(beat, "set", _report):
            event.listen(beat, "set", _report)


def _report(*_: object) -> None:
    health.report()


class Plugin(AirflowPlugin):
    name = "airflow_hybrid"
    listeners = (sys.modules[__name__],)


strict_secrets.install()
