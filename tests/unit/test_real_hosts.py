"""What a lab seldom shows: a shutdown, Docker Hub, a limited run, IPv6, and a cluster that is given up."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from ansible_collections.airflow_hybrid.cluster.plugins.module_utils.docker import Docker
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.plan import (
    credentials,
    host_checks,
    report,
    topology,
)
from ansible_collections.airflow_hybrid.cluster.plugins.plugin_utils.release import record, steps
from lab.machine import CHECKOUT
from tests.support.planning import FACTS, Paper, parse

DIGEST = "sha256:" + "a" * 64


def stops_before(*files):
    lines = [line for file in files for line in (CHECKOUT / "roles" / file).read_text().splitlines()]
    return {unit for line in lines if line.startswith("After=") for unit in line.removeprefix("After=").split()}


def test_at_a_shutdown_tasks_end_before_what_they_need_on_the_same_host():
    services = {f"{name}.service" for name in ("nginx", "pgbouncer", "postgresql", "redis-server", "rabbitmq-server")}
    needed = {*services, "airflow@api-server.service"}
    assert stops_before("worker/files/airflow-worker@.service") >= needed
    assert stops_before("host/files/airflow@.service") >= services
    assert stops_before("host/files/airflow@.service", "host/files/scheduler/airflow-hybrid.conf") >= needed


@pytest.mark.parametrize(
    ("repository", "listed"),
    [
        ("docker.io/team/x", "team/x"),
        ("index.docker.io/team/x", "team/x"),
        ("docker.io/library/x", "x"),
        ("team/x", "team/x"),
        ("example.com:5000/library/x", "example.com:5000/library/x"),
    ],
)
def test_a_digest_is_found_under_the_name_that_docker_lists(repository, listed):
    answer = json.dumps([{"RepoDigests": ["example.com/team/x@sha256:other", f"{listed}@{DIGEST}"]}])
    docker = Docker(SimpleNamespace(attempt=lambda *_: (0, answer, "")))
    assert docker.digest(f"{repository}:code-1") == f"{repository}@{DIGEST}"


@pytest.mark.parametrize(
    ("repository", "for_pods", "for_docker"),
    [
        ("docker.io/team/x", "docker.io", "https://index.docker.io/v1/"),
        ("team/x", "docker.io", "https://index.docker.io/v1/"),
        ("localhost/x", "localhost", "localhost"),
        ("registry:5000/x", "registry:5000", "registry:5000"),
    ],
)
def test_a_login_is_kept_under_the_name_that_docker_looks_up(repository, for_pods, for_docker):
    asked = parse(airflow_image_repository=repository, airflow_registry_username="a", airflow_registry_password="b")
    (login,) = credentials.own_logins(asked["cluster"])
    assert login["registry"] == for_pods

    def configuration(_, option, *words):
        return json.loads(Path(option.removeprefix("--config="), "config.json").read_text())

    host = SimpleNamespace(params={"logins": [login | {"helper": None}]}, attempt=configuration)
    assert list(Docker(host).remote("pull")["auths"]) == [for_docker]


@pytest.mark.parametrize(
    ("facts", "message"),
    [({"architecture": "aarch64"}, "worker1 is aarch64 and control1 is x86_64"), ({"clock": 600}, "differ by 600 s")],
)
def test_a_host_is_held_against_a_control_host_that_the_limit_leaves_out(facts, message):
    found = {"worker1": FACTS | {"system": "debian 13", "disk": 50_000, "clock": 0, "ports": []} | facts}
    plan = topology.make(parse(), found, record.load(None))
    (problem,) = host_checks.problems(plan, found, {"architecture": "x86_64", "clock": 0})
    assert message in problem


def test_an_absent_cluster_loses_the_chart_once_the_scheduler_does_without():
    paper, pods = Paper(), {"airflow_kubeconfig": "/k", "airflow_kubernetes_workers": {"burst": {}}}

    def removed(asked, **options):
        paper.deploy(asked, **options)
        return steps.former_chart({"plan": paper.plan, "purpose": "deploy", "secrets": paper.secrets}, asked["cluster"])

    assert removed(parse(**pods)) is None
    absent = parse(**pods, airflow_kubernetes_state="absent")
    assert list(report.left_behind(topology.make(absent, {}, paper.record), paper.record, absent["cluster"])) == []
    assert removed(absent) == {
        "kubeconfig": "/k",
        "namespaces": {"namespace": "airflow-tasks", "release_namespace": "airflow-tasks-system"},
        "owner": paper.secrets["cluster"],
    }
    assert (paper.plan["executors"], paper.plan["sets"]) == (["CeleryExecutor"], {})
    assert removed(absent, left_out=["control1"]) is None


def test_a_kubeconfig_that_is_only_deleted_is_told_to_leave_the_chart():
    (paper := Paper()).deploy(parse(airflow_kubeconfig="/k"))
    asked = parse()
    (line,) = report.left_behind(topology.make(asked, {}, paper.record), paper.record, asked["cluster"])
    assert "airflow_kubernetes_state: absent" in line
