"""The API server hands workers and pods the files of a version."""

import json
import re
import threading
from collections.abc import Iterator
from functools import partial
from http import HTTPStatus
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response, StreamingResponse

from ...db import database
from . import copies
from .download import PIECE_BYTES
from .store import Store


class Endpoint:
    def __init__(self) -> None:
        self._store, self._lock = Store(), threading.Lock()

    async def __call__(self, name: str, body: bytes) -> Response:
        if not re.fullmatch("live|[0-9a-f]{16}", name):
            return Response(None, HTTPStatus.NOT_FOUND)
        return await run_in_threadpool(self._answer, name, body)

    def _answer(self, name: str, body: bytes) -> Response:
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
