"""What a loop of the scheduler reads."""

from datetime import UTC, datetime, timedelta

import pytest


@pytest.fixture
def read(scheduler, monkeypatch):
    """The ids of the runs that were read, in order."""
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner as Runner
    from airflow_hybrid.speed import unchanged

    ids, schedule = [], Runner._schedule_dag_run
    monkeypatch.setattr(Runner, "_schedule_all_dag_runs", Runner._schedule_all_dag_runs)
    monkeypatch.setattr(
        Runner, "_schedule_dag_run", lambda it, run, session: ids.append(run.run_id) or schedule(it, run, session)
    )
    monkeypatch.setattr("time.sleep", lambda _: None)
    scheduler.runner._scheduler_idle_sleep_time = 1
    unchanged.install("scheduler")
    return ids


def set_first(scheduler, run_id, **values):
    from airflow.models import TaskInstance

    scheduler.change(TaskInstance, TaskInstance.run_id == run_id, TaskInstance.task_id == "first", **values)


def test_a_run_is_read_again_when_a_task_has_ended(scheduler, read):
    run_id = scheduler.trigger("two_steps")
    scheduler.loop(3)
    assert read == [run_id]
    set_first(scheduler, run_id, state="success")
    scheduler.loop()
    assert [it["ti"]["task_id"] for it in scheduler.take_messages()] == ["first", "second"]


def test_a_task_that_waits_for_its_time_is_not_held_up(scheduler, read):
    run_id = scheduler.trigger("two_steps")
    set_first(scheduler, run_id, state="up_for_retry", end_date=datetime.now(UTC) - timedelta(days=1))
    scheduler.loop(after=1)
    assert read == [run_id] * 2


def test_a_run_whose_tasks_are_all_on_their_way_rests_and_still_ends_at_once(scheduler, read):
    from airflow.models import DagRun

    run_id = scheduler.trigger("on_worker")
    scheduler.loop(after=3)
    assert read == [run_id]
    scheduler.loop(after=3)
    assert read == [run_id] * 2
    scheduler.set_state(run_id, "success")
    scheduler.loop()
    assert [it.state for it in scheduler.rows(DagRun, run_id=run_id)] == ["success"]


def test_unchanged_runs_make_way_for_those_behind_them(scheduler, read, monkeypatch):
    from airflow.models import DagRun

    runs = [scheduler.trigger("two_steps") for _ in range(3)]
    scheduler.take_messages()
    monkeypatch.setattr(DagRun, "DEFAULT_DAGRUNS_TO_EXAMINE", 2)
    set_first(scheduler, runs[-1], state="success")
    scheduler.loop(2)
    assert [it["ti"]["run_id"] for it in scheduler.take_messages()] == runs[-1:]


def test_a_search_that_was_built_once_finds_each_task(scheduler, monkeypatch):
    from airflow.jobs.scheduler_job_runner import SchedulerJobRunner as Runner
    from airflow_hybrid.speed import searches

    built, build = [], Runner._build_schedulable_tis_query
    monkeypatch.setattr(Runner, "_start_queued_dagruns", Runner._start_queued_dagruns)
    monkeypatch.setattr(Runner, "_build_schedulable_tis_query", lambda *words: built.append(1) or build(*words))
    searches.install("scheduler")
    runs = [scheduler.trigger("on_worker") for _ in range(3)]
    assert [it["ti"]["run_id"] for it in scheduler.take_messages()] == runs
    assert built == [1]
    assert "NOT IN" in str(scheduler.runner._build_schedulable_tis_query({"full"}, set(), set(), set(), 32))


def test_a_resting_run_is_read_at_its_timeout(scheduler, read):
    from airflow.models import DagRun

    run_id = scheduler.trigger("times_out")
    scheduler.change(DagRun, DagRun.run_id == run_id, start_date=datetime.now(UTC) - timedelta(seconds=3))
    scheduler.loop(after=2)
    assert [it.state for it in scheduler.rows(DagRun, run_id=run_id)] == ["failed"]
