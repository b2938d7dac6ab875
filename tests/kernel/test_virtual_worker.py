"""A worker as users have it: its own kernel, cgroup v2, Docker's systemd driver, AppArmor, and a login with sudo."""

import json
import time

import pytest

from tests.kernel.virtual import PORT, USER, VirtualMachine
from tests.support.team import address
from tests.support.waiting import eventually

NAME = "worker3"


@pytest.fixture(scope="module")
def machine(repository):
    """It is the only worker that takes tasks."""
    repository.reset()
    repository.converge()
    it = VirtualMachine(NAME, address(NAME))
    try:
        it.take_images_of("worker1")
        it.power_on()
        for name in ("worker1", "worker2"):
            repository.worker(name, airflow_worker_state="drained")
        repository.worker(
            NAME, ansible_port=PORT, ansible_user=USER, airflow_worker_memory="1792Mi", airflow_worker_concurrency=3
        )
        assert f"{NAME}: ran a task on {NAME}" in repository.deploy().succeeds().text
        yield it
    finally:
        it.remove()
        repository.reset()


@pytest.fixture
def held(machine, airflow, markers):
    """A run whose task is running on the machine."""
    run = airflow.trigger("held_on_worker")
    assert markers.wait(run, 1)[0]["host"] == NAME
    yield run
    markers.let_go(run)


def await_worker(machine):
    eventually(lambda: machine.run("grep -rqs serving /run/airflow-hybrid").code == 0, "the worker to serve", 600)


def test_it_is_such_a_host_and_a_second_run_changes_nothing(machine, repository):
    docker = json.loads(machine.run("docker info --format=json").succeeds().output)
    assert (docker["CgroupVersion"], docker["CgroupDriver"]) == ("2", "systemd")
    assert "name=apparmor" in docker["SecurityOptions"]
    assert repository.deploy().succeeds().changed == set()


@pytest.mark.parametrize("dag", ["many_small_children", "greedy"])
def test_a_task_that_fills_the_memory_fails_alone(machine, held, airflow, markers, dag):
    containers = machine.run("docker ps --quiet").succeeds().output
    (task,) = airflow.trigger(dag).ends().tasks()
    assert task.logs("its worker ran out of memory, at a limit of 1792 MiB").state == "failed"
    assert machine.run("docker ps --quiet").succeeds().output == containers
    markers.each_ran_once(held)


def test_a_reboot_waits_for_a_running_task(machine, held, airflow, markers):
    boot = machine.boot_id()
    machine.run("systemctl reboot")
    # Longer than systemd waits by default before it kills what a unit has left.
    time.sleep(120)
    assert held.task("hold").state == "running"
    markers.each_ran_once(held)
    held.task("hold").logs("before the hold", "after the hold")
    machine.boot_id(other_than=boot)
    await_worker(machine)
    markers.each_ran_once(airflow.trigger("held_on_worker"))


def test_after_a_loss_of_power_its_task_fails_as_soon_as_the_worker_is_back(machine, held, airflow, markers):
    held.task("hold").logs("before the hold")
    # The worker writes to its disk what has run for two seconds.
    time.sleep(5)
    machine.cut_the_power()
    machine.power_on()
    await_worker(machine)
    eventually(lambda: held.task("hold").state == "failed", "the task to fail", 15)
    held.task("hold").logs("before the hold", "Its worker was restarted")
    markers.each_ran_once(airflow.trigger("held_on_worker"))
