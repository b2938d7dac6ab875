"""inventories/single-node, which then grows a broker and a worker. The tests run in order, on one machine."""

import json
import time

import pytest

from tests.support import data
from tests.support.solo import NAME, Solo
from tests.support.waiting import eventually

EXAMPLES = "/home/operator/checkout/examples/without-pods"


@pytest.fixture(scope="module")
def solo():
    machine = Solo()
    tests = "/home/operator/checkout/tests"
    machine.host.check_output(f"cp -r {tests}/team-dags/load.py {tests}/dags/helpers {EXAMPLES}")
    machine.play().succeeds()
    yield machine
    machine.remove()


@pytest.fixture(scope="module")
def airflow(solo, tmp_path_factory):
    return data.log_in(tmp_path_factory.mktemp("solo"), NAME)


@pytest.fixture(scope="module")
def first_run(airflow):
    return airflow.run("in_parallel")


def hold_one(airflow, markers):
    run = airflow.trigger("wide", count=1)
    markers.wait(run, 2)
    eventually(lambda: "before the hold" in run.task("hold").printed_lines(), "a live log", 30)
    return run


def ends_with_a_whole_log(run, markers):
    markers.each_ran_once(run)
    lines = run.task("hold").logs("after the hold").printed_lines()
    assert [line for line in lines if "the hold" in line] == ["before the hold", "after the hold"]


def listening(solo):
    places = (line.split()[3].rpartition(":") for line in solo.host.check_output("ss -Htln").splitlines())
    return {int(port) for address, _, port in places if not address.startswith(("127.", "[::1]"))}


def test_the_middle_tasks_run_together_with_no_broker(solo, first_run):
    t1, t2, t3, t4 = map(first_run.task, ["t1", "t2", "t3", "t4"])
    assert t1.end <= min(t2.start, t3.start)
    assert max(t2.start, t3.start) < min(t2.end, t3.end)
    assert t4.start >= max(t2.end, t3.end)
    assert t4.result() == NAME
    assert listening(solo) == {22, 443, 5000, 6432, 8443}


def test_a_local_tasks_log_is_live_and_then_whole(airflow, markers):
    ends_with_a_whole_log(hold_one(airflow, markers), markers)


def test_a_second_run_changes_nothing(solo):
    assert solo.play().succeeds().changed == set()


def test_a_parallelism_of_one_runs_one_task_at_a_time(solo, airflow):
    solo.variables["airflow_config"] = {"core": {"parallelism": 1}}
    solo.play().succeeds()
    del solo.variables["airflow_config"]
    earlier, later = sorted(map(airflow.run("in_parallel").task, ["t2", "t3"]), key=lambda task: task.start)
    assert earlier.end <= later.start


@pytest.fixture(scope="module")
def grown(solo, first_run):
    solo.groups = ["airflow_broker", "airflow_workers"]
    solo.variables |= {
        "airflow_broker_engine": "RabbitMQ",
        "airflow_broker_password": "bro\"ker'$HOME%41@/:#? é\\",
        "airflow_worker_concurrency": 2,
    }
    assert "This run adds the worker machine" in solo.play().succeeds().text
    return solo


def rabbitmq(solo, question):
    return json.loads(solo.host.check_output(f"rabbitmqctl --formatter=json {question}"))


def test_it_moves_to_celery_with_its_history(grown, first_run, airflow, markers):
    assert NAME in first_run.task("t4").printed_lines()
    run = hold_one(airflow, markers)
    queues = rabbitmq(grown, "list_queues --vhost=airflow name durable messages_unacknowledged")
    assert {"name": "default", "durable": True, "messages_unacknowledged": 1} in queues
    ends_with_a_whole_log(run, markers)
    assert grown.play().succeeds().changed == set()


def test_rabbitmq_has_one_user_and_speaks_only_tls(grown):
    assert rabbitmq(grown, "list_users") == [{"user": "airflow", "tags": []}]
    assert rabbitmq(grown, "list_vhosts") == [{"name": "airflow"}]
    assert {connection["ssl"] for connection in rabbitmq(grown, "list_connections ssl")} == {True}
    assert listening(grown) == {22, 443, 5000, 5671, 6432, 8443}


def test_a_task_outlives_the_consumer_timeout(grown, airflow, markers):
    """The shortened timeout holds for new connections, until the broker restarts."""
    for option, milliseconds in {"consumer_timeout": 3000, "channel_tick_interval": 1000}.items():
        grown.host.check_output("rabbitmqctl eval %s", f"application:set_env(rabbit,{option},{milliseconds}).")
    grown.host.check_output("rabbitmqctl close_all_connections --global test")
    run = hold_one(airflow, markers)
    time.sleep(8)
    ends_with_a_whole_log(run, markers)
    assert "PRECONDITION_FAILED" not in grown.host.check_output("journalctl --unit='airflow-worker@*'")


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
    assert grown.play().fails("cannot change while tasks are queued").changed == set()
    markers.each_ran_once(wide)

    held = hold_one(airflow, markers)
    grown.play().succeeds()
    assert listening(grown) == {22, 443, 5000, 6379, 6432, 8443}
    markers.each_ran_once(airflow.trigger("stream", count=2))
    ends_with_a_whole_log(held, markers)
    assert grown.play().succeeds().changed == set()
