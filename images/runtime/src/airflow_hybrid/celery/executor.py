"""Airflow's CeleryExecutor, made to wait for its broker and to follow tasks in the metadata database."""

import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from airflow.executors.workloads import ExecuteTask
from airflow.providers.celery.executors import celery_executor
from airflow.providers.celery.executors.celery_executor_utils import ExceptionWithTraceback, send_workload_to_executor
from airflow.providers.common.compat.sdk import AirflowTaskTimeout
from airflow.utils.state import TaskInstanceState
from kombu.exceptions import OperationalError

from ..contract.reporting import ENDED
from ..executors import callbacks, containment, tasks
from ..executors.containment import contained
from .lost import Lost

RETRY_AFTER = 1


class CeleryExecutor(celery_executor.CeleryExecutor):
    _send_after = 0.0

    @cached_property
    def _lost(self) -> Lost:
        return Lost(self.celery_app)

    def _send_workloads_to_celery(self, workloads: Sequence[Any]) -> list[Any]:
        """What gets no result here stays queued in the executor, where Airflow would fail it."""
        results: list[Any] = []
        for item in workloads if time.monotonic() > self._send_after else ():
            key, workload, *_ = item
            try:
                _, arguments, result = send_workload_to_executor(item)
            except Exception as error:  # noqa: BLE001  A callback's arguments may have no form in JSON.
                result = ExceptionWithTraceback(error, "")
            if not isinstance(result, ExceptionWithTraceback):
                results.append((key, arguments, result))
            elif isinstance(result.exception, OperationalError | OSError | AirflowTaskTimeout):
                self.log.warning("Tasks wait, because the broker gave: %r", result.exception)
                self._send_after = time.monotonic() + RETRY_AFTER
                break
            else:
                with contained(f"Ending {key}"):
                    why = f"It could not be sent to a worker: {result.exception!r}"
                    containment.fail(self, key, workload.log_path, why)
                    tasks.unqueue(self, key)
        return results

    def _process_workloads(self, workloads: Sequence[Any]) -> None:
        super()._process_workloads(workloads)
        # The scheduler would load each task again, only to store the id that it has given it.
        for key in (tasks.key_of(it.ti) for it in workloads if isinstance(it, ExecuteTask)):
            if self.event_buffer.get(key, [None])[0] == "queued":
                del self.event_buffer[key]

    def try_adopt_task_instances(self, tis: Sequence[Any]) -> Sequence[Any]:
        for task in (task for task in tis if task.external_executor_id):
            self.workloads[key := tasks.key_of(task)] = self.celery_app.AsyncResult(task.external_executor_id)
            self.running.add(key)
        return [task for task in tis if not task.external_executor_id]

    def sync(self) -> None:
        with contained("Following the workers' tasks"):
            tasks.send_again(self, self._lost.among(self._follow()))

    def _follow(self) -> dict[Any, str]:
        """Frees the slots of what is over, and returns the Celery id of each task that has not started."""
        of_tasks = {key for key in self.workloads if isinstance(key, tasks.Key)}
        rows = tasks.deliveries(of_tasks)
        rows |= {key: (state, "") for key, state in callbacks.states(self.workloads.keys() - of_tasks).items()}
        queued = {}
        for key in list(self.workloads):
            state, delivery = rows.get(key, (None, ""))
            if state not in tasks.ACTIVE:
                del self.workloads[key]
                self.running.discard(key)
            elif (delivery or "").startswith(ENDED):
                # It stays followed, since a scheduler drops an event whose row is locked.
                self.running.discard(key)
                outcome = TaskInstanceState.SUCCESS if state == "restarting" else TaskInstanceState.FAILED
                self.event_buffer[key] = outcome, delivery.removeprefix(ENDED)
            elif state == "queued" and key in of_tasks:
                queued[key] = delivery
        return queued
