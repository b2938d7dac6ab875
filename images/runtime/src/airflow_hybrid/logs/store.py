"""The log store: a folder for each task try, of chunks that are written once.

A chunk is named @STREAM-START-END. A stream is one log file on one host, and its id cannot be guessed.
START and END are byte offsets in that file. Chunks may overlap.
"""

import json
import re
import secrets
import ssl
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus
from typing import NamedTuple, Protocol

from ..contract import settings
from ..failover import gateways
from ..process.gateway_client import Control, Refused, from_gateways
from .cache import Cache

_CHUNK = re.compile(r"@(\d+\.[0-9a-f]+)-(\d+)-(\d+)")
# No line that capture.py lets through is longer. Of one that is, the beginning is shown.
LONGEST_LINE = 4 << 20
SHOWN_OF_A_LONGER = 64 << 10


class Files(Protocol):
    """Each method raises one of gateway_client.UNAVAILABLE."""

    def put(self, path: str, data: bytes) -> None: ...
    def get(self, path: str) -> bytes: ...
    def names(self, folder: str) -> list[str]: ...


class WebDav:
    def __init__(self, control: Control) -> None:
        self._control = control

    def put(self, path: str, data: bytes) -> None:
        try:
            self._request("PUT", path, data)
        except Refused as error:
            # The chunk is there already: the answer to an earlier try was lost.
            if error.status != HTTPStatus.CONFLICT:
                raise

    def get(self, path: str) -> bytes:
        return self._request("GET", path)

    def _request(self, method: str, path: str, data: bytes | None = None) -> bytes:
        try:
            return self._control.request(method, f"/logs/{path}", data)
        except (ConnectionError, ssl.SSLEOFError):
            # The server closes a connection that idles.
            return self._control.request(method, f"/logs/{path}", data)

    def names(self, folder: str) -> list[str]:
        try:
            return list(json.loads(self.get(folder), object_hook=lambda entry: entry["name"]))
        except Refused as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return []


class TwoOfSeveral:
    """Each chunk is on two gateways, so all but one of them have every chunk between them."""

    def __init__(self, stores: dict[str, Files]) -> None:
        self._stores = stores

    def put(self, path: str, data: bytes) -> None:
        from_gateways(lambda url: self._stores[url].put(path, data), 2)

    def get(self, path: str) -> bytes:
        return from_gateways(lambda url: self._stores[url].get(path), 1)[0]

    def names(self, folder: str) -> list[str]:
        lists = from_gateways(lambda url: self._stores[url].names(folder), len(self._stores) - 1, all_that_answer=True)
        return sorted({name for names in lists for name in names})


def on_gateways(login: str, *, keep_open: bool = False) -> Files:
    """The chart's store has an address of its own."""
    urls = [url] if (url := settings.load().get("logs", {}).get("url")) else gateways.urls()
    stores: dict[str, Files] = {url: WebDav(Control(login, url=url, keep_open=keep_open)) for url in urls}
    return TwoOfSeveral(stores) if urls[1:] else stores[urls[0]]


def connect(login: str, cache: Cache | None = None, *, keep_open: bool = False) -> "LogStore":
    """As log-writer or log-reader."""
    place = settings.load().get("logs", {})
    stores: list[Files] = []
    if "bucket" in place:
        from .bucket import Bucket

        stores.append(Bucket(place["bucket"], login))
    if not stores or place.get("earlier_on_control"):
        stores.append(on_gateways(login, keep_open=keep_open or login == "log-reader"))
    return LogStore(*stores, cache=cache)


def new_stream() -> str:
    return f"{time.time_ns()}.{secrets.token_hex(16)}"


def _folder(log: str) -> str:
    # A trigger's lines and the scheduler's notes belong to the task's try. Only a chunk's name may hold an @.
    return re.sub(r"\.(trigger\.\d+\.log|\d+\.note)$", "", log).replace("@", "%40") + "/"


class Chunk(NamedTuple):
    start: int
    end: int
    fetch: Callable[[], bytes]


class Stream:
    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = sorted(chunks, key=lambda chunk: (chunk.start, -chunk.end))
        self.size = max(chunk.end for chunk in chunks)

    def _fewest(self, offset: int) -> Iterator[Chunk]:
        """Of the chunks that hold the next byte, each time the one that reaches furthest."""
        best = None
        for chunk in self._chunks:
            if best and chunk.start > offset:
                yield best
                offset, best = best.end, None
            if chunk.end > (best.end if best else offset):
                best, offset = chunk, max(offset, chunk.start)
        if best:
            yield best

    def lines(self, offset: int = 0) -> Iterator[tuple[int, str]]:
        """Each whole line from an offset on, with the offset after it. Chunks are fetched as the lines are read."""
        unfinished = b""
        for chunk in self._fewest(offset):
            offset = max(offset, chunk.start)
            *ends, beginning = chunk.fetch()[offset - chunk.start :].split(b"\n")
            for end in ends:
                offset += len(end) + 1
                yield offset, _text(unfinished + end)
                unfinished = b""
            if len(unfinished) <= LONGEST_LINE:
                unfinished += beginning
            offset = chunk.end


def _text(line: bytes) -> str:
    if len(line) > LONGEST_LINE:
        line = line[:SHOWN_OF_A_LONGER] + b" [The rest of this line is too long to show.]"
    return line.decode(errors="replace")


class LogStore:
    def __init__(self, files: Files, *earlier: Files, cache: Cache | None = None) -> None:
        """`earlier` stores are only read."""
        self._files, self._readable, self._cache = files, (*earlier, files), cache

    def write(self, log: str, stream: str, start: int, data: bytes) -> None:
        self._files.put(f"{_folder(log)}@{stream}-{start}-{start + len(data)}", data)

    def open(self, log: str) -> dict[str, Stream]:
        """By id, the oldest first."""
        folder, chunks = _folder(log), defaultdict(list)
        for files in self._readable:
            for name in filter(None, map(_CHUNK.fullmatch, files.names(folder))):
                chunks[name[1]].append(Chunk(int(name[2]), int(name[3]), partial(self._get, files, folder, name[0])))
        return {stream: Stream(chunks[stream]) for stream in sorted(chunks)}

    def _get(self, files: Files, folder: str, name: str) -> bytes:
        return self._cache.get(folder + name, files.get) if self._cache else files.get(folder + name)

    def streams(self, log: str) -> list[Iterator[str]]:
        """The lines of each stream, oldest stream first."""
        return [(line for _, line in stream.lines()) for stream in self.open(log).values()]
