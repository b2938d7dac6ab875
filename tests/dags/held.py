"""Tasks that run for as long as a test wants."""

from datetime import timedelta

from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, task
from helpers import marker


def hold(ti=None, dag_run=None):
    print("before the hold")
    marker.hold(ti, dag_run.conf.get("at_least", 0))
    print("after the hold")


with DAG("held", schedule=None, is_paused_upon_creation=False):
    task(hold, task_id="on_worker")()
    task(hold, task_id="in_pod", queue="kubernetes")()

with DAG("deferred", schedule=None, is_paused_upon_creation=False):
    TimeDeltaSensor(task_id="wait", delta=timedelta(seconds=15), deferrable=True)
