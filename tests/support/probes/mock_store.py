"""The log store's answers, on loopback, and the runtime's settings that lead there."""

import json
import threading
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote

from airflow_hybrid.contract import settings
from airflow_hybrid.process import gateway_client


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def answer(self, status, body=b""):
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def do_PUT(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.server.away:
            return self.answer(507)
        self.server.chunks[unquote(self.path)] = body
        return self.answer(201)

    def do_GET(self):
        path, chunks = unquote(self.path), self.server.chunks
        self.server.reads += 1
        if self.server.away:
            return self.answer(500)
        # As after nginx's keepalive_timeout, the client is not told.
        self.close_connection = self.server.hangs_up
        if not path.endswith("/"):
            return self.answer(200, chunks[path])
        names = [{"name": name.removeprefix(path)} for name in chunks if name.startswith(path)]
        return self.answer(200 if names else 404, json.dumps(names).encode())

    def log_message(self, *_):
        pass


def start():
    """Call it before Airflow is imported."""
    store = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    store.chunks, store.reads, store.away, store.hangs_up = {}, 0, False, False
    threading.Thread(target=store.serve_forever, daemon=True).start()
    settings.SPOOL, settings.CA_FILE = Path.cwd() / "spool", None
    settings.load = lambda: {"control": f"http://127.0.0.1:{store.server_port}", "config": {}}
    settings.read_secret = lambda _: "password"
    gateway_client.HTTPSConnection = lambda place, timeout, context: HTTPConnection(place, timeout=timeout)
    gateway_client.ssl = type("ssl", (), {"create_default_context": lambda cafile: None})
    return store
