"""Releases with work in flight."""

import re
from concurrent.futures import ThreadPoolExecutor

import requests

from tests.support import hosts
from tests.support.theirs import ADDRESS, BUCKET_SECRET
from tests.support.waiting import eventually

CHAIN = """
from airflow.sdk import DAG, chain, task
from helpers import marker
with DAG("chain", schedule=None, is_paused_upon_creation=False):
    rest = [task(lambda ti: marker.mark(ti), task_id=name)() for name in {}]
    chain(task(lambda ti: marker.hold(ti), task_id="first")(), *rest)
"""
BREAKS_EVERY_TASK = """
import os
from airflow.listeners import hookimpl
from airflow.plugins_manager import AirflowPlugin

class Listener:
    @hookimpl
    def on_task_instance_running(self, previous_state, task_instance):
        print("the plugin gives up", flush=True)
        os._exit(1)

class Plugin(AirflowPlugin):
    name = "broken"
    listeners = [Listener()]
"""


def versions_everywhere(airflow, markers, fill):
    wide, at_once = fill(4)
    assert {marker["host"] for marker in at_once} == {"worker1", "worker2"}
    markers.each_ran_once(wide)
    markers.each_ran_once(held := airflow.trigger("held"))
    return {marker["version"] for marker in at_once + markers.of(held)}


def layers(image):
    return (
        hosts.host("worker1").check_output("docker image inspect -f '{{join .RootFS.Layers \" \"}}' %s", image).split()
    )


def test_two_releases_pass_a_five_minute_task(team, airflow, markers, fill):
    long = airflow.trigger("held", at_least=300)
    markers.wait(long, 2)
    first = hosts.kept("record")["current"]["image"]
    for _ in range(2):
        version = team.change_runtime()
        team.deploy().succeeds()
        assert {task.state for task in long.tasks()} == {"running"}
        assert versions_everywhere(airflow, markers, fill) == {version}

    record = hosts.kept("record")
    assert layers(record["current"]["image"])[:-1] == layers(record["previous"]["image"])[:-1]
    busy = hosts.host(long.task("on_worker").hostname)
    assert busy.run("docker image inspect %s", first).succeeded
    assert re.search(r"worker \w+ +draining .* 1/2", team.status().succeeds().output)
    markers.each_ran_once(long)
    eventually(lambda: len(busy.check_output("ls /etc/airflow-hybrid").split()) == 1, "the old generation to leave")


def test_adding_and_removing_a_task_fails_no_run(draft, airflow, markers, cluster):
    (draft.dags / "chain.py").write_text(CHAIN.format(["kept", "dropped"]))
    draft.change_runtime()
    with cluster.recording() as pods:
        draft.deploy().succeeds()
    # The proof must find room beside any work.
    assert {"cpu": "1m", "memory": "16Mi"} in [pod.spec.containers[0].resources.requests for pod in pods.values()]
    for names in (["kept", "dropped", "added"], ["kept", "added"]):
        run, stream = airflow.trigger("chain"), airflow.trigger("stream", count=40)
        markers.wait(run, 1)
        (draft.dags / "chain.py").write_text(CHAIN.format(names))
        draft.deploy().succeeds()
        markers.each_ran_once(run)
        markers.each_ran_once(stream)
        markers.each_ran_once(after := airflow.trigger("chain"))
        assert [marker["task"] for marker in markers.of(after)] == ["first", *names]


def test_old_images_are_pruned_but_for_a_rollback(repository, secrets, ca_file):
    # The tests above have made these releases, unless this one runs alone.
    for _ in range(6 - len(repository.images)):
        repository.change_runtime()
        repository.deploy().succeeds()
    images = repository.images[-6:]

    def in_registry(image):
        url = f"https://{hosts.CONTROL_ADDRESS}:5000/v2/airflow/manifests/{image.partition('@')[2]}"
        return requests.head(
            url, auth=("registry-pull", secrets["passwords"]["registry-pull"]), verify=ca_file, timeout=30
        ).ok

    assert [in_registry(image) for image in images] == [False] + [True] * 5
    for name in ("control1", "worker1"):
        assert [hosts.host(name).run("docker image inspect %s", image).succeeded for image in images] == [False] * 4 + [
            True
        ] * 2
    hosts.host("worker1").check_output("docker rmi %s", images[-2])
    repository.play("playbooks/rollback.yml").succeeds()
    repository.change_runtime()


