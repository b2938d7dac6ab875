"""Running the playbooks again, with nothing changed."""

import shutil
import subprocess

import pytest

from lab.machine import CHECKOUT
from tests.support import hosts
from tests.support.waiting import eventually

HOSTS = ["control1", "db1", "broker1", "worker1", "worker2"]


def test_a_fresh_checkout_changes_nothing(team, tmp_path):
    names = subprocess.check_output(
        ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=CHECKOUT, text=True
    )
    for name in filter(None, names.split("\0")):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / name, tmp_path / name, follow_symlinks=False)
    inventory = shutil.copytree(team.folder, tmp_path / "theirs") / "inventory"
    assert hosts.ansible_playbook("-i", inventory, "site.yml", cwd=tmp_path).succeeds().changed == set()


@pytest.mark.long
def test_check_mode_finds_nothing_to_do(team):
    assert team.deploy("--check", "--diff").succeeds().changed == set()


def test_check_mode_shows_a_release_and_applies_none_of_it(team, untouched):
    check = untouched()
    (team.dags / "forks.py").unlink()
    outcome = team.deploy("--check", airflow_worker_concurrency=3)
    assert outcome.succeeds().changed == {"control1", "worker1", "worker2"}
    check()


def test_everything_starts_at_boot(team, airflow):
    for name in HOSTS:
        hosts.machine(name).stop(timeout=120)
    # Those that depend on the others come first.
    for name in ("worker1", "worker2", "control1", "broker1", "db1"):
        hosts.machine(name).start()
    eventually(lambda: team.status().code == 0, "a healthy status", 300)
    assert airflow.run("hybrid_routing").task("on_celery").result() in {"worker1", "worker2"}


def test_a_run_finds_and_mends_drift(team):
    drift = {
        "control1": "echo '# by hand' >> /etc/nginx/conf.d/airflow.conf",
        "db1": "cd / && runuser -u postgres -- psql -c 'GRANT CONNECT ON DATABASE airflow TO PUBLIC'",
        "broker1": "chmod 644 /etc/redis/redis.conf",
        "worker1": "echo '# by hand' >> /etc/systemd/system/airflow_workers.slice",
    }
    for name, command in drift.items():
        hosts.host(name).check_output(command)
    assert team.deploy().succeeds().changed == set(drift)
