"""A repository on loopback, over Git's plain HTTP and behind a password. It can refuse, or say nothing."""

import base64
import subprocess
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

LOGIN = "Basic " + base64.b64encode(b"reader:password").decode()


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        if self.server.state == "silent":
            threading.Event().wait(30)
        elif self.server.state == "refusing":
            self.send_error(503)
        elif self.headers["Authorization"] != LOGIN:
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        self.folder, self.state, self.requests = Path.cwd() / "origin", "up", 0
        self.folder.mkdir()
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=self.folder))
        self.url = f"http://127.0.0.1:{self.server_port}/.git"
        self.git("init", "--initial-branch=main")
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def git(self, *words):
        author = ("-c", "user.name=a", "-c", "user.email=a@example.com")
        return subprocess.check_output(["git", *author, *words], cwd=self.folder, text=True).strip()

    def push(self, text):
        (self.folder / "dag.py").write_text(text)
        self.git("add", "--all")
        self.git("commit", "--message=change")
        self.git("update-server-info")
        return self.git("rev-parse", "HEAD")
