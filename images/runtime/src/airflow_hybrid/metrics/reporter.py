"""Tells the API server how this component is."""

import json
import os
import shutil
import socket
import threading
import time
from contextlib import suppress
from typing import NoReturn
from urllib.parse import urlsplit

from ..contract import release, settings
from ..contract.reporting import REPORT_EVERY, REPORT_PATH
from ..contract.settings import Json
from ..process import health
from ..process.gateway_client import UNAVAILABLE, Control
from . import statsd

# Airflow's own limit for a missed heartbeat.
SILENCE = 30


def keep_reporting(component: str) -> NoReturn:
    totals, control = statsd.Totals(), Control("reporter")
    if statsd.SOCKET in os.environ:
        threading.Thread(target=totals.listen, daemon=True).start()
    while True:
        # A report that is missing is a finding in itself.
        with suppress(*UNAVAILABLE):
            body = json.dumps(_report(component) | {"samples": totals.samples()}).encode()
            control.request("PUT", urlsplit(settings.load()["url"]).path + REPORT_PATH, body)
        time.sleep(REPORT_EVERY)


def _report(component: str) -> Json:
    status, disk = json.loads(health.STATUS.read_bytes()), shutil.disk_usage(settings.SPOOL)
    report = {
        "host": socket.gethostname(),
        "component": component,
        "image": release.load()["id"],
        "well": not status["problem"] and time.time() - status["time"] < SILENCE,
        "disk": {"free": disk.free, "size": disk.total},
    }
    if worker := settings.load().get("worker"):
        own = {name: worker[name] for name in ("name", "generation", "concurrency", "queues")}
        report["worker"] = own | {"serving": status.get("mode") == "serving", "busy": status.get("busy", 0)}
    return report
