"""Every group on one Debian 12 host, with no cluster, a user with sudo, and a second address for the services."""

import pytest

from tests.support import data
from tests.support.bare import Bare
from tests.support.team import Team

SSH, SERVICES = "172.29.77.32", "172.29.77.33"


@pytest.fixture
def older():
    it = Bare("older", SSH, debian=12)
    it.host.check_output(
        f"ip address add {SERVICES}/24 dev eth0 && useradd --create-home deployer && "
        "cp -r /root/.ssh /home/deployer && chown -R deployer /home/deployer && rm /root/.ssh/authorized_keys"
    )
    it.write("/etc/sudoers.d/deployer", "deployer ALL=(ALL) NOPASSWD: ALL\n")
    yield it
    it.remove()


@pytest.fixture
def team(older, tmp_path_factory):
    it = Team.found(tmp_path_factory.mktemp("older"))
    for with_pods in ("faults.py", "held.py", "hybrid_routing.py"):
        (it.dags / with_pods).unlink()
    for group in ("control", "database", "broker", "workers"):
        it.group(f"airflow_{group}", {"older": {"ansible_host": SSH, "airflow_address": SERVICES}})
    it.group("airflow_kubernetes_nodes", {})
    it.set(ansible_user="deployer", airflow_kubeconfig=None)
    return it


def test_a_port_in_use_is_named_before_anything_changes(older, team):
    older.host.check_output("systemd-run --unit=squatter --socket-property=ListenStream=8443 /bin/true")
    assert team.play("site.yml").fails("older: the port 8443 is in use").changed == set()


def celery_runs_alone(team, markers, tmp_path, engine):
    team.set(airflow_broker_engine=engine)
    assert "older: ran a task on older" in team.play("site.yml").succeeds().text
    assert team.play("site.yml").succeeds().changed == set()
    team.status().succeeds()

    airflow = data.log_in(tmp_path, "older")
    assert airflow.url == f"https://{SERVICES}"
    run = airflow.trigger("wide", count=1)
    markers.each_ran_once(run)
    run.task("hold").logs("before the hold", "after the hold")


def test_celery_runs_alone_on_redis_and_then_on_rabbitmq(team, markers, tmp_path):
    celery_runs_alone(team, markers, tmp_path, "redis")
    celery_runs_alone(team, markers, tmp_path, "rabbitmq")
