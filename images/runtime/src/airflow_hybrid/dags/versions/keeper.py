"""Gets a version for a task. Where tasks run side by side, none may write the copies, or it could alter another's code.

There this program runs in a container of its own, and a task asks it through a socket.
"""

import fcntl
import json
import os
import re
import signal
import socket
import socketserver
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ...contract import settings, speed_hooks
from ...contract.settings import DAG_COPIES
from ...process.gateway_client import UNAVAILABLE
from ...speed import bytecode
from . import copies
from .download import Download

SOCKET = DAG_COPIES / ".socket"
_compiler = ThreadPoolExecutor(1)


def _provide(version_id: str | None, *, alone: bool) -> Path:
    """None is the live one. A task that is `alone` in its container has its own version as the current one."""
    away: tuple[type[Exception], ...] = UNAVAILABLE
    source: copies.Source
    if "database" in settings.load():
        from ...db import database
        from .store import Store

        source, away = Store(), (database.Error,)
    else:
        source = Download()
    try:
        if not version_id:
            return copies.follow(source)
        tree = copies.fetch(version_id, source)
        if alone:
            copies.point(copies.CURRENT, tree)
        else:
            copies.follow(source)
    except away as error:
        raise ConnectionError(f"The DAG files cannot be fetched: {error}") from error
    return tree


def obtain(version_id: str | None) -> Path:
    """Raises OSError while the way to the files is closed."""
    if version_id == copies.current():
        return DAG_COPIES / copies.current()
    if copies.is_ours():
        return _provide(version_id, alone=True)
    with socket.socket(socket.AF_UNIX) as link:
        link.connect(str(SOCKET))
        link.sendall(f"{version_id or ''}\n".encode())
        answer = json.loads(link.makefile().read() or '{"error": "The keeper of the DAG files has stopped."}')
    if "unknown" in answer:
        raise copies.Unknown(version_id)
    if "error" in answer:
        raise ConnectionError(answer["error"])
    return Path(answer["tree"])


def hold(version_id: str | None) -> Path:
    """As `obtain`, and the copy stays for as long as this process lives."""
    fcntl.flock(os.open(tree := obtain(version_id), os.O_RDONLY), fcntl.LOCK_SH)
    # It may have been swept before the lock was taken.
    tree.stat()
    return tree


class _Request(socketserver.StreamRequestHandler):
    def handle(self) -> None:
        if asked := re.fullmatch(rb"([0-9a-f]{16}|)\n", self.rfile.readline(20)):
            try:
                answer = {"tree": str(tree := _provide(asked[1].decode() or None, alone=False))}
                if speed_hooks.is_on(settings.load().get("config", {}), "bytecode"):
                    _compiler.map(bytecode.keep, {tree, DAG_COPIES / copies.current()})
            except copies.Unknown as error:
                answer = {"unknown": str(error)}
            except OSError as error:
                print(error, file=sys.stderr)
                answer = {"error": str(error)}
            self.wfile.write(json.dumps(answer).encode())


class _Server(socketserver.ThreadingUnixStreamServer):
    request_queue_size = 1024


def main() -> None:
    SOCKET.unlink(missing_ok=True)
    copies.drop_other_images()
    # As the first process of its container, it would ignore the signal.
    signal.signal(signal.SIGTERM, lambda *_: os._exit(0))
    with _Server(str(SOCKET), _Request) as server:
        copies.begin()
        server.serve_forever()
