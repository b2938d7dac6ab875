"""A fork copies each page on which it counts a reference. What a worker has loaded stays for good, and needs no count.

Python has such objects (PEP 683), and before 3.15 no call to make one.
"""

import ctypes
import gc
import sys
from pathlib import Path
from types import CodeType
from typing import Any

# In the low half of an object's first word.
IMMORTAL = -1
HUGE_PAGE, MADV_COLLAPSE = 2 << 20, 25
IS_KNOWN = sys.version_info[:2] == (3, 13) and sys.byteorder == "little" and sys.getrefcount(None) == (1 << 32) - 1


def _unseen_parts(it: Any) -> list[Any]:
    """What the garbage collector does not follow."""
    if type(it) is CodeType:
        return [it.co_consts, it.co_names, it.co_filename, it.co_name, it.co_qualname]
    return list(it) if type(it) is dict else []


def keep_everything() -> None:
    gc.unfreeze()
    gc.collect()
    found = gc.get_objects()
    while found:
        fresh = []
        for it in found:
            if (count := ctypes.c_int32.from_address(id(it))).value > 0:
                count.value = IMMORTAL
                fresh.append(it)
        found = gc.get_referents(*fresh) + [part for it in fresh for part in _unseen_parts(it)]
    gc.freeze()


def _use_huge_pages() -> None:
    """The kernel visits each of the parent's pages at a fork and at its end. Before Linux 6.1 this does nothing."""
    (libc := ctypes.CDLL(None)).malloc_trim(0)
    for place, rights, _, _, _, *name in map(str.split, Path("/proc/self/maps").read_text().splitlines()):
        if rights == "rw-p" and name in ([], ["[heap]"]):
            start, end = (int(it, 16) for it in place.split("-"))
            for page in range(start + -start % HUGE_PAGE, end - HUGE_PAGE + 1, HUGE_PAGE):
                libc.madvise(ctypes.c_size_t(page), ctypes.c_size_t(HUGE_PAGE), MADV_COLLAPSE)


def _before_the_slots(**_: object) -> None:
    from celery import signals

    signals.worker_before_create_process.disconnect(_before_the_slots)
    keep_everything()
    _use_huge_pages()
    # Airflow hands it all back to the collector when the worker is ready.
    signals.worker_ready.connect(lambda **_: gc.freeze(), weak=False)


def install(_: str) -> None:
    from celery import signals

    if IS_KNOWN:
        signals.worker_before_create_process.connect(_before_the_slots)
