"""ASGI middleware for our own paths of the API server. Each takes a login of the cluster's, and not a user's token."""

import base64
import hmac
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from ..contract import settings

RETIRED_LOGINS = settings.FOLDER / "retired-logins"


class Door(NamedTuple):
    path: str
    """One that ends in a slash stands for all below it."""
    logins: list[bytes]
    handler: Callable[[str, bytes], Awaitable[Response]]
    """Takes the rest of the path, and the body."""
    most_bytes: int = 32 << 20


def login(user: str) -> bytes:
    return b"Basic " + base64.b64encode(f"{user}:{settings.read_secret(user)}".encode())


def of_workers() -> list[bytes]:
    """Workers and pods from before a rotation still have the login that they were given."""
    retired = RETIRED_LOGINS.read_bytes().split() if RETIRED_LOGINS.exists() else []
    return [login("log-writer"), *(b"Basic " + it for it in retired)]


class Doors:
    def __init__(self, app: Any, doors: list[Door]) -> None:
        prefix = urlsplit(settings.load()["url"]).path
        self._app, self._doors = app, [door._replace(path=prefix + door.path) for door in doors]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        answer = self._app
        if scope["type"] == "http" and (door := next((it for it in self._doors if _leads(scope["path"], it)), None)):
            answer = await _answer(door, Request(scope, receive))
        await answer(scope, receive, send)


def _leads(path: str, door: Door) -> bool:
    return path.startswith(door.path) if door.path.endswith("/") else path == door.path


async def _answer(door: Door, request: Request) -> Response:
    given = dict(request.scope["headers"]).get(b"authorization", b"")
    if not any(hmac.compare_digest(given, it) for it in door.logins):
        return Response(None, HTTPStatus.UNAUTHORIZED)
    if "transfer-encoding" in request.headers or int(request.headers.get("content-length", 0)) > door.most_bytes:
        return Response(None, HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
    return await door.handler(request.scope["path"].removeprefix(door.path), await request.body())
