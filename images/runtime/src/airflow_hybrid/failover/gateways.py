"""Which gateway to ask. All of a container's processes learn from one that has failed."""

import os
import random
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from ..contract import settings

CONNECT_WITHIN = 2
# Seconds for which a gateway is asked last.
SILENT, FAILING = 60, 20


def urls() -> list[str]:
    return list(settings.load().get("gateways") or [settings.load()["control"]])


def _mark(url: str) -> Path:
    return Path(f"/tmp/.gateway-{quote(url, safe='')}")


def avoided_for(url: str) -> float:
    with suppress(OSError):
        return max(0, _mark(url).stat().st_mtime - time.time())
    return 0


def avoid(url: str, seconds: float) -> None:
    if urls()[1:]:
        with suppress(OSError):
            _mark(url).touch()
            os.utime(_mark(url), (time.time() + seconds,) * 2)


@cache
def _own_order(process: int) -> list[str]:
    """So that the load spreads, and each process stays with one gateway."""
    return random.Random(f"{os.uname().nodename} {process}").sample(urls(), len(urls()))


def in_order() -> list[str]:
    return sorted(_own_order(os.getpid()), key=avoided_for) if urls()[1:] else urls()
