"""Which gateway to ask. All of a container's processes learn from one that has failed."""

import os
import random
import time
from collections import deque
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import quote

from ..contract import settings

CONNECT_WITHIN = 2
# Seconds for which a gateway is asked last.
SILENT, FAILING = 60, 20
# So many of a worker's slots use one gateway. A busy API server spends less on each request than three slack ones.
SLOTS_TOGETHER = 16
_turn = 0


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


def as_slot(number: int) -> None:
    """A large worker spreads its slots over the gateways."""
    global _turn  # noqa: PLW0603  A process is one slot for life.
    _turn = number // SLOTS_TOGETHER


@cache
def _own_order(turn: int) -> list[str]:
    """So that hosts and pods spread over the gateways, and each stays with one."""
    order = deque(random.Random(os.uname().nodename).sample(urls(), len(urls())))
    order.rotate(turn)
    return list(order)


def in_order() -> list[str]:
    return sorted(_own_order(_turn), key=avoided_for) if urls()[1:] else urls()
