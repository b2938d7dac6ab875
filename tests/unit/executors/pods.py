"""A task's pod, from its start to its end."""

import copy
import json
import uuid
from unittest.mock import Mock

import pytest
from airflow.models.log import Log
from airflow.models.taskinstance import TaskInstance, clear_task_instances
from airflow.utils.session import create_session
from airflow_hybrid.admin import pods as admin
from airflow_hybrid.executors import tasks
from kubernetes.client import V1Container, V1ObjectMeta, V1Pod, V1PodSpec

from tests.support.mock_kubernetes import RUNNING, ended, report


def test_a_pod_is_removed_when_its_task_has_succeeded(scheduler, kubernetes):
    run, pod = scheduler.running_pod()
    scheduler.set_state(run, "success")
    report(pod, "Succeeded", {"base": ended(0)})
    scheduler.loop(2)
    assert (kubernetes.pods, scheduler.pods.slots_occupied, scheduler.log(run)) == ({}, 0, "")


def test_each_mapped_task_gets_one_pod(scheduler, kubernetes):
    scheduler.trigger("sixteen_pods")
    scheduler.loop(2)
    assert sorted(int(pod["metadata"]["annotations"]["map_index"]) for pod in kubernetes.pods.values()) == [*range(16)]


@pytest.mark.parametrize("dag", ["in_pod", "loop_of_pods"] if tasks.BY_ID else ["in_pod"])
def test_a_pod_deleted_before_its_task_started_is_made_again(scheduler, kubernetes, dag):
    scheduler.trigger(dag)
    _, first = kubernetes.pods.popitem()
    scheduler.loop(3)
    assert kubernetes.only_pod()["metadata"]["annotations"] == first["metadata"]["annotations"]
    assert [task.try_number for task in scheduler.rows(TaskInstance, state="queued")] == [1]


@pytest.mark.parametrize("release", ["this", "first", "first, with an account from pod_override"])
def test_the_next_scheduler_takes_a_pod_over(scheduler, kubernetes, release):
    run, pod = scheduler.running_pod()
    if "account" in release:
        pod["spec"]["serviceAccountName"] = "etl"
    if "first" in release:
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
    run, pod = scheduler.running_pod()
    with create_session() as session:
        clear_task_instances([session.get(TaskInstance, scheduler.task(run).id)], session)
    scheduler.loop(2)
    assert (scheduler.task(run).state, kubernetes.only_pod()) == ("restarting", pod)

    report(pod, "Failed", {"base": ended(143)})
    scheduler.loop(3)
    assert kubernetes.only_pod()["metadata"]["annotations"]["try_number"] == "2"


def test_only_this_clusters_pods_are_removed_or_counted(scheduler, kubernetes):
    run = scheduler.trigger("in_pod")
    text = json.dumps(ours := kubernetes.only_pod())
    text = text.replace("ours-task", "theirs-task").replace(str(scheduler.task(run).id), str(uuid.uuid4()))
    others = {name: json.loads(text) for name in ("another-release", "its-first-release", "stock", "bare")}
    for name, pod in others.items():
        pod["metadata"]["name"] = name
        if name != "another-release":
            pod["metadata"]["labels"] = {"kubernetes_executor": "True"}
    del others["bare"]["metadata"]["annotations"]
    others["stock"]["metadata"]["annotations"] = {"dag_id": "a", "task_id": "b", "run_id": "c", "try_number": "1"}
    others["stock"]["spec"]["serviceAccountName"] = "ours-task"
    kubernetes.pods = copy.deepcopy(others) | kubernetes.pods
    assert admin.phases() == {"Pending": 1}
    assert ours["metadata"]["name"] in admin.explain("in_pod", run)

    scheduler.set_state(run, "failed")
    scheduler.loop(2)
    assert kubernetes.pods == others


@pytest.mark.parametrize("annotations", [{}, {"try_number": "one", "airflow-hybrid/id": "none"}])
def test_a_pod_whose_annotations_were_changed_is_still_followed(scheduler, kubernetes, annotations):
    run, pod = scheduler.running_pod()
    pod["metadata"]["annotations"] = annotations
    report(pod, "Failed", {"base": ended(137, "OOMKilled")})
    scheduler.loop(3)
    assert (scheduler.task(run).state, kubernetes.pods) == ("failed", {})
    assert "OOMKilled" in scheduler.log(run)


def test_tasks_that_give_their_pods_one_name_get_a_pod_each(scheduler, kubernetes):
    for _ in range(2):
        scheduler.trigger("in_pod", config={"pod_override": V1Pod(metadata=V1ObjectMeta(name="etl"))})
    assert [name[:4] for name in kubernetes.pods] == ["etl-"] * 2


DISRUPTED = {"type": "DisruptionTarget", "status": "True", "reason": "TerminationByKubelet"}


