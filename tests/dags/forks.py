"""What a task inherits from the worker that forks it, and a task that ends in the triggerer."""

import gc
import random
import sys
from datetime import timedelta

from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, chain, task


def inherited():
    preloaded = sys.modules["humanfriendly"]
    found = {"mark": getattr(preloaded, "mark", None), "random": random.random(), "collects_at": gc.get_threshold()[0]}
    preloaded.mark = "of an earlier task"
    return found


with DAG("forks", schedule=None, is_paused_upon_creation=False):
    chain(*(task(inherited, task_id=f"t{number}")() for number in range(5)))

with DAG("ends_in_trigger", schedule=None, is_paused_upon_creation=False):
    TimeDeltaSensor(task_id="wait", delta=timedelta(seconds=5), deferrable=True, end_from_trigger=True)
