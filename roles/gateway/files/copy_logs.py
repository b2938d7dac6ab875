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
# The gateways that were not yet copied whole, each with whether it answers. site.yml lets go of none that does.
INCOMPLETE = Path("/run/airflow-log-copies/incomplete")
FULL = Path("/run/airflow-log-guard/full")
# nginx lists no name that begins with a dot, so this folder is asked for by name.
NEEDED = ".needed/"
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


class Copier:
    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self._lacking, self._rested = dict.fromkeys(settings["sources"], True), dict.fromkeys(settings["sources"], 0.0)
        self._report()

    def _report(self) -> None:
        (draft := INCOMPLETE.with_suffix(".new")).write_text(json.dumps(self._lacking))
        draft.replace(INCOMPLETE)

    def take_from(self, url: str) -> None:
        days, began = self._settings["days"], time.monotonic()
        # After the first round, what the retention has deleted here is not brought back.
        since = time.time() - days * DAY if days and url not in self._lacking else 0
        answers = False
        try:
            (source := Source(url, self._settings)).get(NEEDED)
            answers = True
            self._note(url, answers=True)
            if began >= self._rested[url]:
                copy(source, STORE, since)
                self._rested[url] = began + REST * (time.monotonic() - began)
            copy(source, STORE, time.time() - DAY, NEEDED)
            self._lacking.pop(url, None)
        except (OSError, HTTPException) as error:
            print(f"The logs of {url} cannot be copied: {error}", flush=True)
        self._note(url, answers=answers)

    def _note(self, url: str, *, answers: bool) -> None:
        if url in self._lacking:
            self._lacking[url] = answers
        self._report()


def main() -> None:
    settings = json.loads(Path("/etc/nginx/airflow-log-copies.json").read_bytes())
    copier, pause = Copier(settings), SHORTEST_PAUSE
    while True:
        for url in settings["sources"]:
            copier.take_from(url)
        # Often at first, while tasks of the release before may still write to one gateway alone.
        time.sleep(pause)
        pause = min(2 * pause, DAY // 4)


if __name__ == "__main__":
    main()
