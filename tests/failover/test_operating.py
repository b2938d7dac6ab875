"""The playbooks, with a core host away."""

import threading
import time
from collections import Counter

import pytest
import requests

from lab import hosts as lab_hosts
from tests.support import hosts, trio
from tests.support.waiting import eventually


def processors():
    find = "pgrep --count --full '[r]un_airflow dag-processor'"
    return [
        name for name in trio.CORES if hosts.machine(name).status == "running" and hosts.host(name).run(find).rc == 0
    ]


def chunks(host):
    return set(trio.on(host, "find /var/lib/airflow-hybrid/logs -name '@*' -printf '%P\\n'").splitlines())


def test_a_second_run_changes_nothing_and_the_status_shows_the_leader(team, airflow):
    assert team.play("site.yml").succeeds().changed == set()
    leader, standby = trio.in_role("Leader"), trio.in_role("Sync Standby")
    text = team.status().succeeds().text
    assert f"{leader} postgresql healthy leader" in text
    assert f"{standby} postgresql healthy synchronous standby, lag" in text
    assert f"{leader} redis-server healthy" in text
    eventually(lambda: f'airflow_hybrid_database_leader{{host="{leader}"}} 1.0' in trio.scrape(airflow), "the metric")
    assert len(processors()) == 1
    for address in trio.CORES.values():
        assert requests.get(f"https://{address}/healthz", verify=airflow.ca_file, timeout=10).status_code == 200


@pytest.mark.parametrize("port", [2379, 2380, 8008])
def test_the_elections_take_only_members(team, ca_file, secrets, tmp_path, port):
    (other := tmp_path / "other.pem").write_text(
        "".join(secrets["certificates"]["api"][it] for it in ("key", "certificate"))
    )
    for certificate in (None, str(other)):
        with pytest.raises(requests.ConnectionError):
            requests.get(
                f"https://{next(iter(trio.CORES.values()))}:{port}/version",
                verify=ca_file,
                cert=certificate,
                timeout=10,
            )


def test_every_playbook_works_without_the_first_host_which_then_runs_nothing_old(
    team, work, airflow, go_round, markers, tmp_path
):
    first, second, _ = trio.CORES
    go_round(first)
    public = hosts.command("age-keygen", "-o", tmp_path / "key").succeeds().output.split()[-1]
    work.begin()
    with trio.killed(first):
        work.outage(0)
        work.recovers()
        version = team.change_runtime()
        assert f"{first} cannot be reached" in team.play("site.yml").succeeds().text
        work.all_ran_once()
        assert {it["version"] for it in markers.wait(work.trigger("both_held"), 2)} == {version}

        version = team.change_code()
        assert f"{first} cannot be reached" in team.play("playbooks/dags.yml").succeeds().text
        assert {it["version"] for it in markers.wait(work.trigger("both_held"), 2)} == {version}
        work.all_ran_once()

        team.status().fails(f"{first}: control is unreachable", f"redundancy is lost, without {first}")
        eventually(lambda: 'airflow_hybrid_hosts_up{group="database"} 2.0' in trio.scrape(airflow), "the metric")
        team.play("playbooks/backup.yml", airflow_backup_recipients=[public]).succeeds()
        assert list((team.folder / "backups").glob("*-fetched.tar.age"))
        team.play("playbooks/restart.yml").fails(f"{first} cannot be reached")

    journal = "journalctl --boot --since=-2min --unit=airflow@scheduler"
    eventually(lambda: "has missed a release" in hosts.host(first).run(journal).stdout, "the old scheduler to wait")
    assert hosts.host(first).run("pgrep --full '[r]un_airflow'").rc == 1
    team.play("site.yml").succeeds()
    team.status().succeeds()
    assert hosts.kept("record", first) == hosts.kept("record", second)


def test_the_leader_is_lost_during_a_release(team, work, rows, go_round, markers):
    go_round(leader := trio.in_role("Leader"))
    other = next(name for name in trio.CORES if name != leader)
    work.begin()
    version = team.change_runtime()
    (run := threading.Thread(target=team.play, args=["site.yml"])).start()
    eventually(lambda: len(hosts.kept("roster", other)["control"]) == 2, "the release to begin", 400)
    with trio.killed(leader):
        work.outage(0)
        work.recovers()
        run.join()
        work.all_ran_once()
    trio.await_whole()
    team.play("site.yml").succeeds()
    assert {it["version"] for it in markers.wait(work.trigger("both_held"), 2)} == {version}
    work.all_ran_once()
    rows.are_all_there()


@pytest.mark.parametrize(
    ("role", "name"), [("Leader", "core4"), ("Sync Standby", None)], ids=["by_another", "in_place"]
)
def test_a_dead_host_is_replaced_by_an_empty_one(team, work, rows, go_round, role, name):
    go_round(lost := trio.in_role(role))
    work.begin()
    trio.destroy(lost)
    work.outage(0)
    work.recovers()
    address = trio.CORES.pop(lost)
    earlier = set.union(*map(chunks, trio.CORES))
    new = {name or lost: address if not name else "172.29.77.34"}
    trio.CORES.update(new)
    lab_hosts.start(new)
    trio.set_cores(team, trio.CORES)
    team.play("site.yml").succeeds()
    work.all_ran_once()
    trio.await_whole()
    team.status().succeeds()
    rows.are_all_there()
    eventually(lambda: chunks(name or lost) >= earlier, "the new host to have the earlier logs", 300)
    assert min(Counter(chunk for host in trio.CORES for chunk in chunks(host)).values()) >= 2


@pytest.mark.parametrize("reboot", [False, True], ids=["restart", "reboot"])
def test_the_hosts_restart_one_by_one(team, work, rows, reboot):
    def power_on():
        """A lab host that reboots stays off."""
        while not done.wait(1):
            for machine in map(hosts.machine, trio.CORES):
                if machine.status == "exited":
                    machine.start()

    work.begin()
    done, began = threading.Event(), time.time()
    threading.Thread(target=power_on).start()
    try:
        team.play("playbooks/restart.yml", "--limit=core", airflow_reboot=reboot).succeeds()
    finally:
        done.set()
    for name in trio.CORES:
        assert int(trio.on(name, "stat --format=%Y /proc/$(systemctl show --value --property=MainPID patroni)")) > began
    work.all_ran_once()
    rows.are_all_there()


def test_a_standby_that_cannot_catch_up_copies_the_data_anew(team):
    leader, standby = trio.in_role("Leader"), trio.in_role("Replica")
    trio.on(standby, "systemctl stop patroni")
    script = "SELECT pg_logical_emit_message(true, 'x', 'x'); SELECT pg_switch_wal();" * 300 + "CHECKPOINT; CHECKPOINT;"
    hosts.put(leader, "/tmp/fill.sql", script)
    trio.on(leader, "cd / && runuser -u postgres -- psql --file=/tmp/fill.sql")
    trio.on(standby, "systemctl start patroni")
    journal = "journalctl --unit=airflow-leader@pgbouncer --since=-5min"
    eventually(lambda: "copies the leader's data anew" in trio.on(standby, journal), "a new copy", 300)
    trio.await_whole()
