"""Tasks that do not end by themselves."""

import sqlite3
import subprocess
import tempfile
from datetime import timedelta

from airflow.sdk import DAG, task
from helpers import marker

CHILD = "import time; held = b'x' * 75_000_000; time.sleep(60)"


def many_small_children():
    children = [subprocess.Popen(["python", "-S", "-c", CHILD]) for _ in range(60)]
    for child in children:
        child.wait()


def waits_for_a_lock():
    with tempfile.NamedTemporaryFile() as file:
        holder = sqlite3.connect(file.name, isolation_level=None)
        holder.execute("begin exclusive")
        sqlite3.connect(file.name, timeout=300).execute("create table t(a)")


def tell(context):
    marker.mark(context["ti"])


for function, more in {many_small_children: {}, waits_for_a_lock: {"execution_timeout": timedelta(seconds=2)}}.items():
    with DAG(function.__name__, schedule=None, is_paused_upon_creation=False):
        task(function, task_id="only", on_failure_callback=tell, **more)()
