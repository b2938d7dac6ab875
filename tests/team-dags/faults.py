"""Tasks that meet a fault, on both executors."""

import time

from airflow.sdk import DAG, Asset, Connection, Variable, task
from helpers import marker
from kubernetes.client import V1Container, V1ObjectMeta, V1Pod, V1PodSpec, V1ResourceRequirements


def read_stored():
    if (found := Variable.get("stored", default="the default")) != "the stored value":
        raise ValueError(f"The Variable is {found}")
    return Connection.get("stored").password


def hold(ti=None):
    print("before the hold")
    marker.hold(ti)
    print("after the hold")
    return read_stored()


def brief(number=0, ti=None):
    marker.mark(ti)
    time.sleep(2)
    return read_stored()


def ask_with_default(ti=None):
    marker.hold(ti)
    try:
        print(f"It got {Variable.get('stored', default='the default')}")
    finally:
        marker.mark(ti)


def eat_all_memory(ti=None):
    marker.mark(ti)
    print("before the feast")
    time.sleep(5)
    eaten = []
    while len(eaten) < 60:
        eaten.append(bytearray(b"x") * 100_000_000)


def print_megabytes(dag_run=None):
    for number in range(100 * dag_run.conf["megabytes"]):
        print(f"{number:09} {'x' * 9989}")


def pod(**container):
    spec = V1PodSpec(containers=[V1Container(name="base", **container)])
    return {"queue": "kubernetes", "executor_config": {"pod_override": V1Pod(spec=spec)}}


def dag(name):
    return DAG(name, schedule=None, is_paused_upon_creation=False)


SMALL = pod(resources=V1ResourceRequirements(requests={"cpu": "100m"}))

with dag("both_held"):
    task(hold, task_id="on_worker")()
    task(hold, task_id="in_pod", **SMALL)()

with dag("both_brief"):
    task(brief, task_id="on_worker").expand(number=list(range(5)))
    task(brief, task_id="in_pod", **SMALL).expand(number=list(range(2)))

with dag("eight_pods"):
    task(brief, task_id="in_pod", **SMALL).expand(number=list(range(8)))

with dag("three_brief"):
    task(brief).expand(number=list(range(3)))

with dag("with_an_outlet"):
    task(lambda ti=None: marker.hold(ti), task_id="hold", outlets=[Asset("made")])()

with dag("asks"):
    task(ask_with_default)()

with dag("greedy_pod"):
    task(eat_all_memory, **pod(resources=V1ResourceRequirements(limits={"memory": "600Mi"})))()

with dag("never_starts"):
    task(brief, task_id="wrong_image", **pod(image="172.29.77.10:5000/airflow:missing"))()
    task(brief, task_id="too_large", **pod(resources=V1ResourceRequirements(requests={"cpu": "900"})))()
    task(
        brief, task_id="invalid", **pod(resources=V1ResourceRequirements(requests={"cpu": "2"}, limits={"cpu": "1"}))
    )()

    elsewhere = {"pod_override": V1Pod(metadata=V1ObjectMeta(namespace="default"))}
    task(brief, task_id="elsewhere", queue="kubernetes", executor_config=elsewhere)()

with dag("chatty"):
    task(print_megabytes)()
