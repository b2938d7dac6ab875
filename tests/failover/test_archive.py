"""A restore to a time, with three database hosts."""

import re

from tests.support import data, hosts, trio
from tests.support.theirs import ADDRESS, BUCKET_SECRET
from tests.support.waiting import eventually


def sql(statement):
    return trio.on(trio.in_role("Leader"), f'cd / && runuser -u postgres -- psql -qAtc "{statement}" airflow')


def begin_archiving(team):
    team.play("site.yml").succeeds()
    sql("SET ROLE airflow; DROP TABLE IF EXISTS moments; CREATE TABLE moments AS SELECT 'first' AS name")


def goes_back(team, folder):
    sql("INSERT INTO moments VALUES ('in time')")
    moment = sql("SELECT date_trunc('second', now()) + interval '1 s' FROM pg_sleep(2)")
    sql("INSERT INTO moments VALUES ('too late')")
    team.play("playbooks/restore.yml", airflow_restore_to=moment, airflow_restore_overwrite=True).succeeds()
    assert sql("SELECT name FROM moments").splitlines() == ["first", "in time"]
    team.play("playbooks/resume.yml").succeeds()
    # A restore sets the admin's password, which ends each login.
    (airflow := data.log_in(folder, next(iter(trio.CORES)))).run("hybrid_routing")
    assert "archive healthy" in team.status().succeeds().text
    eventually(lambda: re.search(r"airflow_hybrid_archive_up\{.*\} 1.0", trio.scrape(airflow)), "the metric")


def test_from_a_host_after_a_failover(team, tmp_path):
    team.group("airflow_archive", {"worker2": {}})
    begin_archiving(team)
    with trio.killed(lost := trio.in_role("Leader")):
        others = [name for name in trio.CORES if name != lost]
        eventually(lambda: trio.in_role("Leader", others) != lost, "another leader")
    trio.await_whole()
    goes_back(team, tmp_path)


def test_from_a_bucket(team, theirs, tmp_path):
    theirs.bucket()
    for name in trio.CORES:
        hosts.host(name).check_output("printf %%s %s >> /etc/ssl/certs/ca-certificates.crt", theirs.ca)
    public = hosts.command("age-keygen", "-o", tmp_path / "key").succeeds().output.split()[-1]
    bucket = {
        "airflow_backup_recipients": [public],
        "airflow_archive_to_bucket": True,
        "airflow_backup_bucket": f"https://{ADDRESS}:8333/airflow/nightly",
        "airflow_backup_bucket_key_id": "admin",
        "airflow_backup_bucket_secret": BUCKET_SECRET,
    }
    team.group("airflow_archive", {})
    team.set(**bucket)
    try:
        begin_archiving(team)
        goes_back(team, tmp_path)
    finally:
        team.set(**dict.fromkeys(bucket))
        team.play("site.yml").succeeds()
