"""How a warm pod gets its task: the scheduler files it under a secret key, for which the pod asks the API server."""

import asyncio
import threading
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any

from starlette.responses import Response

from ..db import database

TABLE = "airflow_hybrid_handovers"
INTERVAL = 0.03
# The API server cannot stop while a request waits.
LONGEST_WAIT = 3


class Desk:
    """The scheduler's side. A key is a pod's name, a dot and the secret."""

    def __init__(self) -> None:
        self._connection: Any = None
        self._seen: set[str] = set()

    @contextmanager
    def _open(self) -> Iterator[Any]:
        """A connection is kept for as long as it works."""
        connection, self._connection = self._connection, None
        if not connection:
            database.make_table(connection := database.metadata(), TABLE)
        yield connection
        self._connection = connection

    def put(self, key: str, workload: str) -> None:
        with self._open() as connection:
            database.put(connection, TABLE, key, workload)

    def sweep(self, pods: Container[str]) -> None:
        """A task stays filed for as long as its pod exists, since an answer can be lost."""
        with self._open() as connection:
            # Those seen last time are older than the list of pods.
            for key in (key for key in self._seen if key.rpartition(".")[0] not in pods):
                connection.execute(f'DELETE FROM {TABLE} WHERE "key" = %s', [key])
            self._seen = {key for (key,) in connection.execute(f'SELECT "key" FROM {TABLE}').fetchall()}


class Endpoint:
    """The API server's side. One thread looks for the tasks of all pods that wait."""

    def __init__(self) -> None:
        self._waiting: dict[str, asyncio.Future[str]] = {}
        self._is_asked = threading.Event()
        threading.Thread(target=self._keep_looking, daemon=True).start()

    async def __call__(self, _: str, body: bytes) -> Response:
        if len(body) > 400 or not (key := body.decode(errors="replace")).isprintable():
            return Response(None, HTTPStatus.UNPROCESSABLE_ENTITY)
        self._waiting[key] = answer = asyncio.get_running_loop().create_future()
        self._is_asked.set()
        try:
            await asyncio.wait([answer], timeout=LONGEST_WAIT)
        finally:
            self._waiting.pop(key, None)
        return Response(answer.result()) if answer.done() else Response(None, HTTPStatus.NO_CONTENT)

    def _keep_looking(self) -> None:
        while self._is_asked.wait():
            with suppress(database.Error), database.metadata() as connection:
                while self._is_asked.wait():
                    self._is_asked.clear()
                    while waiting := self._waiting.copy():
                        self._look(connection, waiting)
                        time.sleep(INTERVAL)
            time.sleep(1)

    def _look(self, connection: Any, waiting: dict[str, asyncio.Future[str]]) -> None:
        query = f'SELECT "key", value FROM {TABLE} WHERE "key" IN ({", ".join(["%s"] * len(waiting))})'
        for key, workload in connection.execute(query, list(waiting)).fetchall():
            if self._waiting.pop(key, None) is (answer := waiting.get(key)) and answer:
                answer.get_loop().call_soon_threadsafe(answer.set_result, workload)
