"""Upgrades, uninstalls and restores lose no task and no data."""

import time

import pytest

from tests.support import chart
from tests.support.waiting import eventually

SERVICES = ("airflow-database-0", "airflow-broker-0", "airflow-logs-0")


def setup_log(release):
    jobs = release.kubectl("get", "jobs", "--output=name").output.split()
    (job,) = (name for name in jobs if f"/{release.name}-setup-" in name)
    return release.kubectl("logs", job).output


@pytest.fixture
def changing(release):
    with release.changing():
        yield release


@pytest.mark.long
def test_a_new_image_and_a_scale_down_let_running_tasks_finish(changing, airflow, markers, tmp_path):
    release = changing
    new_image = chart.bake(tmp_path, "second")
    services = {name: release.pods()[name].metadata.uid for name in SERVICES}
    old = [airflow.trigger("held") for _ in range(2)]
    busy = {marker["host"] for run in old for marker in markers.wait(run, 2) if marker["task"] == "on_worker"}

    release.values |= new_image | {"workers": {"sets": {"default": {"replicas": 1, "concurrency": 1}}}}
    release.with_values("upgrade", "--wait").succeeds()
    assert set(release.pods("worker-default", leaving=True)) == busy
    assert len(release.pods("worker-default")) == 1
    assert {name: release.pods()[name].metadata.uid for name in SERVICES} == services
    assert "Preparing" not in setup_log(release)

    eventually(lambda: not release.pods("scheduler", leaving=True), "the old scheduler to stop")
    new = airflow.trigger("held")
    assert {marker["version"] for marker in markers.wait(new, 2)} == {"second"}
    for run in (new, *old):
        markers.each_ran_once(run)
        run.task("on_worker").logs("after the hold")
    eventually(lambda: not release.pods("worker-default", leaving=True), "the old workers to leave")


@pytest.fixture
def stored(airflow):
    """Stores things. The function that it returns asserts that a task and the API still find them."""
    airflow.put("variables", {"key": "greeting", "value": "kept"})
    airflow.put("connections", {"connection_id": "warehouse", "conn_type": "generic", "password": "still/here"})
    earlier = airflow.run("hybrid_routing")

    def check():
        seen = airflow.run("both_sides").task("in_pod").result()
        assert (seen["variable"], seen["connection"]) == ("kept", "still/here")
        assert f"Running on {earlier.task('on_pod').hostname}" in earlier.task("on_pod").printed_lines()

    return check


def uninstall(release):
    release.helm("uninstall", "airflow", "--wait").succeeds()
    eventually(lambda: not release.pods() and not release.pods(leaving=True), "every pod to stop")


@pytest.mark.long
def test_a_reinstall_finds_history_logs_and_connections(release, stored):
    uninstall(release)
    release.with_values("install", "--wait").succeeds()
    stored()


@pytest.mark.long
def test_a_database_without_its_fernet_key_stops_everything_until_the_key_is_back(release, stored):
    key = release.keys()["fernet"]
    uninstall(release)
    release.kubectl("patch", "secret", "airflow-keys", '--patch={"data": {"fernet": null}}').succeeds()
    release.with_values("install", "--wait", "--timeout=90s").fails()
    eventually(lambda: "a Fernet key that is missing" in setup_log(release), "the setup Job to say why")
    for component in ("api-server", "scheduler", "dag-processor", "triggerer"):
        assert "a Fernet key that is missing" in release.kubectl("logs", min(release.pods(component))).output

    release.values["secrets"] |= release.give_secret("old-key", fernet=key)
    release.with_values("upgrade", "--wait").succeeds()
    stored()


@pytest.mark.long
def test_a_dump_brings_the_database_back(release, airflow, stored):
    def services(*command):
        return release.inside("airflow-database-0", "python3", "-m", "services", *command, container="nightly")

    name = services("dump").strip()
    airflow.call("DELETE", "/connections/warehouse")
    assert (
        release.inside("airflow-database-0", "cat", f"/data/{name[:-5]}.fernet", container="nightly")
        == release.keys()["fernet"]
    )
    services("restore", name)
    airflows = "--selector=app.kubernetes.io/instance=airflow"
    release.kubectl("rollout", "restart", "deployment", airflows).succeeds()
    release.rolls_out()
    eventually(airflow.answers, "the API")
    assert airflow.call("GET", "/dags?paused=false")["dags"] == []
    services("resume")
    stored()


