"""What goes wrong with one pod costs no other task, and is explained in that task's log."""

import pytest

from tests.support.waiting import eventually
from tests.support.work import store


@pytest.mark.long
def test_a_quota_of_two_pods_runs_eight_tasks_and_starves_no_worker(work, airflow, markers, cluster):
    def quota(pods):
        body = {"spec": {"hard": {"pods": pods}}}
        cluster.core.patch_namespaced_resource_quota("airflow-tasks", cluster.namespace, body)

    store(airflow)
    quota("2")
    try:
        eight = work.trigger("eight_pods")
        markers.wait(eight, 1)
        markers.each_ran_once(airflow.trigger("stream", count=4))
        assert "queued" in {task.state for task in eight.tasks()}
        work.all_ran_once()
    finally:
        quota("32")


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
