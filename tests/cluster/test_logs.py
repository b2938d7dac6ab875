"""Logs are in one place, while a task runs and after its host is gone."""

import uuid

import pytest
import requests

from tests.support import hosts
from tests.support.waiting import eventually

STORE = f"https://{hosts.CONTROL_ADDRESS}:8443"


def test_log_is_live_and_then_whole_with_each_line_once(airflow, markers):
    run = airflow.trigger("held")
    markers.wait(run, 2)
    for name in ("on_worker", "in_pod"):
        eventually(lambda name=name: "before the hold" in run.task(name).printed_lines(), "a live log", 30)
        assert run.task(name).state == "running"
    markers.each_ran_once(run)
    for task in run.tasks():
        eventually(lambda task=task: "after the hold" in task.printed_lines(), "the end of the log", 30)
        assert [line for line in task.printed_lines() if "the hold" in line] == ["before the hold", "after the hold"]
    for worker in ("worker1", "worker2"):
        assert hosts.host(worker).check_output("find /var/lib/airflow-hybrid/spool-worker -type f") == ""


def test_pod_log_outlives_the_pod(airflow, cluster):
    task = airflow.run("hybrid_routing").task("on_pod")
    cluster.wait_until_gone(task.hostname)
    assert f"Running on {task.hostname}" in task.printed_lines()


def test_deferred_task_has_one_log_with_its_triggers_lines(airflow):
    lines = "\n".join(airflow.run("deferred").task("wait").printed_lines())
    assert lines.index("Pausing task as DEFERRED") < lines.index("yielding event with payload")


def test_a_log_of_thousands_of_chunks_is_read_whole(airflow):
    task = airflow.run("templated").task("query")
    folder = f"/var/lib/airflow-hybrid/logs/dag_id=templated/run_id={task.run.id}/task_id=query/attempt=1.log"
    program = (
        "import sys\nfor n in range(2500):"
        " open(f'{sys.argv[1]}/@1.ab-{n * 11}-{n * 11 + 11}', 'w').write(f'added {n:04}\\n')"
    )
    hosts.host("control1").check_output("python3 -c %s %s", program, folder)
    assert [line for line in task.printed_lines() if line.startswith("added")] == [f"added {n:04}" for n in range(2500)]


@pytest.fixture
def store(secrets, ca_file):
    def ask(user, method, path, body=None, **headers):
        login = (user, secrets["passwords"][user])
        return requests.request(
            method, STORE + path, data=body, headers=headers, auth=login, verify=ca_file, timeout=30
        )

    return ask


def test_a_tasks_host_can_add_a_chunk_and_do_nothing_else(store):
    folder = f"/logs/dag_id=test/run_id={uuid.uuid4()}/attempt=1.log/"
    chunk = f"{folder}@1.ab-0-6"
    assert store("log-writer", "PUT", chunk, b"first\n").status_code == 201

    assert store("log-writer", "PUT", chunk, b"other\n").status_code == 409
    for method in ("GET", "HEAD", "DELETE", "PROPFIND", "POST"):
        assert {store("log-writer", method, path).status_code for path in (chunk, folder, "/logs/")} == {403}
    assert store("log-writer", "MOVE", chunk, Destination=f"{folder}@1.cd-0-6").status_code == 403
    # A file where another task's folder belongs would block that task's log.
    assert store("log-writer", "PUT", "/logs/dag_id=other", b"x").status_code == 403
    assert store("log-writer", "PUT", "/roster.json", b"{}").status_code == 405
    assert store("log-reader", "PUT", f"{folder}@1.ef-0-1", b"x").status_code == 403
    for path in ("/secrets.json", "/record.json", "/logs/%2e%2e/secrets.json"):
        assert store("log-reader", "GET", path).status_code == 404
    assert store("log-reader", "GET", chunk).content == b"first\n"
