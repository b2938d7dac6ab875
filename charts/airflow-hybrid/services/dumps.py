"""Dumps of the metadata database, on a volume of their own."""

import os
import subprocess
import time
from datetime import UTC, datetime, timedelta

from . import DATA, restoring, secret, setting

HOUR = 2
REQUEST = "FROM airflow_hybrid WHERE key = 'dump'"
REPLACING = "ON CONFLICT (key) DO UPDATE SET value = excluded.value"


def nightly() -> None:
    """At 02:00 UTC, or as soon after as the pod runs, and when the setup Job asks before a migration."""
    while True:
        for _ in range(60):
            time.sleep(10)
            if _ask(f"SELECT value {REQUEST}"):
                dump()
                _sql("\\connect airflow", f"DELETE {REQUEST}")
        last_due = (datetime.now(UTC) - timedelta(hours=HOUR)).strftime(f"%Y%m%dT{HOUR:02}")
        if max((file.name for file in DATA.glob("*.dump")), default="") < last_due:
            dump()


def _ask(question: str) -> bool:
    """A query fails while PostgreSQL starts, and until the first setup has made our table."""
    query = ["psql", "--tuples-only", "--no-align", f"--command={question}", "airflow"]
    return bool(subprocess.run(query, capture_output=True, check=False).stdout.strip())


def dump() -> None:
    draft, name = DATA / "draft", f"{datetime.now(UTC):%Y%m%dT%H%M%SZ}.dump"
    subprocess.run(["pg_dump", "--format=custom", f"--file={draft}", "airflow"], check=True)
    # Without it, the dump's Connections and Variables could not be read once the Secret is lost.
    (DATA / name).with_suffix(".fernet").write_text(secret("fernet"))
    draft.rename(DATA / name)
    os.sync()
    for old in sorted(DATA.glob("*.dump"))[: -setting("dumps")]:
        old.unlink()
        old.with_suffix(".fernet").unlink(missing_ok=True)
    if _ask("SELECT to_regclass('airflow_hybrid')"):
        _sql("\\connect airflow", f"INSERT INTO airflow_hybrid VALUES ('dumped', '{time.time():.0f}') {REPLACING}")
    print(name)


def restore(name: str) -> None:
    key = (DATA / name).with_suffix(".fernet")
    if key.exists() and key.read_text().split(",")[0] not in secret("fernet").split(","):
        raise SystemExit(
            f"This dump needs the Fernet key in {key}. Put it in a Secret, after the present key and a comma, "
            "and name that in secrets.fernet. Nothing was changed."
        )
    _sql(*restoring.BESIDE, "GRANT CONNECT ON DATABASE airflow_restored TO scaler")
    subprocess.run(["pg_restore", "--exit-on-error", "--dbname=airflow_restored", str(DATA / name)], check=True)
    _sql("\\connect airflow_restored", "SET ROLE airflow", *restoring.HOLD)
    _sql(*restoring.SWAP)
    print("Every DAG is paused. Mark or skip what must not repeat, then run: python3 -m services resume")


def resume() -> None:
    _sql("\\connect airflow", "; ".join(restoring.RESUME))


def _sql(*statements: str) -> None:
    subprocess.run(["psql", "--quiet", "--set=ON_ERROR_STOP=1", *(f"--command={it}" for it in statements)], check=True)
