"""Which of several schedulers works."""

from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def newer(scheduler, monkeypatch):
    """Call it with changes to the row of a second scheduler."""
    from airflow.jobs.job import Job
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner
    from airflow_hybrid.speed import turns

    monkeypatch.setattr(SchedulerJobRunner, "_do_scheduling", SchedulerJobRunner._do_scheduling)
    monkeypatch.setattr(turns, "REST", 0)
    monkeypatch.setattr(turns, "REST_WHILE_FULL", 0)
    turns.install("scheduler")
    (job := Job(job_type="SchedulerJob")).prepare_for_execution()
    scheduler.loop()
    yield lambda **values: scheduler.change(Job, Job.id == job.id, **values)
    scheduler.change(Job, Job.id == job.id, state="failed")


@pytest.mark.parametrize("age", [0, 12], ids=["new", "just-before-a-heartbeat"])
def test_an_older_one_waits_and_still_looks_every_five_seconds(scheduler, newer, age):
    newer(latest_heartbeat=datetime.now(UTC) - timedelta(seconds=age))
    scheduler.trigger("on_worker")
    scheduler.loop(after=3)
    assert scheduler.take_messages() == []
    scheduler.loop(after=3)
    assert len(scheduler.take_messages()) == 1


@pytest.mark.parametrize("end", [{"state": "success"}, {"latest_heartbeat": datetime.now(UTC) - timedelta(seconds=16)}])
def test_it_takes_over_from_one_that_has_stopped_or_is_silent(scheduler, newer, end):
    newer(**end)
    scheduler.trigger("on_worker")
    scheduler.loop(after=3)
    assert len(scheduler.take_messages()) == 1


def test_it_joins_in_when_there_are_more_runs_than_a_loop_takes(scheduler, newer, monkeypatch):
    monkeypatch.setenv("AIRFLOW__SCHEDULER__MAX_DAGRUNS_PER_LOOP_TO_SCHEDULE", "1")
    for _ in range(2):
        scheduler.trigger("on_worker")
    scheduler.loop(after=6)
    scheduler.loop(after=3)
    scheduler.take_messages()
    scheduler.trigger("on_worker")
    assert len(scheduler.take_messages()) == 1


@pytest.mark.parametrize(
    ("started_ago", "waited", "looks"),
    [(0, 2, False), (0, 0.1, True), (60, 2, True)],
    ids=["full", "with-free-slots", "stalled"],
)
def test_it_does_not_look_while_the_newest_keeps_the_slots_full(scheduler, newer, started_ago, waited, looks):
    from airflow.models import TaskInstance

    theirs = scheduler.trigger("on_worker")
    scheduler.loop(after=6)
    scheduler.take_messages()
    began = datetime.now(UTC) - timedelta(seconds=started_ago)
    started = {"start_date": began, "queued_dttm": began - timedelta(seconds=waited), "state": "running"}
    scheduler.change(TaskInstance, TaskInstance.run_id == theirs, queued_by_job_id=scheduler.job.id + 1, **started)
    scheduler.trigger("on_worker")
    scheduler.loop(after=6)
    assert len(scheduler.take_messages()) == looks
    scheduler.set_state(theirs, "success")
    scheduler.loop(after=6)
    assert len(scheduler.take_messages()) == (not looks)
