"""Tells the tests of each task's start. tests/support/markers.py is the other end."""

import json
import socket
import time
from urllib.request import urlopen

from helpers.version import VERSION


def _post(path, ti):
    body = {
        "run": ti.run_id,
        "task": ti.task_id,
        "index": ti.map_index,
        "host": socket.gethostname(),
        "version": VERSION,
    }
    with urlopen(f"http://172.29.77.1:3143/{path}", json.dumps(body).encode(), timeout=60) as answer:
        return answer.status


def mark(ti):
    _post("start", ti)


def hold(ti, at_least=0):
    """Mark the start, then run until the test lets this run go."""
    mark(ti)
    time.sleep(at_least)
    while _post("held", ti) != 200:
        time.sleep(1)
