"""Airflow's LocalExecutor, whose scheduler lets its tasks end before it stops."""

import os
import signal
from typing import Any

from airflow.executors import local_executor
from airflow.models.taskinstance import TaskInstance
from airflow.utils.session import create_session
from sqlalchemy import func, select

from ..contract.settings import KUBERNETES
from . import tasks


class LocalExecutor(local_executor.LocalExecutor):
    """A scheduler that only waited for them would stop its heartbeat, and the next one would start them again."""

    _is_leaving = False

    def start(self) -> None:
        super().start()
        self._scheduler, self._stop = os.getpid(), signal.signal(signal.SIGTERM, self._leave)

    def _leave(self, number: int, frame: Any) -> None:
        self._is_leaving = True
        if os.getpid() != self._scheduler and callable(self._stop):
            self._stop(number, frame)

    @property
    def slots_available(self) -> int:
        return 0 if self._is_leaving else int(super().slots_available)

    def sync(self) -> None:
        super().sync()
        if self._is_leaving and not self._unfinished():
            signal.signal(signal.SIGTERM, self._stop)
            signal.raise_signal(signal.SIGTERM)

    def _unfinished(self) -> int:
        """Before Airflow 3.4 the executor does not know which of its tasks run."""
        here = TaskInstance.queued_by_job_id == self.job_id, func.coalesce(TaskInstance.executor, "") != KUBERNETES
        with create_session(scoped=False) as session:
            return session.scalars(select(func.count()).where(TaskInstance.state.in_(tasks.ACTIVE), *here)).one()
