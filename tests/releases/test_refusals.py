"""Each refused release leaves the running cluster as it was."""

import shutil

import pytest

from tests.support import hosts
from tests.support.team import Team

BAD_FILES = {
    "typo.py": "from airflow.sdk import DAG\n\nimport pandaz\n",
    "syntax.py": "from airflow.sdk import DAG\nwith DAG('x')\n    pass\n",
    "old_import.py": "from airflow import DAG\nfrom airflow.operators.python_operator import PythonOperator\n",
    "old_schedule.py": "from airflow.sdk import DAG\n\n\nDAG('old', schedule_interval='@daily')\n",
    "uses_helper.py": "# An airflow DAG\nimport helpers.broken\n",
    "past_a_variable.py": "from airflow.sdk import DAG, Variable\nint(Variable.get('stored'))\n",
    "no_connection.py": "from airflow.sdk import DAG, BaseHook\nBaseHook.get_connection('missing')\n",
    "no_variable.py": "from airflow.models import DAG, Variable\nVariable.get('missing')\n",
    "helpers/broken.py": "\n\n1 / 0\n",
    "etl.py": "from airflow.sdk import *\nwith DAG('etl'):\n    task(lambda: 1, task_id='fit', queue='gpu')()\n",
}


def test_the_gate_names_file_line_and_fix(team, untouched, airflow):
    airflow.put("variables", {"key": "stored", "value": "no number"})
    check = untouched()
    for name, text in BAD_FILES.items():
        (team.dags / name).write_text(text)
    team.deploy().fails(
        "dags/typo.py:3: ModuleNotFoundError: No module named 'pandaz' Fix the file",
        "dags/syntax.py:2: SyntaxError",
        "dags/past_a_variable.py:2: ValueError",
        "dags/no_connection.py:2 needs a Variable or Connection",
        "dags/no_variable.py:2 needs a Variable or Connection",
        "dags/old_import.py:2: ModuleNotFoundError",
        "ruff check --select AIR3 --preview --fix --unsafe-fixes dags/old_import.py",
        "dags/old_schedule.py:4: TypeError",
        "--unsafe-fixes dags/old_schedule.py",
        "dags/uses_helper.py:2: ZeroDivisionError: division by zero (in dags/helpers/broken.py:3)",
        'dags/etl.py:3: task "fit" uses the queue "gpu", which no worker serves. Served: default, kubernetes.',
    )
    check()

    team.change_runtime()
    outcome = team.deploy(airflow_skip_checks=True).succeeds()
    assert "pandaz" in outcome.text
    assert "ran a task" not in outcome.text
    team.status().fails("not proved", "typo.py does not import")


def test_a_pod_task_needs_a_cluster(team, untouched):
    check = untouched()
    team.set(airflow_kubeconfig=None, airflow_database_password="never applied")
    team.deploy().fails('dags/hybrid_routing.py:19: task "on_pod" runs in a pod, and there is no cluster')
    team.deploy("--limit", "control1").fails("airflow_database_password has changed, so --limit must not leave out db1")
    check()


def test_a_stale_checkout_cannot_revert_the_cluster(team, untouched, tmp_path):
    stale = Team(shutil.copytree(team.folder, tmp_path / "stale"))
    team.change_code()
    team.release_dags().succeeds()
    check = untouched()
    stale.play("playbooks/dags.yml").fails("an ancestor of the deployed commit")
    stale.play("site.yml").fails("an ancestor of the deployed commit", team.git("rev-parse", "--short=12", "HEAD"))
    check()
    stale.play("site.yml", airflow_force=True).succeeds()


@pytest.fixture
def other(team, tmp_path):
    """A second cluster's inventory, on a host of its own."""
    other = Team(shutil.copytree(team.folder, tmp_path / "other"))
    other.set(airflow_cluster_name="staging", airflow_kubernetes_namespace="staging")
    for group in ("control", "database", "broker", "workers"):
        other.group(f"airflow_{group}", {"worker3": {"ansible_host": "172.29.77.23"}})
    return other


def test_an_inventory_cannot_take_what_is_another_clusters(team, other, untouched):
    check = untouched()
    team.deploy(airflow_cluster_name="staging").fails('control1 belongs to the cluster "lab"')
    other.deploy(airflow_kubernetes_namespace="airflow-tasks").fails(
        'airflow-tasks belongs to another cluster, named "lab"'
    )
    other.deploy(airflow_kubernetes_namespace="default").fails("default belongs to something else")
    other.worker("worker1")
    other.group("airflow_database", {"db1": {"ansible_host": "172.29.77.11"}})
    other.deploy().fails('worker1 belongs to the cluster "lab"', 'db1 belongs to the cluster "lab"')
    team.group("airflow_database", {"worker3": {"ansible_host": "172.29.77.23"}})
    team.deploy().fails("worker3 has no Airflow database, and this cluster's data is on db1")
    check()
    assert not hosts.host("worker3").file("/var/lib/airflow-hybrid/secrets.json").exists


NO_PLUGIN = """
import threading, time
from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG
from airflow.timetables.simple import NullTimetable

threading.Thread(target=time.sleep, args=[900]).start()

class Workdays(NullTimetable):
    pass

with DAG("workdays", schedule=Workdays()):
    BashOperator(task_id="one", bash_command="true", pool="forgotten")
"""
STUCK = "import signal, time, airflow.sdk.definitions.dag\nsignal.alarm(0)\ntime.sleep(900)\n"


def test_a_check_run_refuses_what_the_dag_processor_could_not_load(team, untouched):
    check = untouched()
    (team.dags / "workdays.py").write_text(NO_PLUGIN)
    team.deploy("--check").fails('The DAG "workdays" cannot be stored', 'uses the pool "forgotten"')
    (team.dags / "workdays.py").write_text(STUCK)
    team.set(airflow_config={"dag_processor": {"dag_file_processor_timeout": 5}})
    team.deploy("--check").fails("Timeout (0:00:05)", 'dags/workdays.py", line 3')
    check()


PASSES_ONLY_THE_GATE = """
import sys
from airflow.sdk import DAG
assert "dag-processor" not in sys.argv, "not here"
dag = DAG("two_faced")
"""


def test_a_release_whose_dag_does_not_load_is_undone(team, airflow):
    before = hosts.kept("record")["current"], hosts.kept("roster")
    (team.dags / "two_faced.py").write_text(PASSES_ONLY_THE_GATE)
    team.deploy().fails("dags/two_faced.py:4", "not here", "the previous one is back")
    assert (hosts.kept("record")["current"], hosts.kept("roster")) == before
    airflow.run("hybrid_routing")
