import json

import pytest
from airflow_hybrid.contract import settings
from airflow_hybrid.pods import pod_facts, pool
from airflow_hybrid.pods.handover import Desk
from kubernetes.client import V1Container, V1EnvVar, V1ObjectMeta, V1Pod, V1PodSpec

from tests.support.mock_kubernetes import RUNNING, ended, report


@pytest.fixture
def filed(scheduler, kubernetes, monkeypatch):
    """What the scheduler hands to warm pods. Two of them wait, beside a task that runs."""
    found = {}
    monkeypatch.setitem(settings.load(), "warm_pods", 2)
    monkeypatch.setattr(Desk, "put", lambda _, key, workload: found.update({key: json.loads(workload)}))
    monkeypatch.setattr(Desk, "sweep", lambda *_: None)
    scheduler.start()
    scheduler.loop(2)
    assert kubernetes.pods == {}
    scheduler.running_pod()
    scheduler.loop(2)
    for pod in spares(kubernetes):
        report(pod, "Running", {"base": RUNNING})
    assert len(spares(kubernetes)) == 2
    return found


def spares(kubernetes):
    return list(filter(pod_facts.is_spare, kubernetes.pods.values()))


def names(pods):
    return {pod["metadata"]["name"] for pod in pods}


def test_each_warm_pod_gets_one_task_under_its_own_key(scheduler, kubernetes, filed):
    waiting = names(spares(kubernetes))
    runs = [scheduler.trigger("in_pod") for _ in range(2)]
    pods = list(map(kubernetes.pod_of, runs))
    assert names(pods) == waiting
    assert [filed[pod["spec"]["containers"][0]["args"][-1]]["ti"]["run_id"] for pod in pods] == runs
    assert (len(filed), len(spares(kubernetes))) == (2, 2)


@pytest.mark.parametrize(
    "own",
    [
        V1Pod(spec=V1PodSpec(containers=[V1Container(name="base", env=[V1EnvVar(name="A", value="b")])])),
        V1Pod(metadata=V1ObjectMeta(labels={"azure.workload.identity/use": "true"})),
        V1Pod(metadata=V1ObjectMeta(annotations={"vault.hashicorp.com/agent-inject": "true"})),
    ],
)
def test_a_task_with_its_own_shape_starts_cold(scheduler, kubernetes, filed, own):
    pod = kubernetes.pod_of(scheduler.trigger("in_pod", config={"pod_override": own}))
    assert (filed, pod["spec"]["containers"][0]["args"][-2]) == ({}, "--json-string")


@pytest.mark.parametrize(
    "addition",
    [
        {"activeDeadlineSeconds": 60},
        {"initContainers": [{"name": "fetch"}]},
        {"env": [{"name": "DAG", "valueFrom": {"fieldRef": {"fieldPath": "metadata.labels['dag_id']"}}}]},
    ],
)
def test_no_pod_starts_early_where_that_would_show(scheduler, kubernetes, filed, monkeypatch, addition):
    monkeypatch.setitem(settings.load()["kubernetes"], "pod", addition)
    scheduler.loop(3, after=pool.LOOK_EVERY + 1)
    scheduler.running_pod()
    scheduler.loop(2, after=pool.PAUSE_AFTER_FAILURE)
    assert (filed, spares(kubernetes)) == ({}, [])


@pytest.mark.parametrize("fault", ["ends", "is deleted", "cannot be patched"])
def test_a_task_whose_warm_pod_fails_it_gets_one_of_its_own(scheduler, kubernetes, filed, fault):
    kubernetes.forbidden = {("PATCH", "pods")} if fault == "cannot be patched" else set()
    run = scheduler.trigger("in_pod")
    if fault == "ends":
        report(kubernetes.pod_of(run), "Failed", {"base": ended(1)})
    if fault == "is deleted":
        del kubernetes.pods[kubernetes.pod_of(run)["metadata"]["name"]]
    scheduler.loop(4)
    assert kubernetes.pod_of(run)["spec"]["containers"][0]["args"][-2] == "--json-string"
    assert (scheduler.task(run).state, scheduler.task(run).try_number) == ("queued", 1)


def test_they_give_way_to_a_task_that_lacks_a_place(scheduler, kubernetes, filed, monkeypatch):
    monkeypatch.setitem(settings.load(), "most_pods", 3)
    run = scheduler.trigger("in_pod", config={"pod_override": V1Pod(metadata=V1ObjectMeta(labels={"a": "b"}))})
    scheduler.loop(4)
    assert (spares(kubernetes), kubernetes.pod_of(run)["status"]["phase"]) == ([], "Pending")


def test_they_go_when_no_pod_task_has_come_lately(scheduler, kubernetes, filed):
    scheduler.loop(3, after=pool.LINGER + 1)
    assert (spares(kubernetes), len(kubernetes.pods)) == ([], 1)


def test_they_follow_a_release(scheduler, kubernetes, filed, monkeypatch):
    monkeypatch.setitem(settings.load(), "image", "airflow@sha256:1")
    pod = kubernetes.pod_of(scheduler.trigger("in_pod"))
    assert pod["spec"]["containers"][0]["image"] == "airflow@sha256:1"
    scheduler.set_state(pod["metadata"]["annotations"]["run_id"], "running")
    scheduler.loop(4, after=pool.LOOK_EVERY + 1)
    assert [it["spec"]["containers"][0]["image"] for it in spares(kubernetes)] == ["airflow@sha256:1"] * 2


def test_the_next_scheduler_takes_over_a_task_and_dismisses_the_rest(scheduler, kubernetes, filed):
    scheduler.set_state(run := scheduler.trigger("in_pod"), "running")
    scheduler.start()
    scheduler.loop(3)
    assert (spares(kubernetes), scheduler.task(run).state) == ([], "running")
    report(kubernetes.pod_of(run), "Failed", {"base": ended(137, "OOMKilled")})
    scheduler.loop(2)
    assert (scheduler.task(run).state, "OOMKilled" in scheduler.log(run)) == ("failed", True)


def test_they_go_with_their_scheduler_and_a_task_stays(scheduler, kubernetes, filed):
    scheduler.pods.end()
    scheduler.pods._api.round()
    assert (spares(kubernetes), len(kubernetes.pods)) == ([], 1)
