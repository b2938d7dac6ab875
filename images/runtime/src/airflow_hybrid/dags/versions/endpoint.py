"""ASGI middleware for the API server, which hands workers and pods the files of a version."""

import base64
import hmac
import json
import re
import threading
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse

from ...contract import settings
from ...db import database
from . import copies
from .download import PATH, PIECE_BYTES
from .store import Store

RETIRED_LOGINS = settings.FOLDER / "retired-logins"


class Endpoint:
    def __init__(self, app: Any) -> None:
        self._app, self._path = app, urlsplit(settings.load()["url"]).path + PATH
        self._store, self._lock = Store(), threading.Lock()
        ours = base64.b64encode(f"log-writer:{settings.read_secret('log-writer')}".encode())
        # Workers and pods from before a rotation still have the login that they were given.
        retired = RETIRED_LOGINS.read_bytes().split() if RETIRED_LOGINS.exists() else []
        self._logins = [b"Basic " + login for login in (ours, *retired)]

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        answer = self._app
        if scope["type"] == "http" and scope["path"].startswith(self._path):
            given, name = dict(scope["headers"]).get(b"authorization", b""), scope["path"].removeprefix(self._path)
            if not any(hmac.compare_digest(given, login) for login in self._logins):
                answer = Response(None, HTTPStatus.UNAUTHORIZED)
            elif not re.fullmatch("live|[0-9a-f]{16}", name):
                answer = Response(None, HTTPStatus.NOT_FOUND)
            else:
                answer = await run_in_threadpool(self._answer, name, await Request(scope, receive).body())
        await answer(scope, receive, send)

    def _answer(self, name: str, body: bytes) -> Any:
        """The live version's id, a version's manifest, or the files that the body lists, one after the other."""
        try:
            with self._lock:
                if name == "live":
                    return Response(self._store.live() or "")
                tree = copies.fetch(name, self._store)
        except copies.Unknown:
            return Response(None, HTTPStatus.GONE)
        except database.Error:
            return Response(None, HTTPStatus.SERVICE_UNAVAILABLE)
        files = copies.manifest(name)
        if not body:
            return Response(json.dumps(files))
        if not files.keys() >= set(paths := json.loads(body)):
            return Response(None, HTTPStatus.NOT_FOUND)
        return StreamingResponse(_joined([tree / path for path in paths]), headers={"X-Accel-Buffering": "no"})


def _joined(files: list[Path]) -> Iterator[bytes]:
    """In large pieces, since each takes a turn in a thread."""
    waiting = b""
    for file in files:
        with file.open("rb") as content:
            for piece in iter(partial(content.read, PIECE_BYTES), b""):
                if len(waiting := waiting + piece) >= PIECE_BYTES:
                    yield waiting
                    waiting = b""
    yield waiting
