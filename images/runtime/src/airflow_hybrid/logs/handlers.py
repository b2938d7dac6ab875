"""Connects Airflow's task logging to the spool and the store. This is `logging_config_class`."""

import copy
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

from airflow.config_templates.airflow_local_settings import DEFAULT_LOGGING_CONFIG
from airflow.utils.log.file_task_handler import FileTaskHandler, StructuredLogMessage
from airflow.utils.log.log_reader import TaskLogReader

from ..contract.settings import SPOOL
from ..process.gateway_client import UNAVAILABLE
from . import folds, room, spool, store
from .cache import Cache
from .pages import Pages

GOES_ON = "The log goes on. Ask again with the continuation token, or for application/x-ndjson to get all of it."
_CACHE = Cache()


def _source(path: str, streams: object) -> str:
    return f"The log store: {path}" if streams else "The log store has nothing for this try."


def _failure(error: Exception) -> str:
    return f"The log store cannot be read: {error}"


class RemoteLog:
    processors = (room.keep_within,)

    def upload(self, path: str, ti: object = None) -> None:
        """Send the end of a log. Where that fails, the background process sends it later."""
        with suppress(*UNAVAILABLE):
            spool.Spool(store.connect("log-writer"), SPOOL).finish(SPOOL / path)
        if "AIRFLOW_IS_K8S_EXECUTOR_POD" in os.environ:
            spool.drain()

    def stream(self, path: str, ti: object = None) -> tuple[list[str], list[Iterator[str]]]:
        try:
            streams = store.connect("log-reader").streams(path)
        except UNAVAILABLE as error:
            return [_failure(error)], []
        return [_source(path, streams)], streams

    def read(self, path: str, ti: object = None) -> tuple[list[str], list[str]]:
        sources, streams = self.stream(path, ti)
        return sources, ["\n".join(lines) for lines in streams]


def _failed(error: Exception) -> Any:
    return StructuredLogMessage.model_validate({"event": _failure(error), "level": "error"})


def _all(pages: Pages) -> Iterator[Any]:
    try:
        while pages.has_more:
            yield from pages.read()
    except UNAVAILABLE as error:
        yield _failed(error)


class StoreOnlyHandler(FileTaskHandler):
    """Airflow's own reads all of a log for each answer. It also asks the worker, and shows each line twice."""

    def _read(self, ti: Any, try_number: int, metadata: Any = None) -> tuple[Any, Any]:
        path, asked = self._render_filename(ti, try_number), metadata or {}
        ended = ti.try_number != try_number or ti.state not in {"running", "deferred"}
        position = asked.get("offset", {})
        try:
            streams = store.connect("log-reader", _CACHE).open(path)
            pages = Pages(streams, position)
            page = [] if asked.get("streamed") else pages.read()
        except UNAVAILABLE as error:
            failure = _failed(error)
            return chain([failure]), {"end_of_log": ended, "offset": position}
        about = () if position else ("::group::Log message source details", _source(path, streams), folds.END)
        header = [StructuredLogMessage(event=text) for text in about]
        if asked.get("streamed"):
            return chain(header, folds.unfolded(_all(pages))), {"end_of_log": ended}
        footer = [StructuredLogMessage(event=GOES_ON)] if pages.has_more else []
        answer = {"end_of_log": ended and not pages.has_more, "offset": pages.position()}
        return chain(header, folds.unfolded(page), footer), answer


def _read_log_stream(self: Any, ti: Any, try_number: int | None, metadata: Any) -> Iterator[str]:
    """A handler is not told whether its lines are streamed, or gathered in memory for one JSON answer."""
    yield from _stock_read_log_stream(self, ti, try_number, metadata | {"streamed": True})


_stock_read_log_stream = TaskLogReader.read_log_stream
TaskLogReader.read_log_stream = _read_log_stream

REMOTE_TASK_LOG = RemoteLog()
LOGGING_CONFIG = copy.deepcopy(DEFAULT_LOGGING_CONFIG)
LOGGING_CONFIG["handlers"]["task"]["class"] = f"{__name__}.StoreOnlyHandler"
