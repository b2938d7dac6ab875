"""In a warm pod: get ready for any task, and wait for the one."""

import time
from contextlib import suppress
from urllib.parse import urlsplit

from ..contract import settings
from ..contract.reporting import WARM_LIFE, WARM_PATH
from ..dags.versions import copies, keeper
from ..process.gateway_client import UNAVAILABLE, Control

# As a rule its scheduler dismisses it before.
LONGEST_WAIT = WARM_LIFE + 120


def for_a_task(key: str) -> str:
    """Returns the workload."""
    deadline = time.monotonic() + LONGEST_WAIT
    control, path = Control("log-writer", keep_open=True), urlsplit(settings.load()["url"]).path + WARM_PATH
    has_dags = not settings.releases_dags(settings.load()["config"])
    while time.monotonic() < deadline:
        try:
            if workload := control.request("POST", path, key.encode()):
                return workload.decode()
        except UNAVAILABLE:
            time.sleep(1)
        # Only now, since a task that was waiting already may need another version.
        if not has_dags:
            has_dags = True
            with suppress(OSError, copies.Unknown):
                keeper.obtain(None)
    raise SystemExit(0)
