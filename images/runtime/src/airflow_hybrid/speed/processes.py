"""The API server as several forks on one socket. One that has grown is replaced, and no request is lost.

Uvicorn's own workers would each import Airflow again, and close connections that a proxy is about to use.
"""

import ctypes
import gc
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from typing import Any

import psutil
import uvicorn
from uvicorn.importer import import_from_string

from ..tasks import memory_guard

MOST_PROCESSES = 8
MEMORY_FOR_EACH = 1 << 30
MOST_GROWTH = 512 << 20
# Longer than nginx keeps an idle connection.
LONGEST_LEAVE = 65
LEAVE = signal.SIGUSR1
PR_SET_PDEATHSIG = 1


def usual_count() -> int:
    """Half of the cores, since the scheduler and the DAG processor need some too."""
    whole = memory = psutil.virtual_memory().total
    with suppress(OSError):
        memory = min(memory, memory_guard.Cgroup(memory_guard.OWN).limit())
    # A node's size says nothing of what a pod may use.
    if memory == whole and "KUBERNETES_SERVICE_HOST" in os.environ:
        return 1
    return max(1, min(len(os.sched_getaffinity(0)) // 2, int(memory // MEMORY_FOR_EACH) - 1, MOST_PROCESSES))


class Server(uvicorn.Server):
    _leaves_by: float | None = None

    def leave(self, *_: object) -> None:
        self._leaves_by = time.monotonic() + LONGEST_LEAVE

    async def on_tick(self, counter: int) -> bool:
        if self._leaves_by is not None:
            for listener in self.servers:
                listener.close()
            # Each client is told with its next answer, and so closes its connection itself.
            if (farewell := (b"connection", b"close")) not in self.config.encoded_headers:
                self.config.encoded_headers.append(farewell)
                counter = 0
            is_idle = not self.server_state.connections
            self.should_exit |= is_idle or (time.monotonic() > self._leaves_by and not self.server_state.tasks)
        return await super().on_tick(counter)


def _fork(config: uvicorn.Config, listeners: list[socket.socket]) -> int:
    signals = signal.pthread_sigmask(signal.SIG_BLOCK, [LEAVE, signal.SIGTERM])
    if not (child := os.fork()):
        try:
            ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(LEAVE, (server := Server(config)).leave)
            signal.pthread_sigmask(signal.SIG_SETMASK, signals)
            server.run(listeners)
            os._exit(0 if server.started else 1)
        finally:
            os._exit(1)
    signal.pthread_sigmask(signal.SIG_SETMASK, signals)
    return child


def _listen(host: str, port: int) -> list[socket.socket]:
    """Every address means those of IPv6 too."""
    hosts = [host, "::"] if host == "0.0.0.0" and socket.has_dualstack_ipv6() else [host]
    return [socket.create_server((it, port), family=socket.getaddrinfo(it, port)[0][0], backlog=2048) for it in hosts]


def run(app: str, *, workers: int, **options: Any) -> None:
    """In place of `uvicorn.run`."""
    count = workers if "AIRFLOW__API__WORKERS" in os.environ else usual_count()
    config = uvicorn.Config(import_from_string(app), **options)
    listeners, stopping = _listen(config.host, config.port), []
    signal.signal(signal.SIGTERM, lambda *_: stopping.append(True))
    gc.collect()
    limit = psutil.Process().memory_info().rss + MOST_GROWTH
    serving: set[int] = set()
    leaving: set[int] = set()
    while not stopping:
        serving |= {_fork(config, listeners) for _ in range(count - len(serving))}
        time.sleep(0.5)
        for child in serving | leaving:
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                serving, leaving = serving - {child}, leaving - {child}
                # One that could not start has said why, and the next would do no better.
                stopping += [False] * (os.waitstatus_to_exitcode(status) == 1)
            elif not leaving and psutil.Process(child).memory_info().rss > limit:
                print(f"The API server's process {child} has grown, and another takes its place.", file=sys.stderr)
                serving, leaving = serving - {child} | {_fork(config, listeners)}, {child}
                os.kill(child, LEAVE)
    for listener in listeners:
        listener.close()
    for child in serving | leaving:
        os.kill(child, signal.SIGTERM)
    for child in serving | leaving:
        os.waitpid(child, 0)
    sys.exit(0 if all(stopping) else 1)


def install(_: str) -> None:
    uvicorn.run = run  # type: ignore[assignment]
