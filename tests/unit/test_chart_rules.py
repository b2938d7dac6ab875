"""The chart refuses and adjusts what the plan does. Where it can, a test asks the plan for the expected answer."""

import json
import re
from collections.abc import Callable
from typing import Any

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import Json, option_rules, timeouts
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.inventory import objects, options, task_pods
from tests.support.rendering import render
from tests.unit.test_chart import IMAGE, Chart


def refusals(values: Json, helm: str = "helm") -> list[str]:
    """The chart's own lines. A template that crashes has none."""
    outcome = render(IMAGE | values, helm=helm)
    if not outcome.code:
        return []
    said = outcome.fails("execution error at (airflow-hybrid/templates/checks.yaml").output
    return said.partition("): \n")[2].partition("\n\n")[0].splitlines()


def plan_refuses(parse: Callable[[Any], object], value: object) -> bool:
    try:
        parse(value)
    except ValueError:
        return True
    return False


def nested(flat: Json) -> Json:
    config: Json = {}
    for name, value in flat.items():
        section, _, option = name.rpartition(".")
        config.setdefault(section, {})[option] = value
    return config


@pytest.mark.parametrize(("where", "suffix"), [("config", ""), ("controlConfig", "_cmd")])
def test_every_option_of_airflow_2_is_refused(where, suffix):
    names = {name + suffix for name in options.RETIRED}
    assert all(plan_refuses(lambda it: options.check(*it.split("."), "x"), name) for name in names)
    said = refusals({where: nested(dict.fromkeys(names, "x"))})
    assert {line.partition(" is an option of Airflow 2. ")[0] for line in said} == {f"{where}.{it}" for it in names}


def test_a_value_that_airflow_cannot_read_is_refused_without_being_shown():
    given = (
        True,
        "yes",
        "Off # why",
        "hidden",
        0,
        1,
        -1,
        7,
        "7",
        " 7 ",
        2e7,
        1.5,
        "1.0",
        "1_000",
        "30s",
        "",
        None,
        [1],
    )
    flat = {"api.expose_config": "non-sensitive-only", "core.default_task_execution_timeout": ""}
    for kind in ("boolean", "integer", "number"):
        names = (
            f"{section}.{option}"
            for section, kinds in option_rules.KNOWN.items()
            for option, its in kinds.items()
            if its == kind and section not in {"api", "workers"}
            if not re.search("task_.*timeout|jwt|worker_conc|remote_logging|visibility", option)
        )
        flat |= dict(zip([name for name in names if name not in options.RETIRED][: len(given)], given, strict=True))
    expected = {re.sub(r"\[(\w+)\] ", r"config.\1.", it) for it in option_rules.problems(nested(flat))}
    assert 15 < len(expected) < len(flat) - 15
    said = refusals({"config": nested(flat)})
    assert set(said) == expected
    assert "hidden" not in "".join(said)


def at_the_floors(patience: timeouts.Patience, below: int) -> Json:
    return {".".join(option): least - below for option, least in timeouts._least(patience).items()}


LONG = timeouts.Patience(longest_task=1_728_000, longest_outage=1234, pod_pending_timeout=2000)
USUAL = timeouts.Patience()


@pytest.mark.parametrize(
    ("patience", "flat", "count"),
    [
        (USUAL, at_the_floors(USUAL, 0), 0),
        (USUAL, at_the_floors(USUAL, 1), 4),
        (LONG, at_the_floors(LONG, 0), 0),
        (LONG, {name: str(value) for name, value in at_the_floors(LONG, 1).items()}, 4),
        (USUAL, {"workers.execution_api_retries": 120}, 0),
        (USUAL, {"workers.execution_api_retries": 119}, 1),
        (USUAL, {"workers.execution_api_retry_wait_max": 4.5}, 1),
        (USUAL, {"workers.execution_api_retries": 20, "workers.execution_api_retry_wait_min": 30}, 1),
    ],
)
def test_timeouts_are_refused_exactly_as_in_the_plan(patience, flat, count):
    problems = timeouts.problems(nested(flat) | {"hybrid": patience._asdict()})
    expected = {re.sub(r"\[(\w+)\] ", r"config.\1.", it) for it in problems}
    promises = dict(zip(("longestTask", "longestOutage", "podPending"), patience, strict=True))
    said = refusals({"config": nested(flat), "timeouts": promises})
    assert {line.partition(" Change it")[0] for line in said} == expected
    assert len(said) == count


