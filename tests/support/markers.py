"""Evidence from outside Airflow: each test task reports its start here, and can be held until it is let go.

tests/dags/helpers/marker.py is the other end.
"""

import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from lab.network import GATEWAY
from tests.support.waiting import eventually

PORT = 3143


class Markers:
    def __init__(self, file):
        self._file, self._free = file, set()
        file.touch()
        markers = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers["Content-Length"]))
                if self.path == "/start":
                    markers._write(body)
                self.send_response(200 if json.loads(body)["run"] in markers._free else 202)
                self.end_headers()

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer((GATEWAY, PORT), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def _write(self, line):
        with self._file.open("ab", buffering=0) as file:
            file.write(line + b"\n")
            os.fsync(file.fileno())

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def of(self, run):
        return [marker for marker in map(json.loads, self._file.read_text().splitlines()) if marker["run"] == run.id]

    def wait(self, run, count):
        eventually(lambda: len(self.of(run)) >= count, f"{count} tasks of {run.dag} to start", 180)
        return self.of(run)

    def let_go(self, run):
        self._free.add(run.id)

    def each_ran_once(self, run):
        """Let the run finish: every task that it still has succeeded, on its first try, with one start."""
        self.let_go(run)
        tasks = [task for task in run.succeeds().tasks() if task.state != "removed"]
        assert {(task.state, task.tries) for task in tasks} == {("success", 1)}
        assert sorted((m["task"], m["index"]) for m in self.of(run)) == sorted((task.id, task.index) for task in tasks)
