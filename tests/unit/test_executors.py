"""Airflow reads its configuration once, on import, so the tests in executors/ get a process of their own.

To try another Airflow, run this file with that Airflow's Python: `python -m pytest --noconftest FILE`.
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_the_executors_in_a_real_scheduler(tmp_path):
    files = sorted(Path(__file__).with_name("executors").glob("*.py"))
    options = ["-q", "--noconftest", "-p", "tests.support.scheduler", "-p", "no:cacheprovider", "--tb=short"]
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(tmp_path),
        "PYTHONPATH": f"{ROOT}:{ROOT / 'images/runtime/src'}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }
    command = [sys.executable, "-m", "pytest", *options, *files]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True, timeout=900, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