@pytest.mark.parametrize("helm", ["helm", "helm3"])
def test_timeouts_must_suit_both_the_tasks_and_the_control_components(helm):
    values = {
        "config": {"scheduler": {"task_instance_heartbeat_timeout": 300, "task_queued_timeout": 1000}},
        "controlConfig": {
            "scheduler": {"task_instance_heartbeat_timeout": 900},
            "execution_api": {"jwt_expiration_time": 600},
            "workers": {"execution_api_retries": {"fromSecret": {"name": "own", "key": "retries"}}},
        },
        # The scheduler alone would be content with this.
        "timeouts": {"podPending": 10},
    }
    assert [line.partition(" to survive")[0] for line in refusals(values, helm)] == [
        "config.scheduler.task_instance_heartbeat_timeout must be at least 660",
        "config.scheduler.task_queued_timeout must be at least 1560",
        "controlConfig.execution_api.jwt_expiration_time must be at least 3300",
    ]


def test_a_uri_that_airflow_would_misread_is_refused_without_being_shown():
    uris = (
        *("postgres://u:hidden#1@db/x", "postgres://u:hidden/1@db", "postgres://u:hidden?1@db", "hidden", "a://b c"),
        *("postgres://u:hidden%231@db/x", "http://host:8080/a?to=me@example.com", "aws://", " fs://?path=%2F\n"),
    )
    given = {f"c{at}": uri for at, uri in enumerate(uris)} | {"fields": {"conn_type": "http", "password": "hidden#1"}}
    expected = [name for name, it in given.items() if plan_refuses(objects.connections, {name: it})]
    said = refusals({"connections": given})
    assert [line.split()[0].removeprefix("connections.") for line in said] == expected == [f"c{n}" for n in range(5)]
    assert "hidden" not in "".join(said)


@pytest.mark.parametrize(
    "given",
    [
        {"requests": {"memory": "4Gi"}},
        {"requests": {"memory": "2.1G", "cpu": "2"}},
        {"requests": {"memory": "2148M"}},
        {"limits": {"memory": "256Mi", "cpu": "0.1"}},
    ],
    ids=json.dumps,
)
def test_a_task_pods_default_request_or_limit_gives_way_as_in_the_plan(given):
    chart, expected = Chart(IMAGE | {"tasks": {"resources": given}}), task_pods.resources(given)
    (found,) = chart.get("LimitRange", "tasks", "team-airflow-tasks")["spec"]["limits"]
    assert {"requests": found["defaultRequest"], "limits": found["default"]} == expected
    assert chart.settings("scheduler")["kubernetes"]["memory_limit"] == expected["limits"]["memory"]


def test_so_does_a_components_default_request():
    small = {"resources": {"limits": {"cpu": "50m", "memory": 268435456}}}
    pods = Chart(IMAGE | {"scheduler": small, "workers": {"sets": {"default": small}}}).templates()
    requests = [
        pods[name]["spec"]["containers"][0]["resources"]["requests"] for name in ("scheduler", "worker-default")
    ]
    assert requests == [small["resources"]["limits"], {"cpu": "50m"}]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"requests": {"memory": "4Gi"}, "limits": {"memory": "3Gi"}}, " requests more memory than its limit."),
        ({"requests": {"cpu": "2"}, "limits": {"cpu": "1500m"}}, " requests more cpu than its limit."),
        ({"requests": {"memory": "4GB"}}, '.requests.memory must be an amount such as 500m or 4Gi, and is "4GB".'),
        ({"limits": {"memory": "512m"}}, ".limits.memory is under 16Mi."),
    ],
)
def test_resources_that_cannot_work_are_refused(given, message):
    assert plan_refuses(task_pods.resources, given)
    values = {"tasks": {"resources": given}, "workers": {"sets": {"etl": {"resources": given}}}}
    render(IMAGE | values).fails(f"tasks.resources{message}", f"workers.sets.etl.resources{message}")
