"""gate.yml and dev.yml, on examples/team as a team installs it. They use this machine's Docker and no host."""

import re
import time

import pytest
import yaml

from tests.support import hosts
from tests.support.airflow import Airflow
from tests.support.installed import Installed
from tests.support.waiting import eventually

PORT = 18080
PRODUCTION = "of-production-7d41"
LOCAL_DAG = """
import os
from airflow.sdk import DAG, Variable, conf, task
from sales import WORD

def look():
    print("a line of the log")
    return [WORD, os.environ["TEAM"], conf.get("core", "max_map_length"), Variable.get("stand_in")]

with DAG("local", schedule=None, is_paused_upon_creation=False, description=WORD):
    task(look, task_id="on_worker", queue="gpu")()
    task(look, task_id="in_pod", queue="kubernetes")()
    task(look, task_id="by_name", executor="KubernetesExecutor")()
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    it = Installed(tmp_path, "tarball")
    variables = {
        "airflow_package_ca_file": "/etc/ssl/certs/ca-certificates.crt",
        "warehouse_password": PRODUCTION,
        "airflow_env": {"TEAM": "sales", "API_TOKEN": PRODUCTION, "HARMLESS_NAME": "{{ warehouse_password }}"},
        "airflow_control_env": {"VAULT": PRODUCTION},
        "airflow_config": {"core": {"max_map_length": 777}, "smtp": {"smtp_host": PRODUCTION}},
        "airflow_variables": {"stand_in": PRODUCTION},
        "airflow_dev_variables": {"stand_in": "local"},
        "airflow_dev_port": PORT,
    }
    (it.repository / "inventory/group_vars/all/zz.yml").write_text(yaml.safe_dump(variables))
    return it


def test_the_gate_runs_the_teams_tests_and_names_what_fails(installed):
    passed = installed.play("gate").succeeds()
    assert "2 passed" in passed.text
    assert "1 DAGs pass the gate" in passed.text
    figures = installed.repository / "dags/sales/figures.py"
    figures.write_text(figures.read_text().replace("quantity * ", "quantity + "))
    installed.play("gate").fails("test_revenue_is_quantity_times_price", "1 failed")
    (installed.repository / "dags/typo.py").write_text("from airflow.sdk import DAG\nimport pandaz\n")
    installed.play("gate").fails("dags/typo.py:2")


def test_dev_runs_the_folder_live_without_productions_secrets(installed):
    def edit(word):
        (installed.repository / "dags/sales/__init__.py").write_text(f'WORD = "{word}"\n')

    def shows(word):
        return word in [dag["description"] for dag in airflow.call("GET", "/dags")["dags"]]

    def containers():
        return hosts.command("docker", "ps", "--quiet", "--filter=label=airflow-hybrid.dev").output.split()

    edit("first")
    try:
        started = installed.play("dev").succeeds()
        (url,), (password,) = (
            re.findall(r"is at (\S+)", started.output),
            re.findall(r"password (\w+)\n", started.output),
        )
        airflow = Airflow(url, password, "")
        (installed.repository / "dags/local.py").write_text(LOCAL_DAG)
        eventually(lambda: shows("first"), "the new file", 20)
        edit("second")
        began = time.monotonic()
        eventually(lambda: shows("second"), "the edit of its helper", 20)
        print(f"The edit showed after {time.monotonic() - began:.1f} s")
        for task in airflow.run("local").tasks():
            assert task.logs("a line of the log").result() == ["second", "sales", "777", "local"]

        assert airflow.call("GET", "/connections")["connections"] == []
        everything = "cat /etc/airflow-hybrid/* /proc/*/environ 2>/dev/null; true"
        seen = hosts.command("docker", "exec", "airflow-dev-airflow-scheduler", "sh", "-c", everything).output
        assert ("max_map_length" in seen, PRODUCTION in seen) == (True, False)
        assert (
            hosts.command("docker", "port", "airflow-dev-airflow-database").output.strip().endswith(f"127.0.0.1:{PORT}")
        )
        assert installed.play("dev").succeeds().changed == set()

        installed.play("dev", "-e", "airflow_dev_state=stopped").succeeds()
        assert containers() == []
        installed.play("dev", "-e", "airflow_dev_secrets=true").succeeds()
        airflow = Airflow(url, password, "")
        assert airflow.call("GET", "/dags/local/dagRuns")["total_entries"] == 1
        assert airflow.call("GET", "/connections/warehouse")["login"] == "sales"
    finally:
        installed.play("dev", "-e", "airflow_dev_state=absent").succeeds()
