"""ASGI middleware for /healthz, which tells a load balancer whether this API server can do work."""

from http import HTTPStatus
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.responses import PlainTextResponse

from ..db import database

PATH = "/healthz"


def _answer() -> PlainTextResponse:
    try:
        with database.metadata() as connection:
            connection.execute("SELECT 1")
    except database.Error:
        return PlainTextResponse("The database does not answer.\n", HTTPStatus.SERVICE_UNAVAILABLE)
    return PlainTextResponse("Ready.\n")


class Ready:
    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        answer = await run_in_threadpool(_answer) if scope.get("path") == PATH else self._app
        await answer(scope, receive, send)
