"""The plan for a team's own services, and for several control hosts."""

import json
from datetime import UTC, datetime

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import certificates, settings
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import asked as inventory
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import own_certificate
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import backups, run_checks
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record
from tests.support.planning import FACTS, Paper

THEIRS = {
    "airflow_database_url": "postgres://meta@DB.example.com/air%20flow?sslmode=require",
    "airflow_results_url": "postgresql://results@db.example.com:5433/results",
    "airflow_broker_url": "amqps://mq%40team@mq.example.com/team%2Fa",
    "airflow_database_password": "meta p@ss/%41",
    "airflow_results_password": "results-password",
    "airflow_broker_password": "broker-password",
    "airflow_fernet_key": "a" * 43 + "=",
    "airflow_log_bucket": "https://s3.example.com/logs",
    "airflow_log_writer_key_id": "writer",
    "airflow_log_writer_secret": "writer-secret",
    "airflow_log_reader_key_id": "reader",
    "airflow_log_reader_secret": "reader-secret",
}


def parse(control=("control1",), workers=("worker1",), **variables):
    groups = {"airflow_control": list(control), "airflow_workers": list(workers), "all": [*control, *workers]}
    return inventory.parse(groups, dict.fromkeys(groups["all"], THEIRS | variables), "/team")


def test_each_container_gets_their_services_and_only_its_own_logins():
    steps = Paper().deploy(parse())
    files = steps["control"]["scheduler"]["files"]
    options = settings.environment(json.loads(files["settings.json"]), files.get)
    assert options["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"].startswith(
        "postgresql+psycopg://meta:meta%20p%40ss%2F%2541@db.example.com:5432/air%20flow?sslmode=verify-full&"
    )
    assert options["AIRFLOW__CELERY__BROKER_URL"] == "amqps://mq%40team:broker-password@mq.example.com:5671/team%2Fa"
    on_worker = json.dumps(steps["workers"])
    assert "writer-secret" in on_worker
    assert not any(secret in on_worker for secret in ("reader-secret", "meta p@ss"))


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"airflow_database_url": "postgresql://meta:hunter2@db/airflow"}, "must hold no password"),
        ({"airflow_database_url": "postgresql://meta:hunter2/x@db/airflow"}, "with no password"),
        ({"airflow_database_url": "mssql://meta@db/airflow"}, "must be like postgresql://"),
        ({"airflow_database_url": "postgresql://db"}, "must name a user and a database"),
        ({"airflow_broker_url": "rediss://cache/tasks"}, "the number of a Redis database"),
        ({"airflow_broker_password": None}, "needs airflow_broker_password"),
        ({"airflow_fernet_key": None}, "needs airflow_fernet_key"),
        ({"airflow_log_reader_secret": None}, "Set all of"),
        ({"airflow_certificate_file": "a.crt"}, "Set both"),
        ({"airflow_kubernetes_release_namespace": "airflow-tasks"}, "must be another"),
        ({"control": ["control1", "control2"], "workers": []}, "several control hosts need workers"),
        ({"airflow_control_state": "absent"}, "control1 is the first control host"),
    ],
)
def test_what_cannot_work_is_named(variables, message):
    with pytest.raises(PlanError, match=message) as refusal:
        parse(**variables)
    assert "hunter2" not in str(refusal.value)


def test_a_control_host_that_is_away_or_unlisted_stops_a_release():
    (paper := Paper()).deploy(both := parse(["control1", "control2"]))
    facts = dict.fromkeys(both["hosts"], FACTS)
    assert list(run_checks.hosts(both, facts, paper.record, None)) == []
    (away,) = run_checks.hosts(both, facts | {"control2": None}, paper.record, None)
    assert away.startswith("control2 cannot be reached")
    (reordered,) = run_checks.owners(both, facts | {"control2": FACTS | {"containers": {"dag-processor": {}}}}, None)
    assert "must be the first host" in reordered
    (unlisted,) = run_checks.hosts(parse(), facts, paper.record, None)
    assert unlisted.startswith("control2 was a control host")
    assert list(run_checks.hosts(parse(airflow_force=True), facts, paper.record, None)) == []


def test_a_loopback_address_is_refused_once_others_need_it():
    asked = parse(workers=[], airflow_address="localhost", airflow_kubeconfig="kubeconfig")
    (problem,) = run_checks.hosts(asked, {"control1": FACTS}, record.load(None), None)
    assert "Set its airflow_address" in problem


def test_a_restore_overwrites_their_database_only_when_told_to():
    facts = {"control1": FACTS | {"backups": ["/b/1-nightly.tar.age", "/b/2-replaced.tar.age"]}}
    kept, lost = {"secrets": {"a": 1}, "record": {"a": 1}}, {"secrets": None, "record": None}
    with pytest.raises(PlanError, match="airflow_restore_overwrite"):
        backups.choose(parse(), facts, kept, kept)
    assert backups.choose(parse(), facts, lost, lost) == ("/b/1-nightly.tar.age", "control1", False)
    assert backups.choose(parse(airflow_restore_overwrite=True), facts, kept, kept).with_database


def test_their_certificate_must_fit_its_key_and_the_address():
    ca = certificates.issue("ca", now := datetime.now(UTC))
    pair = certificates.issue("server", now, ["*.example.com"], ca)
    cluster = {"certificate_file": "a", "certificate": pair["certificate"], "certificate_key": pair["key"]}

    def problems(url="https://airflow.example.com/team", **changes):
        return " ".join(own_certificate.problems(cluster | changes, url))

    assert problems() == ""
    assert "people use example.com" in problems("https://example.com")
    assert "is not the key" in problems(certificate_key=ca["key"])
    assert "in PEM" in problems(certificate="0\x82")
