"""Two control hosts, with RabbitMQ as the broker."""

import pytest

from tests.shared.logs import *  # noqa: F403
from tests.shared.one_slot import *  # noqa: F403
from tests.shared.routing import *  # noqa: F403
from tests.support import data, hosts, standard
from tests.support.bare import Bare
from tests.support.waiting import eventually
from tests.topologies.afresh import bare_lab, store_what_a_dag_reads

FIRST, SECOND = {"ansible_host": hosts.CONTROL_ADDRESS}, {"ansible_host": "172.29.77.13"}


@pytest.fixture(scope="module")
def control2(cluster):
    with bare_lab(cluster):
        host = Bare("control2", SECOND["ansible_host"])
        yield
        host.remove()


@pytest.fixture(scope="module")
def repository(control2, tmp_path_factory):
    it = standard.founded(tmp_path_factory.mktemp("team"))
    it.group("airflow_control", {"control1": FIRST, "control2": SECOND})
    it.set(airflow_broker_engine="rabbitmq", airflow_worker_concurrency=1)
    it.mark_start()
    it.deploy().succeeds()
    store_what_a_dag_reads(data.log_in(tmp_path_factory.mktemp("login")))
    return it


@pytest.fixture
def team(draft):
    """Team.converge does not notice that a control host has left."""
    if "control2" in hosts.kept("record")["peers"]:
        draft.converge()
    else:
        draft.deploy().succeeds()
    return draft


@pytest.fixture
def airflow(team, tmp_path):
    return data.log_in(tmp_path)


def test_a_second_run_changes_nothing(team):
    assert team.deploy().succeeds().changed == set()
    assert "control2 scheduler healthy" in team.status().succeeds().text


def test_both_api_servers_take_requests(airflow):
    """The schedulers take turns, which the next test shows."""
    airflow.run("in_sequence")
    for name in ("control1", "control2"):
        assert "/execution/task-instances" in hosts.host(name).check_output("journalctl -u airflow@api-server -n 300")


@pytest.mark.parametrize("name", ["control1", "control2"])
def test_killing_a_scheduler_and_its_api_server_stops_nothing(airflow, markers, cluster, name):
    markers.wait(held := airflow.trigger("held"), 2)
    markers.wait(stream := airflow.trigger("stream", count=4), 2)
    kill = "docker kill airflow-scheduler airflow-api-server; systemctl stop airflow@{scheduler,api-server}"
    hosts.host(name).check_output("bash -c %s", kill)
    try:
        for run in (stream, airflow.trigger("held"), held):
            markers.each_ran_once(run)
        eventually(lambda: not cluster.pods(), "every pod to be gone")
    finally:
        hosts.host(name).check_output("systemctl start airflow@scheduler airflow@api-server")
    eventually(lambda: hosts.listens((FIRST if name == "control1" else SECOND)["ansible_host"], 8080), "its API server")


def test_a_migration_stops_both_and_runs_once(team):
    before = hosts.running("control2")["control2"]
    data.pretend_an_older_schema(team)
    assert team.deploy().succeeds().output.count("Migrate the database]") == 1
    assert not set(before) & set(hosts.running("control2")["control2"])


def test_a_control_host_leaves_only_when_told_to(airflow, team):
    team.group("airflow_control", {"control1": FIRST})
    team.deploy().fails("control2 was a control host")
    team.group("airflow_control", {"control1": FIRST, "control2": SECOND | {"airflow_control_state": "absent"}})
    team.deploy().succeeds()
    assert hosts.running("control2") == {"control2": []}
    assert hosts.host("control2").check_output("ls /etc/airflow-hybrid") == ""
    team.group("airflow_control", {"control1": FIRST})
    assert team.deploy().succeeds().changed == set()
    airflow.run("hybrid_routing")
