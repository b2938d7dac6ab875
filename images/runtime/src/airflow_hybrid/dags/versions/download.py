"""The versions for a container without a database, from the API server. endpoint.py is the other end."""

import json
from collections.abc import Iterator
from http import HTTPStatus
from http.client import HTTPResponse, IncompleteRead
from urllib.parse import urlsplit

from ...contract import settings
from ...contract.dag_versions import Manifest
from ...process.gateway_client import Control, Refused
from .copies import Unknown

PATH = "/execution/hybrid-dags/"
"""Beside the API for tasks, because every host and pod can reach that."""
PIECE_BYTES = 1 << 20


class Download:
    def __init__(self) -> None:
        self._control = Control("log-writer", timeout=60, keep_open=True)
        self._path = urlsplit(settings.load()["url"]).path + PATH

    def live(self) -> str | None:
        return self._control.request("GET", f"{self._path}live").decode() or None

    def manifest(self, version_id: str) -> Manifest:
        try:
            return dict(json.loads(self._control.request("GET", self._path + version_id)))
        except Refused as error:
            if error.status == HTTPStatus.GONE:
                raise Unknown(version_id) from None
            raise

    def contents(self, version_id: str, files: Manifest) -> Iterator[Iterator[bytes]]:
        if files:
            with self._control.open("POST", self._path + version_id, json.dumps(list(files)).encode()) as response:
                for entry in files.values():
                    yield _pieces(response, entry["size"])
                response.read()


def _pieces(response: HTTPResponse, size: int) -> Iterator[bytes]:
    while size:
        if not (piece := response.read(min(size, PIECE_BYTES))):
            raise IncompleteRead(b"", size)
        size -= len(piece)
        yield piece
