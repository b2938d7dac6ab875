"""ASGI middleware for the API server: /metrics for Prometheus, and the path that takes reports."""

import base64
import hmac
from collections.abc import Iterable
from http import HTTPStatus
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from prometheus_client import Metric, generate_latest
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ..contract import settings
from ..contract.reporting import REPORT_PATH
from ..db import database
from . import figures, reports

MOST_BYTES = 8 << 20


class Endpoint:
    def __init__(self, app: Any) -> None:
        prefix = urlsplit(settings.load()["url"]).path
        reporter = base64.b64encode(f"reporter:{settings.read_secret('reporter')}".encode()).decode()
        self._app = app
        self._doors = {
            ("GET", f"{prefix}/metrics"): (f"Bearer {settings.ours('metrics_token')}", _scrape),
            ("PUT", prefix + REPORT_PATH): (f"Basic {reporter}", _take_report),
        }

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        answer = self._app
        if door := self._doors.get((scope.get("method"), scope.get("path"))):
            login, handle = door
            is_let_in = hmac.compare_digest(dict(scope["headers"]).get(b"authorization", b""), login.encode())
            answer = await handle(Request(scope, receive)) if is_let_in else Response(None, HTTPStatus.UNAUTHORIZED)
        await answer(scope, receive, send)


async def _scrape(_: Any) -> Any:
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


async def _take_report(request: Any) -> Any:
    if int(request.headers.get("content-length", MOST_BYTES)) >= MOST_BYTES:
        return Response(None, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    try:
        await run_in_threadpool(reports.keep, reports.Report.model_validate_json(await request.body()))
    except ValidationError:
        return Response(None, HTTPStatus.UNPROCESSABLE_ENTITY)
    except database.Error:
        return Response(None, HTTPStatus.SERVICE_UNAVAILABLE)
    return Response(None, HTTPStatus.NO_CONTENT)
