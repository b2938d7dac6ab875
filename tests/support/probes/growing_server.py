"""An application that keeps memory when asked, served as the API server is."""

import os
import sys

from airflow_hybrid.speed import processes

kept = []


async def app(scope, _receive, send):
    if scope["path"] == "/grow":
        kept.append(b"x" * (20 << 20))
    await send({"type": "http.response.start", "status": 200})
    await send({"type": "http.response.body", "body": str(os.getpid()).encode()})


if __name__ == "__main__":
    processes.MOST_GROWTH = 30 << 20
    options = {"host": "127.0.0.1", "port": int(sys.argv[1]), "lifespan": "off", "log_level": "error"}
    processes.run("growing_server:app", workers=int(os.environ["AIRFLOW__API__WORKERS"]), **options)
