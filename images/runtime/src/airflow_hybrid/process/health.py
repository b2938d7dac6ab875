"""What a component says of itself, in a file that probes and the playbooks read without importing Airflow."""

import json
import socket
import sys
import time
from pathlib import Path
from urllib.parse import urlsplit

from ..contract import release, versions
from ..contract.settings import Json
from .gateway_client import UNAVAILABLE, Control

STATUS = Path("/run/airflow/status.json")


def report(problem: str = "", **facts: object) -> None:
    draft = STATUS.with_suffix(".new")
    draft.write_text(json.dumps({"problem": problem, "time": time.time(), **facts}))
    draft.replace(STATUS)


def await_services(settings: Json) -> None:
    """Wait here, because Kubernetes starts a container that has crashed ever more slowly."""
    said = ""
    while problem := _missing(settings):
        report(problem)
        if problem != said:
            print(f"Waiting. {problem}", file=sys.stderr)
        said = problem
        time.sleep(1)
    report("it is starting")


def _missing(settings: Json) -> str:
    from ..db import database
    from ..failover import fence, leaders

    if stale := release.stale(settings.get("extra_images", {})):
        return stale
    if "release" in settings and (fenced := fence.problem()):
        return fenced
    try:
        if "worker" in settings:
            broker = settings["celery"]["broker"]
            socket.create_connection((leaders.serving(broker), broker["port"]), timeout=10).close()
            return _another_airflow(settings)
        with database.metadata() as connection:
            return database.unprepared(connection) if settings.get("awaits_setup") else ""
    except database.Error as error:
        return f"The database cannot be used: {' '.join(str(error).split())}"
    except OSError as error:
        return f"The broker cannot be reached: {error}"


def _another_airflow(settings: Json) -> str:
    """Until the database is migrated, the workers of the earlier Airflow must stay, and so this one is not ready."""
    try:
        answer = Control("log-writer").request("GET", f"{urlsplit(settings['url']).path}/api/v2/version")
    except UNAVAILABLE:
        return ""
    if (theirs := json.loads(answer)["version"]) != versions.installed():
        return f"The API server has Airflow {theirs}, and this worker {versions.installed()}. See the setup Job's log."
    return ""
