"""From an earlier Airflow to the newest and back, on a cluster that starts empty."""

import subprocess

import pytest

from lab import hosts as lab_hosts
from tests.support import data, hosts
from tests.support.waiting import eventually


def version(folder):
    return data.log_in(folder).call("GET", "/version")["version"]


@pytest.mark.parametrize("earlier", ["3.2.2", "3.3.2"])
def test_an_upgrade_waits_backs_up_survives_a_failure_and_can_be_undone(earlier, draft, markers, cluster, tmp_path):
    team = draft
    team.play("playbooks/uninstall.yml", airflow_uninstall_data=True).succeeds()
    assert not any(hosts.host(name).file("/var/lib/airflow-hybrid").exists for name in ("control1", "db1", "worker1"))
    assert data.sql("SELECT count(*) FROM pg_database WHERE datname LIKE 'airflow%'", "postgres") == "0"
    namespaces = cluster.core.list_namespace
    eventually(lambda: not any(cluster.namespace in it.metadata.name for it in namespaces().items), "namespaces to go")
    team.set(airflow_version=earlier)
    team.deploy().succeeds()
    team.set(airflow_version=None)
    assert f"Airflow stays at {earlier}" in team.deploy().succeeds().output
    stored, airflow = data.Stored(tmp_path, markers), data.log_in(tmp_path)
    revision = data.sql("SELECT * FROM alembic_version")

    # A task that does not end: nothing changes, and new tasks run again.
    team.set(airflow_version="3.4.1")
    markers.wait(long := airflow.trigger("both_held"), 2)
    containers = hosts.running("control1", "worker1", "worker2")
    team.deploy(airflow_release_wait=5).fails("No upgrade: task", "was still running after 5 s")
    assert hosts.running("control1", "worker1", "worker2") == containers
    airflow.run("hybrid_routing")
    markers.each_ran_once(long)

    # Someone's lock stops the migration midway.
    lock = "BEGIN; LOCK task_instance IN ACCESS SHARE MODE; SELECT pg_sleep(900)"
    psql = ["docker", "exec", "--user=postgres", lab_hosts.container("db1"), "psql", "airflow", f"--command={lock}"]
    with subprocess.Popen(psql):
        team.deploy().fails("lock timeout", "The database is as it was, and the previous release runs again")
    eventually(airflow.answers, "the old API server")
    assert (version(tmp_path), data.sql("SELECT * FROM alembic_version")) == (earlier, revision)
    stored.is_all_there()

    stream = airflow.trigger("stream", count=60)
    markers.wait(stream, 2)
    team.deploy().succeeds()
    assert version(tmp_path) == "3.4.1"
    assert data.sql("SELECT * FROM alembic_version") != revision
    markers.each_ran_once(stream)
    stored.is_all_there()

    team.set(airflow_version=earlier)
    team.deploy().fails("Airflow cannot go back on a migrated database")
    team.play("playbooks/rollback.yml").fails("restore the backup from before the upgrade")
    backup = max(name for name in data.backups("control1") if "-upgrade" in name)
    team.play("playbooks/restore.yml", airflow_restore_from=backup, airflow_restore_overwrite=True).succeeds()
    assert version(tmp_path) == earlier
    stored.is_restored(team)
