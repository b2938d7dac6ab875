"""What could give a wrong result in silence, or a green status for an ill cluster."""

import json
from concurrent.futures import ThreadPoolExecutor

import yaml

from lab.machine import CHECKOUT
from tests.releases.test_release import BREAKS_EVERY_TASK
from tests.support import data, hosts
from tests.support.airflow import Airflow
from tests.support.waiting import eventually
from tests.support.work import store

AWAY = """
from airflow.secrets import BaseSecretsBackend

class Backend(BaseSecretsBackend):
    def get_variable(self, key, team_name=None):
        if key == "absent":
            raise ConnectionError("the vault is away")

    def get_conn_value(self, conn_id, team_name=None):
        return None
"""


def plugin(team, name, text):
    (team.folder / f"plugins/{name}.py").write_text(text)


def test_what_was_typed_arrives_and_a_proxy_or_an_absent_vault_misleads_nothing(draft, admin):
    plugin(draft, "away", AWAY)
    draft.set(
        airflow_config={"team": {"literal": "$HOME ${PATH}"}, "workers": {"secrets_backend": "away.Backend"}},
        airflow_env={"HTTPS_PROXY": "http://127.0.0.1:9"},
        airflow_git_dags=None,
        airflow_users=None,
    )
    with (draft.folder / "inventory/group_vars/all.yml").open("a") as file:
        file.write("airflow_users:\n  typist: {roles: [Admin], password: 012345670123}\n")
    draft.deploy().succeeds()
    assert Airflow(admin.url, "012345670123", admin.ca_file, "typist").answers()
    run = admin.trigger("settings").ends(90)
    for queue in ("default", "kubernetes"):
        assert run.task(f"option_{queue}").result() == "$HOME ${PATH}"
        assert run.task(f"variable_{queue}").logs("The secrets backend could not be read").state == "failed"


def test_no_pod_task_runs_on_a_release_that_fails_its_proof(team, airflow, markers):
    store(airflow)
    plugin(team, "broken", BREAKS_EVERY_TASK)
    with ThreadPoolExecutor() as pool:
        release = pool.submit(team.deploy)
        listed = "SELECT count(*) FROM dag_run WHERE dag_id = 'airflow_hybrid_proof'"
        proofs = data.sql(listed)
        eventually(lambda: data.sql(listed) != proofs, "the proof to begin", 400)
        run = airflow.trigger("eight_pods")
        release.result().fails("the proof task failed", "the previous one is back")
    markers.each_ran_once(run)


def test_every_turn_of_a_rescheduled_task_is_in_its_log(airflow):
    airflow.put("variables", {"key": "turn", "value": "0"})
    lines = airflow.run("many_turns").task("turns").logs("turn 15 ").printed_lines()
    assert [int(line.split()[1]) for line in lines if line.startswith("turn ")] == list(range(1, 16))


def test_retention_spares_an_old_run_that_still_runs_or_waits(airflow, markers):
    ended, held = airflow.run("many_turns"), airflow.trigger("held")
    markers.wait(held, 2)
    waiting = airflow.trigger("deferred")
    eventually(lambda: waiting.task("wait").state == "deferred", "the task to defer")
    runs = ", ".join(f"'{run.id}'" for run in (ended, held, waiting))
    older = ", ".join(f"{it} = {it} - interval '15 days'" for it in ("start_date", "end_date", "updated_at"))
    data.sql(
        f"UPDATE dag_run SET {older}, run_after = run_after - interval '15 days' WHERE run_id IN ({runs});"
        f"UPDATE task_instance SET {older} WHERE run_id IN ({runs});"
        "UPDATE trigger SET created_date = created_date - interval '15 days'"
    )
    retention = "docker exec airflow-scheduler airflow-hybrid python -m airflow_hybrid.db.retention 14"
    assert "deleted 1 rows of dag_run" in hosts.host("control1").check_output(retention)
    markers.each_ran_once(held)
    waiting.succeeds()


def test_the_status_fails_for_silent_tasks_import_errors_and_a_restarting_scheduler(team, airflow, markers):
    control = hosts.host("control1")
    held = airflow.trigger("held")
    (worker,) = (it["host"] for it in markers.wait(held, 2) if it["task"] == "on_worker")
    airflow.put("variables", {"key": "broken", "value": "yes"})
    hosts.host(worker).check_output("docker pause $(docker ps --quiet)")
    try:
        silent = "SELECT 1 FROM task_instance WHERE state = 'running' AND last_heartbeat_at < now() - interval '60 s'"
        eventually(lambda: data.sql(silent), "the task to be silent")
        for _ in range(2):
            eventually(lambda: control.run("docker kill airflow-scheduler").succeeded, "the scheduler to run")
            eventually(lambda: "airflow-scheduler" in str(hosts.running("control1")), "another")
        team.status().fails("scheduler is restarting", "can_break.py does not import", "have sent no heartbeat")
    finally:
        hosts.host(worker).check_output("docker unpause $(docker ps --quiet)")
        airflow.call("DELETE", "/variables/broken")
    markers.each_ran_once(held)
    eventually(lambda: team.status().code == 0, "a healthy status", 180)


def test_a_named_force_turns_off_only_that_guard(team):
    record = hosts.kept("record")
    head = team.git("rev-parse", "HEAD")[:12]
    doctored = record | {"commits": {"DAGs": ["f" * 12, head]}, "rolled_back": [record["current"]["id"]]}
    hosts.put("control1", "/var/lib/airflow-hybrid/record.json", json.dumps(doctored), mode=600)
    try:
        team.play("site.yml", airflow_force="rolled_back").fails("an ancestor of the deployed commit")
        team.play("site.yml", airflow_force="older_commit").fails("was rolled back")
    finally:
        hosts.put("control1", "/var/lib/airflow-hybrid/record.json", json.dumps(record), mode=600)


def test_the_autoscaler_counts_a_callback_that_waits_for_a_worker(airflow):
    values = CHECKOUT / "tests/unit/chart-values.yaml"
    words = (
        "helm",
        "template",
        "a",
        "charts/airflow-hybrid",
        f"--values={values}",
        "--show-only=templates/autoscaling.yaml",
    )
    rendered = hosts.command(*words, "--set=workers.defaults.autoscaling.enabled=true").succeeds().output
    (query,) = (
        it["spec"]["triggers"][0]["metadata"]["query"]
        for it in yaml.safe_load_all(rendered)
        if "triggers" in it["spec"]
    )
    workers = [hosts.host(name) for name in ("worker1", "worker2")]
    for worker in workers:
        worker.check_output("docker pause $(docker ps --quiet)")
    try:
        assert data.sql(query) == "0"
        run = airflow.trigger("late_CeleryExecutor")
        eventually(lambda: data.sql(query) == "1", "the callback to count", 60)
    finally:
        for worker in workers:
            worker.check_output("docker unpause $(docker ps --quiet)")
    run.succeeds()
    eventually(lambda: data.sql(query) == "0", "the callback to end", 60)
