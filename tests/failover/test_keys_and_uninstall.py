"""A failover still works after a rotation, and an uninstall keeps the data."""

from tests.support import data, hosts, trio


def test_a_rotation_fails_no_task_and_leaves_a_standby_that_can_lead(team, work, airflow, secrets, tmp_path):
    first = next(iter(trio.CORES))
    work.begin()
    team.play("playbooks/rotate.yml").succeeds()
    after = hosts.kept("secrets", first)
    assert {name for name, value in secrets["passwords"].items() if after["passwords"][name] == value} == {"jwt"}
    airflow.headers = data.log_in(tmp_path, first).headers
    trio.switch_over()
    work.recovers()
    work.all_ran_once()
    trio.await_whole()
    team.status().succeeds()


def test_an_uninstall_keeps_the_data_for_the_next_deploy(team, airflow):
    task = airflow.run("hybrid_routing").task("on_pod")
    host = task.result()
    team.play("playbooks/uninstall.yml").succeeds()
    for address in trio.CORES.values():
        assert not any(hosts.listens(address, port) for port in (443, 2379, 5432, 6379, 6432, 8008))
    assert team.play("playbooks/uninstall.yml").succeeds().changed == set()
    team.play("site.yml").succeeds()
    trio.await_whole()
    assert f"Running on {host}" in task.printed_lines()
    airflow.run("hybrid_routing")
