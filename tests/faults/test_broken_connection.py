"""The API server's connection to the database breaks while it takes a task's end."""

import subprocess

from lab import hosts as lab_hosts
from tests.support import data
from tests.support.waiting import eventually

WAITING = "FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND query LIKE '%INSERT INTO asset_event%'"


def test_a_task_that_succeeded_is_not_recorded_as_failed(team, airflow, markers):
    markers.wait(run := airflow.trigger("with_an_outlet"), 1)
    psql = ["docker", "exec", "--interactive", "--user=postgres", lab_hosts.container("db1"), "psql", "airflow"]
    with subprocess.Popen(psql, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as holder:
        holder.stdin.write("BEGIN; LOCK asset_event IN EXCLUSIVE MODE;\n")
        assert [holder.stdout.readline() for _ in range(2)] == ["BEGIN\n", "LOCK TABLE\n"]
        markers.let_go(run)
        eventually(lambda: data.sql(f"SELECT pg_terminate_backend(pid) {WAITING}"), "the report of the end")
    markers.each_ran_once(run)
