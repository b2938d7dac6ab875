"""Keeps a control component's DAG folder on the live version, and restarts it if a file that it runs changes."""

import importlib
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ...contract import dag_versions, release
from ...contract.settings import DAG_COPIES, DAGS
from ...db import database
from . import copies, keeper
from .pinning import imported
from .store import Store

INTERVAL = 1


def once(store: Store) -> None:
    """Until the DAGs are released on this runtime, its plugins may need those of its own image."""
    with suppress(OSError, database.Error, copies.Unknown):
        if (live := store.get("live")).get("runtime") == release.load()["id"]:
            keeper.obtain(dag_versions.id_in(live["version"]))


def _read(file: Path) -> bytes | None:
    with suppress(FileNotFoundError):
        return file.read_bytes()
    return None


def _changed(before: Path, after: Path) -> Iterator[Path]:
    return (path for path in imported().values() if _read(before / path) != _read(after / path))


def watch(store: Store, component: int, *, moves: bool) -> None:
    """`moves` says that this thread is the one to fetch the live version."""
    seen = DAGS.resolve()
    while True:
        time.sleep(INTERVAL if moves else INTERVAL / 5)
        if moves:
            once(store)
        # The DAG processor also points at a version while it tries it.
        if (now := DAGS.resolve()) != seen and _is_live(store, now):
            if path := next(_changed(seen, now), None):
                print(f"The DAG release has changed {path}, which this component runs. It restarts.", file=sys.stderr)
                os.kill(component, signal.SIGTERM)
                return
            seen = now
            importlib.invalidate_caches()


def _is_live(store: Store, tree: Path) -> bool:
    with suppress(database.Error):
        live = store.get("live")
        own = live.get("runtime") == release.load()["id"]
        return own and (DAG_COPIES / str(dag_versions.id_in(live["version"]))).resolve() == tree
    return False


def install(component: str) -> None:
    process = os.getpid()

    def start(*, moves: bool) -> None:
        threading.Thread(target=watch, args=[Store(), process], kwargs={"moves": moves}, daemon=True).start()

    def in_the_runner() -> None:
        """Triggers run in the triggerer's one fork."""
        if os.getppid() == process:
            start(moves=False)

    start(moves=component != "dag-processor")
    if component == "triggerer":
        sys.path.append(str(DAGS))
        os.register_at_fork(after_in_child=in_the_runner)
