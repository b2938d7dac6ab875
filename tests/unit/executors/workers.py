from airflow_hybrid.celery.executor import REVIEW_EVERY


def review(scheduler, times):
    for _ in range(times):
        scheduler.loop(after=REVIEW_EVERY + 1)
    scheduler.loop()


def test_a_task_that_the_broker_lost_is_sent_again(scheduler):
    run = scheduler.trigger("on_worker")
    (lost,) = scheduler.take_messages()
    review(scheduler, 2)
    (again,) = scheduler.take_messages()
    assert again["ti"] == lost["ti"]
    assert again["log_path"] == lost["log_path"]
    assert (scheduler.task(run).state, scheduler.task(run).try_number) == ("queued", 1)


def test_a_task_that_waits_in_its_queue_is_sent_once(scheduler):
    scheduler.trigger("on_worker")
    review(scheduler, 2)
    assert len(scheduler.take_messages()) == 1


def test_a_task_that_ended_without_a_result_frees_its_slot(scheduler):
    run = scheduler.trigger("on_worker")
    assert scheduler.workers.slots_occupied == 1
    scheduler.set_state(run, "success")
    review(scheduler, 1)
    assert scheduler.workers.slots_occupied == 0