@pytest.mark.parametrize(
    ("said", "containers", "status"),
    [
        ("OutOfcpu", {}, {"reason": "OutOfcpu", "message": "Pod was rejected: Node didn't have enough resource"}),
        ("Evicted", {"base": ended(137, "ContainerStatusUnknown")}, {"reason": "Evicted"}),
        ("TerminationByKubelet", {"base": ended(143)}, {"conditions": [DISRUPTED]}),
        ("Unknown", {"base": ended(255, "Unknown")}, {}),
    ],
)
def test_a_pod_that_its_node_ended_before_the_task_began_uses_no_try(scheduler, kubernetes, said, containers, status):
    run = scheduler.trigger("in_pod")
    report(kubernetes.only_pod(), "Failed", containers, **status)
    scheduler.loop(3)
    assert (scheduler.task(run).state, scheduler.task(run).try_number) == ("queued", 1)
    assert kubernetes.only_pod()["status"]["phase"] == "Pending"
    assert said in scheduler.log(run)


def test_a_pod_that_is_always_rejected_is_made_ever_more_slowly_and_then_fails(scheduler, kubernetes, monkeypatch):
    monkeypatch.setattr("airflow_hybrid.pods.executor.MOST_REJECTIONS", 3)
    run = scheduler.trigger("in_pod")
    for pause in (0, 5):
        report(kubernetes.only_pod(), "Failed", reason="OutOfcpu")
        scheduler.loop(3)
        assert bool(kubernetes.pods) == (not pause)
        scheduler.loop(after=pause)
    report(kubernetes.only_pod(), "Failed", reason="OutOfcpu")
    scheduler.loop()
    assert scheduler.task(run).state == "failed"
    assert "3 pods" in scheduler.log(run)


@pytest.mark.parametrize("place", ["containers", "init"])
def test_a_pod_that_fails_by_itself_fails_its_task_with_its_output(scheduler, kubernetes, place):
    run = scheduler.trigger("in_pod")
    name = "base" if place == "containers" else "fetch"
    report(kubernetes.only_pod(), "Failed", **{place: {name: ended(1, message="no such file")}})
    scheduler.loop()
    assert scheduler.task(run).state == "failed"
    assert "no such file" in scheduler.log(run)
    assert ("fetch" in scheduler.log(run)) == (place == "init")


def test_a_pods_output_reaches_the_database_as_text_that_it_takes(scheduler, kubernetes):
    """PostgreSQL refuses a NUL, in the scheduler's own transaction."""
    scheduler.trigger("in_pod")
    report(kubernetes.only_pod(), "Failed", {"base": ended(1, message="binary\0output")})
    scheduler.loop()
    (said,) = (row.extra for row in scheduler.rows(Log, event="state mismatch") if "binary" in row.extra)
    assert "\0" not in said


def test_a_task_fails_although_its_log_cannot_be_written(scheduler, kubernetes, monkeypatch):
    run, pod = scheduler.running_pod()
    monkeypatch.setattr("airflow_hybrid.logs.spool.add_note", Mock(side_effect=OSError("File name too long")))
    report(pod, "Failed", {"base": ended(1)})
    scheduler.loop()
    assert scheduler.task(run).state == "failed"


@pytest.mark.parametrize(
    "override", ["text", V1Pod(spec=V1PodSpec(containers=[])), V1Pod(metadata=V1ObjectMeta(namespace="other"))]
)
def test_an_odd_pod_override_costs_no_other_task(scheduler, kubernetes, override):
    odd = scheduler.trigger("in_pod", config={"pod_override": override})
    assert kubernetes.pod_of(scheduler.trigger("in_pod"))
    assert kubernetes.pod_of(odd) if scheduler.task(odd).state == "queued" else "not be built" in scheduler.log(odd)


@pytest.mark.parametrize(("code", "reported", "state"), [(0, "success", "success"), (137, "running", "failed")])
def test_a_sidecar_keeps_no_pod_even_where_pods_are_kept(scheduler, kubernetes, code, reported, state):
    scheduler.pods._options.delete_worker_pods = False
    (run, pod), (plain_run, plain) = scheduler.running_pod(), scheduler.running_pod()
    scheduler.set_state(run, reported)
    report(pod, "Running", {"base": ended(code), "proxy": RUNNING})
    scheduler.set_state(plain_run, "success")
    report(plain, "Running", {"base": ended(0)}, init={"stopped-by-the-kubelet": RUNNING})
    scheduler.loop(3)
    assert (scheduler.task(run).state, kubernetes.only_pod()) == (state, plain)


@pytest.mark.parametrize("restart", [False, True])
def test_a_sidecar_of_the_last_turn_leaves_the_quota_to_the_next(scheduler, kubernetes, restart):
    run, pod = scheduler.running_pod()
    kubernetes.admit = lambda _: kubernetes.pods and (403, "exceeded quota: q, requested: pods=1, used: pods=1")
    scheduler.set_state(run, "scheduled")
    scheduler.loop()
    report(pod, "Running", {"base": ended(0), "proxy": RUNNING})
    if restart:
        scheduler.start()
    scheduler.loop(5, after=20)
    assert (scheduler.task(run).state, kubernetes.only_pod()["status"]["phase"]) == ("queued", "Pending")


def test_a_first_container_of_another_name_is_the_tasks(scheduler, kubernetes):
    containers = [V1Container(name="main"), V1Container(name="proxy", image="proxy")]
    run = scheduler.trigger("in_pod", config={"pod_override": V1Pod(spec=V1PodSpec(containers=containers))})
    report(kubernetes.only_pod(), "Running", {"main": ended(1), "proxy": RUNNING})
    scheduler.loop()
    assert scheduler.task(run).state == "failed"
