"""Each second a triggerer makes several searches for triggers to take or delete. While there is none, one will do."""

from typing import Any

from airflow.jobs.triggerer_job_runner import TriggerRunnerSupervisor
from airflow.models.trigger import Trigger
from airflow.utils.session import create_session
from sqlalchemy import select

_ANY = select(Trigger.__table__.c.id).limit(1)


def install(_: str) -> None:
    load, clean = TriggerRunnerSupervisor.load_triggers, TriggerRunnerSupervisor.clean_unused
    there_are_some = True

    def load_if_any(self: Any) -> None:
        nonlocal there_are_some
        with create_session() as session:
            there_are_some = session.scalar(_ANY) is not None
        if there_are_some:
            load(self)
        else:
            # This cancels those whose rows have gone.
            self.update_triggers(set())

    def clean_if_any(self: Any) -> None:
        if there_are_some:
            clean(self)

    TriggerRunnerSupervisor.load_triggers, TriggerRunnerSupervisor.clean_unused = load_if_any, clean_if_any
