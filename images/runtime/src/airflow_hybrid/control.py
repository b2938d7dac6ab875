"""Requests to the control host's internal port, which serves the roster and the log store."""

import base64
import ssl
from http.client import HTTPException, HTTPResponse
from urllib.parse import quote
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from . import settings

UNAVAILABLE = (OSError, HTTPException)


class Control:
    def __init__(self, login: str, timeout: float = 10) -> None:
        self.url: str = settings.load()["control"]
        self._timeout = timeout
        self._login = base64.b64encode(f"{login}:{settings.read_secret(login)}".encode()).decode()
        # A proxy in airflow_env is for the tasks' own traffic.
        tls = HTTPSHandler(context=ssl.create_default_context(cafile=settings.CA_FILE))
        self._opener = build_opener(ProxyHandler({}), tls)

    def request(self, method: str, path: str, body: bytes | None = None) -> HTTPResponse:
        request = Request(self.url + quote(path), body, {"Authorization": f"Basic {self._login}"}, method=method)
        response: HTTPResponse = self._opener.open(request, timeout=self._timeout)
        return response
