"""Which host serves the database or the broker. Of the several that the settings list, only that one listens."""

import os
import socket
import struct
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from ..contract.settings import Json

# Seconds between looks while no connection fails, as when the host is frozen. An election takes ten times as long.
INTERVAL = 2
PATIENCE = 1
# PostgreSQL's request for TLS. A pooler says yes, Redis hangs up, and a frozen host does neither.
HELLO = struct.pack("!II", 8, 80877103)

# By process and port, since a fork has no threads.
_serving: dict[tuple[int, int], str] = {}
_doubts: dict[tuple[int, int], threading.Event] = {}


def serving(service: Json) -> str:
    """From the first call on, this process follows the service from host to host."""
    if "hosts" not in service:
        return str(service["host"])
    if (key := (os.getpid(), service["port"])) not in _serving:
        _serving[key] = _find(service["hosts"], service["port"]) or service["host"]
        if _doubts.setdefault(key, ours := threading.Event()) is ours:
            threading.Thread(target=_follow, args=[service["hosts"], key], daemon=True).start()
    return _serving[key]


@contextmanager
def connecting(service: Json) -> Iterator[str]:
    """The host to connect to. If that fails, the others are asked at once, for the next try."""
    try:
        yield serving(service)
    except Exception:
        if doubt := _doubts.get((os.getpid(), service["port"])):
            doubt.set()
        raise


def _find(hosts: list[str], port: int) -> str | None:
    for host in hosts:
        with suppress(OSError), socket.create_connection((host, port), PATIENCE) as link:
            with suppress(ConnectionResetError):
                link.sendall(HELLO)
                link.recv(1)
            return host
    return None


def _follow(hosts: list[str], key: tuple[int, int]) -> None:
    port = key[1]
    while True:
        _doubts[key].wait(INTERVAL)
        _doubts[key].clear()
        last = _serving[key]
        # A host that wakes from a freeze still listens for a moment.
        if (new := _find([host for host in hosts if host != last], port)) and not _find([last], port):
            _serving[key] = new
            _cut(last, port)


def _cut(host: str, port: int) -> None:
    """Whoever waits for an answer from there gets an error now, and connects again."""
    import psutil

    with suppress(OSError):
        addresses = {found[4][0] for found in socket.getaddrinfo(host, port)}
        for connection in psutil.Process().net_connections("tcp"):
            with suppress(OSError), socket.socket(fileno=os.dup(connection.fd)) as link:
                if (peer := link.getpeername())[0] in addresses and peer[1] == port:
                    link.shutdown(socket.SHUT_RDWR)
