"""ASGI middleware for the paths that workers and pods use with their login, and not with a task's token."""

import base64
import hmac
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from ..contract import settings

RETIRED_LOGINS = settings.FOLDER / "retired-logins"
MOST_BYTES = 32 << 20

Handler = Callable[[str, bytes], Awaitable[Response]]
"""Takes the rest of the path, and the body."""


class WorkerDoor:
    def __init__(self, app: Any, handlers: dict[str, Handler]) -> None:
        prefix = urlsplit(settings.load()["url"]).path
        self._app, self._handlers = app, {prefix + path: handler for path, handler in handlers.items()}
        ours = base64.b64encode(f"log-writer:{settings.read_secret('log-writer')}".encode())
        # Workers and pods from before a rotation still have the login that they were given.
        retired = RETIRED_LOGINS.read_bytes().split() if RETIRED_LOGINS.exists() else []
        self._logins = [b"Basic " + login for login in (ours, *retired)]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        answer = self._app
        if scope["type"] == "http" and (path := next(filter(scope["path"].startswith, self._handlers), None)):
            answer = await self._answer(path, Request(scope, receive))
        await answer(scope, receive, send)

    async def _answer(self, path: str, request: Request) -> Response:
        given = dict(request.scope["headers"]).get(b"authorization", b"")
        if not any(hmac.compare_digest(given, login) for login in self._logins):
            return Response(None, HTTPStatus.UNAUTHORIZED)
        if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > MOST_BYTES:
            return Response(None, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        return await self._handlers[path](request.scope["path"].removeprefix(path), await request.body())
