"""inventories/single-node as it is shipped."""

import pytest

from tests.support import data
from tests.support.solo import NAME
from tests.topologies.machine import Machine, ends_with_a_whole_log, hold_one, listening


@pytest.fixture(scope="module")
def machine():
    it = Machine()
    it.mark_start()
    yield it
    it.remove()


@pytest.fixture
def solo(machine):
    machine.reset()
    machine.converge()
    return machine


@pytest.fixture
def airflow(solo, tmp_path):
    return data.log_in(tmp_path, NAME)


def test_the_middle_tasks_run_together_with_no_broker(solo, airflow):
    t1, t2, t3, t4 = map(airflow.run("in_parallel").task, ["t1", "t2", "t3", "t4"])
    assert t1.end <= min(t2.start, t3.start)
    assert max(t2.start, t3.start) < min(t2.end, t3.end)
    assert t4.start >= max(t2.end, t3.end)
    assert t4.result() == NAME
    assert listening(solo) == {22, 443, 5000, 6432, 8443}


def test_a_local_tasks_log_is_live_and_then_whole(airflow, markers):
    ends_with_a_whole_log(hold_one(airflow, markers), markers)


def test_a_second_run_changes_nothing(solo):
    assert solo.deploy().succeeds().changed == set()


def test_a_parallelism_of_one_runs_one_task_at_a_time(solo, airflow):
    solo.variables["airflow_config"] = {"core": {"parallelism": 1}}
    solo.deploy().succeeds()
    earlier, later = sorted(map(airflow.run("in_parallel").task, ["t2", "t3"]), key=lambda task: task.start)
    assert earlier.end <= later.start
