"""A triggerer that skips its searches while there is no trigger."""

import pytest


@pytest.fixture
def triggerer(scheduler, monkeypatch):
    """Call it for one round. It returns the triggers that are to run, and the number of statements."""
    from airflow import settings
    from airflow.jobs.triggerer_job_runner import TriggerRunnerSupervisor as Theirs
    from airflow_hybrid.speed import triggers
    from sqlalchemy import event

    for name in ("load_triggers", "clean_unused"):
        monkeypatch.setattr(Theirs, name, getattr(Theirs, name))
    triggers.install("triggerer")

    class Supervisor:
        job, capacity, health_check_threshold, queues, team_name = scheduler.job, 10, 30, None, None

        def update_triggers(self, ids):
            self.ids = ids

    def one_round():
        statements.clear()
        Theirs.load_triggers(it := Supervisor())
        Theirs.clean_unused(it)
        return it.ids, len(statements)

    statements = []
    event.listen(settings.engine, "before_cursor_execute", count := lambda *_: statements.append(1))
    yield one_round
    event.remove(settings.engine, "before_cursor_execute", count)


def test_a_new_trigger_is_taken_in_the_next_round_and_deleted_once_unused(scheduler, triggerer):
    from airflow.models import TaskInstance, Trigger
    from airflow.utils.session import create_session

    run = scheduler.trigger("on_worker")
    assert triggerer() == (set(), 1)
    with create_session() as session:
        session.add(trigger := Trigger("some.Trigger", {}))
    scheduler.change(TaskInstance, TaskInstance.run_id == run, state="deferred", trigger_id=trigger.id)
    assert triggerer()[0] == {trigger.id}
    scheduler.set_state(run, "success")
    triggerer()
    assert triggerer() == (set(), 1)
