"""Fetches the chunks of task logs that only other gateways have.

A task writes each chunk to two gateways, so this matters when a gateway is new or a disk was lost.
"""

import base64
import json
import os
import ssl
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from http.client import HTTPException, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

STORE = Path("/var/lib/airflow-hybrid/logs")
INCOMPLETE = Path("/run/airflow-log-copies/incomplete")
FULL = Path("/run/airflow-log-guard/full")
DAY = 24 * 3600
SHORTEST_PAUSE = 30
# A round lists every folder of a store. The next waits this many times as long as that took.
REST = 50


class Source:
    def __init__(self, url: str, settings: dict[str, Any]) -> None:
        trust = ssl.create_default_context(cadata=settings["ca"])
        self._connection = HTTPSConnection(urlsplit(url).netloc, timeout=30, context=trust)
        self._login = base64.b64encode(f"log-reader:{settings['password']}".encode()).decode()

    def get(self, path: str) -> bytes | None:
        """None for what its retention has just deleted."""
        self._connection.request("GET", quote(f"/logs/{path}"), headers={"Authorization": f"Basic {self._login}"})
        content = (answer := self._connection.getresponse()).read()
        if answer.status not in {HTTPStatus.OK, HTTPStatus.NOT_FOUND}:
            raise HTTPException(f"HTTP status {answer.status}")
        return content if answer.status == HTTPStatus.OK else None


def copy(source: Any, store: Path, since: float, folder: str = "") -> None:
    for entry in json.loads(source.get(folder) or "[]"):
        if "/" in entry["name"] or entry["name"] in {".", ".."}:
            continue
        path, made = folder + entry["name"], parsedate_to_datetime(entry["mtime"]).timestamp()
        if entry["type"] == "directory":
            copy(source, store, since, f"{path}/")
        elif made >= since and not (store / path).exists() and (content := source.get(path)) is not None:
            if FULL.exists():
                raise OSError("this host's disk is nearly full")
            (store / folder).mkdir(parents=True, exist_ok=True)
            (draft := store / ".copy").write_bytes(content)
            # The retention goes by it.
            os.utime(draft, (made, made))
            draft.replace(store / path)


def main() -> None:
    settings = json.loads(Path("/etc/nginx/airflow-log-copies.json").read_bytes())
    lacking, pause = set(settings["sources"]), SHORTEST_PAUSE
    rested = dict.fromkeys(lacking, 0.0)
    INCOMPLETE.touch()
    while True:
        for url in settings["sources"]:
            # After the first round, what the retention has deleted here is not brought back.
            since = time.time() - settings["days"] * DAY if settings["days"] and url not in lacking else 0
            try:
                source, began = Source(url, settings), time.monotonic()
                if began >= rested[url]:
                    copy(source, STORE, since)
                    rested[url] = began + REST * (time.monotonic() - began)
                # nginx lists no name that begins with a dot.
                copy(source, STORE, time.time() - DAY, ".needed/")
                lacking.discard(url)
            except (OSError, HTTPException) as error:
                print(f"The logs of {url} cannot be copied: {error}", flush=True)
        if not lacking:
            INCOMPLETE.unlink(missing_ok=True)
        # Often at first, while tasks of the release before may still write to one gateway alone.
        time.sleep(pause)
        pause = min(2 * pause, DAY // 4)


if __name__ == "__main__":
    main()