def test_a_release_waits_for_a_running_task_that_it_removes(team, airflow, markers, untouched):
    run = airflow.trigger("held")
    markers.wait(run, 2)
    check = untouched()
    (team.dags / "held.py").unlink()
    team.deploy(airflow_release_wait=5).fails(
        "This run removes the DAGs: deferred, held", 'Task "in_pod" of the DAG "held"'
    )
    check()

    with ThreadPoolExecutor() as pool:
        release = pool.submit(team.deploy)
        waiting = "docker ps --no-trunc --format '{{.Command}}'"
        eventually(lambda: "admin wait" in hosts.host("control1").check_output(waiting), "the release to wait")
        markers.each_ran_once(run)
        release.result().succeeds()


def test_rollback_returns_and_stays(team, airflow, markers, fill, untouched):
    first, version = hosts.kept("record")["current"], team.version()
    old = airflow.trigger("held")
    markers.wait(old, 2)
    team.change_runtime()
    team.set(airflow_env={"REGRETTED": "1"})
    team.deploy().succeeds()

    # The first generation is still draining, and goes back to work.
    team.play("playbooks/rollback.yml").succeeds()
    assert hosts.kept("record")["current"] == first
    markers.each_ran_once(old)
    assert versions_everywhere(airflow, markers, fill) == {version}
    team.status().succeeds()

    check = untouched()
    team.deploy().fails("was rolled back", "airflow_force")
    check()
    team.deploy("--check", airflow_force=True).succeeds()
    team.change_runtime()


def test_a_failed_proof_puts_the_previous_release_back(team, airflow, markers, fill):
    before = hosts.kept("record")["current"], hosts.kept("roster")
    stream = airflow.trigger("stream", count=60)
    (team.folder / "plugins/broken.py").write_text(BREAKS_EVERY_TASK)
    team.deploy().fails("worker1: the proof task failed", "the plugin gives up", "a pod:", "the previous one is back")

    assert (hosts.kept("record")["current"], hosts.kept("roster")) == before
    markers.each_ran_once(stream)
    assert versions_everywhere(airflow, markers, fill) == {team.version()}
    team.status().succeeds()


def test_a_release_waits_for_tasks_on_the_local_executor(draft, airflow, markers, untouched):
    for name in ("worker1", "worker2"):
        draft.worker(name, airflow_worker_state="absent")
    assert "control1: ran a task on control1" in draft.deploy().succeeds().text
    run = airflow.trigger("held")
    assert "control1" in {marker["host"] for marker in markers.wait(run, 2)}

    check = untouched()
    draft.change_runtime()
    outcome = draft.deploy(airflow_release_wait=5).fails('Task "on_worker" of the DAG "held"')
    assert "in_pod" not in outcome.text
    check()
    markers.each_ran_once(run)
    draft.deploy().succeeds()


def test_a_failed_release_puts_the_log_store_back(team, airflow, theirs):
    theirs.bucket()
    (team.folder / "ca.crt").write_text(theirs.ca)
    team.set(airflow_services_ca_file="../ca.crt", airflow_log_bucket=f"https://{ADDRESS}:8333/airflow/logs")
    for login in ("writer", "reader"):
        team.set(**{f"airflow_log_{login}_key_id": login, f"airflow_log_{login}_secret": BUCKET_SECRET})
    team.deploy(airflow_proof_timeout=0).fails("The release failed, and the previous one is back")
    run = airflow.run("hybrid_routing")
    for task in run.tasks():
        task.logs("Running on")
    assert (
        len(hosts.host("control1").file(f"/var/lib/airflow-hybrid/logs/dag_id={run.dag}/run_id={run.id}").listdir())
        == 2
    )
