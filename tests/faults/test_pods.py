"""What goes wrong with one pod costs no other task, and is explained in that task's log."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import data
from tests.support.waiting import eventually
from tests.support.work import store


def quota(cluster, pods):
    cluster.core.patch_namespaced_resource_quota("airflow-tasks", cluster.namespace, {"spec": {"hard": {"pods": pods}}})


@pytest.mark.long
def test_a_quota_of_two_pods_runs_eight_tasks_and_starves_no_worker(work, airflow, markers, cluster):
    store(airflow)
    quota(cluster, "2")
    try:
        eight = work.trigger("eight_pods")
        markers.wait(eight, 1)
        markers.each_ran_once(airflow.trigger("stream", count=4))
        assert "queued" in {task.state for task in eight.tasks()}
        work.all_ran_once()
    finally:
        quota(cluster, "33")


@pytest.mark.long
def test_a_task_says_why_its_pod_waits_and_runs_when_it_may(work, airflow, cluster):
    store(airflow)
    quota(cluster, "0")
    try:
        run = work.trigger("both_held")
        eventually(lambda: run.task("in_pod").state == "queued", "the pod task to be queued")
        run.task("in_pod").logs("waits", "exceeded quota")
    finally:
        quota(cluster, "33")
    work.all_ran_once()


@pytest.mark.long
def test_the_waiting_pods_of_another_airflow_are_left_alone(work, airflow, markers, cluster):
    theirs = {"stock": {"dag_id": "a", "task_id": "b", "run_id": "c", "try_number": "1"}, "bare": {}}
    restricted = {
        "allowPrivilegeEscalation": False,
        "capabilities": {"drop": ["ALL"]},
        "runAsNonRoot": True,
        "seccompProfile": {"type": "RuntimeDefault"},
    }
    spec = {
        "nodeSelector": {"no": "node"},
        "containers": [{"name": "base", "image": "no", "securityContext": restricted}],
    }
    store(airflow)
    try:
        for name, annotations in theirs.items():
            metadata = {"name": name, "labels": {"kubernetes_executor": "True"}, "annotations": annotations}
            cluster.core.create_namespaced_pod(cluster.namespace, {"metadata": metadata, "spec": spec})
        markers.each_ran_once(work.trigger("both_brief"))
        eventually(lambda: cluster.pods().keys() == theirs.keys(), "only their pods to be left")
    finally:
        for name in theirs.keys() & cluster.pods().keys():
            cluster.core.delete_namespaced_pod(name, cluster.namespace)
    work.all_ran_once()


def test_a_pod_out_of_memory_or_evicted_fails_alone_and_says_why(work, airflow, markers, cluster):
    work.begin()
    greedy, evicted = airflow.trigger("greedy_pod"), airflow.trigger("both_held")
    (name,) = (marker["host"] for marker in markers.wait(evicted, 2) if marker["task"] == "in_pod")
    eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
    cluster.core.create_namespaced_pod_eviction(name, cluster.namespace, eviction)
    eventually(lambda: evicted.task("in_pod").state != "running", "the evicted task to end")
    markers.let_go(evicted)

    assert {task.id: task.state for task in evicted.ends().tasks()} == {"in_pod": "failed", "on_worker": "success"}
    evicted.task("in_pod").logs("before the hold", "Eviction")
    assert greedy.ends().state() == "failed"
    greedy.task("eat_all_memory").logs("before the feast", "OOMKilled")
    assert (len(markers.of(greedy)), len(markers.of(evicted))) == (1, 2)
    work.all_ran_once()


@pytest.mark.long
def test_a_release_is_proved_in_a_pod_while_earlier_ones_take_every_place(draft, airflow, markers, cluster):
    # The inventory wins over an edit by hand.
    quota(cluster, "40")
    draft.set(airflow_kubernetes_max_pods=1)
    draft.deploy().succeeds()
    markers.wait(held := airflow.trigger("held"), 2)
    behind = airflow.trigger("held")
    eventually(lambda: behind.task("in_pod").state == "queued", "the second pod task to be queued")
    behind.task("in_pod").logs("All 1 places for task pods are taken")
    draft.change_runtime()
    assert "a pod: ran a task on" in draft.deploy().succeeds().text
    assert behind.task("in_pod").state == "queued"
    for run in (held, behind):
        markers.each_ran_once(run)


@pytest.mark.long
def test_a_worker_set_serves_its_queue_all_through_a_release(draft, airflow, markers, cluster):
    for name in ("worker1", "worker2"):
        draft.worker(name, airflow_worker_state="drained")
    draft.set(airflow_kubernetes_workers={"only": {"queues": ["default"], "concurrency": 2}})
    draft.deploy().succeeds()
    draft.set(airflow_env={"ANOTHER": "runtime", "AWKWARD": "plain"})
    runs = []
    with ThreadPoolExecutor() as pool:
        release = pool.submit(draft.deploy)
        while not release.done():
            runs.append(airflow.run("stream", count=1))
        release.result().succeeds()
    runs.append(airflow.run("stream", count=1))
    assert len({task.hostname for run in runs for task in run.tasks()}) == 2
    theirs = ", ".join(f"'{run.id}'" for run in runs)
    longest = f"SELECT extract(epoch FROM max(start_date - queued_dttm)) FROM task_instance WHERE run_id IN ({theirs})"
    assert float(data.sql(longest)) < 20
