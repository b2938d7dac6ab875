"""Asks Airflow's own route for task logs that a mock store holds."""

import asyncio
import json
import tracemalloc
from datetime import UTC, datetime, timedelta
from inspect import signature
from types import SimpleNamespace
from unittest.mock import MagicMock

import mock_store

store = mock_store.start()

from airflow.api_fastapi.common.types import Mimetype  # noqa: E402
from airflow.api_fastapi.core_api.routes.public import log as route  # noqa: E402
from airflow.utils.log.file_task_handler import FileTaskHandler  # noqa: E402
from airflow_hybrid.logs import pages as log_pages  # noqa: E402

BEGAN = datetime(2026, 1, 1, tzinfo=UTC)
assert list(signature(FileTaskHandler._render_filename).parameters)[:3] == ["self", "ti", "try_number"]
FileTaskHandler._render_filename = lambda _, ti, try_number: ti.task_id


def line(text, second=0):
    return json.dumps({"timestamp": (BEGAN + timedelta(seconds=second)).isoformat(), "event": text}).encode() + b"\n"


def add(log, chunks, stream="1.ab", start=0):
    for chunk in chunks:
        store.chunks[f"/logs/{log}/@{stream}-{start}-{start + len(chunk)}"] = chunk
        start += len(chunk)
    return start


def ask(log, state, accept, token=None):
    session, request = MagicMock(), MagicMock()
    request.app.state.secret_key = "key"
    session.scalar.return_value = SimpleNamespace(task_id=log, state=state, try_number=1, dag_run=None,
                                                  dag_version_id=None, executor=None, dag_id="d")  # fmt: skip
    scope = SimpleNamespace(region_index=-1, region_id=None)
    more = {"scope": scope} if "scope" in signature(route.get_log).parameters else {}
    return route.get_log("d", "r", log, 1, accept, request, MagicMock(), session, token=token, **more)


def page(log, state="success", token=None):
    answer = ask(log, state, Mimetype.JSON, token)
    return [message.event for message in answer.content], answer.continuation_token


def pages(log):
    found = [page(log)]
    while found[-1][1]:
        found.append(page(log, token=found[-1][1]))
    return found


def streamed(log, state="success", keep=lambda text: text):
    async def read():
        body = ask(log, state, Mimetype.NDJSON).body_iterator
        return [keep(json.loads(text)["event"]) async for part in body for text in part.splitlines()]

    return asyncio.run(read())


def measured(read, *arguments, **options):
    store.reads = 0
    tracemalloc.start()
    result = read(*arguments, **options)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, {"peak": peak, "requests": store.reads}


def long_log():
    add("long", [line("x" * 2000) * 500] * 60)
    (_, token), first = measured(page, "long")
    lengths, whole = measured(streamed, "long", "running", keep=len)
    return {"first": first, "goes_on": bool(token), "whole": whole, "lines": lengths.count(2000)}


def following():
    end = add("live", [line(f"line {number}", number) for number in range(300)])
    _, token = page("live", "running")
    end = add("live", [line("new", 300)], start=end)
    (new, token), with_token = measured(page, "live", "running", token)
    add("live", [line("newer", 301)], start=end)
    everything, as_the_ui = measured(streamed, "live", "running")
    last = page("live", "success", token)
    return {"new": new, "with_token": with_token, "as_the_ui": as_the_ui, "shown": len(everything), "last": last}


def many_turns():
    for turn in range(200):
        add("sensor", [line(f"{turn}.0", 2 * turn) + line(f"{turn}.1", 2 * turn + 1)], f"{1000 + turn}.{turn:032x}")
    stock, log_pages.PAGE_LINES = log_pages.PAGE_LINES, 75
    found = pages("sensor")
    log_pages.PAGE_LINES = stock
    lines = [text for texts, _ in found for text in texts if text[0].isdigit()]
    return {"lines": lines, "longest_token": max(len(token or "") for _, token in found), "first_ends": found[0][0][-1]}


def mixed():
    add("mixed", [line("b", 2) + line("a", 1) + line("d", 4)])
    add("mixed", [line("c", 3), b"not JSON\n", b"half a li"], "2.ab")
    store.hangs_up = True
    found = streamed("mixed")
    store.hangs_up = False
    return found


def huge_line():
    add("huge", [*[b"x" * (1 << 20)] * 60, b"\n" + line("after")])
    lines, cost = measured(streamed, "huge", keep=lambda text: text[-30:])
    return cost | {"lines": lines[3:]}


def outage():
    store.away = True
    found = [page("mixed")[0], streamed("mixed")]
    store.away = False
    return found


def observe():
    streamed("nothing")
    return {step.__name__: step() for step in (long_log, following, many_turns, mixed, huge_line, outage)}
