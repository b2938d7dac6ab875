"""A cluster moves to the team's own PostgreSQL, broker, bucket, certificate and load balancer, and back."""

import ssl

import pytest

from tests.support import data, hosts, standard
from tests.support.theirs import ADDRESS, PASSWORD
from tests.support.work import store
from tests.topologies import services
from tests.topologies.afresh import bare_lab, store_what_a_dag_reads


@pytest.fixture
def team(cluster, tmp_path):
    with bare_lab(cluster):
        it = standard.founded(tmp_path / "team")
        it.set(airflow_broker_engine="rabbitmq")
        it.deploy().succeeds()
        store_what_a_dag_reads(data.log_in(tmp_path))
        yield it


def test_a_cluster_moves_to_their_services_and_back(team, theirs, untouched, tmp_path):
    earlier_run = make_history_and_back_it_up(data.log_in(tmp_path))
    services.start(theirs)
    theirs.rabbitmq()
    services.put_in_inventory(team, theirs)
    a_closed_port_is_named_before_anything_changes(team)
    wrong_logins_and_an_empty_database_are_refused(team, untouched)

    move(team)
    airflow = services.log_in(team)
    history_logs_and_secrets_have_come_along(airflow, earlier_run)
    new_logs_are_in_the_bucket_alone(airflow, theirs)
    the_control_host_serves_their_certificate(theirs)
    a_second_run_changes_nothing(team)

    a_migration_is_backed_up_and_their_rabbitmq_takes_over(airflow, team)
    the_data_moves_back_to_a_database_host(airflow, team)


def make_history_and_back_it_up(airflow):
    store(airflow)
    run = airflow.run("hybrid_routing")
    hosts.host("db1").check_output("systemctl start airflow-backup")
    return run


def a_closed_port_is_named_before_anything_changes(team):
    outcome = team.deploy(airflow_broker_url=f"rediss://airflow@{ADDRESS}:5999/0")
    assert outcome.fails("worker1", f"cannot reach {ADDRESS}:5999, of airflow_broker_url").changed == set()


def wrong_logins_and_an_empty_database_are_refused(team, untouched):
    check = untouched()
    wrong = dict.fromkeys(["airflow_broker_password", "airflow_log_writer_secret"], "typo")
    outcome = team.deploy(**wrong).fails(
        "airflow_database_url has no Airflow tables",
        *(f"airflow_{name} cannot be used" for name in ("broker_url", "log_bucket")),
    )
    assert PASSWORD not in outcome.output
    check()


def move(team):
    team.play("playbooks/restore.yml", airflow_restore_overwrite=True).succeeds()
    assert team.play("playbooks/resume.yml").succeeds().changed
    for name in ("db1", "broker1"):
        hosts.machine(name).stop()


def a_second_run_changes_nothing(team):
    assert team.deploy().succeeds().changed == set()
    team.status().succeeds()


def history_logs_and_secrets_have_come_along(airflow, earlier_run):
    earlier_run.airflow = airflow
    earlier_run.task("on_celery").logs("Running on")
    assert airflow.call("GET", "/variables/stored")["value"] == "the stored value"


def new_logs_are_in_the_bucket_alone(airflow, theirs):
    run = airflow.run("hybrid_routing")
    run.task("on_pod").logs("Running on")
    folder = f"dag_id=hybrid_routing/run_id={run.id}/"
    assert theirs.s3(f"list_objects_v2(Bucket='airflow', Prefix='task logs/{folder}')")["KeyCount"] >= 2
    assert not hosts.host("control1").file(f"/var/lib/airflow-hybrid/logs/{folder}").exists


def the_control_host_serves_their_certificate(theirs):
    assert ssl.get_server_certificate((hosts.CONTROL_ADDRESS, 443)) == theirs.server["certificate"]


def a_migration_is_backed_up_and_their_rabbitmq_takes_over(airflow, team):
    data.pretend_an_older_schema(team)
    team.set(airflow_broker_url=f"amqps://airflow@{ADDRESS}/team%2Fa")
    team.deploy().succeeds()
    assert hosts.host("control1").check_output("ls /var/lib/airflow-hybrid/backups/*-upgrade.tar.age")
    airflow.run("hybrid_routing")


def the_data_moves_back_to_a_database_host(airflow, team):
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
