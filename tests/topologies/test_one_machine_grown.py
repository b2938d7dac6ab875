"""inventories/single-node, after it has grown RabbitMQ and a worker."""

import json
import time

import pytest

from tests.support import data
from tests.support.solo import NAME
from tests.support.waiting import eventually
from tests.topologies.machine import Machine, ends_with_a_whole_log, hold_one, listening


@pytest.fixture(scope="module")
def machine():
    it = Machine()
    yield it
    it.remove()


@pytest.fixture(scope="module")
def first_run(machine, tmp_path_factory):
    """From before it had a broker."""
    machine.deploy().succeeds()
    return data.log_in(tmp_path_factory.mktemp("login"), NAME).run("in_parallel")


@pytest.fixture(scope="module")
def with_celery(machine, first_run):
    machine.groups = ["airflow_broker", "airflow_workers"]
    machine.variables |= {
        "airflow_broker_engine": "RabbitMQ",
        "airflow_broker_password": "bro\"ker'$HOME%41@/:#? é\\",
        "airflow_worker_concurrency": 2,
    }
    machine.mark_start()
    assert "This run adds the worker machine" in machine.deploy().succeeds().text
    return machine


@pytest.fixture
def grown(with_celery):
    with_celery.reset()
    with_celery.converge()
    return with_celery


@pytest.fixture
def airflow(grown, tmp_path):
    return data.log_in(tmp_path, NAME)


def rabbitmq(solo, question):
    return json.loads(solo.host.check_output(f"rabbitmqctl --formatter=json {question}"))


def test_it_moves_to_celery_with_its_history(grown, first_run, airflow, markers):
    first_run.airflow = airflow
    assert NAME in first_run.task("t4").printed_lines()
    run = hold_one(airflow, markers)
    queues = "list_queues --vhost=airflow name durable messages_unacknowledged"
    holding = {"name": "default", "durable": True, "messages_unacknowledged": 1}
    eventually(lambda: holding in rabbitmq(grown, queues), "a durable queue with the one task", 30)
    ends_with_a_whole_log(run, markers)
    assert grown.deploy().succeeds().changed == set()


def test_rabbitmq_has_one_user_and_speaks_only_tls(grown):
    assert rabbitmq(grown, "list_users") == [{"user": "airflow", "tags": []}]
    assert rabbitmq(grown, "list_vhosts") == [{"name": "airflow"}]
    connections = eventually(lambda: rabbitmq(grown, "list_connections ssl"), "a connection")
    assert {connection["ssl"] for connection in connections} == {True}
    assert listening(grown) == {22, 443, 5000, 5671, 6432, 8443}


@pytest.fixture
def short_timeout(grown, airflow):
    """The shortened timeout holds for new connections, until the broker restarts."""
    for option, milliseconds in {"consumer_timeout": 3000, "channel_tick_interval": 1000}.items():
        grown.host.check_output("rabbitmqctl eval %s", f"application:set_env(rabbit,{option},{milliseconds}).")
    grown.host.check_output("rabbitmqctl close_all_connections --global test")
    yield
    grown.host.check_output("systemctl restart rabbitmq-server")
    airflow.run("stream", count=1)


def test_a_task_outlives_the_consumer_timeout(grown, short_timeout, airflow, markers):
    began = grown.host.check_output("date %s", "+@%s")
    run = hold_one(airflow, markers)
    time.sleep(8)
    ends_with_a_whole_log(run, markers)
    assert "PRECONDITION_FAILED" not in grown.host.check_output(f"journalctl --unit='airflow-worker@*' --since={began}")


@pytest.mark.parametrize(("seconds", "times"), [(10, 1), (120, 3)])
def test_rabbitmq_killed(grown, airflow, markers, seconds, times):
    held = hold_one(airflow, markers)
    for _ in range(times):
        before = airflow.trigger("stream", count=3)
        markers.wait(before, 2)
        grown.host.check_output("systemctl kill --signal=KILL rabbitmq-server; systemctl stop rabbitmq-server")
        during = airflow.trigger("stream", count=1)
        time.sleep(seconds)
        grown.host.check_output("systemctl start rabbitmq-server")
        for run in (before, during):
            markers.each_ran_once(run.succeeds(120))
    ends_with_a_whole_log(held, markers)
    grown.play("playbooks/status.yml").succeeds()


def test_the_engine_changes_only_while_no_task_is_queued(grown, airflow, markers, fill):
    wide, _ = fill(2)
    grown.variables["airflow_broker_engine"] = "redis"
    assert grown.deploy().fails("cannot change while tasks are queued").changed == set()
    markers.each_ran_once(wide)

    held = hold_one(airflow, markers)
    grown.deploy().succeeds()
    assert listening(grown) == {22, 443, 5000, 6379, 6432, 8443}
    markers.each_ran_once(airflow.trigger("stream", count=2))
    ends_with_a_whole_log(held, markers)
    assert grown.deploy().succeeds().changed == set()
