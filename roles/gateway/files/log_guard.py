"""Tells nginx to refuse logs before they fill the disk that the scheduler needs too."""

import shutil
import time
from pathlib import Path

STORE = Path("/var/lib/airflow-hybrid/logs")
FULL = Path("/run/airflow-log-guard/full")
MOST_RESERVED = 5 << 30

while True:
    disk = shutil.disk_usage(STORE)
    if disk.free > min(disk.total // 10, MOST_RESERVED):
        FULL.unlink(missing_ok=True)
    elif not FULL.exists():
        print(f"Only {disk.free >> 20} MiB are free, so task logs wait on their hosts.", flush=True)
        FULL.touch()
    time.sleep(1)
