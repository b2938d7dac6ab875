"""Deletes old logs from a store's folder, on the control host and in the chart: log_retention.py FOLDER DAYS

Only the database knows which runs still need theirs. The retention there puts a list of their folders in the store,
and each new list starts a round here.
"""

import json
import os
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

LISTS = ".needed"
DAY = 24 * 3600


def clean(store: Path, before: float) -> None:
    needed = set()
    for file in (store / LISTS).glob("@*"):
        if file.stat().st_mtime < time.time() - DAY:
            file.unlink()
            continue
        # A task can write here too. So every list counts, and none can take a folder off another.
        with suppress(zlib.error, ValueError, TypeError):
            needed |= {store / name for name in json.loads(zlib.decompress(file.read_bytes()))}
    _delete(store, before, needed | {store / LISTS})


def _delete(folder: Path, before: float, needed: set[Path]) -> None:
    for entry in () if folder in needed else os.scandir(folder):
        is_old = entry.stat(follow_symlinks=False).st_mtime < before
        if entry.is_dir(follow_symlinks=False):
            _delete(Path(entry), before, needed)
            # Only an empty one goes.
            with suppress(OSError):
                if is_old:
                    os.rmdir(entry)
        elif is_old:
            os.unlink(entry)


def keep_cleaning(store: Path, days: int) -> None:
    last, answered = time.time(), 0.0
    while True:
        time.sleep(5)
        newest = max((file.stat().st_mtime for file in (store / LISTS).glob("@*")), default=0)
        # An image that makes no lists has its logs deleted by their age alone.
        unlisted = not (store / LISTS).exists() and time.time() > last + DAY / 4
        if days and (unlisted or newest > max(answered, time.time() - DAY / 4)):
            last, answered = time.time(), newest
            clean(store, last - days * DAY)


if __name__ == "__main__":
    keep_cleaning(Path(sys.argv[1]), int(sys.argv[2]))
