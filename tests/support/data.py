"""What users store, and the hosts that can be lost with it."""

import json
import uuid

from lab import hosts as lab_hosts
from lab.machine import run
from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.work import PASSWORD, store


def log_in(folder, keeper="control1"):
    secrets = hosts.kept("secrets", keeper)
    (folder / "ca.crt").write_text(secrets["ca"]["certificate"])
    return Airflow(hosts.kept("record", keeper)["url"], secrets["passwords"]["admin"], folder / "ca.crt")


def airflow_command(*words):
    return hosts.host("control1").check_output("airflow" + " %s" * len(words), *words)


def sql(statement, database="airflow"):
    return hosts.host("db1").check_output("cd / && runuser -u postgres -- psql -Atc %s %s", statement, database)


def nightly():
    assert hosts.host("db1").check_output("systemctl is-active airflow-backup.timer") == "active"
    hosts.host("db1").check_output("systemctl start airflow-backup")


def backups(host):
    return sorted(hosts.host(host).check_output("find /var/lib/airflow-hybrid -name '*.tar.age' -printf '%f '").split())


def pretend_an_older_schema(team):
    """So the next run takes every step of an upgrade, and needs no other Airflow."""
    team.set(airflow_version="3.4.1")
    record = hosts.kept("record")
    record["prepared"]["schema"] = "airflow 3.0.0, fab 1.0.0"
    hosts.put("control1", "/var/lib/airflow-hybrid/record.json", json.dumps(record), mode=600)


def replace(*names):
    """Destroy these hosts, and start bare ones in their place."""
    run("docker", "rm", "--force", "--volumes", *map(lab_hosts.container, names))
    lab_hosts.start(lab_hosts.from_inventory())


class Stored:
    """A run, a user, a Variable and a Connection."""

    def __init__(self, folder, markers):
        self._folder, self._markers, self._user = folder, markers, uuid.uuid4().hex
        store(airflow := log_in(folder))
        self._run = airflow.run("hybrid_routing")
        self._host = self._run.task("on_pod").result()
        names = "--firstname=a", "--lastname=b", f"--email={self._user}@localhost", "--role=Viewer"
        airflow_command("users", "create", f"--username={self._user}", "--password=a viewer's", *names)

    def is_restored(self, team, **options):
        """No DAG runs until the operator says so."""
        assert sql("SELECT count(*) FROM dag WHERE NOT is_paused AND dag_id <> 'airflow_hybrid_proof'") == "0"
        assert team.play("playbooks/resume.yml").succeeds().changed
        assert not team.play("playbooks/resume.yml").succeeds().changed
        self.is_all_there(**options)

    def has_its_run(self, airflow, *, logs=True):
        self._run.airflow = airflow
        task = self._run.task("on_pod")
        assert (task.state, task.result()) == ("success", self._host)
        assert (f"Running on {self._host}" in task.printed_lines()) == logs

    def is_all_there(self, *, logs=True):
        self.has_its_run(airflow := log_in(self._folder), logs=logs)
        assert Airflow(airflow.url, "a viewer's", airflow.ca_file, self._user).answers()
        self._markers.each_ran_once(new := airflow.trigger("both_held"))
        assert [task.result() for task in new.tasks()] == [PASSWORD] * 2
