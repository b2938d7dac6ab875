"""What is not a task runs or fails with a reason, and the scheduler goes on."""

import json
from unittest.mock import Mock

import pytest
from airflow import __version__
from airflow.executors.workloads import ExecuteCallback
from airflow.models.callback import ExecutorCallback
from airflow.utils.session import create_session
from airflow_hybrid.celery import ends

from tests.support.mock_kubernetes import RUNNING, ended, report

OLD = __version__.startswith("3.2.")


def miss(scheduler, place):
    run = scheduler.trigger(f"deadline_{place}")
    scheduler.loop()
    return run


def outcome(scheduler):
    (callback,) = scheduler.rows(ExecutorCallback)
    return callback.state, callback.output or ""


def test_a_callback_that_cannot_be_sent_to_a_worker_fails_and_says_why(scheduler, monkeypatch):
    monkeypatch.setattr(ExecuteCallback, "model_dump_json", Mock(side_effect=ValueError("Unable to serialize")))
    miss(scheduler, "on_worker")
    state, said = outcome(scheduler)
    assert (state, "Unable to serialize" in said) == ("failed", True)
    assert scheduler.workers.slots_occupied == 1


@pytest.mark.parametrize(("error", "state"), [("", "success"), ("It raised.", "failed")])
def test_a_callback_on_a_worker_ends_by_its_report(scheduler, error, state):
    miss(scheduler, "on_worker")
    (sent,) = scheduler.take_messages()
    ends.take(ends.End(id="0" * 32, hostname="worker1", callback=sent["callback"]["id"], error=error, lost=False))
    scheduler.loop()
    assert (outcome(scheduler), scheduler.workers.slots_occupied) == ((state, error), 1)


if OLD:

    def test_a_callback_in_a_pod_fails_and_names_the_airflow_that_it_needs(scheduler, kubernetes):
        miss(scheduler, "in_pod")
        state, said = outcome(scheduler)
        assert (state, "Airflow 3.3" in said, kubernetes.pods) == ("failed", True, {})

else:

    @pytest.mark.parametrize("restart", [False, True])
    @pytest.mark.parametrize(("code", "phase", "state"), [(0, "Succeeded", "success"), (1, "Failed", "failed")])
    def test_a_callback_runs_in_a_pod(scheduler, kubernetes, code, phase, state, restart):
        miss(scheduler, "in_pod")
        pod = kubernetes.only_pod()
        workload = pod["spec"]["containers"][0]["args"][-1]
        assert ("$" in workload, json.loads(workload)["callback"]["data"]["kwargs"]["text"]) == (False, "$(HOME) $$")
        report(pod, "Running", {"base": RUNNING})
        scheduler.loop()
        if restart:
            scheduler.start()
        report(pod, phase, {"base": ended(code, message="its last words")})
        scheduler.loop(4)
        found, said = outcome(scheduler)
        assert (found, "its last words" in said) == (state, bool(code))
        assert (kubernetes.pods, scheduler.pods.slots_occupied) == ({}, 0)

    def test_a_callback_whose_pod_was_rejected_gets_another(scheduler, kubernetes):
        miss(scheduler, "in_pod")
        report(kubernetes.only_pod(), "Failed", reason="OutOfcpu")
        scheduler.loop(4)
        assert (outcome(scheduler)[0], kubernetes.only_pod()["status"]["phase"]) == ("queued", "Pending")

    def test_a_callback_that_has_begun_is_not_run_twice(scheduler, kubernetes):
        miss(scheduler, "in_pod")
        report(kubernetes.only_pod(), "Running", {"base": RUNNING})
        scheduler.loop()
        kubernetes.pods.clear()
        scheduler.loop(3)
        assert (outcome(scheduler)[0], kubernetes.pods) == ("failed", {})

    @pytest.mark.parametrize("executor", ["CeleryExecutor", "KubernetesExecutor"])
    def test_a_connection_test_fails_and_says_why(scheduler, executor):
        from airflow.models.connection_test import ConnectionTestRequest

        with create_session() as session:
            session.add(ConnectionTestRequest(connection_id=executor, conn_type="http", executor=executor))
        scheduler.loop()
        (test,) = scheduler.rows(ConnectionTestRequest, connection_id=executor)
        assert (test.state, "does not support connection testing" in test.result_message) == ("failed", True)
