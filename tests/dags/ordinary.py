"""What tasks ordinarily do, on a worker and in a pod."""

import multiprocessing
import os
import shutil
import subprocess
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from airflow.sdk import DAG, task


def does_it_all():
    with multiprocessing.Pool(2) as pool:
        forked = pool.map(abs, [-1, -2])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        spawned = pool.submit(abs, -3).result()
    child = multiprocessing.Process(target=time.sleep, args=[20])
    child.start()
    child.terminate()
    child.join()
    home = Path(os.environ["AIRFLOW_HOME"])
    (home / "scratch").mkdir(exist_ok=True)
    subprocess.run("env -i setsid sleep 4321 >/dev/null 2>&1 &", shell=True, check=True)
    return {
        "pools": [*forked, spawned],
        "terminated": child.exitcode,
        "dags at home": (home / "dags/ordinary.py").exists(),
        # A pod's copy is its one task's alone.
        "can alter dags": os.access(home / "dags", os.W_OK) and "AIRFLOW_IS_K8S_EXECUTOR_POD" not in os.environ,
        "shared memory": shutil.disk_usage("/dev/shm").total,
        "tools": [subprocess.run(words.split(), check=False).returncode for words in TOOLS],
    }


def with_the_images_packages():
    import sys

    import pendulum

    return [pendulum.__name__, sys.prefix != "/opt/venv"]


TOOLS = ("curl --version", "psql --version", "unzip -v")

with DAG("ordinary", schedule=None, is_paused_upon_creation=False):
    for place, queue in {"on_worker": "default", "in_pod": "kubernetes"}.items():
        task(does_it_all, task_id=place, queue=queue)()
        task.virtualenv(with_the_images_packages, task_id=f"virtualenv_{place}", queue=queue)()
