"""Connects Airflow's task logging to the spool and the store. This is `logging_config_class`."""

import copy
import os
import time
from collections.abc import Callable, Iterator

from airflow.config_templates.airflow_local_settings import DEFAULT_LOGGING_CONFIG
from airflow.utils.log.file_task_handler import FileTaskHandler

from .control import UNAVAILABLE, Control
from .log_spool import INTERVAL, Spool
from .log_store import LogStore
from .settings import LONGEST_OUTAGE, SPOOL


class RemoteLog:
    processors = ()

    def upload(self, path: str, ti: object = None) -> None:
        """Send the end of a log. A host's spool can wait for the store, but a pod's goes with the pod."""
        deadline = time.monotonic() + (LONGEST_OUTAGE if "AIRFLOW_IS_K8S_EXECUTOR_POD" in os.environ else 0)
        while True:
            try:
                return Spool(LogStore(Control("log-writer"))).send(SPOOL / path, finished=True)
            except FileNotFoundError:
                return None
            except UNAVAILABLE:
                if time.monotonic() >= deadline:
                    return None
                time.sleep(INTERVAL)

    def stream(self, path: str, ti: object = None) -> tuple[list[str], list[Iterator[str]]]:
        try:
            # A task that prints for hours has thousands of chunks.
            streams = LogStore(Control("log-reader", keep_open=True)).streams(path)
        except UNAVAILABLE as error:
            return [f"The log store cannot be read: {error}"], []
        return [f"The log store: {path}" if streams else "The log store has nothing for this try."], streams

    def read(self, path: str, ti: object = None) -> tuple[list[str], list[str]]:
        sources, streams = self.stream(path, ti)
        return sources, ["\n".join(lines) for lines in streams]


class StoreOnlyHandler(FileTaskHandler):
    """Airflow would also ask a worker's log port and the Kubernetes API, and show each line twice."""

    def _read_from_logs_server(self, ti: object, worker_log_rel_path: str) -> tuple[list[str], list[str]]:
        return [], []

    def _get_executor_get_task_log(self, ti: object) -> Callable[[object, int], None]:
        return lambda _ti, _try_number: None


REMOTE_TASK_LOG = RemoteLog()
LOGGING_CONFIG = copy.deepcopy(DEFAULT_LOGGING_CONFIG)
LOGGING_CONFIG["handlers"]["task"]["class"] = f"{__name__}.StoreOnlyHandler"
