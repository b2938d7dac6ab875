"""The log store: a folder for each task try, of chunks that are written once.

A chunk is named @STREAM-START-END. A stream is one log file on one host, and its id cannot be guessed.
START and END are byte offsets in that file.
"""

import json
import re
import secrets
import time
from collections import defaultdict
from collections.abc import Iterator
from http import HTTPStatus
from typing import Protocol

from . import settings
from .control import Control, Refused

_CHUNK = re.compile(r"@(\d+\.[0-9a-f]+)-(\d+)-(\d+)")


class Files(Protocol):
    """Each method raises one of control.UNAVAILABLE."""

    def put(self, path: str, data: bytes) -> None: ...
    def get(self, path: str) -> bytes: ...
    def names(self, folder: str) -> list[str]: ...


class WebDav:
    def __init__(self, control: Control) -> None:
        self._control = control

    def put(self, path: str, data: bytes) -> None:
        try:
            self._control.request("PUT", f"/logs/{path}", data)
        except Refused as error:
            # The chunk is there already: the answer to an earlier try was lost.
            if error.status != HTTPStatus.CONFLICT:
                raise

    def get(self, path: str) -> bytes:
        return self._control.request("GET", f"/logs/{path}")

    def names(self, folder: str) -> list[str]:
        try:
            return [entry["name"] for entry in json.loads(self.get(folder))]
        except Refused as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return []


def connect(login: str) -> "LogStore":
    """As log-writer or log-reader."""
    place = settings.load().get("logs", {})
    stores: list[Files] = []
    if "bucket" in place:
        from .log_bucket import Bucket

        stores.append(Bucket(place["bucket"], login))
    if not stores or place.get("earlier_on_control"):
        # A task that prints for hours has thousands of chunks to read.
        stores.append(WebDav(Control(login, url=place.get("url"), keep_open=login == "log-reader")))
    return LogStore(*stores)


def new_stream() -> str:
    return f"{time.time_ns()}.{secrets.token_hex(16)}"


def _folder(log: str) -> str:
    # A trigger's lines and the scheduler's notes belong to the task's try. Only a chunk's name may hold an @.
    return re.sub(r"\.(trigger\.\d+\.log|\d+\.note)$", "", log).replace("@", "%40") + "/"


class LogStore:
    def __init__(self, files: Files, *earlier: Files) -> None:
        """`earlier` stores are only read."""
        self._files, self._readable = files, (*earlier, files)

    def write(self, log: str, stream: str, start: int, data: bytes) -> None:
        self._files.put(f"{_folder(log)}@{stream}-{start}-{start + len(data)}", data)

    def streams(self, log: str) -> list[Iterator[str]]:
        """The lines of each stream, oldest stream first. Chunks are fetched as the lines are read."""
        spans = defaultdict(list)
        for store, files in enumerate(self._readable):
            for chunk in filter(None, map(_CHUNK.fullmatch, files.names(_folder(log)))):
                spans[chunk[1]].append((int(chunk[2]), int(chunk[3]), store, _folder(log) + chunk[0]))
        return [self._lines(sorted(spans[stream])) for stream in sorted(spans)]

    def _lines(self, chunks: list[tuple[int, int, int, str]]) -> Iterator[str]:
        position, unfinished = 0, b""
        for start, end, store, path in chunks:
            if end <= position:
                continue
            # After a lost answer the same bytes come again, with more behind them.
            unseen = self._readable[store].get(path)[max(position - start, 0) :]
            *lines, unfinished = (unfinished + unseen).split(b"\n")
            position = end
            yield from (line.decode(errors="replace") for line in lines)
