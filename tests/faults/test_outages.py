"""A part of the cluster goes away. Every task succeeds once, and new work runs within two minutes of its return."""

import time
from contextlib import contextmanager

import pytest

from tests.support import hosts
from tests.support.waiting import eventually
from tests.support.work import store

long = pytest.mark.long
POSTGRESQL = "postgresql@17-main"


def on(host, command):
    return hosts.host(host).check_output(command)


@contextmanager
def killed(host, unit):
    on(host, f"systemctl kill --signal=KILL {unit}; systemctl stop {unit}")
    try:
        yield
    finally:
        on(host, f"systemctl start {unit}")


def container_id(component):
    return on("control1", f"docker ps --quiet --filter=name=airflow-{component}")


@pytest.mark.parametrize("seconds", [50, pytest.param(300, marks=long)])
def test_api_server_down(work, seconds):
    work.begin()
    with killed("control1", "airflow@api-server"):
        work.outage(seconds)
    work.recovers()
    work.all_ran_once()


def test_scheduler_killed(work):
    work.begin()
    on("control1", "docker kill airflow-scheduler")
    work.outage(0)
    work.recovers()
    work.all_ran_once()


@long
def test_scheduler_frozen(work):
    work.begin()
    frozen = container_id("scheduler")
    on(
        "control1",
        "kill -STOP $(pgrep --oldest --parent $(docker inspect --format '{{.State.Pid}}' airflow-scheduler))",
    )
    work.outage(0)
    work.recovers(150)
    assert container_id("scheduler") != frozen
    work.all_ran_once()


@long
def test_control_host_rebooted(work):
    work.begin()
    hosts.machine("control1").kill()
    work.outage(20)
    hosts.machine("control1").start()
    work.recovers()
    work.all_ran_once()


@pytest.mark.parametrize("seconds", [20, pytest.param(120, marks=long)])
def test_postgresql_killed(work, seconds):
    api_server = container_id("api-server")
    work.begin()
    with killed("db1", POSTGRESQL):
        work.outage(seconds)
    work.recovers()
    work.all_ran_once()
    assert container_id("api-server") == api_server


@long
def test_killed_services_come_back_by_themselves(work):
    work.begin()
    for host, unit in [("db1", POSTGRESQL), ("db1", "pgbouncer"), ("broker1", "redis-server"), ("control1", "nginx")]:
        on(host, f"systemctl kill --signal=KILL {unit}")
    work.outage(0)
    work.recovers()
    work.all_ran_once()


@pytest.mark.parametrize(("seconds", "times"), [(20, 1), pytest.param(120, 3, marks=long)])
def test_broker_killed(work, markers, fill, seconds, times):
    work.begin()
    for _ in range(times):
        with killed("broker1", "redis-server"):
            work.trigger("both_brief")
            work.outage(seconds)
        work.recovers()
    for run in work.runs[1:]:
        markers.each_ran_once(run)
    # Every slot works but the one whose task has run all along.
    wide, at_once = fill(3)
    markers.each_ran_once(wide)
    work.all_ran_once()
    assert {marker["host"] for marker in at_once} == {"worker1", "worker2"}


@pytest.mark.parametrize(
    "ways", [["DROP"], pytest.param(["REJECT --reject-with tcp-reset", "DROP"], marks=long)], ids=len
)
def test_kubernetes_away_across_a_scheduler_restart(work, airflow, markers, ways):
    rule = f"INPUT --source {hosts.CONTROL_ADDRESS} --protocol tcp --dport 6443 --jump"
    work.begin()
    rules = []
    try:
        for way in ways:
            rules.append(f"{rule} {way}")
            on("k8s1", f"iptables --insert {rules[-1]}")
            waiting = work.trigger("both_brief")
            work.outage(0)
            markers.wait(waiting, 5)
            on("control1", "systemctl restart airflow@scheduler")
            markers.each_ran_once(airflow.trigger("stream", count=4))
            assert [task.state for task in waiting.tasks("in_pod")] == ["queued"] * 2
    finally:
        for added in rules:
            on("k8s1", f"iptables --delete {added}")
    work.recovers()
    work.all_ran_once()


@long
def test_worker_cut_off(work):
    """Its packets to the cluster vanish, while the test still hears its tasks."""
    peers = [f"172.29.77.{number}" for number in (10, 11, 12)]
    work.begin()
    for worker in ("worker1", "worker2"):
        for peer in peers:
            on(worker, f"ip neighbor replace {peer} lladdr 02:00:00:00:00:01 dev eth0 nud permanent")
    try:
        work.outage(120)
    finally:
        for worker in ("worker1", "worker2"):
            on(worker, "ip neighbor flush dev eth0 nud permanent")
    work.recovers()
    work.all_ran_once()


@long
def test_a_killed_workers_tasks_fail_and_a_long_backlog_does_not(work, airflow, markers):
    store(airflow)
    held = [airflow.trigger("held") for _ in range(4)]
    hosts_of = {run.id: {m["task"]: m["host"] for m in markers.wait(run, 2)}["on_worker"] for run in held}
    lost = [run for run in held if hosts_of[run.id] == "worker2"]
    work.runs += [run for run in held if run not in lost]
    backlog = work.trigger("three_brief")
    eventually(lambda: [task.state for task in backlog.tasks()] == ["queued"] * 3, "the backlog")
    for run in lost:
        eventually(lambda run=run: "before the hold" in run.task("on_worker").printed_lines(), "the log so far")

    hosts.machine("worker2").kill()
    began = time.monotonic()
    try:
        eventually(lambda: all(run.task("on_worker").state != "running" for run in lost), "them to fail", 12 * 60)
        assert time.monotonic() - began > 600
        assert [task.state for task in backlog.tasks()] == ["queued"] * 3
    finally:
        hosts.machine("worker2").start()
        for run in lost:
            markers.let_go(run)
    assert [(run.task("on_worker").state, len(markers.of(run))) for run in lost] == [("failed", 2)] * 2
    assert all("before the hold" in run.task("on_worker").printed_lines() for run in lost)
    work.recovers()
    work.all_ran_once()
