"""Requests to the gateways' internal port, which serves the roster and the log store, and leads to the API."""

import base64
import json
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from typing import TypeVar
from urllib.parse import quote, urlsplit

from ..contract import settings
from ..contract.settings import Json
from ..failover import gateways

UNAVAILABLE = (OSError, HTTPException)
T = TypeVar("T")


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
        """Without `url`, any gateway will do. `keep_open` is for a burst: the server closes a connection that idles."""
        self._url, self._timeout, self._keep_open = url, timeout, keep_open
        self._login = base64.b64encode(f"{login}:{settings.read_secret(login)}".encode()).decode()
        self._connections: dict[str, HTTPSConnection] = {}

    def close(self) -> None:
        """The next request connects again."""
        while self._connections:
            self._connections.popitem()[1].close()

    def request(self, method: str, path: str, body: bytes | None = None) -> bytes:
        with self.open(method, path, body) as response:
            return response.read()

    @contextmanager
    def open(self, method: str, path: str, body: bytes | None = None) -> Iterator[HTTPResponse]:
        keep_open = False
        try:
            *others, last = [self._url] if self._url else gateways.in_order()
            for url in others:
                try:
                    response = self._ask(url, method, path, body)
                except UNAVAILABLE:
                    response = None
                if response and response.status < HTTPStatus.INTERNAL_SERVER_ERROR:
                    break
                self.close()
            else:
                response = self._ask(last, method, path, body)
            if response.status >= HTTPStatus.MULTIPLE_CHOICES:
                raise Refused(response.status)
            yield response
            keep_open = self._keep_open
        finally:
            if not keep_open:
                self.close()

    def _ask(self, url: str, method: str, path: str, body: bytes | None) -> HTTPResponse:
        is_new = url not in self._connections
        try:
            if is_new:
                self._connections[url] = self._connect(url)
            self._connections[url].request(method, quote(path), body, {"Authorization": f"Basic {self._login}"})
            response = self._connections[url].getresponse()
        except UNAVAILABLE as error:
            if is_new or isinstance(error, TimeoutError):
                gateways.avoid(url, gateways.SILENT)
            raise
        if response.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            gateways.avoid(url, gateways.FAILING)
        return response

    def _connect(self, url: str) -> HTTPSConnection:
        timeout = gateways.CONNECT_WITHIN if gateways.urls()[1:] else self._timeout
        connection = HTTPSConnection(urlsplit(url).netloc, timeout=timeout, context=_trust())
        connection.connect()
        connection.timeout = self._timeout
        connection.sock.settimeout(self._timeout)
        return connection


def from_gateways(ask: Callable[[str], T], least: int, *, all_that_answer: bool = False) -> list[T]:
    """The answers of so many gateways, or else the last error."""
    answers: list[T] = []
    for url in gateways.in_order():
        if len(answers) < least or (all_that_answer and not gateways.avoided_for(url)):
            try:
                answers.append(ask(url))
            except UNAVAILABLE as error:
                last = error
    if len(answers) < least:
        raise last
    return answers


class Roster:
    """Each change reaches most gateways, so the newest is among any majority. An old one would retire good workers."""

    def __init__(self, login: str, *, keep_open: bool = False) -> None:
        self._gateways = {url: Control(login, url=url, timeout=2, keep_open=keep_open) for url in gateways.urls()}

    def read(self) -> Json:
        def ask(url: str) -> Json:
            return dict(json.loads(self._gateways[url].request("GET", "/roster.json")))

        return max(from_gateways(ask, len(self._gateways) // 2 + 1), key=lambda it: int(it.get("serial", 0)))
