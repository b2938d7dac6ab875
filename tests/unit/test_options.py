"""An option that Airflow would ignore or raise on is refused, and none that it reads."""

import json
import os
import subprocess
import sys

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import option_rules, settings
from lab.machine import CHECKOUT
from tests.support.planning import Paper, parse

RUNTIME = CHECKOUT / "images/runtime/src"
WORKS = {
    "core": {"Parallelism": "9", "default_task_execution_timeout": None, "killed_task_cleanup_time": 0.5},
    "api": {"expose_config": "non-sensitive-only", "expose_stacktrace": "yes", "theme": {"tokens": {}}},
    "scheduler": {"num_stuck_in_queued_retries": 3, "mp_start_method": "fork", "max_tis_per_query": 2e7},
    "secrets": {"backend_kwargs_cmd": "cat /login", "backend_kwarg__role_id": "x", "backend_kwargs": '{"a": 1}'},
    "celery": {"flower_basic_auth_secret": "flower"},
    "celery_broker_transport_options": {"max_retries": 3},
    "sentry": {"sentry_on": True, "environment": "production"},
    "kubernetes_node_selectors": {"pool": "batch"},
    "common.io": {"xcom_objectstorage_threshold": -1},
    "openlineage": {"transport": {"type": "console"}},
    "elasticsearch": {"max_lines_per_page": 10},
    "sftp": {"host": "example.com"},
    "worker": {"colour": "blue"},
    "hybrid": {"longest_task": 60},
}
SLIPS = [
    (
        {"core": {"paralelism": "hidden"}},
        "[core] paralelism is not an option of this Airflow. Did you mean parallelism?",
    ),
    ({"core": {"load-examples": True}}, "Did you mean load_examples?"),
    ({"schedular": {"catchup_by_default": True}}, "Did you mean [scheduler]?"),
    ({"dag-processor": {"refresh_interval": 1}}, "Did you mean [dag_processor]?"),
    ({"core": {"catchup_by_default": True}}, "It belongs in [scheduler]."),
    ({"scheduler": {"parallelism": 1}}, "It belongs in [core]."),
    ({"api": {"expose_stacktrace": "hidden"}}, "must be true or false"),
    ({"core": {"dags_are_paused_at_creation": "hidden"}}, "must be true or false"),
    ({"core": {"parallelism": 1.5}}, "must be a whole number"),
    ({"core": {"parallelism": None}}, "must be a whole number"),
    ({"core": {"dagbag_import_timeout": "30s"}}, "must be a number"),
    ({"core": {"sensitive_var_conn_names": '["hidden"]'}}, "text with commas"),
    ({"secrets": {"backend_kwargs": "{'token': 'hidden'}"}}, "valid JSON"),
    ({"api": {"instance_name": ["hidden"]}}, "must be text"),
]
# A team's provider, as pip would install it.
PROVIDER = {
    "team_provider.py": """
def info():
    about = {"description": "", "version_added": None, "example": None, "default": "1"}
    lake = {"description": "", "options": {"retries": about | {"type": "integer"}, "names": about | {"type": "string"}}}
    return {"package-name": "team-provider", "name": "t", "description": "t", "config": {"lake": lake}}
""",
    "team_provider-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: team-provider\nVersion: 1\n",
    "team_provider-1.dist-info/entry_points.txt": "[apache_airflow_provider]\nprovider_info = team_provider:info\n",
    "dags/reads.py": 'conf.get("core", "team_name")',
}
IN_THE_IMAGE = """
import json, pathlib, sys
from airflow_hybrid.admin import options
options.CODE = pathlib.Path.cwd()
print(json.dumps([options.problems(config) for config in json.load(sys.stdin)]))
"""
ONLY_THE_IMAGE_KNOWS = [
    ({"core": {"banana": 1}}, "give it a section of your own"),
    ({"core": {"parallelism_cmd": "echo 1"}}, "Did you mean parallelism?"),
    ({"lake": {"retrys": 1}}, "Did you mean retries?"),
    ({"lake": {"retries": "many"}}, "must be a number"),
    ({"lake": {"names": ["a"]}}, "must be text"),
]


def with_airflow(folder, *arguments, stdin="", env=None):
    env = os.environ | {"AIRFLOW_HOME": str(folder / "home"), "PYTHONPATH": f"{RUNTIME}:{folder}"} | (env or {})
    return subprocess.check_output([sys.executable, "-P", *arguments], cwd=folder, env=env, input=stdin, text=True)


def our_own():
    """Each option that a container gets by default."""
    steps = Paper().deploy(parse(airflow_kubeconfig="/kubeconfig", airflow_webserver_config={"AUTH_TYPE": "db"}))
    config = {}
    for name, value in settings.environment(
        json.loads(steps["control"]["scheduler"]["files"]["settings.json"]), str
    ).items():
        if name.startswith("AIRFLOW__"):
            _, section, key = name.lower().split("__")
            config.setdefault(section, {})[key] = value
    return config


def test_the_plan_refuses_nothing_that_works():
    unlisted = {"logging": {"read_by_an_added_provider": 1}}
    assert [problem for config in (WORKS, our_own(), unlisted) for problem in option_rules.problems(config)] == []


@pytest.mark.parametrize(("config", "message"), SLIPS)
def test_the_plan_names_a_slip_and_not_its_value(config, message):
    (problem,) = option_rules.problems(config)
    assert message in problem
    assert "hidden" not in problem


def test_the_image_asks_its_own_airflow_and_providers(tmp_path):
    for name, text in PROVIDER.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    good = [WORKS, our_own(), {"lake": {"retries": 2}, "core": {"team_name": "a"}}]
    bad = SLIPS + ONLY_THE_IMAGE_KNOWS
    printed = with_airflow(tmp_path, "-c", IN_THE_IMAGE, stdin=json.dumps(good + [config for config, _ in bad]))
    found = json.loads(printed.splitlines()[-1])
    assert found[: len(good)] == [[]] * len(good)
    for (problem,), (_, message) in zip(found[len(good) :], bad, strict=True):
        assert message in problem


def test_airflow_reads_lists_and_booleans_as_they_were_meant(tmp_path):
    core = {"sensitive_var_conn_names": ["pin", "iban"], "allowed_deserialization_classes": ["a.*", "b.*"]}
    config = parse(airflow_config={"core": core}, airflow_env={"AIRFLOW__API__EXPOSE_STACKTRACE": "yes"})["cluster"]
    env = {
        settings.variable_name(section, key): settings.as_text(value)
        for section, options in config["config"].items()
        for key, value in options.items()
    }
    program = """
from airflow.configuration import conf
from airflow.sdk._shared.secrets_masker import redact
print(redact({"pin": "1", "iban": "2", "other": "3"}), conf.get("api", "expose_stacktrace"), end=" ")
print(conf.get("core", "allowed_deserialization_classes").split())
"""
    printed = with_airflow(tmp_path, "-c", program, env=env).splitlines()[-1]
    assert printed == "{'pin': '***', 'iban': '***', 'other': '3'} True ['a.*', 'b.*']"


def test_our_list_of_options_is_that_of_the_locked_airflows(tmp_path):
    saved = (RUNTIME / "airflow_hybrid/contract/known_options.json").read_text()
    advice = "Run tests/support/known_options.py with each locked Airflow, the newest last."
    assert json.loads(saved)["versions"] == sorted(lock.stem for lock in (CHECKOUT / "images/locks").iterdir()), advice
    assert with_airflow(tmp_path, CHECKOUT / "tests/support/known_options.py") == saved, advice
