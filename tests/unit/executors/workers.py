import pytest
from airflow.models import TaskInstance
from airflow_hybrid.celery import ends
from airflow_hybrid.celery.lost import LEFT_TO_ITS_WORKER


def review(scheduler, times):
    for _ in range(times):
        scheduler.loop(after=LEFT_TO_ITS_WORKER + 1)
    scheduler.loop()


def test_a_task_that_the_broker_lost_is_sent_again(scheduler):
    run = scheduler.trigger("on_worker")
    (lost,) = scheduler.take_messages()
    review(scheduler, 3)
    (again,) = scheduler.take_messages()
    assert again["ti"] == lost["ti"]
    assert again["log_path"] == lost["log_path"]
    assert (scheduler.task(run).state, scheduler.task(run).try_number) == ("queued", 1)


def test_a_task_that_waits_in_its_queue_is_sent_once(scheduler):
    scheduler.trigger("on_worker")
    review(scheduler, 3)
    assert len(scheduler.take_messages()) == 1


def test_a_task_that_has_ended_frees_its_slot_at_once(scheduler):
    run = scheduler.trigger("on_worker")
    assert scheduler.workers.slots_occupied == 1
    scheduler.set_state(run, "success")
    scheduler.loop()
    assert scheduler.workers.slots_occupied == 0


def started(scheduler, state="running"):
    run = scheduler.trigger("on_worker")
    scheduler.take_messages()
    scheduler.change(TaskInstance, TaskInstance.run_id == run, state=state, hostname="worker1", pid=77)
    return run


def report(scheduler, run, **facts):
    usual = {"id": scheduler.task(run).external_executor_id, "hostname": "worker1", "pid": 77, "lost": False}
    return ends.take(ends.End(**usual | {"error": "It was killed."} | facts))


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("state", ["queued", "running"])
def test_a_task_whose_end_is_reported_fails_also_under_the_next_scheduler(scheduler, state, restart):
    run = started(scheduler, state)
    assert report(scheduler, run)
    if restart:
        scheduler.start()
    scheduler.loop(2)
    assert (scheduler.task(run).state, scheduler.workers.slots_occupied) == ("failed", 0)


def test_a_cleared_task_runs_again_once_its_end_is_reported(scheduler):
    run = started(scheduler, "restarting")
    scheduler.loop(2)
    assert scheduler.take_messages() == []
    assert report(scheduler, run, lost=True)
    scheduler.loop(4)
    assert (len(scheduler.take_messages()), scheduler.task(run).state) == (1, "queued")


def test_a_task_that_was_lost_before_it_began_keeps_its_try(scheduler):
    run = started(scheduler, "queued")
    assert report(scheduler, run, lost=True)
    scheduler.loop(2)
    assert (len(scheduler.take_messages()), scheduler.task(run).state, scheduler.task(run).try_number) == (
        1,
        "queued",
        1,
    )


@pytest.mark.parametrize("other", [{"pid": 78}, {"hostname": "worker2"}, {"id": "0" * 32}])
def test_the_end_of_another_delivery_leaves_a_running_task_alone(scheduler, other):
    run = started(scheduler)
    assert not report(scheduler, run, **other)
    scheduler.loop(2)
    assert (scheduler.task(run).state, scheduler.workers.slots_occupied) == ("running", 1)
