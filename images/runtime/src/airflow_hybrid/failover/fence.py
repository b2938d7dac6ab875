"""Keeps a control host that has missed a release from running the old one."""

import os
import signal
import sys
import time
from contextlib import suppress

from ..contract import roster, settings
from ..process.gateway_client import UNAVAILABLE, Roster

# Seconds between looks. A host that has missed a release was away, and so looks again at once or after the shorter.
IN_TOUCH, AWAY = 8, 1
MISSED = "This host has missed a release. Run site.yml."


def problem() -> str:
    try:
        return "" if roster.allows(Roster("log-writer").read(), settings.load()["release"]) else MISSED
    except (*UNAVAILABLE, ValueError) as error:
        return f"Most gateways must say which release runs, and one gave: {error}"


def watch() -> None:
    """For a host that was only frozen or cut off. The component then waits at its next start."""
    published, pause = Roster("log-writer", keep_open=True), IN_TOUCH
    while True:
        time.sleep(pause)
        pause = AWAY
        with suppress(*UNAVAILABLE, ValueError):
            if not roster.allows(published.read(), settings.load()["release"]):
                print(MISSED, file=sys.stderr)
                os.kill(os.getpid(), signal.SIGTERM)
                return
            pause = IN_TOUCH
