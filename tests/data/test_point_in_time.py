"""The database comes back as it was at a time, and an archive that is away harms nothing."""

import time

import pytest

from tests.support import data, hosts
from tests.support.waiting import eventually

KEEPER = "broker1"
WAITING = "SELECT count(*) FROM pg_ls_archive_statusdir() WHERE name LIKE '%.ready'"


@pytest.fixture
def archived(draft):
    draft.group("airflow_archive", {KEEPER: {}})
    draft.deploy().succeeds()
    data.sql("DROP TABLE IF EXISTS numbered; SET ROLE airflow; CREATE TABLE numbered (n int)")
    return draft


def commit(number):
    """Returns a time after it, as PostgreSQL prints one. An archive begins with a whole second."""
    data.sql(f"INSERT INTO numbered VALUES ({number})")
    return data.sql("SELECT clock_timestamp() FROM pg_sleep(2)")


def rows():
    return list(map(int, data.sql("SELECT n FROM numbered ORDER BY n").split()))


def restore(team, moment, **variables):
    return team.play("playbooks/restore.yml", airflow_restore_to=moment, **variables)


def test_the_database_goes_back_to_a_time(archived, stored, untouched):
    assert archived.deploy().succeeds().changed == set()
    assert "WAL to" in archived.status().succeeds().text
    between = commit(1)
    commit(2)
    nothing_changed = untouched()
    restore(archived, between).fails("airflow_restore_overwrite=true")
    for outside in ("2020-01-01T00:00Z", "2099-01-01T00:00Z"):
        restore(archived, outside, airflow_restore_overwrite=True).fails("The archive covers")
    nothing_changed()
    assert rows() == [1, 2]

    restore(archived, between, airflow_restore_overwrite=True).succeeds()
    assert rows() == [1]
    stored.is_restored(archived)
    archived.status().succeeds()


def test_a_lost_database_host_loses_less_than_a_minute(archived, stored):
    early = commit(1)
    commit(2)
    wal = data.sql("SELECT pg_walfile_name(pg_current_wal_insert_lsn())")
    committed = time.monotonic()
    eventually(lambda: data.sql(f"SELECT last_archived_wal >= '{wal}' FROM pg_stat_archiver") == "t", "the WAL")
    assert time.monotonic() - committed < 60
    data.replace("db1")
    restore(archived, "latest").succeeds()
    assert rows() == [1, 2]
    stored.is_restored(archived)
    archived.status().succeeds()

    restore(archived, early, airflow_restore_overwrite=True).succeeds()
    assert rows() == [1]
    archived.play("playbooks/resume.yml").succeeds()


def test_a_missing_repository_cannot_fill_the_disk(archived):
    """The archive_command of the lab's large disk would wait for gigabytes, so it is shown one of 480 MiB."""
    keeper, database = hosts.host(KEEPER), hosts.host("db1")
    program = "/usr/local/lib/airflow-hybrid/archive.py"
    text = database.file(program).content_string
    assert "disk.total" in text
    keeper.check_output("systemctl stop airflow-archive.timer airflow-archive-server")
    try:
        hosts.put("db1", program, text.replace("disk.total", "480 << 20"))
        in_the_gap = commit(1)
        for number in range(2, 10):
            data.sql(f"INSERT INTO numbered VALUES ({number}); SELECT pg_switch_wal()")
        eventually(lambda: int(data.sql(WAITING)) <= 3, "the WAL to be dropped", 180)
        archived.status().fails("archive is out of reach", "WAL that was dropped")

        keeper.check_output("systemctl start airflow-archive-server")
        eventually(lambda: data.sql(WAITING) == "0", "the rest to be sent", 180)
        archived.status().fails("archive is missing WAL")
        restore(archived, in_the_gap, airflow_restore_overwrite=True).fails("The archive covers")
    finally:
        hosts.put("db1", program, text)
        keeper.check_output("systemctl start airflow-archive-server airflow-archive.timer")
    keeper.check_output("systemctl start airflow-archive")
    archived.status().succeeds()


def test_the_archive_can_be_turned_off(archived):
    data.sql("DROP TABLE numbered")
    archived.group("airflow_archive", {})
    archived.deploy().succeeds()
    assert data.sql("SHOW archive_mode") == "off"
    for name in ("db1", KEEPER):
        assert hosts.host(name).run("systemctl is-active airflow-archive.timer airflow-archive-server").rc != 0
    assert archived.deploy().succeeds().changed == set()
