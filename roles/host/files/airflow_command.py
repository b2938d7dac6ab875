#!/usr/bin/python3 -I
"""Managed by airflow-hybrid. Runs Airflow's command line in the current release, with the scheduler's settings."""

import os
import sys
from pathlib import Path

SCHEDULER = Path("/etc/airflow-hybrid/scheduler")
# The command loads DAG files, so it sees no other folder of this host.
WORK = Path("/var/lib/airflow-hybrid/cli")
USER_ID = 50000

if os.geteuid():
    sys.exit("The cluster's keys are root's, so run: sudo airflow ...")
if not SCHEDULER.exists():
    sys.exit("No scheduler is deployed on this host.")
variables = dict(line.split("=", 1) for line in (SCHEDULER / "unit.env").read_text().splitlines())
WORK.mkdir(mode=0o700, exist_ok=True)
os.chown(WORK, USER_ID, USER_ID)
os.execvp(
    "docker",
    [
        *("docker", "run", "--rm", "--interactive", *["--tty"] * (sys.stdin.isatty() and sys.stdout.isatty())),
        *("--network=host", "--log-driver=none", "--cap-drop=ALL", "--security-opt=no-new-privileges"),
        *(f"--volume={SCHEDULER}/files:/etc/airflow-hybrid:ro", f"--volume={WORK}:{WORK}", f"--workdir={WORK}"),
        *(variables["IMAGE"], "airflow", *sys.argv[1:]),
    ],
)
