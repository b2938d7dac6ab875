"""Connects Airflow's task logging to the spool and the store. This is `logging_config_class`."""

import copy
import os
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from airflow.config_templates.airflow_local_settings import DEFAULT_LOGGING_CONFIG
from airflow.utils.log.file_task_handler import FileTaskHandler

from . import log_folds, log_spool, log_store
from .control import UNAVAILABLE
from .settings import SPOOL


class RemoteLog:
    processors = ()

    def upload(self, path: str, ti: object = None) -> None:
        """Send the end of a log. Where that fails, the companion process sends it later."""
        with suppress(*UNAVAILABLE):
            log_spool.Spool(log_store.connect("log-writer")).send(SPOOL / path, finished=True)
        if "AIRFLOW_IS_K8S_EXECUTOR_POD" in os.environ:
            log_spool.drain()

    def stream(self, path: str, ti: object = None) -> tuple[list[str], list[Iterator[str]]]:
        try:
            streams = log_store.connect("log-reader").streams(path)
        except UNAVAILABLE as error:
            return [f"The log store cannot be read: {error}"], []
        return [f"The log store: {path}" if streams else "The log store has nothing for this try."], streams

    def read(self, path: str, ti: object = None) -> tuple[list[str], list[str]]:
        sources, streams = self.stream(path, ti)
        return sources, ["\n".join(lines) for lines in streams]


class _NoExecutor:
    def get_streaming_task_log(self, ti: object, try_number: int) -> tuple[list[str], list[str]]:
        return [], []


class StoreOnlyHandler(FileTaskHandler):
    """Airflow would also ask a worker's log port and the Kubernetes API, and show each line twice."""

    def read(self, *arguments: Any, **options: Any) -> tuple[Iterator[Any], Any]:
        lines, metadata = super().read(*arguments, **options)
        return log_folds.unfolded(lines), metadata

    def _read_from_logs_server(self, ti: object, worker_log_rel_path: str) -> tuple[list[str], list[str]]:
        return [], []

    def _get_executor_get_task_log(self, ti: object) -> Callable[[object, int], None]:
        """Before Airflow 3.4."""
        return lambda _ti, _try_number: None

    def _get_executor(self, ti: object) -> _NoExecutor:
        return _NoExecutor()


REMOTE_TASK_LOG = RemoteLog()
LOGGING_CONFIG = copy.deepcopy(DEFAULT_LOGGING_CONFIG)
LOGGING_CONFIG["handlers"]["task"]["class"] = f"{__name__}.StoreOnlyHandler"
