"""Airflow's CeleryExecutor, made to wait for its broker and to find tasks that the broker has lost."""

import time
from collections.abc import Sequence
from typing import Any

from airflow.providers.celery.executors import celery_executor
from airflow.providers.celery.executors.celery_executor_utils import ExceptionWithTraceback, send_workload_to_executor
from airflow.providers.common.compat.sdk import AirflowTaskTimeout
from kombu.exceptions import OperationalError

from ..executors import containment, tasks
from ..executors.containment import contained
from .queues import patient

RETRY_AFTER = 3
REVIEW_EVERY = 20
CLEAN_EVERY = 3600


class CeleryExecutor(celery_executor.CeleryExecutor):
    _send_after = 0.0
    _review_after = 0.0
    _clean_after = 0.0
    _missing: frozenset[Any] = frozenset()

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

    def sync(self) -> None:
        now = time.monotonic()
        try:
            super().sync()
            if now > self._clean_after:
                self._clean_after = now + CLEAN_EVERY
                self.celery_app.backend.cleanup()
        except Exception as error:  # noqa: BLE001  It is away, or a task left a result that Celery cannot decode.
            self.log.warning("The result database cannot be read: %s", error)
        if now > self._review_after:
            self._review_after = now + REVIEW_EVERY
            with contained("Looking for lost tasks"):
                self._review()

    def _review(self) -> None:
        tracked = {key for key in self.workloads if isinstance(key, tasks.Key)}
        states = tasks.states(tracked)
        # A worker that could not store its result would hold a slot here for ever.
        for key in (key for key in tracked if states.get(key) not in tasks.ACTIVE):
            del self.workloads[key]
            self.running.discard(key)
        # Twice in a row, because a task that is just starting is in no queue either.
        missing = self._in_no_queue([key for key in tracked if states.get(key) == "queued"])
        tasks.send_again(self, missing & self._missing)
        self._missing = missing - self._missing

    def _in_no_queue(self, queued: list[Any]) -> frozenset[Any]:
        """Those whose queue is empty: they were never sent, or went down with a broker or a worker."""
        if not queued:
            return frozenset()
        queues = tasks.queues(queued)
        with self.celery_app.connection_for_write(transport_options={"socket_timeout": 5}) as broker:
            try:
                channel = broker.ensure_connection(max_retries=0).channel()
                empty = {name for name in set(queues.values()) if not self._length(name, channel)}
            except (OperationalError, *broker.connection_errors, *broker.channel_errors) as error:
                self.log.warning("The broker cannot be asked for its queues: %r", error)
                return frozenset()
        return frozenset(key for key, queue in queues.items() if queue in empty)

    def _length(self, queue: str, channel: Any) -> int:
        return int(patient(self.celery_app.amqp.queues[queue])(channel).queue_declare().message_count)
