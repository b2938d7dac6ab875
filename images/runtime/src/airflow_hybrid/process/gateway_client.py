"""Requests to the control host's internal port, which serves the roster and the log store."""

import base64
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from urllib.parse import quote, urlsplit

from ..contract import settings

UNAVAILABLE = (OSError, HTTPException)


class Refused(HTTPException):
    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP status {status}")
        self.status = status


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context(cafile=settings.CA_FILE)


class Control:
    """For one thread. It uses no proxy: one in airflow_env is for the tasks' own traffic."""

    def __init__(self, login: str, *, url: str | None = None, timeout: float = 10, keep_open: bool = False) -> None:
        """`keep_open` is for a burst of requests. The server closes a connection that idles."""
        self.url: str = url or settings.load()["control"]
        self._keep_open = keep_open
        self._login = base64.b64encode(f"{login}:{settings.read_secret(login)}".encode()).decode()
        self._connection = HTTPSConnection(urlsplit(self.url).netloc, timeout=timeout, context=_trust())

    def close(self) -> None:
        """The next request connects again."""
        self._connection.close()

    def request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        with self.open(method, path, body) as response:
            return response.read()

    @contextmanager
    def open(self, method: str, path: str, body: bytes | None = None) -> Iterator[HTTPResponse]:
        keep_open = False
        try:
            self._connection.request(method, quote(path), body, {"Authorization": f"Basic {self._login}"})
            response = self._connection.getresponse()
            if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                raise Refused(response.status)
            yield response
            keep_open = self._keep_open
        finally:
            if not keep_open:
                self._connection.close()