@pytest.mark.long
def test_only_a_named_version_migrates_and_no_running_task_is_lost(another, image, markers, tmp_path):
    older, newer = (chart.bake(tmp_path / it, airflow_version=it) for it in ("3.3.2", "3.4.1"))
    release = another("older", **older, triggerer={"replicas": 0})
    release.with_values("install", "--wait").succeeds()
    with release.forwarded() as airflow:
        run = airflow.run("in_sequence")

        release.values |= image
        release.with_values("upgrade").succeeds()
        eventually(lambda: "got 3.4.1 by default, so nothing was migrated" in setup_log(release), "the Job to refuse")
        (waiting,) = eventually(lambda: unready(release, "worker-default"), "the new worker")
        eventually(lambda: "The API server has Airflow 3.3.2" in release.kubectl("logs", waiting).output, "it to wait")
        markers.wait(held := airflow.trigger("held"), 2)

        release.values |= newer
        release.with_values("upgrade").succeeds()
        eventually(lambda: "Holding new tasks" in setup_log(release), "the hold")
        eventually(lambda: airflow.call("GET", "/pools/default_pool")["slots"] == 0, "the pool to be held")
        later = airflow.trigger("hybrid_routing")
        assert airflow.call("GET", "/version")["version"] == "3.3.2"
        markers.let_go(held)
    eventually(lambda: "Preparing: pool_slots" in setup_log(release), "the migration and the rollout", 600)
    assert "Preparing: schema" in setup_log(release)
    notes = "pg_restore --data-only --table=airflow_hybrid --file=- /data/*.dump"
    assert "airflow 3.3.2" in release.inside("older-database-0", "sh", "-c", notes, container="nightly")
    with release.forwarded() as airflow:
        run.airflow = held.airflow = later.airflow = airflow
        assert airflow.call("GET", "/version")["version"] == "3.4.1"
        assert run.task("t3").state == "success"
        markers.each_ran_once(held)
        assert {task.tries for task in later.succeeds().tasks()} <= {0, 1}

    release.values |= older
    release.with_values("upgrade").succeeds()
    eventually(lambda: "cannot go back on a migrated database" in setup_log(release), "the setup Job to refuse")


def unready(release, component):
    return [name for name, pod in release.pods(component).items() if not pod.status.container_statuses[0].ready]


@pytest.mark.long
def test_a_replaced_scheduler_finishes_its_local_tasks(another, markers):
    release = another("local", workers={"enabled": False}, triggerer={"replicas": 0})
    release.with_values("install", "--wait").succeeds()
    with release.forwarded() as airflow:
        markers.wait(held := airflow.trigger("held"), 2)
        (old,) = release.pods("scheduler")
        release.values["scheduler"] = {"localSlots": 5}
        release.with_values("upgrade", "--wait").succeeds()
        # Past the time after which the next scheduler takes a silent one's tasks, and Kubernetes' former minute.
        time.sleep(70)
        assert airflow.run("in_sequence").task("t1").hostname != old
        assert list(release.pods("scheduler", leaving=True)) == [old]
        markers.each_ran_once(held)
    eventually(lambda: not release.pods("scheduler", leaving=True), "the old scheduler to leave")


@pytest.mark.long
def test_a_retention_takes_an_ended_runs_logs_and_leaves_a_running_ones(changing, airflow, markers):
    def has_logs(run):
        return run.id in changing.inside("airflow-logs-0", "find", "/data/logs", "-maxdepth", "2")

    ended, running = airflow.run("hybrid_routing"), airflow.trigger("held")
    markers.wait(running, 2)
    running.task("on_worker").logs("before the hold")
    then = "now() - interval '40 days'"
    for run, column in ((ended, "end_date"), (running, "start_date")):
        update = f"UPDATE dag_run SET {column} = {then} WHERE run_id = '{run.id}'"
        changing.inside("airflow-database-0", "psql", "airflow", "-c", update, container="nightly")
    changing.inside("airflow-logs-0", "find", "/data/logs", "-exec", "touch", "--date=40 days ago", "{}", "+")
    changing.values["retentionDays"] = 30
    changing.with_values("upgrade", "--wait").succeeds()
    eventually(lambda: not has_logs(ended), "the ended run's logs to go", 180)
    markers.each_ran_once(running)
    running.task("on_worker").logs("before the hold", "after the hold")
