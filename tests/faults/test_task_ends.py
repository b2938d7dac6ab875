"""A task that must be ended fails alone, says why, and runs its callback."""

import pytest

from tests.support import hosts


def test_a_task_with_many_small_children_fails_alone(team, airflow, markers):
    neighbours = airflow.trigger("wide", count=3)
    markers.wait(neighbours, 4)
    workers = hosts.running("worker1", "worker2")
    greedy = airflow.trigger("many_small_children").ends(50)
    assert greedy.task("only").logs("its worker ran out of memory, at a limit of 3072 MiB").state == "failed"
    assert hosts.running("worker1", "worker2") == workers
    markers.each_ran_once(neighbours)
    assert len(markers.wait(greedy, 1)) == 1


def test_a_timeout_ends_a_task_that_waits_outside_python(team, airflow, markers):
    run = airflow.trigger("waits_for_a_lock").ends(60)
    assert run.task("only").logs("after its execution_timeout", "in waits_for_a_lock").state == "failed"
    assert len(markers.wait(run, 1)) == 1


@pytest.mark.long
def test_many_small_children_fail_alone_in_a_worker_pod(draft, airflow, markers, cluster):
    for name in ("worker1", "worker2"):
        draft.worker(name, airflow_worker_state="drained")
    draft.set(airflow_kubernetes_workers={"only": {"queues": ["default"], "concurrency": 4, "memory": "1792Mi"}})
    draft.deploy().succeeds()
    markers.wait(neighbours := airflow.trigger("wide", count=3), 4)
    greedy = airflow.trigger("many_small_children").ends(50)
    assert greedy.task("only").logs("its worker ran out of memory, at a limit of 1792 MiB").state == "failed"
    markers.each_ran_once(neighbours)
    (pod,) = cluster.pods("airflow-tasks-system").values()
    assert pod.status.container_statuses[0].restart_count == 0
