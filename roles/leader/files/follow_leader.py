"""Runs a unit while this host is the chosen one, so that clients can take whichever host listens.

follow_leader.py UNIT
"""

import json
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing
from http.client import HTTPException
from pathlib import Path
from typing import Any

import local_patroni
import psycopg2

INTERVAL = 0.5
CHECK_EVERY = 10
# Seconds for which a leader goes on while its Patroni restarts. Its lead lasts for 20.
WITHOUT_PATRONI = 10
# The database frees the lock of a silent host. That host has stopped by then, or is frozen and stops as it wakes.
LOCK_FREED_AFTER, GIVES_UP_AFTER = 8, 6


def as_leader(name: str, data: Path) -> Iterator[bool]:
    threading.Thread(target=local_patroni.copy_when_left_behind, args=[name], daemon=True).start()
    leads, heard = False, 0.0
    while True:
        try:
            leads, heard = local_patroni.leads(data), time.monotonic()
        except (OSError, HTTPException):
            leads = leads and time.monotonic() < heard + WITHOUT_PATRONI
        yield leads
        time.sleep(INTERVAL)


def by_lock(election: dict[str, Any], ca: Path) -> Iterator[bool]:
    ca.write_text(election["ca"])
    while True:
        signal.alarm(2 * GIVES_UP_AFTER)
        try:
            with closing(psycopg2.connect(**election["login"], sslrootcert=ca)) as connection:
                connection.autocommit, holds = True, False
                (cursor := connection.cursor()).execute(f"SET idle_session_timeout = '{LOCK_FREED_AFTER}s'")
                while True:
                    signal.alarm(GIVES_UP_AFTER)
                    cursor.execute("SELECT true" if holds else "SELECT pg_try_advisory_lock(1)")
                    yield (holds := cursor.fetchone()[0])
                    time.sleep(INTERVAL)
        except psycopg2.Error:
            yield False
            time.sleep(INTERVAL)


def main() -> None:
    unit = sys.argv[1]
    choice = json.loads(Path(f"/etc/airflow-hybrid-leader-{unit}.json").read_bytes())
    ca = Path(f"/run/airflow-leader-{unit}/ca.crt")
    last, checked = None, 0.0
    for chosen in as_leader(choice["member"], Path(choice["data"])) if "member" in choice else by_lock(choice, ca):
        if chosen != last:
            print(f"This host {'runs' if chosen else 'does not run'} {unit}.", flush=True)
        if chosen != last or time.monotonic() > checked + CHECK_EVERY:
            subprocess.run(["systemctl", "start" if chosen else "stop", "--no-block", unit], check=True)
            last, checked = chosen, time.monotonic()


if __name__ == "__main__":
    main()
