"""Tells the log store which old logs its retention must leave: those of runs that have not ended long ago."""

import json
import re
import zlib
from collections.abc import Iterable

from ..contract import settings
from .store import LogStore, new_stream, on_gateways

_OF_A_RUN = re.compile(r"(?:(?:[^{}/]|\{\{ *ti\.(?:dag_id|run_id) *\}\})*/)*")


def folder(template: str, dag_id: str, run_id: str) -> str:
    """The deepest one that holds all logs of a run, by its log_filename_template."""
    start = _OF_A_RUN.findall(template)[0]
    ids = {"dag_id": dag_id, "run_id": run_id}
    return re.sub(r"\{\{ *ti\.(\w+) *\}\}", lambda name: ids[name[1]], start).replace("@", "%40")


def publish(folders: Iterable[str]) -> None:
    """A bucket is left to its own lifecycle rules."""
    place = settings.load().get("logs", {})
    if "bucket" not in place or place.get("earlier_on_control"):
        store = LogStore(on_gateways("log-writer"))
        store.write(".needed", new_stream(), 0, zlib.compress(json.dumps(sorted(set(folders))).encode()))
