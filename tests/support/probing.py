"""Runs a program of probes/ with the real Airflow, in a process and a home of its own, and returns what it saw.

PROBE_PYTHON names the interpreter of another Airflow, and PROBE_DATABASE an empty database in place of SQLite.
"""

import json
import os
import subprocess
import sys
from pathlib import Path

PROBES = Path(__file__).with_name("probes")
RUNTIME = Path(__file__).parents[2] / "images/runtime/src"


def probe(name, home, **variables):
    printed(f"import json, {name}; json.dump({name}.observe(), open('seen.json', 'w'))", home, **variables)
    return json.loads((home / "seen.json").read_text())


def printed(program, home, **variables):
    environment = {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "TMPDIR": str(home),
        "PYTHONPATH": f"{RUNTIME}:{PROBES}",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
        "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": os.environ.get("PROBE_DATABASE", f"sqlite:///{home}/airflow.db"),
    }
    words = [os.environ.get("PROBE_PYTHON", sys.executable), "-c", program]
    done = subprocess.run(
        words, cwd=home, env=environment | variables, capture_output=True, text=True, timeout=180, check=False
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-6000:]
    return done.stdout
