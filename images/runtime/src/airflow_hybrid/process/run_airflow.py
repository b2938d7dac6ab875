"""Runs an Airflow component or a pod's task, with what we add to it. Takes its kind, then its arguments."""

import sys
from importlib import import_module

from .. import speed
from ..contract import settings
from ..failover import setup as failover
from ..tasks import supervision
from . import health


def _report_heartbeats() -> None:
    """Their main loops set this field. A listener would do too, but any listener forbids end_from_trigger."""
    from airflow.jobs.job import Job
    from sqlalchemy import event

    event.listen(Job.latest_heartbeat, "set", lambda *_: health.report())


def main() -> None:
    component = sys.argv.pop(1)
    local = component == "scheduler" and settings.LOCAL in settings.load()["executors"]
    runs_tasks = local or component in {"worker", "pod"}
    warm = component == "pod" and sys.argv[1] == "--warm"
    speed.install(settings.load()["config"], "local" if local else "warm" if warm else component)
    if (runs_tasks or component in {"triggerer", "dag-processor"}) and not settings.load().get("dev"):
        import_module("airflow_hybrid.logs.capture").install()
    failover.for_component(component)
    if runs_tasks:
        supervision.install()
    if component == "dag-processor":
        import_module("airflow_hybrid.dags.processor").install()
    if component == "scheduler":
        import_module("airflow_hybrid.dags.moved").for_tasks()
    if component not in {"worker", "pod"} and settings.releases_dags(settings.load()["config"]):
        import_module("airflow_hybrid.dags.versions.following").install(component)
    if component in {"scheduler", "triggerer", "dag-processor"}:
        _report_heartbeats()
    if component == "pod":
        from airflow.sdk.execution_time.execute_workload import main as run
    else:
        from airflow.__main__ import main as run
    if warm:
        import_module("airflow.executors.base_executor")
        sys.argv[1:] = "--json-string", import_module("airflow_hybrid.pods.waiting").for_a_task(sys.argv[2])
    run()


if __name__ == "__main__":
    main()
