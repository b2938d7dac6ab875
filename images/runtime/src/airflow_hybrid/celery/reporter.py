"""Tells the API server of the journal's entries that are over."""

import json
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn
from urllib.parse import urlsplit

from ..contract import settings
from ..contract.reporting import ENDS_PATH, MOST_ENDS
from ..contract.settings import Json
from ..logs import spool
from ..process.gateway_client import UNAVAILABLE, Control
from ..tasks import task_family
from . import journal

INTERVAL = 1
# Rounds for which another container's entry is left to that one, which alone can end the task's processes.
LEFT_TO_ITS_OWN = 2
RESTARTED = "Its worker was restarted while it ran."
KILLED = "Its supervisor was killed."


class Reporter:
    def __init__(self) -> None:
        self._control, self._path = Control("log-writer"), urlsplit(settings.load()["url"]).path + ENDS_PATH
        self._running: dict[Path, int] = {}
        self._over: dict[Path, int] = {}

    def round(self) -> None:
        entries = list(journal.entries())
        self._running = {it.file: self._running.get(it.file, 0) + 1 for it in entries if not it.is_over}
        self._over = {it.file: self._over.get(it.file, 0) + 1 for it in entries if it.is_over}
        for file in (file for file, rounds in self._running.items() if rounds == 2):
            _make_durable(file)
        ends: dict[Path, Json] = {}
        for file, facts, _ in (it for it in entries if it.is_over):
            is_ours = facts["container"] == journal.container()
            if is_ours and self._over[file] == 1 and "error" not in facts and "pid" in facts:
                task_family.end(facts["pid"])
            if (is_ours or self._over[file] > LEFT_TO_ITS_OWN) and len(ends) < MOST_ENDS:
                # Only a slot that lived to the end has said what its error was, if any.
                ends[file] = {"error": KILLED if is_ours else RESTARTED, "lost": not is_ours and "error" not in facts}
                ends[file] |= facts
        if ends:
            self._send(ends)

    def _send(self, ends: dict[Path, Json]) -> None:
        taken = json.loads(self._control.request("PUT", self._path, json.dumps(list(ends.values())).encode()))
        for (file, end), was_news in zip(ends.items(), taken, strict=True):
            with suppress(KeyError, FileNotFoundError):
                spool.mark_finished(Path(end["spooled"]))
            file.unlink(missing_ok=True)
            if was_news and end["error"] and end["log"]:
                spool.add_note(end["log"], end["error"])


def _make_durable(file: Path) -> None:
    """So that it outlasts a loss of power. The slot does not wait for this, and most tasks are over before."""
    with suppress(FileNotFoundError), file.open("rb") as content:
        os.fsync(content)


def keep_reporting() -> NoReturn:
    reporter = Reporter()
    while True:
        with suppress(*UNAVAILABLE, ValueError):
            reporter.round()
        time.sleep(INTERVAL)
