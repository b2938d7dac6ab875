"""The small process beside a component: it sends logs and reports, replaces a frozen scheduler and clears old data."""

import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
from datetime import UTC, datetime, timedelta

import psutil

from ..celery import reporter as ends
from ..contract import settings
from ..logs import spool
from ..metrics import reporter
from .health import STATUS


def end_frozen_scheduler() -> None:
    """Whatever started the container then starts another."""
    healthy = settings.load()["config"].get("scheduler", {}).get("scheduler_health_check_threshold", 30)
    limit, last, silent = 3 * float(healthy), 0, 0
    # Counted, not read from a clock, so that a suspended machine does not look like a frozen scheduler.
    while silent < limit or _runs_a_task():
        time.sleep(1)
        beat = STATUS.stat().st_mtime_ns
        last, silent = beat, silent + 1 if beat == last else 0
    print(f"The scheduler has had no heartbeat for {limit:.0f} s, so it is ended.", file=sys.stderr)
    os.kill(os.getppid(), signal.SIGKILL)


def _runs_a_task() -> bool:
    """Under LocalExecutor, ending the scheduler would end its tasks."""
    titles = (process.info["cmdline"] or [] for process in psutil.process_iter(["cmdline"]))
    return any(re.match(r"airflow worker -- [0-9a-f]{8}-", " ".join(title)) for title in titles)


def clear_away() -> None:
    days = int(settings.ours("retention_days") or 0)
    while True:
        now = datetime.now(UTC)
        for folder in settings.PARSE_LOGS.glob("????-??-??"):
            if folder.name < f"{now - timedelta(days=1):%F}":
                shutil.rmtree(folder)
        retention = ["airflow-hybrid", "python", "-P", "-m", "airflow_hybrid.db.retention", str(days)]
        has_failed = days and subprocess.run(retention, check=False).returncode
        # The release that turns the retention on also restarts the log store, which must get its list.
        time.sleep(60 if has_failed else 6 * 3600)


def main() -> None:
    if settings.ours("metrics") and (settings.FOLDER / "reporter").exists():
        threading.Thread(target=reporter.keep_reporting, args=[sys.argv[1]], daemon=True).start()
    if sys.argv[1] == "dag-processor":
        clear_away()
    if sys.argv[1] == "scheduler":
        threading.Thread(target=end_frozen_scheduler, daemon=True).start()
    if sys.argv[1] == "worker":
        threading.Thread(target=ends.keep_reporting, daemon=True).start()
    spool.keep_sending()


main()
