"""Reads a task's log from the store a page at a time, so that neither time nor memory follows from its length."""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import Any

from airflow.utils.log.file_task_handler import StructuredLogMessage
from pydantic import ValidationError

from .store import Stream

PAGE_BYTES = 4 << 20
PAGE_LINES = 10_000
# A sensor leaves a stream for each poke. They follow one another, so few need to be held or remembered.
OPEN_STREAMS = 8
REMEMBERED_STREAMS = 32

# The time in milliseconds, the stream, the offset after the line, the line's length, and the line.
_Line = tuple[int, str, int, int, Any]


def _parsed(name: str, stream: Stream, offset: int) -> Iterator[_Line]:
    time = 0
    for end, text in stream.lines(offset):
        try:
            line = StructuredLogMessage.model_validate_json(text)
        except ValidationError:
            line = StructuredLogMessage(event=text)
        if line.timestamp:
            time = int(line.timestamp.timestamp() * 1000)
        yield time, name, end, len(text), line


class Pages:
    def __init__(self, streams: dict[str, Stream], position: dict[str, Any]) -> None:
        """`position` is empty, or that of an earlier reader."""
        self._done: str = position.get("done", "")
        self._offsets: dict[str, int] = dict(position.get("offsets", {}))
        self._ended: set[str] = set()
        self._streams = {name: stream for name, stream in streams.items() if name > self._done}
        self._lines = self._merged()
        self.has_more = True

    def _merged(self) -> Iterator[_Line]:
        waiting = (name for name, stream in self._streams.items() if stream.size > self._offsets.get(name, 0))
        heads: list[tuple[_Line, Iterator[_Line]]] = []

        def advance(name: str, lines: Iterator[_Line]) -> None:
            if line := next(lines, None):
                heapq.heappush(heads, (line, lines))
            else:
                self._ended.add(name)

        while True:
            while len(heads) < OPEN_STREAMS and (name := next(waiting, None)):
                advance(name, _parsed(name, self._streams[name], self._offsets.get(name, 0)))
            if not heads:
                return
            line, lines = heapq.heappop(heads)
            yield line
            advance(line[1], lines)

    def read(self) -> list[Any]:
        """The next page. After one of gateway_client.UNAVAILABLE, the position is still that of the page before."""
        page, size = [], 0
        for line in islice(self._lines, PAGE_LINES):
            page.append(line)
            if (size := size + line[3]) >= PAGE_BYTES:
                break
        self._offsets |= {name: end for _, name, end, _, _ in page}
        self.has_more = not all(map(self._is_read, self._streams))
        # Printed lines and log records reach a file by different ways, and so out of order.
        return [line[4] for line in sorted(page, key=lambda line: line[0]) if line[3]]

    def _is_read(self, name: str) -> bool:
        return name in self._ended or self._offsets.get(name, 0) >= self._streams[name].size

    def position(self) -> dict[str, Any]:
        """It travels in a URL. Every stream up to the one named `done` has been read."""
        done, surplus = self._done, len(self._offsets) - REMEMBERED_STREAMS
        for name in self._streams:
            if surplus <= 0 or not self._is_read(name):
                break
            done, surplus = name, surplus - (name in self._offsets)
        return {"done": done, "offsets": {name: end for name, end in self._offsets.items() if name > done}}
