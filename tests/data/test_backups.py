"""No one host holds the only copy of anything, and a backup rebuilds them all."""

import re

from tests.support import data, hosts
from tests.support.theirs import ADDRESS, BUCKET_SECRET


def test_the_database_host_is_lost(team, stored):
    data.nightly()
    backups = data.backups("db1")
    data.replace("db1")
    team.deploy().fails("db1 has no Airflow database", "run playbooks/restore.yml")
    assert not hosts.host("db1").file("/var/lib/airflow-hybrid").exists
    team.play("playbooks/restore.yml").succeeds()
    stored.is_restored(team)
    assert backups[-1] in data.backups("db1")
    assert data.backups("db1") == data.backups("control1")


def test_the_control_host_is_lost(team, stored):
    secrets, backups = hosts.kept("secrets"), data.backups("control1")
    data.replace("control1")
    team.play("site.yml").fails("db1 has Airflow's data, and control1 has no secrets")
    assert not hosts.host("control1").file("/var/lib/airflow-hybrid").exists
    team.play("playbooks/restore.yml").succeeds()
    assert hosts.kept("secrets") == secrets
    assert backups[-1] in data.backups("control1")
    stored.is_all_there(logs=False)
    team.status().succeeds()


def test_every_host_is_lost(team, stored, theirs, tmp_path):
    key = tmp_path / "backup.key"
    (recipient,) = re.findall(r"age1\w+", hosts.command("age-keygen", "-o", key).succeeds().output)
    team.play("playbooks/backup.yml").fails("Set airflow_backup_recipients")
    theirs.bucket()
    hosts.host("db1").check_output("printf %%s %s >> /etc/ssl/certs/ca-certificates.crt", theirs.ca)
    team.set(
        airflow_backup_recipients=[recipient],
        airflow_backup_dir=str(tmp_path / "backups"),
        airflow_backup_bucket=f"https://{ADDRESS}:8333/airflow/nightly",
        airflow_backup_bucket_key_id="writer",
        airflow_backup_bucket_secret=BUCKET_SECRET,
    )
    team.deploy().succeeds()
    data.nightly()
    (uploaded,) = theirs.s3("list_objects_v2(Bucket='airflow')")["Contents"]
    assert uploaded["Key"] == f"nightly/{data.backups('db1')[-1]}"
    team.play("playbooks/backup.yml").succeeds()
    (file,) = (tmp_path / "backups").iterdir()
    assert b"fernet_keys" not in file.read_bytes()

    data.replace("control1", "db1", "broker1", "worker1", "worker2")
    team.set(airflow_backup_bucket=None)
    team.play("playbooks/restore.yml", airflow_restore_from=str(file)).fails("-e airflow_backup_identity=FILE")
    team.play("playbooks/restore.yml", airflow_restore_from=str(file), airflow_backup_identity=str(key)).succeeds()
    stored.is_restored(team, logs=False)
    assert team.deploy().succeeds().changed == set()
