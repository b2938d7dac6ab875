"""Writes task logs through Airflow's own supervisor code, into the spool and on to a mock store."""

import json
import logging
import os
import socket
import threading
import tracemalloc
from types import SimpleNamespace
from unittest.mock import patch

import mock_store

store = mock_store.start()

from airflow.sdk import log as sdk_log  # noqa: E402
from airflow.sdk.execution_time import supervisor  # noqa: E402
from airflow_hybrid.contract import settings  # noqa: E402
from airflow_hybrid.logs import capture, room, spool  # noqa: E402
from airflow_hybrid.logs import store as log_store  # noqa: E402

capture.install()


def begin(path):
    return supervisor._configure_logging(path, None)[0]


def stored(path):
    return [json.loads(line)["event"] for lines in log_store.connect("log-reader").streams(path) for line in lines]


def send_all():
    spool.Spool(log_store.connect("log-writer"), settings.SPOOL, abandoned_after=3600).send_all()


def overlapping_turns():
    first, second = begin("turns/attempt=1.log"), begin("turns/attempt=1.log")
    first.info("first")
    sdk_log.upload_to_remote(first, None)
    second.info("second")
    sdk_log.upload_to_remote(second, None)
    return stored("turns/attempt=1.log")


def triggers_in_an_outage():
    from airflow.jobs.triggerer_job_runner import TriggerLoggingFactory

    store.away = True
    for text in ("first", "second"):
        factory = TriggerLoggingFactory(log_path="triggers/attempt=1.log.trigger.7.log", ti=None)
        factory(sdk_log.logging_processors(json_output=True)).info(text)
        factory.upload_to_remote()
        factory.close()
    store.away = False
    send_all()
    return {"lines": stored("triggers/attempt=1.log"), "left": os.listdir(settings.SPOOL / "triggers")}


def through_a_socket(path, reader_for, pieces):
    logger, (ours, theirs) = begin(path), socket.socketpair()
    read, _ = reader_for(logger)

    def write():
        with theirs:
            for piece in pieces:
                theirs.sendall(piece)

    threading.Thread(target=write).start()
    tracemalloc.start()
    while read(ours):
        pass
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    sdk_log.upload_to_remote(logger, None)
    return peak, stored(path)


def huge_printed_line():
    def reader(logger):
        process = SimpleNamespace(_on_socket_closed=None)
        return supervisor.WatchedSubprocess._create_log_forwarder(process, (logger,), "task.stdout", **empty)

    takes_data = "data" in supervisor.WatchedSubprocess._create_log_forwarder.__code__.co_varnames
    empty = {"data": b""} if takes_data else {}
    peak, lines = through_a_socket("printed/attempt=1.log", reader, [*[b"unbroken " * 10_000] * 200, b"\nthe end"])
    words = [word for line in lines[:-1] for word in line.split()]
    return {"peak": peak, "words": len(words), "kinds": sorted(set(words)), "last": lines[-1]}


def huge_record():
    def reader(logger):
        records = supervisor.process_log_messages_from_subprocess((logger,))
        return supervisor.make_buffered_socket_reader(records, on_close=None)

    start = b'{"level": "info", "event": "'
    pieces = [start, b'before"}\n', start, *[b"x" * 90_000] * 200, b'"}\n', start, b'after"}\n']
    peak, lines = through_a_socket("record/attempt=1.log", reader, pieces)
    return {"peak": peak, "lines": [line[:100] for line in lines]}


def nearly_full_disk():
    """With 200 MB free of 100 GB, a log has room for 200 kB."""
    disk = SimpleNamespace(f_frsize=1000, f_bavail=200_000, f_blocks=100_000_000)
    logger = begin("full/attempt=1.log")
    (file,) = (settings.SPOOL / "full").iterdir()
    printed = supervisor.forward_to_log((logger,), logger="task.stderr", level=logging.ERROR)
    next(printed)
    with patch.object(room.os, "fstatvfs", lambda _: disk):
        for _ in range(100):
            printed.send(b"a" * 10_000)
            send_all()
        store.away = True
        for _ in range(300):
            printed.send(b"b" * 10_000)
        logger.error("why it failed")
        taken = file.stat().st_blocks * 512
        store.away = False
        send_all()
        printed.send(b"again")
    sdk_log.upload_to_remote(logger, None)
    lines = stored("full/attempt=1.log")
    return {"taken": taken, "while_up": lines.count("a" * 10_000), "short": [line for line in lines if len(line) < 200]}


def observe():
    steps = (overlapping_turns, triggers_in_an_outage, huge_printed_line, huge_record, nearly_full_disk)
    return {step.__name__: step() for step in steps}
