import http.client
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.support.probing import PROBES, RUNTIME
from tests.support.waiting import eventually


@pytest.mark.parametrize("count", [1, 3])
def test_a_process_that_has_grown_is_replaced_and_no_request_fails(count):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    environment = {"PYTHONPATH": f"{RUNTIME}:{PROBES}", "AIRFLOW__API__WORKERS": str(count)}
    done = threading.Event()

    def post(connection, path):
        """The connection is kept for as long as the server allows, and nothing is tried twice."""
        connection.request("POST", path)
        return int(connection.getresponse().read())

    def keep_asking():
        connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
        while not done.wait(0.002):
            post(connection, "/")

    server = subprocess.Popen([sys.executable, PROBES / "growing_server.py", str(port)], env=environment)
    with server, ThreadPoolExecutor() as pool:
        try:
            eventually(lambda: len(psutil.Process(server.pid).children()) == count, "the processes", 60)
            clients = [pool.submit(keep_asking) for _ in range(4)]
            grower = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
            (grown,) = {post(grower, "/grow") for _ in range(2)}
            eventually(lambda: post(grower, "/") != grown, "another process to answer", 30)
            eventually(lambda: not psutil.pid_exists(grown), "the grown one to go", 30)
            assert len(psutil.Process(server.pid).children()) == count
            done.set()
            assert [client.exception() for client in clients] == [None] * 4
        finally:
            done.set()
            server.terminate()
    assert server.returncode == 0
