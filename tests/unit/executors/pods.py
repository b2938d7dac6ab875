"""A task's pod, from its start to its end."""

import pytest
from airflow.models.taskinstance import TaskInstance, clear_task_instances
from airflow.utils.session import create_session

from tests.support.mock_kubernetes import RUNNING, ended, report


def running(scheduler, kubernetes):
    run = scheduler.trigger("in_pod")
    report(pod := kubernetes.only_pod(), "Running", {"base": RUNNING})
    scheduler.set_state(run, "running")
    scheduler.loop()
    return run, pod


def test_a_pod_is_removed_when_its_task_has_succeeded(scheduler, kubernetes):
    run, pod = running(scheduler, kubernetes)
    scheduler.set_state(run, "success")
    report(pod, "Succeeded", {"base": ended(0)})
    scheduler.loop(2)
    assert (kubernetes.pods, scheduler.pods.slots_occupied, scheduler.log(run)) == ({}, 0, "")


def test_each_mapped_task_gets_one_pod(scheduler, kubernetes):
    scheduler.trigger("sixteen_pods")
    scheduler.loop(2)
    assert sorted(int(pod["metadata"]["annotations"]["map_index"]) for pod in kubernetes.pods.values()) == [*range(16)]


def test_a_pod_deleted_before_its_task_started_is_made_again(scheduler, kubernetes):
    run = scheduler.trigger("in_pod")
    first, _ = kubernetes.pods.popitem()
    scheduler.loop(3)
    assert kubernetes.only_pod()["metadata"]["name"] != first
    assert (scheduler.task(run).state, scheduler.task(run).try_number) == ("queued", 1)


@pytest.mark.parametrize("release", ["this", "first"])
def test_the_next_scheduler_takes_a_pod_over(scheduler, kubernetes, release):
    run, pod = running(scheduler, kubernetes)
    if release == "first":
        for part in (pod["metadata"]["labels"], pod["metadata"]["annotations"]):
            for name in [name for name in part if name.startswith("airflow-hybrid/") and name != "airflow-hybrid/log"]:
                del part[name]
    scheduler.start()
    scheduler.loop(2)
    assert (scheduler.task(run).state, kubernetes.only_pod()) == ("running", pod)

    report(pod, "Failed", {"base": ended(137, "OOMKilled")})
    scheduler.loop(3)
    assert (scheduler.task(run).state, kubernetes.pods) == ("failed", {})
    assert "OOMKilled" in scheduler.log(run)


def test_a_cleared_task_runs_again_when_its_pod_has_ended(scheduler, kubernetes):
    run, pod = running(scheduler, kubernetes)
    with create_session() as session:
        clear_task_instances([session.get(TaskInstance, scheduler.task(run).id)], session)
    scheduler.loop(2)
    assert (scheduler.task(run).state, kubernetes.only_pod()) == ("restarting", pod)

    report(pod, "Failed", {"base": ended(143)})
    scheduler.loop(3)
    assert kubernetes.only_pod()["metadata"]["annotations"]["try_number"] == "2"
