"""Running the playbooks again."""

import shutil
import subprocess

from lab.machine import CHECKOUT, LOCAL
from tests.support import hosts
from tests.support.waiting import eventually

HOSTS = ["control1", "db1", "broker1", "worker1", "worker2"]


def test_the_first_deploy_passed_a_dag_that_needs_a_variable_with_a_warning():
    log = (CHECKOUT / ".venv/molecule.log").read_text()
    assert "dags/reads_at_import.py:8 needs a Variable or Connection that is not there" in log


def test_a_fresh_checkout_changes_nothing(play, tmp_path):
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    for name in filter(None, names.split("\0")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, tmp_path / name, follow_symlinks=False)
    # All that a colleague brings is their own way in: an SSH key and a kubeconfig.
    assert play("site.yml", cwd=tmp_path, env={"AIRFLOW_LAB_DIR": str(LOCAL)}).succeeds().changed == set()


def test_check_mode_finds_nothing_to_do(play):
    assert play("site.yml", "--check", "--diff").succeeds().changed == set()


def test_check_mode_shows_a_release_and_applies_none_of_it(play):
    before = hosts.kept("record"), hosts.kept("roster"), hosts.running("control1", "worker1", "worker2")
    outcome = play("site.yml", "--check", "-e", "airflow_dags_dir=../../examples/dags airflow_worker_concurrency=2")
    assert outcome.succeeds().changed == {"control1", "db1", "worker1", "worker2"}
    assert (hosts.kept("record"), hosts.kept("roster"), hosts.running("control1", "worker1", "worker2")) == before


def test_a_release_reaches_both_sides_and_spares_running_tasks(play, airflow, markers, tmp_path):
    dags = shutil.copytree(CHECKOUT / "tests/dags", tmp_path / "dags")
    (dags / "helpers/version.py").write_text('VERSION = "second"\n')
    old = airflow.trigger("held")
    markers.wait(old, 2)

    outcome = play("site.yml", "-e", f"airflow_dags_dir={dags}").succeeds()
    for proof in ("worker1: ran a task on worker1", "worker2: ran a task on worker2", "a pod: ran a task on"):
        assert proof in outcome.text
    new = airflow.trigger("held")
    assert {marker["version"] for marker in markers.wait(new, 2)} == {"second"}
    markers.each_ran_once(new)
    markers.each_ran_once(old)
    assert {marker["version"] for marker in markers.of(old)} == {"first"}


def test_everything_starts_at_boot(play, airflow):
    # Without these one file does not import, and the status says so.
    airflow.put("variables", {"key": "greeting", "value": "hello"})
    airflow.put("connections", {"connection_id": "warehouse", "conn_type": "generic"})
    for name in HOSTS:
        hosts.machine(name).stop(timeout=120)
    # Those that depend on the others come first.
    for name in ("worker1", "worker2", "control1", "broker1", "db1"):
        hosts.machine(name).start()
    eventually(lambda: play("playbooks/status.yml").code == 0, "a healthy status", 300)
    assert airflow.run("hybrid_routing").task("on_celery").result() in {"worker1", "worker2"}
