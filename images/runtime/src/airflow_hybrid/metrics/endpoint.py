"""The API server's /metrics for Prometheus, and its path that takes reports."""

from collections.abc import Iterable
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any

from prometheus_client import Metric, generate_latest
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from ..db import database
from . import figures, reports

MOST_BYTES = 8 << 20


async def scrape(_: str, __: bytes) -> Response:
    text = await run_in_threadpool(lambda: _as_text(figures.gather()))
    return Response(text, media_type="text/plain; version=0.0.4")


def _as_text(found: Iterable[figures.Figure]) -> bytes:
    families: dict[str, Any] = {}
    for it in found:
        # Only a name that ends in _total may be a counter. A timer's sum and count stay untyped.
        name = it.name.removesuffix("_total") if it.kind == "counter" else it.name
        kind = "unknown" if it.kind == "counter" and name == it.name else it.kind
        families.setdefault(it.name, Metric(name, "", kind)).add_sample(it.name, it.labels, it.value)
    return bytes(generate_latest(SimpleNamespace(collect=families.values)))


async def take_report(_: str, body: bytes) -> Response:
    try:
        await run_in_threadpool(reports.keep, reports.Report.model_validate_json(body))
    except ValidationError:
        return Response(None, HTTPStatus.UNPROCESSABLE_ENTITY)
    except database.Error:
        return Response(None, HTTPStatus.SERVICE_UNAVAILABLE)
    return Response(None, HTTPStatus.NO_CONTENT)
