"""A core host is lost under running tasks. Each starts once, each log is whole, and each acknowledged row is there."""

import time

import pytest

from tests.support import trio
from tests.support.work import store

FAULTS = [trio.killed, trio.frozen, trio.cut_off, trio.cut_off_from_the_other_cores, trio.cut_off_from_one_worker]


@pytest.mark.parametrize("role", ["Leader", "Sync Standby"])
@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.__name__)
def test_work_goes_on_without_a_host(work, rows, go_round, role, fault):
    go_round(lost := trio.in_role(role))
    work.begin()
    with fault(lost):
        work.outage(0)
        work.recovers(120)
        work.all_ran_once()
    trio.await_whole()
    rows.are_all_there()


@pytest.mark.parametrize("unit", ["postgres", "etcd", "patroni"])
def test_one_killed_service_of_the_leader_comes_back(work, rows, unit):
    leader = trio.in_role("Leader")
    work.begin()
    trio.on(leader, f"pkill -KILL --exact {unit}")
    work.outage(0)
    work.recovers()
    work.all_ran_once()
    trio.await_whole()
    rows.are_all_there()


def test_a_switchover(work, rows):
    work.begin()
    trio.switch_over()
    work.outage(0)
    work.recovers()
    work.all_ran_once()
    rows.are_all_there()


def test_a_switchover_with_no_backlog(work, airflow, markers, rows):
    """For the time that new tasks wait. On the lab's two cores, that of the test above is mostly the backlog's."""
    store(airflow)
    markers.wait(work.trigger("both_held"), 2)
    trio.switch_over()
    work.recovers()
    work.all_ran_once()
    rows.are_all_there()


@pytest.mark.parametrize("count", [2, 3])
def test_without_a_majority_the_cluster_waits_and_then_goes_on(work, rows, count):
    leader = trio.in_role("Leader")
    lost = sorted(trio.CORES, key=leader.__eq__)[:count]
    work.begin()
    with trio.killed(*lost):
        began = time.monotonic()
        work.outage(30)
        assert rows.acknowledged[-1][0] < began + 1
    work.recovers(180)
    work.all_ran_once()
    trio.await_whole()
    rows.are_all_there()
