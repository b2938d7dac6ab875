"""What a task inherits from the worker that forks it, and a task that ends in the triggerer."""

import gc
import os
import random
import sys
from datetime import timedelta

import psutil
from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, chain, task


def inherited():
    preloaded = sys.modules["humanfriendly"]
    found = {"mark": getattr(preloaded, "mark", None), "random": random.random(), "collects_at": gc.get_threshold()[0]}
    found["uncounted"] = sys.getrefcount(preloaded) > 1 << 30
    found["ports"] = [it.raddr.port for it in psutil.Process().net_connections() if it.raddr]
    preloaded.mark = "of an earlier task"
    return found


with DAG("forks", schedule=None, is_paused_upon_creation=False):
    chain(*(task(inherited, task_id=f"t{number}")() for number in range(5)))


def stale_xcom(ti=None):
    """A retry finds nothing of the try before."""
    found = ti.xcom_pull(task_ids=ti.task_id, key="left")
    if ti.try_number == 1:
        ti.xcom_push("left", "behind")
        os._exit(3)
    return [found]


with DAG("dies_once", schedule=None, is_paused_upon_creation=False):
    task(stale_xcom, retries=1, retry_delay=timedelta(0))()

with DAG("ends_in_trigger", schedule=None, is_paused_upon_creation=False):
    TimeDeltaSensor(task_id="wait", delta=timedelta(seconds=5), deferrable=True, end_from_trigger=True)
