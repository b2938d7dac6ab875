"""Of several DAG processors, one works. It counts up a note in the database, and another takes over when that stops.

Nobody compares clocks, and time without the database does not count.
"""

import os
import signal
import socket
import sys
import time
from contextlib import suppress

from ..contract.settings import Json
from ..dags.versions import following
from ..dags.versions.store import Store
from ..db import database
from ..process import health

NOTE = "processor"
INTERVAL = 1
SILENT_ROUNDS = 15


def _claim(store: Store, seen: Json) -> bool:
    return store.swap(NOTE, seen, {"host": socket.gethostname(), "count": seen.get("count", 0) + 1})


def await_turn() -> None:
    store, last, silent = Store(), None, 0
    while True:
        try:
            seen = store.get(NOTE)
            last, silent = seen, silent + 1 if seen == last else 0
            is_free = seen.get("host") in {None, socket.gethostname()} or silent > SILENT_ROUNDS
            if is_free and _claim(store, seen):
                health.report("it is starting")
                return
            following.once(store)
            health.report(standby=True)
        except database.Error as error:
            silent = 0
            health.report(f"The database cannot be used: {' '.join(str(error).split())}")
        time.sleep(INTERVAL)


def hold() -> None:
    store = Store()
    while True:
        with suppress(database.Error):
            if (seen := store.get(NOTE)).get("host") not in {None, socket.gethostname()}:
                print(f"The DAG processor on {seen['host']} has taken over.", file=sys.stderr)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            _claim(store, seen)
        time.sleep(2 * INTERVAL)
