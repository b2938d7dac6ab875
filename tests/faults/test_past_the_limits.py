"""With short limits, what happens beyond them."""

import time

import pytest

from tests.faults.test_outages import killed
from tests.support.waiting import eventually
from tests.support.work import store

pytestmark = pytest.mark.long


@pytest.fixture
def impatient(draft):
    draft.set(airflow_longest_outage=30, airflow_pod_pending_timeout=30)
    draft.converge()


def test_a_stored_variable_is_never_taken_for_missing(impatient, airflow, markers):
    store(airflow)
    run = airflow.trigger("asks")
    markers.wait(run, 1)
    with killed("control1", "airflow@api-server"):
        markers.let_go(run)
        eventually(lambda: len(markers.of(run)) == 2, "the task to give up on the Variable", 240)
    eventually(airflow.answers, "the API")
    assert run.ends().state() == "failed"
    run.task("ask_with_default").logs("could not be read")
    assert "It got the default" not in run.task("ask_with_default").printed_lines()


def test_a_pod_that_cannot_start_fails_in_time_and_says_why(impatient, airflow, cluster):
    began = time.monotonic()
    run = airflow.trigger("never_starts").ends(120)
    assert time.monotonic() - began > 30
    assert {task.state for task in run.tasks()} == {"failed"}
    run.task("wrong_image").logs("did not start within 30 s", "airflow:missing")
    run.task("too_large").logs("did not start within 30 s", "Insufficient cpu")
    run.task("invalid").logs("Kubernetes refused the pod", "must be less than or equal to cpu limit")
    run.task("elsewhere").logs("Task pods run in the namespace airflow-tasks")
    eventually(lambda: not cluster.pods(), "every pod to be gone")
