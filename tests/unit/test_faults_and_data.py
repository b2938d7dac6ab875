"""The arithmetic behind timeouts, rotations, upgrades and restores. tests/faults and tests/data do them for real."""

from datetime import timedelta

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import certificates, versions
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import (
    backups,
    credentials,
    run_checks,
    topology,
)
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record
from ansible_collections.airflow_hybrid.cluster.roles.backup.files.backup import kept
from tests.support.planning import FACTS, NOW, Paper, parse
from tests.unit.test_settings import environment


def test_every_timeout_follows_the_longest_task_and_outage():
    found = environment(airflow_longest_outage="3600", airflow_longest_task=86400)
    assert int(found["AIRFLOW__WORKERS__EXECUTION_API_RETRIES"]) * 5 >= 3600
    assert found["AIRFLOW__SCHEDULER__TASK_INSTANCE_HEARTBEAT_TIMEOUT"] == "3660"
    assert found["AIRFLOW__EXECUTION_API__JWT_EXPIRATION_TIME"] == "18300"
    assert found["AIRFLOW__CELERY_BROKER_TRANSPORT_OPTIONS__VISIBILITY_TIMEOUT"] == "86400"
    assert int(found["AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT"]) > 86400


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"airflow_config": {"workers": {"execution_api_retries": 5}}}, "execution_api_retries times"),
        ({"airflow_env": {"AIRFLOW__SCHEDULER__TASK_QUEUED_TIMEOUT": "600"}}, "task_queued_timeout must be at least"),
        ({"airflow_control_config": {"execution_api": {"jwt_expiration_time": "soon"}}}, "must be at least 3300"),
        ({"airflow_config": {"hybrid": {"longest_task": 1}}}, "Set airflow_longest_task"),
        ({"airflow_backup_recipients": "AGE-SECRET-KEY-1ABC"}, "must be a public key"),
        ({"airflow_backup_bucket": "https://s3.example.com/bucket"}, "needs airflow_backup_recipients"),
    ],
)
def test_settings_that_would_lose_tasks_or_data_are_refused(variables, words):
    with pytest.raises(PlanError, match=words) as refusal:
        parse(**variables)
    assert "AGE-SECRET" not in str(refusal.value)


def complete(stored, now=NOW, rotate=False, **variables):
    asked = parse(**variables)
    return credentials.complete(stored, asked["cluster"], topology.offline(asked), now, rotate=rotate)


def test_a_rotation_keeps_given_values_and_the_old_log_login_for_the_longest_task():
    first = complete(None, airflow_broker_password="mine")
    rotated = complete(first, rotate=True, airflow_broker_password="mine")
    assert {name for name, it in first["passwords"].items() if rotated["passwords"][name] == it} == {"broker", "jwt"}
    assert rotated["fernet_keys"][1:] == first["fernet_keys"]
    later = [len(credentials.retired_logins(complete(rotated, NOW + timedelta(days=days)))) for days in (7, 9)]
    assert later == [1, 0]


def test_only_the_browsers_certificate_is_short_lived():
    lives = {name: certificates.expiry(it) - NOW for name, it in complete(None)["certificates"].items()}
    assert {name for name, life in lives.items() if life < timedelta(days=3650)} == {"control"}


def test_an_upgrade_keeps_tasks_held_until_its_end_and_an_interrupted_one_frees_them():
    paper = Paper()
    paper.deploy(parse(), report={"schema": "airflow 3.2.2, fab 3.1.0"})
    steps = paper.deploy(parse(), "b", {"schema": "airflow 3.3.2, fab 3.1.0"})
    assert (steps["prepare"], steps["can_undo"]) == ({}, False)
    paper.record = steps["record_holding"]
    assert paper.deploy(parse(), report={"schema": "airflow 3.2.2, fab 3.1.0"})["prepare"] == {"pool_slots": 128}


@pytest.mark.parametrize(
    ("wanted", "older"),
    [("airflow 3.9.0, fab 3.1.0", True), ("airflow 3.10.0, fab 3.0.9", True), ("airflow 3.10.1, fab 3.1.0", False)],
)
def test_a_downgrade_is_told_by_numbers(wanted, older):
    assert versions.is_older(wanted, "airflow 3.10.0, fab 3.1.0") == older


def test_data_without_secrets_stops_a_run():
    facts = dict.fromkeys(parse()["hosts"], FACTS)
    assert "has no secrets to read it with" in "".join(run_checks.hosts(parse(), facts, record.load(None), None))


def test_nightly_backups_never_push_out_one_from_an_upgrade():
    names = {f"2030010{day}T020000Z-nightly.tar.age" for day in range(1, 10)} | {"20290101T000000Z-upgrade.tar.age"}
    assert {name[:8] for name in kept(names, 2)} == {"20300109", "20300108", "20290101"}


def test_a_restore_over_a_live_cluster_can_read_what_the_backups_key_encrypted():
    live, theirs = complete(None), complete(None)
    backup = {"secrets": theirs, "record": record.load(None) | {"prepared": {"schema": "s", "admin": "a"}}}
    state = backups.restored({"secrets": live, "record": None}, backup, with_database=True)
    assert state["secrets"] == live | {"fernet_keys": live["fernet_keys"] + theirs["fernet_keys"]}
    assert (state["record"]["prepared"], state["record"]["restoring"]) == ({"schema": "s"}, True)
