"""An edit of a helper affects every file that imports it, and mostly leaves their DAGs as they were.

A process for each file would cost ten times its parse. So a few processes parse them one after the other, only to see
which give exactly what is stored. The others then get a process of their own.
"""

import json
import multiprocessing
import os
import signal
import sys
import time
from typing import Any

import structlog
from airflow.dag_processing.processor import DagFileParseRequest
from airflow.sdk.execution_time import task_runner

from ...contract.settings import Json
from . import parse

WORTH_IT = 20


class _NoAnswers:
    def send(self, *_: object, **__: object) -> None:
        raise ConnectionError("This file needs a process of its own.")


def unchanged(manager: Any, bundle: Any, notes: dict[str, Json]) -> dict[str, Json]:
    """`notes` are the last ones of the files to try. Returns the new notes of those that have not changed."""
    if len(notes) < WORTH_IT:
        return {}
    for file in notes:
        parse.note_of(bundle.name, file).unlink(missing_ok=True)
    shares = (dict(list(notes.items())[first :: manager._parallelism]) for first in range(manager._parallelism))
    processes = [multiprocessing.get_context("fork").Process(target=_sift, args=[bundle, share]) for share in shares]
    deadline = time.monotonic() + manager.processor_timeout
    for process in processes:
        process.start()
    for process in processes:
        while process.is_alive() and time.monotonic() < deadline:
            manager.heartbeat()
            process.join(1)
        process.kill()
        process.join()
    return {file: parse.take_note(bundle.name, file, {}) for file in notes if parse.note_of(bundle.name, file).exists()}


def _sift(bundle: Any, notes: dict[str, Json]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    os.environ["_AIRFLOW_PROCESS_CONTEXT"] = "client"
    task_runner.SUPERVISOR_COMMS = _NoAnswers()  # type: ignore[assignment]
    noting, lead = parse.Noting(bundle.name, bundle.path), WORTH_IT
    for file, before in notes.items():
        places, environment = list(sys.path), dict(os.environ)
        request = DagFileParseRequest(file=str(bundle.path / file), bundle_path=bundle.path, bundle_name=bundle.name)
        _, note = noting.parse(request, structlog.get_logger(), reads_back=False)
        noting.trace.forget_imported()
        sys.path[:] = places
        if is_same := note["digest"] == before["digest"] and not note["outside"]:
            draft = (path := parse.note_of(bundle.name, file)).with_suffix(".new")
            # An earlier file may have loaded a library for it.
            draft.write_text(json.dumps(note | {"is_opaque": note["is_opaque"] or before["is_opaque"]}))
            draft.replace(path)
        # Where most have changed, or one has changed the process for the next, it is of no use.
        if (lead := lead + (1 if is_same else -1)) <= 0 or environment != os.environ:
            break
    # Python would wait for each thread that a DAG file has started.
    os._exit(0)
