"""A pod that waits says why and holds up no other. Unless it only waits its turn, it fails in time."""

import pytest
from airflow.models import TaskInstance
from airflow_hybrid.contract import settings
from kubernetes.client import V1Container, V1Pod, V1PodSpec, V1ResourceRequirements

from tests.support.mock_kubernetes import RUNNING, report
from tests.support.scheduler import PENDING_TIMEOUT

QUOTA = 'pods "it" is forbidden: exceeded quota: tasks, requested: {0}={1}, used: {0}={2}, limited: {0}={3}'
FULL = (403, QUOTA.format("pods", 1, 1, 1))
NEVER = {
    "exceeded quota": (403, QUOTA.format("requests.cpu", 64, "250m", 8)),
    "failed calling webhook": (500, 'Internal error occurred: failed calling webhook "policy.example.com"'),
}
CREATING = {"base": {"waiting": {"reason": "ContainerCreating"}}}


def unschedulable(pod, message, claim=None):
    condition = {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": message}
    pod["status"]["conditions"] = [condition]
    if claim:
        pod["spec"]["volumes"].append({"name": "data", "persistentVolumeClaim": {"claimName": claim}})


def states(scheduler, run):
    return {task.state for task in scheduler.rows(TaskInstance, run_id=run)}


@pytest.mark.parametrize("said", NEVER)
def test_sixteen_pods_that_are_never_admitted_block_no_other_and_fail_in_time(scheduler, kubernetes, said):
    kubernetes.admit = lambda pod: pod["metadata"]["labels"]["dag_id"] == "sixteen_pods" and NEVER[said]
    never = scheduler.trigger("sixteen_pods")
    scheduler.running_pod()
    scheduler.loop(after=11)
    assert scheduler.log(never).count(said) == 16
    assert states(scheduler, never) == {"queued"}
    scheduler.loop(after=PENDING_TIMEOUT)
    assert states(scheduler, never) == {"failed"}
    assert scheduler.log(never).count(f"did not start within {PENDING_TIMEOUT} s") == 16


def test_a_request_that_gets_no_answer_blocks_no_other(scheduler, kubernetes):
    kubernetes.admit = lambda _: (0, "")
    first = scheduler.trigger("in_pod")
    kubernetes.admit = lambda pod: pod["metadata"]["labels"]["run_id"] == first and (0, "")
    assert kubernetes.pod_of(scheduler.trigger("in_pod"))


def test_a_quota_for_one_kind_of_pod_blocks_no_other(scheduler, kubernetes):
    kubernetes.admit = lambda pod: "resources" in pod["spec"]["containers"][0] and FULL
    large = V1Container(name="base", resources=V1ResourceRequirements(requests={"cpu": "4"}))
    scheduler.trigger("in_pod", config={"pod_override": V1Pod(spec=V1PodSpec(containers=[large]))})
    assert kubernetes.pod_of(scheduler.trigger("in_pod"))


def test_pods_behind_a_full_quota_say_so_once_and_wait_their_turn_in_order(scheduler, kubernetes):
    kubernetes.admit = lambda _: kubernetes.pods and FULL
    scheduler.running_pod()
    first, second = scheduler.trigger("in_pod"), scheduler.trigger("in_pod")
    assert scheduler.log(first) == ""
    scheduler.loop(after=11)
    scheduler.loop(2, after=PENDING_TIMEOUT)
    assert [scheduler.log(run).count("exceeded quota") for run in (first, second)] == [1, 1]
    kubernetes.pods.clear()
    scheduler.loop()
    assert kubernetes.only_pod() == kubernetes.pod_of(first)
    assert scheduler.task(second).state == "queued"


def test_a_quota_that_no_task_will_free_fails_the_task_in_time(scheduler, kubernetes):
    kubernetes.admit = lambda _: FULL
    run = scheduler.trigger("in_pod")
    scheduler.loop(after=PENDING_TIMEOUT + 1)
    assert scheduler.task(run).state == "failed"


@pytest.mark.parametrize(
    ("message", "claim", "state"),
    [
        ('0/1 nodes are available: persistentvolumeclaim "models" not found.', "models", "failed"),
        ("0/1 nodes are available: 1 Insufficient cpu.", "models", "queued"),
        ("0/1 nodes are available: 1 node(s) didn't match pod anti-affinity rules.", None, "queued"),
    ],
)
def test_beside_a_running_pod_only_one_that_lacks_room_waits_on(scheduler, kubernetes, message, claim, state):
    scheduler.running_pod()
    run = scheduler.trigger("in_pod")
    unschedulable(kubernetes.pod_of(run), message, claim)
    scheduler.loop(after=11)
    assert message in scheduler.log(run)
    scheduler.loop(after=PENDING_TIMEOUT + 1)
    assert scheduler.task(run).state == state


@pytest.mark.parametrize("allowed", [True, False])
def test_the_log_has_a_waiting_pods_events_where_they_may_be_read(scheduler, kubernetes, allowed):
    kubernetes.forbidden = set() if allowed else {("GET", "events")}
    run = scheduler.trigger("in_pod")
    report(pod := kubernetes.only_pod(), "Pending", CREATING)
    kubernetes.warn(pod, "FailedMount", 'secret "keytab" not found')
    for _ in range(2):
        scheduler.loop(after=5.5)
    assert "ContainerCreating" in scheduler.log(run)
    assert ('secret "keytab" not found' in scheduler.log(run)) == allowed
    scheduler.loop(3, after=PENDING_TIMEOUT)
    assert (scheduler.task(run).state, kubernetes.pods) == ("failed", {})


def test_the_time_that_kubernetes_is_away_is_explained_and_not_counted(scheduler, kubernetes):
    born = scheduler.trigger("in_pod")
    kubernetes.forbidden, kubernetes.admit = {("GET", "pods")}, lambda _: (503, "unavailable")
    unborn = scheduler.trigger("in_pod")
    scheduler.loop(after=PENDING_TIMEOUT + 1)
    assert "Kubernetes cannot be asked" in scheduler.log(unborn)
    kubernetes.forbidden = set()
    scheduler.loop()
    assert {scheduler.task(run).state for run in (born, unborn)} == {"queued"}


def test_a_task_runs_on_while_its_sidecar_cannot_start(scheduler):
    run, pod = scheduler.running_pod()
    report(pod, "Pending", {"base": RUNNING, "proxy": {"waiting": {"reason": "ImagePullBackOff"}}})
    scheduler.loop()
    scheduler.loop(after=PENDING_TIMEOUT + 1)
    assert scheduler.task(run).state == "running"


def test_tasks_leave_the_quotas_last_place_to_the_proof(scheduler, kubernetes, monkeypatch):
    monkeypatch.setitem(settings.load(), "most_pods", 1)
    monkeypatch.setattr("airflow_hybrid.pods.api_thread.PROOF", "in_pod")
    _, proof = scheduler.running_pod()
    many = scheduler.trigger("sixteen_pods")
    scheduler.loop(2, after=PENDING_TIMEOUT + 1)
    assert (kubernetes.only_pod(), states(scheduler, many)) == (proof, {"queued"})
    assert scheduler.log(many).count("All 1 places for task pods are taken") == 16
    kubernetes.pods.clear()
    scheduler.set_state(proof["metadata"]["labels"]["run_id"], "success")
    scheduler.loop(3)
    assert kubernetes.only_pod() == kubernetes.pod_of(many)
    assert kubernetes.pod_of(scheduler.trigger("in_pod"))
