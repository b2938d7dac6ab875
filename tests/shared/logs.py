"""Logs are in one place, while a task runs and after its host is gone."""

import json
import uuid
from datetime import datetime, timedelta

from tests.support.waiting import eventually


def test_log_is_live_and_then_whole_with_each_line_once(airflow, markers, site):
    run = airflow.trigger("held")
    markers.wait(run, 2)
    for name in ("on_worker", "in_pod"):
        eventually(lambda name=name: "before the hold" in run.task(name).printed_lines(), "a live log", 30)
        assert run.task(name).state == "running"
    markers.each_ran_once(run)
    for task in run.tasks():
        eventually(lambda task=task: "after the hold" in task.printed_lines(), "the end of the log", 30)
        assert [line for line in task.printed_lines() if "the hold" in line] == ["before the hold", "after the hold"]
    # A task reports its success first, and its supervisor then sends and removes the log.
    eventually(lambda: site.spooled() == "", "the spool to be empty", 30)


def test_pod_log_outlives_the_pod(airflow, cluster):
    task = airflow.run("hybrid_routing").task("on_pod")
    cluster.wait_until_gone(task.hostname)
    assert f"Running on {task.hostname}" in task.printed_lines()


def test_no_fold_hides_a_printed_line(airflow, site):
    task = airflow.run("templated").task("query").logs("::group::Post Execute")
    (fold,) = (event for event in task.events() if event["event"] == "::group::Post Execute")
    within = datetime.fromisoformat(fold["timestamp"]) + timedelta(milliseconds=2)
    line = (
        json.dumps({"timestamp": within.isoformat(), "logger": "task.stdout", "level": "info", "event": "read late"})
        + "\n"
    )
    program = f"import sys; open(sys.argv[1] + '/@9.ab-0-{len(line)}', 'w').write({line!r})"
    site.in_log_store(program, f"logs/dag_id=templated/run_id={task.run.id}/task_id=query/attempt=1.log")
    lines = task.printed_lines()
    assert "::group::Pre Execute" in lines
    assert "::group::Post Execute" not in lines[: lines.index("read late")]


def test_deferred_task_has_one_log_with_its_triggers_lines(airflow):
    lines = "\n".join(airflow.run("deferred").task("wait").logs("yielding event").printed_lines())
    assert lines.index("Pausing task as DEFERRED") < lines.index("yielding event with payload")


def test_a_log_of_thousands_of_chunks_is_read_whole(airflow, site):
    task = airflow.run("templated").task("query").logs("SELECT 'templated';")
    folder = f"logs/dag_id=templated/run_id={task.run.id}/task_id=query/attempt=1.log"
    program = (
        "import sys\nfor n in range(2500):"
        " open(f'{sys.argv[1]}/@1.ab-{n * 11}-{n * 11 + 11}', 'w').write(f'added {n:04}\\n')"
    )
    site.in_log_store(program, folder)
    assert [line for line in task.printed_lines() if line.startswith("added")] == [f"added {n:04}" for n in range(2500)]


def test_a_tasks_host_can_add_a_chunk_and_do_nothing_else(site):
    store = site.ask_log_store
    folder = f"/logs/dag_id=test/run_id={uuid.uuid4()}/attempt=1.log/"
    chunk = f"{folder}@1.ab-0-6"
    assert store("log-writer", "PUT", chunk, b"first\n").status_code == 201

    assert store("log-writer", "PUT", chunk, b"other\n").status_code == 409
    for method in ("GET", "HEAD", "DELETE", "PROPFIND", "POST"):
        assert {store("log-writer", method, path).status_code for path in (chunk, folder, "/logs/")} == {403}
    assert store("log-writer", "MOVE", chunk, Destination=f"{folder}@1.cd-0-6").status_code == 403
    # A file where another task's folder belongs would block that task's log.
    assert store("log-writer", "PUT", "/logs/dag_id=other", b"x").status_code == 403
    assert store("log-writer", "PUT", "/roster.json", b"{}").status_code in {404, 405}
    assert store("log-reader", "PUT", f"{folder}@1.ef-0-1", b"x").status_code == 403
    for path in ("/secrets.json", "/record.json", "/logs/%2e%2e/secrets.json"):
        assert store("log-reader", "GET", path).status_code == 404
    assert store("log-reader", "GET", chunk).content == b"first\n"
