"""A pod of the chart is deleted or frozen, or the node restarts, under tasks with no retries."""

from contextlib import contextmanager, suppress

import pytest
from kubernetes.client import ApiException
from urllib3.exceptions import HTTPError

from tests.support import hosts
from tests.support.waiting import eventually
from tests.support.work import Work, store

pytestmark = pytest.mark.long
CONTROL = ["api-server", "scheduler", "dag-processor", "triggerer"]
EVERY = [*CONTROL, "worker-default", "database", "broker", "logs"]


@pytest.fixture(scope="module")
def roomy(release):
    """With the four slots that the work needs."""
    with release.changing():
        release.values |= {"workers": {"sets": {"default": {"replicas": 2, "concurrency": 2}}}}
        release.with_values("upgrade", "--wait").succeeds()
        eventually(lambda: not release.pods(leaving=True), "the old pods to leave")
        yield release


@pytest.fixture
def work(roomy, airflow, markers, cluster, request):
    roomy.rolls_out()
    it = Work(airflow, markers, cluster, f"chart {request.node.name}")
    yield it
    it.let_go()


def containers(release, component):
    statuses = (it for pod in release.pods(component).values() for it in pod.status.container_statuses)
    found = {it.container_id.removeprefix("containerd://") for it in statuses if it.state.running}
    assert found
    return found


@contextmanager
def frozen(ids):
    def send(signal):
        return [hosts.host("k8s1").run(f"ctr --namespace=k8s.io tasks kill --all --signal={signal} {it}") for it in ids]

    try:
        assert {it.rc for it in send("SIGSTOP")} == {0}
        yield
    finally:
        # Those that were replaced meanwhile are gone.
        send("SIGCONT")


@pytest.mark.parametrize("component", EVERY)
def test_a_deleted_pod(roomy, work, component):
    work.begin()
    deleted = roomy.pods(component)
    roomy.kubectl("delete", "pod", "--wait=false", *deleted).succeeds()
    work.outage(0)
    ids = {pod.metadata.uid for pod in deleted.values()}
    eventually(lambda: {pod.metadata.uid for pod in roomy.pods(component).values()} - ids, "a new pod")
    work.recovers()
    work.all_ran_once()
    eventually(lambda: not roomy.pods(leaving=True), "the deleted pods to leave")


@pytest.mark.parametrize("component", EVERY)
def test_a_pod_that_is_frozen_for_a_time(roomy, work, component):
    work.begin()
    with frozen(containers(roomy, component)):
        work.outage(45)
    work.recovers()
    work.all_ran_once()


def test_control_pods_that_stay_frozen_are_replaced(roomy, work):
    def restarts():
        return [pod.status.container_statuses[0].restart_count for it in CONTROL for pod in roomy.pods(it).values()]

    work.begin()
    before = restarts()
    with frozen({it for component in CONTROL for it in containers(roomy, component)}):
        work.outage(0)
        eventually(lambda: all(map(int.__gt__, restarts(), before)), "each of them to be replaced", 10 * 60)
        work.recovers()
    work.all_ran_once()


def test_a_restart_of_the_node_ends_only_its_running_tasks(roomy, work, airflow, markers):
    def is_back():
        with suppress(HTTPError, ApiException):
            return bool(roomy.pods()) and airflow.answers()

    store(airflow)
    earlier = airflow.run("hybrid_routing")
    markers.wait(lost := airflow.trigger("held"), 2)
    for task in lost.tasks():
        eventually(lambda task=task: "before the hold" in task.printed_lines(), "the log so far")
    hosts.machine("k8s1").kill()
    hosts.machine("k8s1").start()
    try:
        eventually(is_back, "the node", 5 * 60)
        work.recovers()
        eventually(lambda: "running" not in {task.state for task in lost.tasks()}, "the lost tasks to end", 60)
    finally:
        markers.let_go(lost)
    assert ({task.state for task in lost.tasks()}, len(markers.of(lost))) == ({"failed"}, 2)
    assert all("before the hold" in task.printed_lines() for task in lost.tasks())
    earlier.task("on_pod").logs("Running on")
    work.all_ran_once()
