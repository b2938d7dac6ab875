"""A worker that missed a release takes no task."""

import re
import uuid

from tests.support import hosts
from tests.support.waiting import eventually


def only_worker1_works(markers, fill, version):
    wide, _ = fill(2)
    markers.each_ran_once(wide)
    assert {(marker["host"], marker["version"]) for marker in markers.of(wide)} == {("worker1", version)}


def test_a_worker_that_was_off_takes_nothing_until_it_is_converged(team, markers, fill):
    hosts.machine("worker2").stop(timeout=120)
    try:
        version = team.change_runtime()
        team.deploy().fails("worker2 could not be reached", "worker1: ran a task on worker1")
        team.status().fails("worker2: worker is unreachable")
        team.worker("worker2", airflow_worker_state="drained")
        team.deploy().succeeds()
        team.worker("worker2", airflow_worker_state=None)
    finally:
        hosts.machine("worker2").start()
    journal = "journalctl --boot --identifier=airflow-worker --since=-2min"
    eventually(lambda: "this worker is now retiring" in hosts.host("worker2").run(journal).stdout, "worker2 to boot")

    only_worker1_works(markers, fill, version)
    assert re.search(r"worker2 +worker \w+ +skewed", team.status().fails("is skewed").output)

    team.deploy().succeeds()
    wide, at_once = fill(4)
    assert {(marker["host"], marker["version"]) for marker in at_once} == {("worker1", version), ("worker2", version)}
    markers.each_ran_once(wide)
    team.status().succeeds()


def test_a_worker_left_out_by_limit_takes_nothing(team, markers, fill):
    version = team.change_runtime()
    # Without the control host there is no new release, so nobody can miss one.
    outcome = team.deploy("--limit", "worker1").succeeds()
    assert "control1 is left out by --limit" in outcome.text
    assert outcome.changed == set()

    assert "worker2 misses this release" in team.deploy("--limit", "!worker2").succeeds().text
    only_worker1_works(markers, fill, version)
    team.status().fails("worker2", "is skewed")


def test_a_worker_that_the_broker_refuses_still_leaves_after_its_tasks(team, airflow, markers):
    run = airflow.trigger("held")
    markers.wait(run, 2)
    team.set(airflow_broker_password=uuid.uuid4().hex)
    team.deploy().succeeds()
    markers.each_ran_once(run)
    eventually(lambda: all(len(on) == 2 for on in hosts.running("worker1", "worker2").values()), "old workers to leave")


def test_a_run_restarts_what_is_down_and_its_proof_names_a_broken_worker(team):
    spool = "/var/lib/airflow-hybrid/spool-worker"
    hosts.host("control1").check_output("systemctl stop airflow@scheduler")
    hosts.host("broker1").check_output("systemctl stop redis-server")
    team.status().fails("control1: scheduler is down", "broker1: redis-server is down")

    hosts.host("worker2").check_output(f"chmod 0500 {spool}; rm -rf {spool}/*")
    try:
        outcome = team.deploy(airflow_proof_timeout=60).fails("worker2: the proof task failed", "/var/spool/airflow")
    finally:
        hosts.host("worker2").check_output(f"chmod 0700 {spool}")
    assert "worker1: the proof" not in outcome.text
    team.status().succeeds()


def test_a_worker_that_missed_only_dags_runs_the_new_ones(team, markers, fill):
    hosts.machine("worker2").stop(timeout=120)
    try:
        version = team.change_code()
        team.release_dags().succeeds()
    finally:
        hosts.machine("worker2").start()
    wide, at_once = fill(4)
    assert {(marker["host"], marker["version"]) for marker in at_once} == {("worker1", version), ("worker2", version)}
    markers.each_ran_once(wide)
