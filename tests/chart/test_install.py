"""A first `helm install --wait`, and other ways to the same result."""

import re

import pytest
import yaml

from lab.machine import LOCAL
from tests.support import chart, hosts
from tests.support.waiting import eventually


def test_every_pod_is_ready_with_a_read_only_root_and_never_crashed(release):
    pods = release.pods().values()
    assert len(pods) == 9
    for pod in pods:
        assert {(status.ready, status.restart_count) for status in pod.status.container_statuses} == {(True, 0)}
        assert all(container.security_context.read_only_root_filesystem for container in pod.spec.containers)
    claims = release.core.list_namespaced_persistent_volume_claim(release.namespace).items
    assert [claim.spec.access_modes for claim in claims] == [["ReadWriteOnce"]] * 4


def test_the_notes_give_the_login(release, airflow):
    assert f"Open {airflow.url}" in release.notes
    (command,) = re.findall(r"kubectl .* get secret .*", release.notes)
    printed = hosts.command("sh", "-c", command, env={"KUBECONFIG": str(LOCAL / "kubeconfig")}).succeeds().output
    assert printed.rstrip("\n") == airflow.password


def test_helm_test_runs_a_task_on_each_executor(release):
    text = release.helm("test", "airflow", "--logs").succeeds().text
    assert "workers default: ran a task on airflow-worker-default-" in text
    assert "a pod: ran a task on airflow-hybrid-proof-" in text


def psql(release, user, password, database, statement, sslmode="verify-full"):
    """From a worker's pod, as any task could."""
    program = (
        "import psycopg; from sys import argv as a; print(*next(psycopg.connect(a[1], password=a[2]).execute(a[3])))"
    )
    target = f"host=airflow-database.team.svc port=6432 user={user} dbname={database} sslmode={sslmode}"
    words = "python", "-c", program, f"{target} sslrootcert=/etc/airflow-hybrid/ca.crt", password, statement
    return release.kubectl("exec", min(release.pods("worker-default")), "--", *words)


def test_the_database_wants_tls_and_each_login_opens_one_door(release):
    keys = release.keys()
    psql(release, "airflow", keys["database"], "airflow", "SELECT 1").succeeds()
    psql(release, "airflow", keys["database"], "airflow", "SELECT 1", "disable").fails("SSL required")
    psql(release, "postgres", "postgres", "airflow", "SELECT 1").fails("authentication failed")
    psql(release, "scaler", keys["scaler"], "airflow", "SELECT val FROM variable").fails("permission denied")


def test_the_broker_wants_tls_and_a_login(release):
    assert "NOAUTH" in release.inside("airflow-broker-0", "redis-cli", "--tls", "--insecure", "ping")
    release.kubectl("exec", "airflow-broker-0", "--", "redis-cli", "ping").fails()


def test_the_scalers_query_counts_its_sets_backlog_and_no_pod_task(release, airflow, markers):
    sets = "--set=workers.defaults.autoscaling.enabled=true", "--set=workers.sets.gpu.concurrency=2"
    rendered = release.with_values("template", "--show-only=templates/autoscaling.yaml", *sets).succeeds().output
    objects = {(found["kind"], found["metadata"]["name"]): found for found in yaml.safe_load_all(rendered)}

    def count(name):
        (trigger,) = objects["ScaledObject", f"airflow-worker-{name}"]["spec"]["triggers"]
        (password,) = objects["TriggerAuthentication", trigger["authenticationRef"]["name"]]["spec"]["secretTargetRef"]
        asked = trigger["metadata"]
        assert (asked["host"], asked["port"], password["name"]) == ("airflow-database.team.svc", "6432", "airflow-keys")
        login = asked["userName"], release.keys()[password["key"]], asked["dbName"]
        return int(psql(release, *login, asked["query"], asked["sslmode"]).succeeds().output)

    assert count("default") == 0
    runs = [airflow.trigger("held") for _ in range(3)]
    eventually(lambda: sum(len(markers.of(run)) for run in runs) == 5, "three pods, and two of three on workers")
    assert (count("default"), count("gpu")) == (3, 0)
    for run in runs:
        markers.let_go(run)
    for run in runs:
        markers.each_ran_once(run)
    assert count("default") == 0


@pytest.mark.long
def test_the_packaged_chart_installs_elsewhere_beside_another_release(another, airflow, tmp_path):
    hosts.command("helm", "package", chart.CHART, cwd=tmp_path).succeeds()
    (package,) = tmp_path.glob("*.tgz")
    second = another("second")
    assert "port-forward" in second.with_values("install", "--wait", chart=package, cwd=tmp_path).succeeds().output
    with second.forwarded() as other:
        runs = {"second": other.trigger("hybrid_routing"), "airflow": airflow.trigger("hybrid_routing")}
        for name, run in runs.items():
            assert run.succeeds().task("on_celery").result().startswith(f"{name}-worker-default-")
            run.task("on_pod").logs("Running on")
        assert other.call("GET", "/dags/hybrid_routing/dagRuns")["total_entries"] == 1


@pytest.mark.long
def test_the_rendered_objects_apply_twice_and_run_without_workers(another):
    applied = another("applied", workers={"enabled": False}, scheduler={"replicas": 2})

    def apply():
        rendered = applied.with_values("template").succeeds().output
        hosts.command("kubectl", f"--kubeconfig={LOCAL}/kubeconfig", "apply", "--filename=-", stdin=rendered).succeeds()
        applied.rolls_out()

    apply()
    prove = "--selector=app.kubernetes.io/instance=applied", "--output=jsonpath={..status.phase}"
    assert "Failed" not in applied.kubectl("get", "pods", *prove).succeeds().output
    keys, pods = applied.keys(), set(applied.pods("api-server"))
    applied.values["timeouts"] = {"podPending": 800}
    apply()
    assert (applied.keys(), set(applied.pods("api-server"))) == (keys, pods)
    assert not applied.pods("broker")
    with applied.forwarded() as airflow:
        run = airflow.run("hybrid_routing")
        assert run.task("on_celery").result() in applied.pods("scheduler")
        run.task("on_pod").logs(f"Running on {run.task('on_pod').result()}")
