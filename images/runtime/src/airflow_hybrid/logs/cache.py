"""The UI asks for all of a running task's log every few seconds. A chunk never changes, so it is fetched once."""

import threading
from collections import OrderedDict
from collections.abc import Callable

CAPACITY = 32 << 20
# A larger one is worth its request, and one long log would push out all the others.
LARGEST = 128 << 10
_OVERHEAD = 400


class Cache:
    def __init__(self) -> None:
        self._chunks: OrderedDict[str, bytes] = OrderedDict()
        self._size = 0
        self._lock = threading.Lock()

    def get(self, path: str, fetch: Callable[[str], bytes]) -> bytes:
        with self._lock:
            if path in self._chunks:
                self._chunks.move_to_end(path)
                return self._chunks[path]
        data = fetch(path)
        with self._lock:
            if len(data) <= LARGEST and path not in self._chunks:
                self._chunks[path] = data
                self._size += len(data) + _OVERHEAD
            while self._size > CAPACITY:
                self._size -= len(self._chunks.popitem(last=False)[1]) + _OVERHEAD
        return data
