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

from .control import Control, Refused

_CHUNK = re.compile(r"@(\d+\.[0-9a-f]+)-(\d+)-(\d+)")


def new_stream() -> str:
    return f"{time.time_ns()}.{secrets.token_hex(16)}"


def _folder(log: str) -> str:
    # A trigger's lines belong to the try that deferred. Only a chunk's name may hold an @.
    return "/logs/" + re.sub(r"\.trigger\.\d+\.log$", "", log).replace("@", "%40") + "/"


class LogStore:
    def __init__(self, control: Control) -> None:
        self._control = control

    def write(self, log: str, stream: str, start: int, data: bytes) -> None:
        try:
            self._control.request("PUT", f"{_folder(log)}@{stream}-{start}-{start + len(data)}", data)
        except Refused as error:
            # The chunk is there already: the answer to an earlier try was lost.
            if error.status != HTTPStatus.CONFLICT:
                raise

    def streams(self, log: str) -> list[Iterator[str]]:
        """The lines of each stream, oldest stream first. Chunks are fetched as the lines are read."""
        try:
            names = [entry["name"] for entry in json.loads(self._control.request("GET", _folder(log)))]
        except Refused as error:
            if error.status != HTTPStatus.NOT_FOUND:
                raise
            return []
        spans = defaultdict(list)
        for chunk in filter(None, map(_CHUNK.fullmatch, names)):
            spans[chunk[1]].append((int(chunk[2]), int(chunk[3]), _folder(log) + chunk[0]))
        return [self._lines(sorted(spans[stream])) for stream in sorted(spans)]

    def _lines(self, chunks: list[tuple[int, int, str]]) -> Iterator[str]:
        position, unfinished = 0, b""
        for start, end, path in chunks:
            if end <= position:
                continue
            # After a lost answer the same bytes come again, with more behind them.
            unseen = self._control.request("GET", path)[max(position - start, 0) :]
            *lines, unfinished = (unfinished + unseen).split(b"\n")
            position = end
            yield from (line.decode(errors="replace") for line in lines)
