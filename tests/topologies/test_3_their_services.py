"""The cluster moves to the team's own PostgreSQL, broker, bucket, certificate and load balancer."""

import ssl

import pytest
from cryptography.fernet import Fernet

from tests.support import data, hosts
from tests.support.airflow import Airflow
from tests.support.theirs import ADDRESS, BUCKET_SECRET, PASSWORD, Theirs
from tests.support.work import store

URL = f"https://{ADDRESS}/team/airflow"


@pytest.fixture(scope="module")
def theirs():
    it = Theirs()
    for start in (it.postgresql, it.redis, it.rabbitmq, it.bucket, it.load_balancer):
        start()
    yield it
    it.remove()


@pytest.fixture(scope="module")
def earlier_run(team, tmp_path_factory):
    team.converge()
    store(airflow := data.log_in(tmp_path_factory.mktemp("earlier")))
    run = airflow.run("hybrid_routing")
    hosts.host("db1").check_output("systemctl start airflow-backup")
    return run


@pytest.fixture(scope="module")
def moving(team, theirs, earlier_run):
    files = {"ca.crt": theirs.ca, "server.crt": theirs.server["certificate"], "server.key": theirs.server["key"]}
    for name, text in files.items():
        (team.folder / name).write_text(text, newline="\r\n")
    for group in ("airflow_database", "airflow_broker"):
        team.group(group, {})
    team.set(
        airflow_url=URL,
        airflow_certificate_file="../server.crt",
        airflow_certificate_key_file="../server.key",
        airflow_services_ca_file="../ca.crt",
        airflow_database_url=f"postgresql://meta@{ADDRESS}/meta",
        airflow_results_url=f"postgresql://results@{ADDRESS}/results",
        airflow_broker_url=f"rediss://airflow@{ADDRESS}:6380/3",
        airflow_fernet_key=Fernet.generate_key().decode(),
        airflow_log_bucket=f"https://{ADDRESS}:8333/airflow/task logs",
        **{f"airflow_{name}_password": PASSWORD for name in ("database", "results", "broker")},
        **{f"airflow_log_{login}_key_id": login for login in ("writer", "reader")},
        **{f"airflow_log_{login}_secret": BUCKET_SECRET for login in ("writer", "reader")},
    )


@pytest.fixture(scope="module")
def topology(team, moving):
    team.play("playbooks/restore.yml", airflow_restore_overwrite=True).succeeds()
    assert team.play("playbooks/resume.yml").succeeds().changed
    for name in ("db1", "broker1"):
        hosts.machine(name).stop()


@pytest.fixture(scope="module")
def airflow(topology, team, secrets):
    return Airflow(URL, secrets["passwords"]["admin"], team.folder / "ca.crt")


def test_a_closed_port_is_named_before_anything_changes(team, moving):
    outcome = team.deploy(airflow_results_url=f"postgresql://results@{ADDRESS}:5999/results")
    assert outcome.fails("worker1", f"cannot reach {ADDRESS}:5999, of airflow_results_url").changed == set()


def test_wrong_logins_and_an_empty_database_are_refused(team, moving, untouched):
    check = untouched()
    wrong = dict.fromkeys(["airflow_results_password", "airflow_broker_password", "airflow_log_writer_secret"], "typo")
    outcome = team.deploy(**wrong).fails(
        "airflow_database_url has no Airflow tables",
        *(f"airflow_{name} cannot be used" for name in ("results_url", "broker_url", "log_bucket")),
    )
    assert PASSWORD not in outcome.output
    check()


# Here, because tests run in the order of their names' arrival, and these need the move.
from tests.shared.logs import *  # noqa: E402, F403
from tests.shared.routing import *  # noqa: E402, F403


def test_a_second_run_changes_nothing(topology, team):
    assert team.deploy().succeeds().changed == set()
    team.status().succeeds()


def test_history_logs_and_secrets_have_come_along(airflow, earlier_run):
    earlier_run.airflow = airflow
    earlier_run.task("on_celery").logs("Running on")
    assert airflow.call("GET", "/variables/stored")["value"] == "the stored value"


def test_new_logs_are_in_the_bucket_alone(airflow, theirs):
    run = airflow.run("hybrid_routing")
    run.task("on_pod").logs("Running on")
    folder = f"dag_id=hybrid_routing/run_id={run.id}/"
    assert theirs.s3(f"list_objects_v2(Bucket='airflow', Prefix='task logs/{folder}')")["KeyCount"] >= 2
    assert not hosts.host("control1").file(f"/var/lib/airflow-hybrid/logs/{folder}").exists


def test_the_control_host_serves_their_certificate(topology, theirs):
    assert ssl.get_server_certificate((hosts.CONTROL_ADDRESS, 443)) == theirs.server["certificate"]


def test_a_migration_is_backed_up_and_their_rabbitmq_takes_over(airflow, team):
    data.pretend_an_older_schema(team)
    team.set(airflow_broker_url=f"amqps://airflow@{ADDRESS}/team%2Fa")
    team.deploy().succeeds()
    assert hosts.host("control1").check_output("ls /var/lib/airflow-hybrid/backups/*-upgrade.tar.age")
    airflow.run("hybrid_routing")


def test_the_data_moves_back_to_a_database_host(airflow, team, markers):
    run = airflow.run("templated")
    hosts.command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key := team.folder.parent / "key").succeeds()
    recipient = key.with_suffix(".pub").read_text().strip()
    assert (
        "-fetched.tar.age" in team.play("playbooks/backup.yml", airflow_backup_recipients=[recipient]).succeeds().text
    )
    data.replace("db1", "broker1")
    team.group("airflow_database", {"db1": {"ansible_host": "172.29.77.11"}})
    team.group("airflow_broker", {"broker1": {"ansible_host": "172.29.77.12"}})
    theirs = ["url", "certificate_file", "certificate_key_file", "services_ca_file", "log_bucket"]
    theirs += ["database_url", "results_url", "broker_url"]
    team.set(**dict.fromkeys(f"airflow_{name}" for name in theirs))
    team.play("playbooks/restore.yml").succeeds()
    team.play("playbooks/resume.yml").succeeds()
    run.airflow = data.log_in(team.folder.parent)
    assert run.task("query").result() == "SELECT 'templated';"
    assert not hosts.host("control1").service("airflow-backup.timer").is_enabled
