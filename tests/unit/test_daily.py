"""Objects, sign-on, Git, pods and metrics, in the plan and in the chart. tests/daily runs them."""

import json

import pytest

from ansible_collections.airflow_hybrid.cluster.images.runtime.src.airflow_hybrid.metrics import statsd
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.contract import settings
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.io import context
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.refusal import PlanError
from tests.daily.inventory import SECRET, TOKEN, VARIABLES
from tests.support.planning import Paper, parse
from tests.support.rendering import render
from tests.support.searching import found_in
from tests.unit.test_chart import IMAGE, Chart

LDAP = {"AUTH_TYPE": "ldap", "AUTH_LDAP_SERVER": "ldaps://ldap.example.com", "AUTH_LDAP_BIND_PASSWORD": "bind-login"}
WITH_PODS = {"airflow_kubeconfig": "/kubeconfig"}


@pytest.mark.parametrize(
    ("name", "typed", "clean"),
    [
        ("pools", [{"name": "sales", "slots": "3"}], {"sales": 3}),
        ("variables", {2024: 7}, {"2024": "7"}),
        ("users", {"a": {"roles": "Op, Viewer"}}, {"a": {"roles": ["Viewer", "Op"]}}),
        (
            "connections",
            {"a": {"conn_type": "x", "password": "p\n", "port": "5", "extra": '{"b": 1}'}},
            {"a": {"conn_type": "x", "password": "p", "port": 5, "extra": {"b": 1}}},
        ),
        (
            "webserver_config",
            LDAP | {"AUTH_TYPE": "AUTH_LDAP", "auth_user_registration": "false"},
            LDAP | {"AUTH_USER_REGISTRATION": False},
        ),
        ("git_dags", {"a": "https://example.com/a.git "}, {"a": {"url": "https://example.com/a.git"}}),
        ("worker_mounts", "/data/, /in:/mnt/in:ro", ["/data:/data:rw", "/in:/mnt/in:ro"]),
        (
            "kubernetes_pod_resources",
            {"requests": {"memory": "4Gi"}},
            {"requests": {"cpu": "250m", "memory": "4Gi"}, "limits": {"memory": "4Gi"}},
        ),
    ],
)
def test_a_loose_spelling_equals_the_clean_one(name, typed, clean):
    assert parse(**{f"airflow_{name}": typed}) == parse(**{f"airflow_{name}": clean})


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("connections", {"a": "postgres://u:hidden#1@host"}, "a URI must percent-encode"),
        ("connections", {"a": {"conn_type": "x", "pasword": "hidden"}}, "has pasword, and takes only"),
        ("variables", {"country": False}, "Put it in quotes"),
        ("users", {"Admin": {"roles": ["Op"], "password": "hidden"}}, "That one is built in"),
        ("pools", {"default_pool": 3}, "That one is built in"),
        ("webserver_config", {"AUTH_TYPE": "ldap"}, "both AUTH_TYPE: ldap and AUTH_LDAP_SERVER"),
        ("git_dags", {"a": "https://u:hidden@example.com/a"}, "must hold no login"),
        ("git_dags", {"a": "git@example.com:a"}, "needs connection, and in known_hosts"),
        ("git_dags", {"a": {"url": "https://example.com/a", "subdir": "../b"}}, "inside the repository"),
        ("worker_mounts", ["/opt"], "would hide the image's /opt/airflow/dags"),
        ("kubernetes_pod_resources", {"limits": {"memory": 4}}, "Give it a unit"),
        ("kubernetes_operator_namespace", "airflow-tasks", "a namespace of its own"),
        ("metrics_token", "hidden", "at least 32 characters"),
    ],
)
def test_a_mistake_is_named_and_no_secret_is_repeated(name, value, message):
    with pytest.raises(PlanError, match=message) as refusal:
        parse(**WITH_PODS, **{f"airflow_{name}": value})
    assert "hidden" not in str(refusal.value)


def test_workers_and_pods_get_no_login_of_the_control_side():
    steps = Paper().deploy(parse(**WITH_PODS, **VARIABLES, airflow_webserver_config=LDAP))
    secrets = {"object": SECRET, "token": TOKEN, "bind": "bind-login"}
    assert found_in(json.dumps([steps["workers"], steps["chart"]], ensure_ascii=False), secrets) == set()
    scheduler = json.loads(steps["control"]["scheduler"]["files"]["settings.json"])
    assert settings.environment(scheduler, str)["AIRFLOW__KUBERNETES_EXECUTOR__WORKER_PODS_CREATION_BATCH_SIZE"] == "2"


def test_a_change_of_dags_builds_no_package_of_an_extra_image(tmp_path):
    def gather():
        extras = {"airflow_extra_images": VARIABLES["airflow_extra_images"]}
        return context.gather(parse(airflow_dags_dir=str(tmp_path), **extras)["cluster"])[1]["heavy"].tags

    before = gather()
    (tmp_path / "dag.py").touch()
    assert [stage for stage, tag in gather().items() if before[stage] != tag] == ["release"]


def test_statsd_lines_add_up():
    totals = statsd.Totals()
    for line in ("a.b,pool=x:1|c", "a.b,pool=x:2|c", "size:5|g", "size:-2|g", "loop:1500.0|ms", "broken:|c"):
        totals.add(f"airflow.{line}")
    assert [(it["name"], it["labels"], it["value"]) for it in totals.samples()] == [
        ("airflow_a_b_total", {"pool": "x"}, 3),
        ("airflow_size", {}, 3),
        ("airflow_loop_seconds_sum", {}, 1.5),
        ("airflow_loop_seconds_count", {}, 1),
    ]


def test_the_service_monitor_names_what_the_chart_makes():
    chart = Chart(IMAGE | {"url": "https://example.com/team", "metrics": {"enabled": True, "serviceMonitor": True}})
    monitor, service = chart.get("ServiceMonitor", "metrics")["spec"], chart.get("Service", "api-server")
    (endpoint,) = monitor["endpoints"]
    assert monitor["selector"]["matchLabels"].items() <= service["metadata"]["labels"].items()
    assert (endpoint["port"], endpoint["path"]) == (service["spec"]["ports"][0]["name"], "/team/metrics")
    token = chart.settings("api-server")["config"]["hybrid"]["metrics_token"]
    assert token == {"fromSecret": endpoint["authorization"]["credentials"]}
    (group,) = chart.get("PrometheusRule", "alerts")["spec"]["groups"]
    assert all(f'job="{endpoint["relabelings"][0]["replacement"]}"' in rule["expr"] for rule in group["rules"])
    assert not any("pod-operator" in found["metadata"]["name"] for found in chart.objects)


def test_the_chart_names_each_mistake():
    values = {"gitDags": {"a": {"url": "https://u:hidden@example.com/a"}}, "podOperator": {"namespace": "team"}}
    assert "hidden" not in render(IMAGE | values).fails("gitDags.a.url", "a namespace of its own").output


@pytest.mark.parametrize(("stored", "meant"), [("word\r\n", "word"), ("BEGIN\nEND\n", "BEGIN\nEND\n")])
def test_a_secret_loses_only_a_line_break_that_nobody_meant(stored, meant):
    assert settings.as_meant(stored) == meant
