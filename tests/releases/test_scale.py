"""Capacity follows the inventory, and no task dies of it."""

import os
import re
from collections import Counter

from tests.support import hosts
from tests.support.waiting import eventually

GPU_DAG = """
from airflow.sdk import DAG, task
import socket
with DAG("gpu", schedule=None, is_paused_upon_creation=False):
    task(lambda number: socket.gethostname(), task_id="train", queue="gpu").expand(number=list(range(6)))
"""


def on_hosts(markers):
    return Counter(marker["host"] for marker in markers)


def test_scale_out_and_back_under_load(team, airflow, markers, fill):
    wide, at_once = fill(4)
    assert on_hosts(at_once) == {"worker1": 2, "worker2": 2}

    # Every slot is taken, and the proof does not wait for one.
    others = hosts.running("worker1", "worker2")
    team.worker("worker3")
    outcome = team.deploy("--limit", "worker3").succeeds()
    assert "This run adds the worker worker3." in outcome.text
    assert "worker3: ran a task on worker3" in outcome.text
    assert hosts.running("worker1", "worker2") == others
    assert on_hosts(markers.wait(wide, 7)[5:]) == {"worker3": 2}
    markers.each_ran_once(wide)

    team.set(airflow_worker_concurrency=3)
    team.deploy().succeeds()
    wide, at_once = fill(9)
    assert on_hosts(at_once) == {"worker1": 3, "worker2": 3, "worker3": 3}

    stream = airflow.trigger("stream", count=60)
    team.set(airflow_worker_concurrency=2)
    team.worker("worker3", airflow_worker_state="absent")
    assert "This run removes the worker worker3." in team.deploy().succeeds().text
    assert re.search(r"worker3 +worker \w+ +draining .* 3/3", team.status().succeeds().output)
    markers.each_ran_once(wide)
    markers.each_ran_once(stream)
    assert "worker3" not in on_hosts(markers.of(stream))

    worker3 = hosts.host("worker3")
    eventually(lambda: worker3.check_output("ls /etc/airflow-hybrid") == "", "worker3's credentials to go")
    assert hosts.running("worker3") == {"worker3": []}
    assert team.deploy().succeeds().changed == set()


def test_airflows_limits_follow_a_large_worker(team, airflow):
    worker2 = hosts.running("worker2")
    team.worker("worker1", airflow_worker_concurrency=40, airflow_worker_memory="12Gi")
    team.deploy().succeeds()
    assert hosts.running("worker2") == worker2
    assert airflow.call("GET", "/pools/default_pool")["slots"] == 2 * (42 + 32)
    assert airflow.call("GET", "/dags/wide")["max_active_tasks"] == 42 + 32
    scheduler = "docker exec airflow-scheduler airflow-hybrid airflow config get-value core parallelism"
    assert hosts.host("control1").check_output(scheduler).split()[-1] == str(4 * (42 + 32))


def test_drained_and_deleted_workers_take_nothing_new(team, markers, fill):
    old, _ = fill(4)
    team.worker("worker1", airflow_worker_state="drained")
    assert "This run drains the worker worker1." in team.deploy().succeeds().text
    markers.each_ran_once(old)
    new, at_once = fill(2)
    assert on_hosts(at_once) == {"worker2": 2}
    assert re.search(r"worker1 +worker \w+ +drained", team.status().succeeds().output)

    team.worker("worker1", airflow_worker_state=None)
    team.delete_worker("worker2")
    assert "worker2: it is no longer in the inventory, so it stops taking work" in team.deploy().succeeds().text
    markers.each_ran_once(new)
    units = "systemctl list-units --no-legend --state=active,activating,deactivating 'airflow-worker@*'"
    eventually(lambda: hosts.host("worker2").check_output(units) == "", "worker2 to leave for good")
    last, at_once = fill(2)
    assert on_hosts(at_once) == {"worker1": 2}
    markers.each_ran_once(last)


def test_a_task_that_eats_all_memory_fails_alone(team, airflow, markers):
    neighbours = airflow.trigger("wide", count=3)
    markers.wait(neighbours, 4)
    workers = hosts.running("worker1", "worker2")
    greedy = airflow.trigger("greedy").ends()
    assert greedy.task("eat_all_memory").state == "failed"
    assert hosts.running("worker1", "worker2") == workers
    markers.each_ran_once(neighbours)


def test_a_queue_runs_only_on_workers_that_serve_it(draft, airflow, untouched):
    (draft.dags / "gpu.py").write_text(GPU_DAG)
    draft.worker("worker2", airflow_worker_queues="default, gpu")
    draft.set(airflow_worker_concurrency=None)
    assert "This run adds the DAGs: gpu" in draft.deploy().succeeds().text
    # Before any task, since a slot stays busy for a moment after its task has ended.
    idle = draft.status().succeeds().output
    assert {task.result() for task in airflow.run("gpu").tasks()} == {"worker2"}
    # With no concurrency given: four for each core, or the nine that fit in 3Gi.
    slots = min(4 * len(os.sched_getaffinity(0)), 9)
    assert re.search(rf"worker2 .* default,gpu +0/{slots}\n", idle)

    check = untouched()
    draft.worker("worker2", airflow_worker_queues=None)
    draft.deploy().fails('dags/gpu.py:5: task "train" uses the queue "gpu", which no worker serves')
    check()


def test_workers_in_the_cluster_serve_their_queue_and_outlast_a_release(draft, airflow, markers, cluster, fill):
    (draft.dags / "burst.py").write_text(GPU_DAG.replace('DAG("gpu"', 'DAG("burst"'))
    draft.set(airflow_kubernetes_workers={"burst": {"replicas": 2, "queues": ["default", "gpu"], "concurrency": 1}})
    assert "kubernetes/burst: ran a task on airflow-worker-burst-" in draft.deploy().succeeds().text
    first = set(cluster.pods("airflow-tasks-system"))
    assert len(first) == 2
    assert {task.result() for task in airflow.run("burst").tasks()} <= first
    assert re.search(r"kubernetes/burst +worker \w+ +healthy", draft.status().succeeds().output)

    wide, at_once = fill(6)
    assert set(on_hosts(at_once)) == first | {"worker1", "worker2"}
    version = draft.version()
    draft.change_runtime()
    draft.deploy().succeeds()
    assert first <= set(cluster.pods("airflow-tasks-system"))
    assert {marker["version"] for marker in markers.wait(wide, 9)[7:]} == {version}
    markers.each_ran_once(wide)
    eventually(lambda: not first & set(cluster.pods("airflow-tasks-system")), "the old workers to leave")
    assert {task.result() for task in airflow.run("burst").tasks()} <= set(cluster.pods("airflow-tasks-system"))
