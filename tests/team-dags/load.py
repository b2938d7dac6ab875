"""Work to keep in flight while the cluster changes."""

import time

from airflow.sdk import DAG, task
from helpers import marker


def hold(number=0, ti=None):
    print("before the hold")
    marker.hold(ti)
    print("after the hold")


def brief(number=0, ti=None):
    marker.mark(ti)
    time.sleep(3)


def eat_all_memory(ti=None):
    marker.mark(ti)
    eaten = []
    while len(eaten) < 60:
        eaten.append(bytearray(b"x") * 100_000_000)


def count(ti=None, dag_run=None):
    marker.mark(ti)
    return list(range(dag_run.conf["count"]))


with DAG("wide", schedule=None, is_paused_upon_creation=False):
    task(hold).expand(number=task(count)())

with DAG("stream", schedule=None, is_paused_upon_creation=False):
    task(brief).expand(number=task(count)())

with DAG("greedy", schedule=None, is_paused_upon_creation=False):
    task(eat_all_memory)()

with DAG("held_on_worker", schedule=None, is_paused_upon_creation=False):
    task(hold)()
