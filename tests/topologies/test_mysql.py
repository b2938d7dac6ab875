"""A new cluster on one host, with the team's MySQL: first LocalExecutor and pods, then Celery and pods."""

import pytest
from cryptography.fernet import Fernet

from tests.support import data, hosts
from tests.support.bare import Bare
from tests.support.team import Team
from tests.support.theirs import ADDRESS, PASSWORD, Theirs
from tests.support.work import PASSWORD as STORED
from tests.support.work import store
from tests.topologies.afresh import delete_namespaces

NAME, HOST = "mysqlhost", {"ansible_host": "172.29.77.34"}
TASKS = "mysql-tasks"


@pytest.fixture(scope="module")
def theirs():
    """Only one test gets as far as to write to its databases."""
    it = Theirs()
    it.mysql()
    yield it
    it.remove()


@pytest.fixture
def host(cluster):
    it = Bare(NAME, HOST["ansible_host"])
    delete_namespaces(cluster, TASKS, f"{TASKS}-system")
    yield
    it.remove()
    delete_namespaces(cluster, TASKS, f"{TASKS}-system")


@pytest.fixture
def team(theirs, host, tmp_path_factory):
    it = Team.found(tmp_path_factory.mktemp("mysql"))
    (it.folder / "ca.crt").write_text(theirs.ca)
    for group in ("database", "broker", "workers"):
        it.group(f"airflow_{group}", {})
    it.group("airflow_control", {NAME: HOST})
    it.set(
        airflow_cluster_name="mysql",
        airflow_kubernetes_namespace=TASKS,
        airflow_services_ca_file="../ca.crt",
        airflow_database_url=f"mysql://meta@{ADDRESS}/meta",
        airflow_database_password=f"{PASSWORD}é",
        airflow_fernet_key=Fernet.generate_key().decode(),
        airflow_variables={"as_code": "größer 🚀"},
    )
    return it


def runs_on_both_sides(airflow, markers):
    store(airflow)
    markers.each_ran_once(run := airflow.trigger("both_held"))
    assert [task.logs("after the hold").result() for task in run.tasks()] == [STORED] * 2
    assert sorted(task.hostname[:9] for task in run.tasks()) == ["both-held", NAME]


@pytest.mark.parametrize(
    ("name", "message"), [("index", "cannot use airflow_package_index"), ("proxy", "of airflow_package_proxy")]
)
def test_a_package_source_is_tried_before_a_first_deploy(team, name, message):
    wrong = {f"airflow_package_{name}": f"http://user:hidden@{ADDRESS}:3999", "airflow_package_no_proxy": [ADDRESS]}
    outcome = team.play("site.yml", **wrong).fails(NAME, message)
    assert outcome.changed == set()
    assert "hidden" not in outcome.output


def test_a_cluster_runs_grows_and_is_restored(team, markers, tmp_path):
    team.play("site.yml").succeeds()
    airflow = data.log_in(tmp_path, NAME)
    local_tasks_and_pods_run(team, airflow, markers)
    workers_join(team, airflow, markers)
    a_backup_comes_back(team, airflow, tmp_path)


def local_tasks_and_pods_run(team, airflow, markers):
    runs_on_both_sides(airflow, markers)
    assert team.play("site.yml").succeeds().changed == set()
    team.status().succeeds()


def workers_join(team, airflow, markers):
    for group in ("broker", "workers"):
        team.group(f"airflow_{group}", {NAME: HOST})
    assert f"{NAME}: ran a task on {NAME}" in team.play("site.yml").succeeds().text
    runs_on_both_sides(airflow, markers)


def a_backup_comes_back(team, airflow, tmp_path):
    airflow.put("variables", {"key": "kept", "value": "größer 🚀"})
    hosts.host(NAME).check_output("systemctl start airflow-backup")
    airflow.call("DELETE", "/variables/kept")
    team.play("playbooks/restore.yml", airflow_restore_overwrite=True).succeeds()
    assert team.play("playbooks/resume.yml").succeeds().changed
    assert data.log_in(tmp_path, NAME).call("GET", "/variables/kept")["value"] == "größer 🚀"
