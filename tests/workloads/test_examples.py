"""Airflow's own example DAGs, as its package has them."""

import shutil
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.support.airflow import Run
from tests.support.team import Team
from tests.support.waiting import eventually

AIRFLOW = Path(find_spec("airflow").origin).parent
FOLDERS = {"core": "example_dags", "standard": "providers/standard/example_dags"}
IN_PODS = {"example_xcom", "example_dynamic_task_mapping", "example_bash_decorator", "example_time_delta_sensor_async"}
POLICY = f"""
def task_policy(task):
    if task.dag_id in {sorted(IN_PODS)}:
        (task.partial_kwargs if task.is_mapped else vars(task))["queue"] = "kubernetes"
"""
PLUGINS = """
from airflow.example_dags.plugins.decreasing_priority_weight_strategy import DecreasingPriorityWeightStrategyPlugin
from airflow.example_dags.plugins.workday import WorkdayTimetablePlugin
"""

OUTSIDE, PERSON = "It calls a service on the internet.", "It waits for a person."
NOT_RUN = {
    "example_dag_decorator": OUTSIDE,
    "example_retry_policy": OUTSIDE,
    "tutorial_objectstorage": OUTSIDE,
    "example_hitl_operator": PERSON,
    "example_hitl_conditional_branch": PERSON,
    "example_hitl_request_input": PERSON,
    "example_asset_sensor": "It waits for events that no example makes.",
    "example_sensors": "One of its sensors defers for an hour, and two need a /tmp that all tasks share.",
    "child_dag": "example_external_task starts it.",
}
# It gives another example's asset a second name, so whichever Airflow reads later fails.
IGNORED = "example_inlet_event_extra.py"
CONF = {"example_params_ui_tutorial": {"required_field": "typed by a person"}}
# For each DAG in which a task fails: words from that task's log, and why that is expected.
NO_INDEX = "No matching distribution found", "Its virtualenv needs a package index."
FAILS = {
    "example_branch_operator": NO_INDEX,
    "example_branch_python_operator_decorator": NO_INDEX,
    "example_python_decorator": NO_INDEX,
    "example_python_operator": NO_INDEX,
    "tutorial_taskflow_api_virtualenv": NO_INDEX,
    "example_failed_dag": ("This is a test exception", "It is meant to."),
    "example_external_task_marker_child": ("Task group parent_dag_task_group_id", "Its parent has no such group."),
    "example_passing_params_via_test_command": ("UndefinedError", "It is for `airflow tasks test`, with params."),
    "example_kubernetes_executor": ("/foo/volume_mount_test.txt", "It never asks for a pod, and so has no volume."),
}


@pytest.fixture(scope="module")
def examples(airflow, tmp_path_factory):
    team = Team.found(tmp_path_factory.mktemp("examples"))
    shutil.rmtree(team.dags)
    for name, folder in FOLDERS.items():
        shutil.copytree(AIRFLOW / folder, team.dags / name, ignore=shutil.ignore_patterns("__pycache__", "plugins"))
    (team.dags / ".airflowignore").write_text(IGNORED)
    (team.folder / "plugins/examples.py").write_text(PLUGINS)
    (team.folder / "policies.py").write_text(POLICY)
    team.set(
        airflow_local_settings_file="../policies.py",
        airflow_worker_concurrency=4,
        # Each DAG runs once, when the test says, and no virtualenv asks a package index.
        airflow_config={"scheduler": {"use_job_schedule": False}},
        airflow_env={"PIP_NO_INDEX": "1"},
    )
    team.deploy().succeeds()
    yield team
    # The next release has schedules again.
    for dag in everything(airflow, "/dags", "dags"):
        airflow.call("PATCH", f"/dags/{dag['dag_id']}", {"is_paused": dag["bundle_name"] == "dags-folder"})


def everything(airflow, path, name):
    found = []
    while page := airflow.call("GET", f"{path}?limit=100&offset={len(found)}")[name]:
        found += page
    return found


def test_each_example_succeeds_or_fails_for_its_known_reason(examples, airflow, cluster):
    assert airflow.call("GET", "/importErrors")["import_errors"] == []
    dags = {it["dag_id"] for it in everything(airflow, "/dags", "dags") if it["bundle_name"] == "dags-folder"}
    assert len(dags) > 100
    assert dags > {*IN_PODS, *NOT_RUN, *FAILS}

    runs, moment = {}, {"logical_date": datetime.now(UTC).isoformat()}
    with cluster.recording() as pods:
        for dag in dags:
            airflow.call("PATCH", f"/dags/{dag}", {"is_paused": False})
        for dag in sorted(dags - set(NOT_RUN)):
            answer = airflow.call("POST", f"/dags/{dag}/dagRuns", moment | {"conf": CONF.get(dag, {})})
            runs[dag] = Run(airflow, dag, answer["dag_run_id"])
        waiting = dict(runs)

        def have_ended():
            for dag in [dag for dag, run in waiting.items() if run.state() in {"success", "failed"}]:
                del waiting[dag]
            return not waiting

        eventually(have_ended, "every run to end", 900)

    failed = {dag: [task for task in run.tasks() if task.state == "failed"] for dag, run in runs.items()}
    logs = {dag: [str(task.printed_lines()) for task in tasks] for dag, tasks in failed.items() if tasks}
    assert logs.keys() == FAILS.keys(), {dag: logs[dag][0][-800:] for dag in logs.keys() - FAILS.keys()}
    for dag, (words, _) in FAILS.items():
        assert all(words in log for log in logs[dag]), dag
    for dag, run in runs.items():
        hostnames = {task.hostname for task in run.tasks() if task.state == "success" and task.hostname}
        in_pods = hostnames - {"worker1", "worker2"}
        assert in_pods <= pods.keys(), dag
        # That example asks for one pod itself.
        assert bool(in_pods) == (dag in {*IN_PODS, "example_local_kubernetes_executor"}), dag
        assert in_pods == hostnames or dag not in IN_PODS
