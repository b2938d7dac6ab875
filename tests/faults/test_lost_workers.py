"""A task that has ended with its worker does not wait for the limit of an outage."""

import pytest

from tests.support import hosts
from tests.support.waiting import eventually


@pytest.fixture
def held(team, airflow, markers):
    """Two runs for each worker, each with a task that runs there."""
    runs = [airflow.trigger("held_on_worker") for _ in range(4)]
    places = {"worker1": [], "worker2": []}
    for run in runs:
        places[markers.wait(run, 1)[0]["host"]].append(run)
    yield places
    for run in runs:
        markers.let_go(run)


def clear(run):
    body = {"dry_run": False, "only_failed": False, "dag_run_id": run.id}
    run.airflow.call("POST", f"/dags/{run.dag}/clearTaskInstances", body)


def test_the_tasks_of_a_restarted_host_fail_or_run_again_at_once(held, markers):
    lost, cleared = held["worker2"]
    hosts.machine("worker2").kill()
    try:
        clear(cleared)
    finally:
        hosts.machine("worker2").start()
    listed = "docker ps --quiet --filter=name=airflow-worker"
    eventually(lambda: hosts.host("worker2").run(listed).stdout, "the worker to start")
    eventually(lambda: lost.task("hold").state == "failed" and cleared.task("hold").state != "restarting", "both", 15)
    lost.task("hold").logs("Its worker was restarted")
    markers.let_go(cleared)
    assert (cleared.succeeds().task("hold").tries, len(markers.of(cleared)), len(markers.of(lost))) == (2, 2, 1)
    for run in held["worker1"]:
        markers.each_ran_once(run)


def test_a_task_whose_supervisor_is_killed_is_ended_and_fails_alone(held, markers):
    killed, neighbour = held["worker1"]
    worker, task = hosts.host("worker1"), f"airflow worker -- {killed.task('hold').uuid}"
    worker.check_output("kill -KILL $(ps -o ppid= $(pgrep --full %s))", f"^{task}")
    assert killed.ends(15).task("hold").logs("Its supervisor was killed").state == "failed"
    assert not worker.run("pgrep --full %s", f"^{task}").stdout
    markers.each_ran_once(neighbour)
    spooled = "find /var/lib/airflow-hybrid/spool-worker -type f"
    eventually(lambda: killed.id not in worker.check_output(spooled), "its log to leave the host", 15)


@pytest.mark.long
@pytest.mark.parametrize("way", ["absent", "deleted"])
def test_the_tasks_of_a_host_that_is_declared_gone_fail(team, held, markers, way):
    hosts.machine("worker2").kill()
    try:
        team.worker("worker2", airflow_worker_state="absent")
        if way == "deleted":
            team.delete_worker("worker2")
        team.deploy().succeeds()
        eventually(lambda: {run.task("hold").state for run in held["worker2"]} == {"failed"}, "them to fail", 5)
    finally:
        hosts.machine("worker2").start()
    for run in held["worker1"]:
        markers.each_ran_once(run)


@pytest.mark.long
def test_the_tasks_of_a_removed_host_that_lives_go_on(team, held, markers):
    team.delete_worker("worker2")
    team.deploy().succeeds()
    for run in (*held["worker1"], *held["worker2"]):
        markers.each_ran_once(run)
