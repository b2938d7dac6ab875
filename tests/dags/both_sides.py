"""What a task sees, on a worker and in a pod."""

import base64
import os
import subprocess
import zlib
from contextlib import suppress
from importlib.metadata import distributions
from pathlib import Path

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, Connection, Variable, conf, task


def view(received):
    return {
        "received": received,
        "variable": Variable.get("greeting"),
        "connection": Connection.get("warehouse").password,
        "packages": sorted(f"{package.name}=={package.version}" for package in distributions()),
        "jq": subprocess.check_output(["jq", "-n", "1 + 1"], text=True),
        "option": conf.getint("core", "max_map_length"),
        "env": os.environ["AWKWARD"],
        "user": os.getuid(),
    }


def all_it_can_read():
    """Every environment and every file outside the image's programs, for the test to search."""
    found = [repr(dict(os.environ)).encode()]
    files = [*Path("/proc").glob("[0-9]*/environ"), *Path("/proc").glob("[0-9]*/cmdline")]
    for top in ("/etc", "/home", "/opt/airflow", "/run", "/tmp", "/var/spool", "/mnt", "/srv"):
        files += [Path(folder, name) for folder, _, names in os.walk(top) for name in names]
    for file in files:
        with suppress(OSError):
            if file.is_file() and not file.resolve().is_relative_to("/usr"):
                found.append(file.read_bytes())
    return base64.b64encode(zlib.compress(b"\n".join(found))).decode()


with DAG("both_sides", schedule=None, is_paused_upon_creation=False):
    first = task(view, task_id="on_worker", multiple_outputs=True)("nothing")
    second = task(view, task_id="in_pod", queue="kubernetes", multiple_outputs=True)(first["env"])
    task(view, task_id="back_on_worker")(second["variable"])

with DAG("snoop", schedule=None, is_paused_upon_creation=False):
    task(all_it_can_read, task_id="on_worker")()
    task(all_it_can_read, task_id="in_pod", queue="kubernetes")()

with DAG("templated", schedule=None, is_paused_upon_creation=False):
    BashOperator(task_id="query", bash_command='echo "$QUERY"', env={"QUERY": "{% include 'sql/query.sql' %}"})
