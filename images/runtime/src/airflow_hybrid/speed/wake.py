"""The API server wakes the schedulers, through PostgreSQL, when a task ends or someone starts a run.

A wake that is lost costs no more than the scheduler's usual sleep.
"""

import logging
import re
import threading
import time
from contextlib import suppress
from http import HTTPStatus
from typing import Any

from ..contract import settings

CHANNEL = "airflow_hybrid_wake"
NEWS = re.compile(r"/api/v2/|/execution/(task-instances/[^/]+/state$|dag-runs/)")
log = logging.getLogger(__name__)


class Announce:
    """ASGI middleware. No request waits for its announcement, and a burst of them makes one."""

    def __init__(self, app: Any) -> None:
        self._app, self._news = app, threading.Event()
        threading.Thread(target=self._announce, daemon=True).start()

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope.get("method", "GET") == "GET" or not NEWS.search(scope["path"]):
            return await self._app(scope, receive, send)  # type: ignore[no-any-return]

        async def tell(message: Any) -> None:
            if message.get("status", HTTPStatus.BAD_REQUEST) < HTTPStatus.BAD_REQUEST:
                self._news.set()
            await send(message)

        return await self._app(scope, receive, tell)  # type: ignore[no-any-return]

    def _announce(self) -> None:
        from ..db import database

        while self._news.wait():
            with suppress(database.Error), database.metadata() as connection:
                while self._news.wait():
                    self._news.clear()
                    connection.execute(f"NOTIFY {CHANNEL}")
                    time.sleep(0.02)
            time.sleep(1)


class _Clock:
    """Stands in for the module `time` in the scheduler's loop."""

    def __init__(self) -> None:
        self.news = threading.Event()

    def __getattr__(self, name: str) -> Any:
        return getattr(time, name)

    def sleep(self, seconds: float) -> None:
        self.news.wait(seconds)
        self.news.clear()


def _listen(news: threading.Event) -> None:
    from ..db import database

    place = settings.load()["database"]
    session = place | {"name": place.get("session_name", place["name"])}
    while True:
        with suppress(database.Error), database.connect(session, settings.read_secret("database")) as connection:
            if "session_name" not in place and not database.is_direct(connection):
                log.warning("The database is behind a pooler, where the scheduler cannot listen for tasks that end.")
                return
            connection.execute(f"LISTEN {CHANNEL}")
            for _ in connection.notifies():
                news.set()
        time.sleep(3)


def install(_: str) -> None:
    from airflow.jobs import scheduler_job_runner

    scheduler_job_runner.time = clock = _Clock()  # type: ignore[assignment]
    threading.Thread(target=_listen, args=[clock.news], daemon=True).start()
