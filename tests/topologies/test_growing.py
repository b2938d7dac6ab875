"""A cluster that the first release deployed gets two more hosts in each core group."""

import pytest

from tests.support import chart, data, hosts, trio
from tests.support.bare import Bare
from tests.support.team import Team
from tests.support.waiting import eventually
from tests.support.work import Work
from tests.topologies.afresh import bare_lab

NEW = {"core2": "172.29.77.32", "core3": "172.29.77.33"}


@pytest.fixture
def team(cluster, tmp_path):
    with bare_lab(cluster):
        added = [Bare(name, address) for name, address in NEW.items()]
        yield Team.found(tmp_path / "team")
        for host in added:
            host.remove()


def test_its_history_and_its_running_tasks_come_along(team, markers, cluster, tmp_path):
    old = chart.first_release(tmp_path / "old")
    hosts.ansible_playbook("-i", team.folder / "inventory", "site.yml", cwd=old).succeeds()
    stored, airflow = data.Stored(tmp_path, markers), data.log_in(tmp_path)
    for group, first, number in (("control", "control1", 10), ("database", "db1", 11), ("broker", "broker1", 12)):
        members = {first: f"172.29.77.{number}"} | NEW
        team.group(f"airflow_{group}", {name: {"ansible_host": address} for name, address in members.items()})
    team.set(airflow_url=airflow.url)

    work = Work(airflow, markers, cluster, "growing")
    work.begin()
    team.deploy().succeeds()
    work.all_ran_once()
    assert any(name.endswith("-upgrade.tar.age") for name in data.backups("db1"))
    stored.is_all_there()
    assert team.deploy().succeeds().changed == set()
    team.play("playbooks/rollback.yml").fails("cannot fail over")

    # Each of the three that it began with is lost, and the two new ones hold all that it had.
    eventually(lambda: "still copying" not in team.status().succeeds().text, "the logs to be copied")
    airflow.url = f"https://{NEW['core2']}"
    work = Work(airflow, markers, cluster, "grown")
    work.begin()
    with trio.killed("control1", "db1", "broker1"):
        work.outage(0)
        work.recovers()
        work.all_ran_once()
        stored.has_its_run(airflow)
